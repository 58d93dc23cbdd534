#include "qd-flow-time-series.h"

QdFlowNode *
qd_flow_read_time_series (QdFlowReader *reader,
                          int level,
                          QdLonLat place,
                          QdJob *job,
                          GError **error)
{
  const QdFlowSeries *series = qd_flow_reader_get_series (reader);
  g_autofree QdFlowNode *currents = qd_try_alloc (series->n_steps, sizeof *currents, error);

  for (int step = 0; currents != NULL && step < series->n_steps; step++)
    {
      g_autoptr (GError) problem = NULL;

      if (!qd_flow_reader_probe (reader, (QdFlowSliceParams){ step, level }, place, &currents[step],
                                 job, &problem))
        {
          if (!qd_flow_skip_damage (job, problem, error))
            return NULL;
          currents[step] = QD_FLOW_NO_CURRENT;
        }
      qd_job_set_progress (job, (step + 1.0) / series->n_steps);
    }
  return g_steal_pointer (&currents);
}

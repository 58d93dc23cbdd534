#include "qd-flow-time-series.h"

gboolean
qd_flow_read_place (QdFlowReader *reader,
                    QdFlowSliceParams which,
                    QdLonLat place,
                    QdFlowNode *current,
                    QdJob *job,
                    GError **error)
{
  QdFlowNode nodes[4] = { 0 };
  QdFlowStencil stencil = { 0 };
  const gboolean is_on_grid =
      qd_flow_grid_locate (qd_flow_reader_get_series (reader)->grid, place, &stencil);

  if (!qd_flow_reader_read_layer (
          reader, which, &(QdFlowLayer){ 4, stencil.index, nodes, (guint8[4]){ 0 } }, job, error))
    return FALSE;

  for (int i = 0; i < 4; i++)
    stencil.index[i] = i;
  *current = is_on_grid ? qd_flow_lattice_sample (&(QdFlowLattice){ .nodes = nodes }, &stencil)
                        : QD_FLOW_NO_CURRENT;
  return TRUE;
}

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

      if (!qd_flow_read_place (reader, (QdFlowSliceParams){ step, level }, place, &currents[step],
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

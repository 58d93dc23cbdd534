#include "qd-flow-time-series.h"

#include "qd-file.h"
#include "qd-flow-probe.h"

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

static void
append_row (GString *table,
            const QdFlowSeries *series,
            int step,
            QdLonLat place,
            const QdFlowNode *current)
{
  g_autofree char *time = qd_flow_date_to_iso (&series->steps[step].time.date);
  const double values[] = { place.longitude,
                            place.latitude,
                            current->east,
                            current->north,
                            hypotf (current->east, current->north),
                            qd_flow_get_bearing (current) };
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_printf (table, "%d,%s", step, time != NULL ? time : "");
  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    g_string_append_printf (
        table, ",%s",
        isnan (values[i])
            ? ""
            : g_ascii_formatd (text, sizeof text, i < 2 ? "%.10g" : "%.6g", values[i]));
  g_string_append_c (table, '\n');
}

gboolean
qd_flow_save_time_series (const QdFlowSlice *slice,
                          GStrv probes,
                          const char *path,
                          QdJob *job,
                          GError **error)
{
  const QdGround *ground = &slice->series->grid->ground;
  g_autoptr (GArray) places = qd_flow_parse_places (probes, ground, error);
  g_autoptr (GString) table = g_string_new (NULL);

  if (places == NULL)
    return FALSE;
  if (places->len == 0)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("A table holds the currents at a probe over time. Click the water to set one."));

  g_string_printf (table, "step,time,%s,east_m_s,north_m_s,speed_m_s,towards_deg\n",
                   ground->is_flat ? "x,y" : "lon,lat");
  for (guint i = 0; i < places->len; i++)
    {
      const QdLonLat place = g_array_index (places, QdLonLat, i);
      g_autofree QdFlowNode *currents =
          qd_flow_read_time_series (slice->reader, slice->which.level, place, job, error);

      if (currents == NULL)
        return FALSE;
      for (int step = 0; step < slice->series->n_steps; step++)
        append_row (table, slice->series, step, qd_ground_get_coordinates (ground, place),
                    &currents[step]);
    }
  return qd_file_write (path, table->str, table->len, error);
}

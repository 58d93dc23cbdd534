#include "qd-flow-numbers.h"

#include "qd-file.h"
#include "qd-flow-probe.h"
#include "qd-flow-time-series.h"

#define N_PROBE_CELLS 6
#define N_SECTION_CELLS 7

static void
begin_row (GString *table, const QdFlowSeries *series, int step)
{
  g_autofree char *time = qd_flow_date_to_iso (&series->steps[step].time.date);

  g_string_append_printf (table, "\n%d,%s", step, time != NULL ? time : "");
}

/* The first @n_exact are coordinates. Without @values the cells are empty. */
static void
append_cells (GString *table, const double *values, int n, int n_exact)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  for (int i = 0; i < n; i++)
    g_string_append_printf (
        table, ",%s",
        values == NULL || isnan (values[i])
            ? ""
            : g_ascii_formatd (text, sizeof text, i < n_exact ? "%.10g" : "%.6g", values[i]));
}

static gboolean
append_probe (GString *table,
              const QdFlowNumbers *numbers,
              QdLonLat place,
              QdJob *job,
              GError **error)
{
  const QdFlowSlice *slice = numbers->slice;
  const QdLonLat at = qd_ground_get_coordinates (&slice->series->grid->ground, place);
  g_autofree QdFlowNode *currents =
      qd_flow_read_time_series (slice->reader, slice->which.level, place, job, error);

  for (gsize i = 0; currents != NULL && i < numbers->steps.count; i++)
    {
      const QdFlowNode *current = &currents[numbers->steps.first + i];

      begin_row (table, slice->series, numbers->steps.first + i);
      append_cells (table,
                    (double[]){ at.longitude, at.latitude, current->east, current->north,
                                hypotf (current->east, current->north),
                                qd_flow_get_bearing (current) },
                    N_PROBE_CELLS, 2);
      append_cells (table, NULL, numbers->sections->len > 0 ? N_SECTION_CELLS : 0, 0);
    }
  return currents != NULL;
}

static gboolean
append_section (GString *table,
                const QdFlowNumbers *numbers,
                const QdFlowSection *section,
                QdJob *job,
                GError **error)
{
  const QdFlowSeries *series = numbers->slice->series;
  const QdLonLat from = qd_ground_get_coordinates (&series->grid->ground, section->ends[0]),
                 to = qd_ground_get_coordinates (&series->grid->ground, section->ends[1]);
  g_autofree QdFlowTransport *transports =
      qd_flow_section_read_series (section, numbers->slice, numbers->steps, job, error);

  for (gsize i = 0; transports != NULL && i < numbers->steps.count; i++)
    {
      begin_row (table, series, numbers->steps.first + i);
      append_cells (table, NULL, numbers->probes->len > 0 ? N_PROBE_CELLS : 0, 0);
      append_cells (table,
                    (double[]){ from.longitude, from.latitude, to.longitude, to.latitude,
                                transports[i].m2_per_s, transports[i].sverdrups,
                                transports[i].gap_m / 1000 },
                    N_SECTION_CELLS, 4);
    }
  return transports != NULL;
}

gboolean
qd_flow_save_table (const QdFlowNumbers *numbers, const char *path, QdJob *job, GError **error)
{
  const gboolean is_flat = numbers->slice->series->grid->ground.is_flat;
  const char *x = is_flat ? "x" : "lon", *y = is_flat ? "y" : "lat";
  g_autoptr (GString) table = g_string_new ("step,time");

  if (numbers->probes->len + numbers->sections->len == 0)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("A table holds the currents at a probe over time. Click the water to set one."));

  if (numbers->probes->len > 0)
    g_string_append_printf (table, ",%s,%s,east_m_s,north_m_s,speed_m_s,towards_deg", x, y);
  if (numbers->sections->len > 0)
    g_string_append_printf (table, ",from_%s,from_%s,to_%s,to_%s,m2_per_s,sverdrups,gap_km", x, y,
                            x, y);

  for (guint i = 0; i < numbers->probes->len; i++)
    if (!append_probe (table, numbers, g_array_index (numbers->probes, QdLonLat, i), job, error))
      return FALSE;
  for (guint i = 0; i < numbers->sections->len; i++)
    if (!append_section (table, numbers, numbers->sections->pdata[i], job, error))
      return FALSE;
  g_string_append_c (table, '\n');
  return qd_file_write (path, table->str, table->len, error);
}

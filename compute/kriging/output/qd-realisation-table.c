#include "qd-realisation-table.h"

#include "qd-digits.h"
#include "qd-file.h"
#include "qd-text-table.h"

/* The values that are held at a time, unless one row has more. */
#define MAX_HELD (2 << 20)

typedef struct
{
  const QdKrigingTargets *targets;
  guint n_axes, n_realisations;
  QdRange cells;
  const double *values;
} Band;

static double
get_coordinate (const QdKrigingTargets *targets, gsize cell, guint axis)
{
  double place[3];

  qd_kriging_targets_locate (targets, cell, place);
  return place[axis];
}

/* An item is one number, because a line can be of any length. */
static char *
put_numbers (gconstpointer data, QdRange items, char *out)
{
  const Band *band = data;
  const gsize n_columns = band->n_axes + band->n_realisations;
  gsize line = items.first / n_columns, column = items.first % n_columns;

  for (gsize i = 0; i < items.count; i++)
    {
      out = qd_digits_put_double (
          out, column < band->n_axes
                   ? get_coordinate (band->targets, band->cells.first + line, column)
                   : band->values[(column - band->n_axes) * band->cells.count + line]);
      column = column + 1 < n_columns ? column + 1 : 0;
      line += column == 0;
      *out++ = column == 0 ? '\n' : ',';
    }
  return out;
}

static char *
make_heading (gboolean is_3d, QdRange realisations)
{
  GString *heading = g_string_new (is_3d ? "x,y,z" : "x,y");

  for (gsize i = 1; i <= realisations.count; i++)
    g_string_append_printf (heading, ",sim%" G_GSIZE_FORMAT, realisations.first + i);
  return g_string_free (g_string_append_c (heading, '\n'), FALSE);
}

gboolean
qd_realisation_table_write (const QdSimulator *simulator,
                            const QdSimulationParams *params,
                            const QdKrigingUnitsParams *units,
                            const char *path,
                            QdJob *job,
                            GError **error)
{
  const QdSamples *samples = simulator->kriged->samples;
  const QdRange realisations =
      params->shown > 0 ? (QdRange){ params->shown - 1, 1 } : (QdRange){ 0, params->realisations };
  const gsize n_rows = qd_simulator_count_rows (simulator),
              step = MAX (MAX_HELD / realisations.count / simulator->plan->width, 1);
  g_autofree char *heading = make_heading (samples->is_3d, realisations);
  qd_automemory double *values = NULL;
  g_autoptr (QdOutput) output = NULL;

  if (!qd_file_check_not_input (path, (const char *const *) samples->files, error)
      || (values =
              qd_job_alloc (job, qd_simulator_get_cells (simulator, (QdRange){ 0, step }).count,
                            realisations.count * sizeof *values, error))
             == NULL
      || (output = qd_output_new (path, error)) == NULL)
    return FALSE;

  for (gsize first = 0; first < n_rows; first += step)
    {
      const QdRange rows = { first, MIN (step, n_rows - first) };
      const Band band = { simulator->kriged->targets, 2 + samples->is_3d, realisations.count,
                          qd_simulator_get_cells (simulator, rows), values };

      if (!qd_simulator_draw_rows (simulator, params, realisations, rows, units, values, job, error)
          || !qd_text_table_write (
              &(QdTextTable){ first == 0 ? heading : "",
                              band.cells.count * (band.n_axes + band.n_realisations), 1,
                              put_numbers, &band },
              output, job, error))
        return FALSE;
    }
  return qd_output_commit (output, error);
}

#include "qd-contour-file.h"

#include "qd-contour-levels.h"

/* Three steps of 0.1 are written as 0.3. */
static double
name_level (const QdTicks *levels, int level)
{
  double value = qd_ticks_get (levels, level);
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (!isnan (levels->step))
    value = round (value / levels->step) * levels->step + 0.0;
  return g_ascii_strtod (g_ascii_formatd (text, sizeof text, "%.14g", value), NULL);
}

gboolean
qd_kriging_write_contours (QdKrigingSurface *surface,
                           const QdKrigingFigureParams *params,
                           const char *notes,
                           const char *path,
                           QdJob *job,
                           GError **error)
{
  const QdKrigingGrid *grid = &surface->grid;
  const QdKrigingUnits units = qd_kriging_surface_get_units (surface, &params->units, TRUE);
  const QdQuantity quantity = qd_kriging_layer_get_quantity (params->show, &units);
  const gsize n_cells = qd_kriging_grid_count_cells (grid);
  g_autofree double *values = qd_try_alloc (n_cells, sizeof *values, error);
  const QdContourField field = { values, grid->size, grid->extent };
  g_autoptr (QdContours) contours = NULL;
  g_autofree QdGisLine *lines = NULL;
  g_autofree char *cut = surface->slice != NULL ? qd_slice_describe (surface->slice) : NULL;
  g_autofree char *all_notes = g_strjoin (" · ", notes, cut, NULL);
  double low = INFINITY, high = -INFINITY;
  QdTicks levels;

  if (values == NULL)
    return FALSE;

#pragma omp parallel for num_threads(qd_job_get_threads(job)) reduction(min                        \
                                                                        : low) reduction(max       \
                                                                                         : high)
  for (gsize cell = 0; cell < n_cells; cell++)
    if (isfinite (values[cell] = qd_kriging_surface_get (surface, &units, quantity, cell)))
      {
        low = params->log_scale && values[cell] <= 0 ? low : MIN (low, values[cell]);
        high = MAX (high, values[cell]);
      }
  if (!qd_contour_levels_choose (&levels, low, high, params, error)
      || !qd_check_room (qd_contours_bound_bytes (&field, levels), error))
    return FALSE;

  contours = qd_contours_trace (&field, levels, 1);
  g_clear_pointer (&values, g_free);
  lines = g_new (QdGisLine, contours->lines->len);
  for (guint i = 0; i < contours->lines->len; i++)
    {
      const QdContour *line = &g_array_index (contours->lines, QdContour, i);

      lines[i] = (QdGisLine){ &g_array_index (contours->points, QdPoint, line->first).x,
                              line->n_points, name_level (&levels, line->level) };
    }
  return qd_gis_write_lines (&(QdGisLines){ "contours", "level",
                                            qd_kriging_surface_get_crs (surface), lines,
                                            contours->lines->len, all_notes },
                             path, error);
}

#include "qd-kriging-figure.h"

#include "qd-coast.h"
#include "qd-contour-levels.h"

/* The fade, the coarse field and its contours, whatever the grid. */
#define OVERLAY_BYTES (16 << 20)

QdColor
qd_kriging_lane_color (guint lane)
{
  static const int series[] = { 1, 0, 2, 3, 4, 5 };

  return qd_theme_get (FALSE)->series[series[lane % G_N_ELEMENTS (series)]];
}

static const char *
name_lane (const QdKrigingSurface *surface, guint lane)
{
  return lane > 0 ? qd_device_get_label (qd_kriging_surface_get_whole (surface)->devices[lane])
                  : _ ("CPU");
}

static guint
find_lane (const QdKrigingSurface *surface, int column, int row)
{
  const QdKrigingSurface *whole = qd_kriging_surface_get_whole (surface);
  const gsize cell =
      qd_kriging_surface_find_source (surface, (gsize) row * surface->grid.size.width + column);

  return whole->block_lanes[qd_kriging_grid_find_block (&whole->grid, cell % whole->grid.size.width,
                                                        cell / whole->grid.size.width)];
}

/* Each block is a tile in its lane's colour. A slice cuts across blocks, and so has no tiles. */
static void
color_blocks (QdKrigingFigure *figure)
{
  const QdKrigingSurface *surface = figure->surface;
  const int side = surface->slice != NULL ? 1 : QD_KRIGING_BLOCK_SIDE;
  cairo_t *cr = cairo_create (figure->image);
  guint counts[QD_MAX_LANES] = { 0 }, total = 0;

  cairo_set_operator (cr, CAIRO_OPERATOR_SOURCE);
  for (int row = 0; row < surface->grid.size.height; row += side)
    for (int column = 0; column < surface->grid.size.width; column += side, total++)
      {
        const guint lane = find_lane (surface, column, row);
        const QdRect block = { column, row, side, side };
        const QdRect tile = side == 1 ? block : qd_rect_inset (block, 1, 1, 1, 1);

        qd_paint_fill (cr, &block, qd_color_fade (qd_kriging_lane_color (lane), 0.72));
        qd_paint_fill (cr, &tile, qd_kriging_lane_color (lane));
        counts[lane]++;
      }
  cairo_destroy (cr);

  for (guint lane = 0; lane < QD_MAX_LANES; lane++)
    if (counts[lane] > 0)
      figure->lanes[lane] = g_strdup_printf (
          _ ("%s: %.0f%% of the blocks"), name_lane (surface, lane), 100.0 * counts[lane] / total);
}

static gboolean
trace_contours (QdKrigingFigure *figure, const QdKrigingFigureParams *params, GError **error)
{
  const QdColorbar *bar = &figure->bar;
  const double margin = 1e-3 * (bar->is_log ? bar->low : bar->high - bar->low);
  const gboolean has_levels = !isnan (params->interval) || params->contours.n > 0;
  QdTicks levels;

  /* A realisation is rough down to one cell, so its contours would only hide it. */
  if (figure->units.realisation > 0 && !has_levels)
    return TRUE;
  if (!qd_contour_levels_choose (&levels, bar->low + margin, bar->high - margin, params, error))
    return FALSE;
  /* Probabilities change steeply, and would crowd more lines together. */
  if (qd_kriging_shows_probability (&figure->units, figure->quantity) && !bar->is_log
      && !has_levels)
    levels = (QdTicks){ QD_AXIS_NUMBER, 0.1, 0.4, 3 };

  figure->contours = qd_contours_trace_for_map (&figure->field, levels, figure->threads);
  if (params->contours.n == 0)
    figure->peaks = qd_contours_trace_peaks (&figure->field, bar, figure->threads);
  return TRUE;
}

const char *
qd_kriging_find_unit (const QdSamples *samples, const QdKrigingFigureParams *params)
{
  return params->unit != NULL ? params->unit : samples->record.unit;
}

char *
qd_kriging_add_unit (const char *name, const char *unit)
{
  return unit != NULL && *unit != '\0' && !qd_name_has_unit (name, unit)
             ? g_strdup_printf ("%s (%s)", name, unit)
             : g_strdup (name);
}

char *
qd_kriging_note_samples (const QdSamples *samples)
{
  return g_strdup_printf (samples->is_synthetic
                              ? qd_ngettext ("Synthetic example · %s sample",
                                             "Synthetic example · %s samples", samples->n)
                              : qd_ngettext ("%s sample", "%s samples", samples->n),
                          qd_label_count (samples->n).text);
}

static char *
make_note (const QdKrigingFigure *figure, const QdKrigingFigureParams *params, const char *cut)
{
  const QdSamples *samples = figure->surface->samples;
  g_autoptr (GPtrArray) parts = g_ptr_array_new_null_terminated (0, g_free, TRUE);

  if (cut != NULL)
    g_ptr_array_add (parts, g_strdup (cut));
  if (figure->points != NULL)
    g_ptr_array_add (parts,
                     g_strdup_printf (qd_ngettext ("◇ %s point", "◇ %s points", figure->points->n),
                                      qd_label_count (figure->points->n).text));
  g_ptr_array_add (parts, qd_kriging_note_samples (samples));
  if (figure->shows_samples && qd_kriging_surface_is_section (figure->surface)
      && !qd_kriging_wants_diagram (params))
    {
      g_autofree char *reach =
          g_strjoin (" ", qd_label_number (figure->surface->slice->reach, 2).text,
                     qd_kriging_find_length_unit (samples, params), NULL);

      g_ptr_array_add (parts, g_strdup_printf (_ ("drawn within %s"), reach));
    }
  if (samples->crs != NULL && !g_str_equal (samples->crs->name, "unknown"))
    g_ptr_array_add (parts, g_strdup (samples->crs->name));
  return g_strjoinv (" · ", (GStrv) parts->pdata);
}

static char *
name_quantity (const QdKrigingFigure *figure)
{
  return figure->layer == QD_KRIGING_SHOW_QUANTILE
             ? g_strdup (qd_samples_name_values (figure->units.samples))
             : qd_kriging_units_name (&figure->units);
}

/* Under a title of the user's, the colour bar and the note say what ours would have. */
static void
name_figure (QdKrigingFigure *figure, const QdKrigingFigureParams *params)
{
  const QdKrigingUnits *units = &figure->units;
  const gboolean has_title = params->title != NULL && *params->title != '\0';
  g_autofree char *name = name_quantity (figure);
  g_autofree char *words = figure->layer == QD_KRIGING_SHOW_DEVICES
                               ? g_strdup (_ ("Which device kriged each block"))
                               : qd_kriging_units_describe (units, figure->quantity);
  g_autofree char *cut =
      figure->surface->slice != NULL ? qd_slice_describe (figure->surface->slice) : NULL;

  figure->title = has_title ? g_strdup (params->title) : g_strjoin (" · ", words, cut, NULL);
  figure->note = make_note (figure, params, has_title ? cut : NULL);
  figure->label = qd_kriging_add_unit (has_title ? words
                                       : qd_kriging_shows_probability (units, figure->quantity)
                                           ? _ ("Probability")
                                           : name,
                                       qd_kriging_units_are_measured (units, figure->quantity)
                                           ? qd_kriging_find_unit (units->samples, params)
                                           : NULL);
}

static gboolean
check_params (const QdKrigingSurface *surface, const QdKrigingFigureParams *params, GError **error)
{
  if (params->length_unit != QD_PARAM_UNSET
      && g_strcmp0 (qd_kriging_find_length_unit (surface->samples, params),
                    qd_length_units[params->length_unit].name)
             != 0)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("The unit of length cannot be changed, since the coordinate system has its own."));
  if (params->show == QD_KRIGING_SHOW_QUANTILE
      && surface->samples->transform.kind == QD_TRANSFORM_INDICATOR)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("An indicator gives the probability of one limit, and no quantiles. Normal scores give both."));
  return params->show != QD_KRIGING_SHOW_DEVICES || surface->targets->points == NULL
         || qd_fail (error, QD_ERROR_USAGE, _ ("Only a grid can show the device split."));
}

gboolean
qd_kriging_wants_coast (const QdSamples *samples, const QdKrigingFigureParams *params)
{
  return samples->lonlat && !params->no_coast
         && MAX (qd_extent_width (&samples->extent), qd_extent_height (&samples->extent))
                > 10 * QD_COAST_ERROR;
}

static void
take_site (QdKrigingFigure *figure, const QdKrigingFigureParams *params)
{
  const QdKrigingTargets *targets = figure->surface->targets;
  const char *unit = qd_kriging_find_length_unit (figure->surface->samples, params);

  figure->points = targets->site->points;
  figure->is_of_points = targets->points != NULL;
  if (!qd_kriging_surface_is_section (figure->surface))
    {
      figure->boundary = targets->site->boundary;
      figure->length_unit = params->no_scale_bar ? NULL : unit;
      figure->has_coast =
          qd_kriging_wants_coast (figure->surface->samples, params) && qd_gshhg_is_installed ();
    }
}

/* A shader does not clip to a boundary. */
static gboolean
allocate_cells (QdKrigingFigure *figure, gboolean keeps_values, GError **error)
{
  const QdKrigingGrid *grid = &figure->surface->grid;
  const gsize n_cells = qd_kriging_grid_count_cells (grid);

  if (!keeps_values || figure->layer == QD_KRIGING_SHOW_DEVICES || figure->boundary != NULL)
    return (figure->image = qd_surface_new (grid->size.width, grid->size.height, error)) != NULL;
  return (figure->values = qd_try_alloc (n_cells, sizeof (float), error)) != NULL
         && (figure->opacities = qd_try_alloc (n_cells, 1, error)) != NULL;
}

static void
measure_points (QdKrigingFigure *figure)
{
  figure->bar.lowest = INFINITY;
  figure->bar.highest = -INFINITY;
  for (guint i = 0; i < figure->points->n; i++)
    {
      const double value =
          qd_kriging_surface_get (figure->surface, &figure->units, figure->quantity, i);

      figure->bar.lowest = fmin (figure->bar.lowest, value);
      figure->bar.highest = fmax (figure->bar.highest, value);
    }
}

static gboolean
colour_figure (QdKrigingFigure *figure,
               const QdShownCells *shown,
               const QdKrigingFigureParams *params,
               GError **error)
{
  if (!qd_colour_scale_choose (&figure->bar, shown, params, error))
    return FALSE;

  figure->bar.label = figure->label;
  if (figure->is_of_points)
    measure_points (figure);
  else if (figure->layer == QD_KRIGING_SHOW_DEVICES)
    color_blocks (figure);
  else
    qd_shown_cells_colour (shown, &figure->bar,
                           &(QdCellPixels){ figure->image, figure->values, figure->opacities });
  qd_colour_scale_point_ends (&figure->bar, shown);
  if (figure->is_of_points)
    return TRUE;

  figure->field = qd_shown_cells_coarsen (shown);
  return params->no_contours || figure->layer == QD_KRIGING_SHOW_DEVICES
         || trace_contours (figure, params, error);
}

QdKrigingFigure *
qd_kriging_figure_new (QdKrigingSurface *surface,
                       const QdKrigingFigureParams *params,
                       int threads,
                       GError **error)
{
  g_autoptr (QdKrigingFigure) figure = NULL;
  QdShownCells shown;
  gboolean is_done;

  if (!check_params (surface, params, error)
      || (surface = qd_kriging_surface_cut (surface, &params->cut, error)) == NULL)
    return NULL;

  figure = g_new0 (QdKrigingFigure, 1);
  figure->surface = surface;
  figure->threads = threads;
  figure->layer = params->show;
  figure->units = qd_kriging_surface_get_units (surface, &params->units, TRUE);
  figure->quantity = qd_kriging_layer_get_quantity (figure->layer, &figure->units);
  figure->shows_samples = !params->no_samples;
  take_site (figure, params);
  if ((!figure->is_of_points && !allocate_cells (figure, params->keeps_values, error))
      || !qd_check_room (OVERLAY_BYTES, error))
    return NULL;
  if (!isnan (params->weights_at.x))
    figure->weights = qd_kriging_surface_weigh (surface, params->weights_at);
  name_figure (figure, params);

  shown =
      (QdShownCells){ surface, &figure->units, figure->quantity, .threads = threads,
                      .is_inside = figure->boundary != NULL ? surface->targets->is_inside : NULL };
  if (!params->no_fade && qd_fade_suits (surface) && figure->layer != QD_KRIGING_SHOW_DEVICES)
    shown.fade = qd_fade_measure (surface, threads);
  is_done = colour_figure (figure, &shown, params, error);
  g_free (shown.fade.distances);
  return is_done ? g_steal_pointer (&figure) : NULL;
}

void
qd_kriging_figure_free (QdKrigingFigure *figure)
{
  qd_kriging_surface_unref (figure->surface);
  cairo_surface_destroy (figure->image);
  g_free (figure->values);
  g_free (figure->opacities);
  g_clear_pointer (&figure->contours, qd_contours_free);
  g_clear_pointer (&figure->peaks, qd_contours_free);
  g_free (figure->field.values);
  g_free (figure->weights);
  for (guint lane = 0; lane < QD_MAX_LANES; lane++)
    g_free (figure->lanes[lane]);
  g_free (figure->title);
  g_free (figure->label);
  g_free (figure->note);
  g_free (figure);
}

char *
qd_kriging_figure_describe (const QdKrigingFigure *figure, double x, double y)
{
  const QdKrigingSurface *surface = figure->surface;
  const QdKrigingUnits *units = &figure->units;
  g_autofree char *name = name_quantity (figure);
  int column, row;
  double value;
  gsize cell;

  if (figure->is_of_points || !qd_kriging_grid_find_cell (&surface->grid, x, y, &column, &row))
    return NULL;

  cell = (gsize) row * surface->grid.size.width + column;
  if (figure->layer == QD_KRIGING_SHOW_DEVICES)
    return g_strdup (name_lane (surface, find_lane (surface, column, row)));
  if (isnan (surface->prediction[cell]))
    return g_strdup (_ ("no prediction"));

  value = qd_kriging_surface_get (surface, units, figure->quantity, cell);
  if (qd_kriging_shows_probability (units, figure->quantity))
    return g_strdup_printf (_ ("%.1f%% above %s"), 100 * value,
                            qd_label_number (units->threshold, 6).text);
  /* One realisation has no deviation. */
  if (figure->layer == QD_KRIGING_SHOW_QUANTILE
      || (surface->simulated != NULL && surface->simulated->shown > 0))
    return g_strdup_printf ("%s: %s", name, qd_label_number (value, 4).text);
  return g_strdup_printf (
      "%s: %s ± %s", name,
      qd_label_number (qd_kriging_surface_get (surface, units, QD_QUANTITY_PREDICTION, cell), 4)
          .text,
      qd_label_number (qd_kriging_surface_get (surface, units, QD_QUANTITY_DEVIATION, cell), 3)
          .text);
}

#include "qd-slice.h"

#include "qd-sort.h"
#include "qd-text.h"

/* Heights are stretched until they are at least this share of the length. */
#define MIN_SHAPE 0.2

#define MEDIAN_SAMPLES 1000

double
qd_choose_exaggeration (const QdCutParams *params, double length, double height)
{
  const double least = MAX (MIN_SHAPE * length / height, 1),
               decade = pow (10, floor (log10 (least)));

  if (!isnan (params->exaggeration))
    return params->exaggeration;
  return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

static double
find_middle_height (const QdKrigingGrid *grid, const QdSamples *samples)
{
  const guint n = MIN (samples->n, MEDIAN_SAMPLES);
  double heights[MEDIAN_SAMPLES], median;

  for (guint i = 0; i < n; i++)
    heights[i] = samples->samples[(guint64) i * samples->n / n].z;
  median = qd_quantile (heights, n, 0.5);
  return median > grid->z_min && median < grid->z_max ? median : (grid->z_min + grid->z_max) / 2;
}

int
qd_cut_find_level (const QdCutParams *params, const QdKrigingGrid *grid, const QdSamples *samples)
{
  const double z = isnan (params->level) ? find_middle_height (grid, samples) : params->level;

  return CLAMP ((z - grid->z_min) / (grid->z_max - grid->z_min) * grid->depth, 0, grid->depth - 1);
}

static gboolean
place_level (QdKrigingSurface *cut, const QdCutParams *params, GError **error)
{
  QdSlice *slice = cut->slice;
  const QdKrigingGrid *grid = &slice->volume->grid;

  if (params->level < grid->z_min || params->level > grid->z_max)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("The level %g lies outside the volume, whose heights run from %g to %g."),
                    params->level, grid->z_min, grid->z_max);

  cut->grid = (QdKrigingGrid){ grid->extent, grid->size };
  slice->level = qd_cut_find_level (params, grid, cut->samples);
  slice->z = qd_kriging_grid_get_z (grid, slice->level);
  slice->reach = MAX ((grid->z_max - grid->z_min) / grid->depth, cut->samples->median_spacing) / 2;
  return TRUE;
}

/* Narrows the distances @span along a line to where one coordinate is from @low to @high. */
static void
clip_span (QdExtent *span, double start, double step, double low, double high)
{
  if (step != 0)
    {
      span->x_min = MAX (span->x_min, MIN ((low - start) / step, (high - start) / step));
      span->x_max = MIN (span->x_max, MAX ((low - start) / step, (high - start) / step));
    }
  else if (start < low || start > high)
    span->x_max = span->x_min;
}

/* The section has a column for each cell that it passes along its main direction. */
static gboolean
place_section (QdKrigingSurface *cut, const QdCutParams *params, GError **error)
{
  QdSlice *slice = cut->slice;
  const QdKrigingGrid *grid = &slice->volume->grid;
  const QdExtent *box = &grid->extent;
  const double *ends = params->section.values,
               length = hypot (ends[2] - ends[0], ends[3] - ends[1]);
  const QdCoordinates way = { (ends[2] - ends[0]) / length, (ends[3] - ends[1]) / length };
  const double step = 1
                      / MAX (fabs (way.x) * grid->size.width / qd_extent_width (box),
                             fabs (way.y) * grid->size.height / qd_extent_height (box));
  QdExtent span = { 0, grid->z_min, length, grid->z_max };

  clip_span (&span, ends[0], way.x, box->x_min, box->x_max);
  clip_span (&span, ends[1], way.y, box->y_min, box->y_max);
  if (!(span.x_min < span.x_max))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("The section misses the volume, which runs over %.9g,%.9g,%.9g,%.9g."),
                    box->x_min, box->y_min, box->x_max, box->y_max);

  cut->grid =
      (QdKrigingGrid){ span, { MAX (round (qd_extent_width (&span) / step), 1), grid->depth } };
  slice->is_upright = TRUE;
  slice->from = (QdCoordinates){ ends[0], ends[1] };
  slice->to = (QdCoordinates){ ends[2], ends[3] };
  slice->direction = way;
  slice->reach = MAX (step, cut->samples->wide_spacing) / 2;
  slice->exaggeration =
      qd_choose_exaggeration (params, qd_extent_width (&span), qd_extent_height (&span));
  return TRUE;
}

QdKrigingSample
qd_kriging_surface_get_place (const QdKrigingSurface *surface, double x, double y)
{
  const QdSlice *slice = surface->slice;

  if (slice == NULL)
    return qd_kriging_place (surface->samples->lonlat, x, y);
  if (!slice->is_upright)
    return (QdKrigingSample){ .x = x, .y = y, .z = slice->z };
  return (QdKrigingSample){ .x = slice->from.x + x * slice->direction.x,
                            .y = slice->from.y + x * slice->direction.y,
                            .z = y };
}

gboolean
qd_slice_project (const QdSlice *slice, QdKrigingSample place, QdCoordinates *on_slice)
{
  const double dx = place.x - slice->from.x, dy = place.y - slice->from.y;

  if (!slice->is_upright)
    {
      *on_slice = (QdCoordinates){ place.x, place.y };
      return fabs (place.z - slice->z) <= slice->reach;
    }
  *on_slice = (QdCoordinates){ dx * slice->direction.x + dy * slice->direction.y, place.z };
  return fabs (dx * slice->direction.y - dy * slice->direction.x) <= slice->reach;
}

QdWeights *
qd_kriging_surface_weigh (const QdKrigingSurface *surface, QdCoordinates at)
{
  const QdKrigingSample in_space = surface->slice != NULL
                                       ? qd_kriging_surface_get_place (surface, at.x, at.y)
                                       : (QdKrigingSample){ at.x, at.y };
  QdWeighedPlace place = { { in_space.x, in_space.y },
                           in_space.z,
                           .block = &surface->params.block,
                           .block_points = &surface->params.block_points };
  QdWeights *weights;

  for (guint i = 0; i < surface->samples->n_drift_variables; i++)
    {
      QdDriftRaster *raster = surface->targets->site->rasters[i];

      place.drift[i] = raster != NULL ? qd_drift_raster_get (raster, place.at)
                       : qd_samples_drift_is_z (surface->samples, i) ? place.z
                                                                     : NAN;
    }
  weights = qd_kriging_weigh (surface->predictor, &place);
  weights->at = at;
  return weights;
}

gsize
qd_kriging_surface_find_source (const QdKrigingSurface *surface, gsize cell)
{
  const QdKrigingGrid *grid = &qd_kriging_surface_get_whole (surface)->grid;
  const int width = surface->grid.size.width;
  QdKrigingSample place;
  double column, row;

  if (!qd_kriging_surface_is_section (surface))
    return cell
           + (surface->slice != NULL ? surface->slice->level : 0)
                 * qd_kriging_grid_count_level (grid);

  place = qd_kriging_surface_get_place (
      surface, qd_extent_column_centre (&surface->grid.extent, cell % width, width), 0);
  column = (place.x - grid->extent.x_min) / qd_extent_width (&grid->extent) * grid->size.width;
  row = (grid->extent.y_max - place.y) / qd_extent_height (&grid->extent) * grid->size.height;
  return (grid->depth - 1 - cell / width) * qd_kriging_grid_count_level (grid)
         + (gsize) CLAMP (row, 0, grid->size.height - 1) * grid->size.width
         + (gsize) CLAMP (column, 0, grid->size.width - 1);
}

/* Does nothing without @cells. */
static gboolean
gather (const QdKrigingSurface *cut, const double *cells, double **copy, GError **error)
{
  const gsize n = qd_kriging_grid_count_cells (&cut->grid);

  if (cells != NULL && (*copy = qd_memory_new (n * sizeof **copy, NULL, error)) == NULL)
    return FALSE;
  for (gsize cell = 0; cells != NULL && cell < n; cell++)
    (*copy)[cell] = cells[qd_kriging_surface_find_source (cut, cell)];
  return TRUE;
}

static gboolean
gather_simulated (QdKrigingSurface *cut, const QdSimulated *whole, GError **error)
{
  cut->simulated = g_new (QdSimulated, 1);
  *cut->simulated = (QdSimulated){ whole->n_realisations, whole->seed, whole->shown };
  for (guint i = 0; i < QD_KRIGING_MAX_QUANTILES; i++)
    if (!gather (cut, whole->quantiles[i], &cut->simulated->quantiles[i], error))
      return FALSE;
  return gather (cut, whole->exceedance, &cut->simulated->exceedance, error);
}

QdKrigingSurface *
qd_kriging_surface_cut (QdKrigingSurface *surface, const QdCutParams *params, GError **error)
{
  g_autoptr (QdKrigingSurface) cut = NULL;

  if (surface->grid.depth == 0)
    return g_atomic_rc_box_acquire (surface);

  cut = g_atomic_rc_box_new (QdKrigingSurface);
  *cut = (QdKrigingSurface){ .predictor = g_atomic_rc_box_acquire (surface->predictor),
                             .samples = surface->samples,
                             .targets = g_atomic_rc_box_acquire (surface->targets),
                             .params = surface->params,
                             .slice = g_new0 (QdSlice, 1) };
  cut->slice->volume = g_atomic_rc_box_acquire (surface);
  if (!(params->section.n > 0 ? place_section (cut, params, error)
                              : place_level (cut, params, error))
      || !gather (cut, surface->prediction, &cut->prediction, error)
      || !gather (cut, surface->variance, &cut->variance, error)
      || !gather (cut, surface->log_means, &cut->log_means, error)
      || (surface->simulated != NULL && !gather_simulated (cut, surface->simulated, error)))
    return NULL;
  return g_steal_pointer (&cut);
}

/* To a tenth of @step. */
static QdLabel
label_coordinate (double value, double step)
{
  const double unit = pow (10, floor (log10 (step)) - 1);
  QdLabel label;

  g_snprintf (label.text, sizeof label.text, "%.12g", round (value / unit) * unit + 0.0);
  return label;
}

char *
qd_slice_describe (const QdSlice *slice)
{
  const double step = slice->reach;

  if (!slice->is_upright)
    return g_strdup_printf (_ ("level z = %s"), label_coordinate (slice->z, step).text);
  if (slice->direction.y == 0)
    return g_strdup_printf (_ ("section at y = %s"), label_coordinate (slice->from.y, step).text);
  if (slice->direction.x == 0)
    return g_strdup_printf (_ ("section at x = %s"), label_coordinate (slice->from.x, step).text);
  return g_strdup (_ ("section"));
}

char *
qd_describe_exaggeration (double factor)
{
  return factor != 1 ? g_strdup_printf (_ ("Heights × %g"), factor) : NULL;
}

char *
qd_slice_describe_axes (const QdSlice *slice)
{
  const double step = slice->reach;
  g_autofree char *heights = qd_describe_exaggeration (slice->exaggeration);
  g_autofree char *distance = g_strdup_printf (
      _ ("Distance from (%s, %s) towards (%s, %s)"), label_coordinate (slice->from.x, step).text,
      label_coordinate (slice->from.y, step).text, label_coordinate (slice->to.x, step).text,
      label_coordinate (slice->to.y, step).text);

  return heights != NULL ? g_strjoin (" · ", heights, distance, NULL) : g_strdup (distance);
}

/* It names the centre of the block, because a slanting section only grazes some of its blocks. */
char *
qd_slice_describe_place (const QdKrigingSurface *cut, double x, double y)
{
  const QdKrigingGrid *grid = &cut->slice->volume->grid;
  const double side = qd_extent_width (&grid->extent) / grid->size.width;
  QdCoordinates centre;
  int column = 0, row = 0;
  gsize cell;

  qd_kriging_grid_find_cell (&cut->grid, x, y, &column, &row);
  cell = qd_kriging_surface_find_source (cut, (gsize) row * cut->grid.size.width + column);
  centre = qd_kriging_grid_get_centre (grid, cell % grid->size.width,
                                       cell / grid->size.width % grid->size.height);
  return g_strdup_printf (
      "x %s  y %s  z %s", label_coordinate (centre.x, side).text,
      label_coordinate (centre.y, side).text,
      label_coordinate (qd_kriging_grid_get_z (grid, cell / qd_kriging_grid_count_level (grid)),
                        (grid->z_max - grid->z_min) / grid->depth)
          .text);
}

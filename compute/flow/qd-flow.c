#include "qd-flow.h"
#include "qd-flow-film.h"
#include "qd-flow-gaps.h"

#include "qd-file.h"
#include "qd-question.h"

/* The longer side of a picture whose size was not given. A fine grid gets two pixels to a cell,
 * within the larger. */
#define DEFAULT_SIDE 1600
#define LARGEST_DEFAULT_SIDE 3840

/* More damaged steps than this are not each named in the window. */
#define MAX_NAMED_DAMAGE 3

/* The classic formats, or HDF5. */
static QdMatch
sniff (const guint8 *head, gsize size)
{
  return size >= 8
                 && ((memcmp (head, "CDF", 3) == 0 && head[3] <= 5)
                     || memcmp (head, "\x89HDF\r\n\x1A\n", 8) == 0)
             ? QD_MATCH_CERTAIN
             : QD_MATCH_NONE;
}

static gpointer
load (const char *const *paths, gconstpointer values, QdJob *job, GError **error)
{
  const QdFlowParams *params = values;
  QdFlowClock clock;
  g_autoptr (GError) problem = NULL;

  if (!qd_flow_clock_parse (&clock, "days since 2000-01-01", params->reading.calendar, &problem))
    return qd_fail_null (error, QD_ERROR_USAGE, "%s", problem->message);
  return qd_flow_series_open (paths, &params->reading, job, error);
}

int
qd_flow_choose_level (const QdFlowSeries *series, const QdFlowParams *params)
{
  return params->level != QD_PARAM_UNSET ? params->level : series->contents->surface_level;
}

QdFlowProjection
qd_flow_choose_projection (const QdFlowSeries *series, const QdFlowParams *params)
{
  const QdFlowGrid *grid = series->grid;
  const gboolean is_polar = grid->mesh != NULL && grid->x.is_periodic
                            && qd_extent_height (&grid->extent) < 70
                            && MAX (grid->extent.y_max, -grid->extent.y_min) > 80;

  if (params->projection != QD_PARAM_UNSET)
    return params->projection;
  if (params->is_live)
    return is_polar ? QD_FLOW_ON_GLOBE : QD_FLOW_ON_MAP;
  return params->centre != NULL || !isnan (params->zoom)
                 || (is_polar && !params->texture_only && !qd_extent_is_set (&params->extent))
             ? QD_FLOW_ON_GLOBE
             : QD_FLOW_ON_MAP;
}

/* Before a gap in time or a damaged step, this one is held, and @blend becomes 0. */
static QdFlowField *
read_moment (QdFlowSeries *series,
             const QdFlowParams *params,
             int level,
             double *blend,
             QdJob *job,
             GError **error)
{
  g_autoptr (QdFlowField) field =
      qd_flow_series_read (series, params->time, level, params->colouring, job, error);
  g_autoptr (QdFlowField) next =
      field != NULL && params->blend > 0 && !series->steps[params->time].precedes_gap
          ? qd_flow_series_read (series, params->time + 1, level, params->colouring, job, NULL)
          : NULL;

  *blend = next != NULL ? params->blend : 0;
  return next != NULL ? qd_flow_field_blend (field, next, params->blend, job, error)
                      : g_steal_pointer (&field);
}

static gboolean
check_level (const QdFlowContents *contents, const QdFlowParams *params, GError **error)
{
  g_autofree char *last = NULL;

  if (!contents->lacks_surface || contents->n_levels == 1 || params->level != QD_PARAM_UNSET)
    return TRUE;

  last = g_strdup_printf ("%d", contents->n_levels - 1);
  (void) qd_ask (
      error,
      _ ("The file does not say which of the %d levels of “%s” is the surface. Which is to be drawn?"),
      contents->n_levels, contents->u_name);
  qd_offer (error, _ ("The first"), "level", "0", NULL);
  qd_offer (error, _ ("The last"), "level", last, NULL);
  return FALSE;
}

static QdFlowSlice *
read_slice (QdFlowSeries *series, const QdFlowParams *params, QdJob *job, GError **error)
{
  const int level = qd_flow_choose_level (series, params);
  QdFlowField *field;
  QdFlowSlice *slice;
  double blend;

  if (!check_level (series->contents, params, error)
      || (field = read_moment (series, params, level, &blend, job, error)) == NULL)
    return NULL;
  if (field->wet_cells == 0)
    qd_job_warn (job, _ ("There are no currents at this time and depth."));
  if (field->flagged_cells > 0)
    qd_job_warn (job, _ ("Currents that the file’s quality flags mark as bad are left out."));

  slice = g_atomic_rc_box_new (QdFlowSlice);
  *slice =
      (QdFlowSlice){ g_atomic_rc_box_acquire (series),
                     field,
                     params->time,
                     level,
                     qd_flow_is_speed (params->colouring) ? NULL : g_strdup (params->colouring),
                     qd_flow_series_get_scale (series, level, params->colouring, job),
                     blend };
  return slice;
}

/* The window passes over a damaged step while playing, and goes on saying so. */
static gpointer
fetch (gpointer source, gconstpointer values, QdJob *job, GError **error)
{
  const QdFlowParams *params = values;
  QdFlowSeries *series = source;
  QdFlowSlice *slice = read_slice (series, params, job, error);

  for (int step = 0, named = 0;
       params->is_live && step < series->n_steps && named < MAX_NAMED_DAMAGE; step++)
    if (g_atomic_int_get (&series->steps[step].is_damaged))
      {
        g_autofree char *when = qd_flow_series_describe_step (series, step);

        qd_job_warn (job, _ ("%s is damaged, and is skipped."), when);
        named++;
      }
  return slice;
}

static void
clear_slice (gpointer data)
{
  QdFlowSlice *slice = data;

  qd_flow_series_unref (slice->series);
  qd_flow_field_unref (slice->field);
  g_free (slice->colouring);
}

static void
unref_slice (gpointer slice)
{
  g_atomic_rc_box_release_full (slice, clear_slice);
}

static void
clear_result (gpointer data)
{
  QdFlowResult *result = data;

  unref_slice (result->slice);
  qd_memory_free (result->picture);
  g_free (result->gaps);
  g_clear_pointer (&result->probes, g_array_unref);
}

void
qd_flow_result_unref (QdFlowResult *result)
{
  g_atomic_rc_box_release_full (result, clear_result);
}

static QdSize
choose_size (const QdFlowView *view, const QdFlowGrid *grid)
{
  const QdExtent *extent = &view->extent;
  const double shortening =
      MAX (cos ((extent->y_min + extent->y_max) / 2 * QD_RADIANS_PER_DEGREE), 0.15);
  const double shape =
      CLAMP (qd_extent_height (extent) / (qd_extent_width (extent) * shortening), 0.1, 4);
  const double cells = qd_flow_grid_get_size (grid).width * qd_extent_width (extent)
                       / qd_extent_width (&grid->extent);
  const double side = CLAMP (2 * cells, DEFAULT_SIDE, LARGEST_DEFAULT_SIDE);

  if (qd_flow_view_is_globe (view))
    return (QdSize){ DEFAULT_SIDE, DEFAULT_SIDE };
  return (QdSize){ lround (side / MAX (shape, 1)), lround (side * MIN (shape, 1)) };
}

static gboolean
overlaps (const QdExtent *region, const QdExtent *grid)
{
  return region->y_min < grid->y_max && region->y_max > grid->y_min
         && qd_longitude_from (grid->x_max, region->x_min) - qd_extent_width (grid) < region->x_max;
}

static gboolean
choose_region (QdFlowView *view,
               const QdFlowGrid *grid,
               const QdFlowParams *params,
               QdJob *job,
               GError **error)
{
  const QdExtent *all = &grid->extent,
                 *extent = qd_extent_is_set (&params->extent) ? &params->extent : all;

  if (MAX (-extent->x_min, extent->x_max) > 1e6 || MAX (-extent->y_min, extent->y_max) > 180)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("The extent is not in degrees. Give it as WEST,SOUTH,EAST,NORTH."));
  if (!overlaps (extent, all))
    qd_job_warn (job, _ ("The extent misses the grid, which covers %g,%g,%g,%g."), all->x_min,
                 all->y_min, all->x_max, all->y_max);
  view->extent = *extent;
  return TRUE;
}

static gboolean
choose_globe (QdFlowView *view, const QdFlowGrid *grid, const QdFlowParams *params, GError **error)
{
  g_autoptr (GArray) outline = qd_extent_is_set (&params->extent)
                                   ? qd_flow_outline_extent (&params->extent)
                                   : g_array_ref (grid->outline);

  view->globe = qd_flow_globe_fit (outline);
  if (!isnan (params->zoom))
    view->globe.zoom = params->zoom;
  return params->centre == NULL || qd_flow_parse_place (params->centre, &view->globe.centre, error);
}

static gboolean
choose_scale (QdFlowView *view,
              const QdFlowSlice *slice,
              const QdFlowParams *params,
              GError **error)
{
  double ends[2] = { slice->scale.low, slice->scale.high };

  view->top_speed = isnan (params->max_speed) ? slice->series->top_speed : params->max_speed;
  view->lacks_land = slice->series->lacks_land;
  view->shows_tint = slice->colouring != NULL;
  if (!view->shows_tint)
    ends[1] = view->top_speed;
  else if (params->range != NULL
           && !(qd_parse_numbers (params->range, ",", ends, 2) && ends[1] - ends[0] > 1e-30
                && fabs (ends[0]) + fabs (ends[1]) < 1e30))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("The scale “%s” is not LOW,HIGH with the lower number first."),
                    params->range);
  view->scale = (QdFlowScale){ slice->scale.colormap, ends[0], ends[1] };
  return TRUE;
}

/* A draft has the same streaks in fewer pixels. */
static gboolean
choose_view (QdFlowView *view,
             const QdFlowSlice *slice,
             const QdFlowParams *params,
             QdJob *job,
             GError **error)
{
  const QdFlowGrid *grid = slice->series->grid;
  QdSize size;

  if (!choose_region (view, grid, params, job, error) || !choose_scale (view, slice, params, error)
      || (qd_flow_choose_projection (slice->series, params) == QD_FLOW_ON_GLOBE
          && !choose_globe (view, grid, params, error)))
    return FALSE;

  size = params->size.width > 0 ? params->size : choose_size (view, grid);
  view->size =
      (QdSize){ qd_div_up (size.width, params->draft), qd_div_up (size.height, params->draft) };
  view->steps = qd_div_up (params->steps, params->draft);
  view->passes = params->passes;
  view->method = params->draft > 1 ? QD_FLOW_FAST : params->method;
  view->is_shaded = !params->is_live && !params->texture_only && slice->field->map.marks == NULL;
  return TRUE;
}

GArray *
qd_flow_take_probes (const QdFlowField *field, const QdFlowParams *params, GError **error)
{
  g_autoptr (GArray) probes = g_array_new (FALSE, FALSE, sizeof (QdFlowProbe));

  for (guint i = 0; params->probes != NULL && params->probes[i] != NULL; i++)
    {
      QdFlowProbe probe;

      if (!qd_flow_parse_place (params->probes[i], &probe.place, error))
        return NULL;
      probe.current = qd_flow_field_probe (field, probe.place);
      g_array_append_val (probes, probe);
    }
  return g_steal_pointer (&probes);
}

static void
warn_of_stray_probes (const GArray *probes, const QdExtent *grid, QdJob *job)
{
  for (guint i = 0; i < probes->len; i++)
    {
      const QdFlowLonLat place = g_array_index (probes, QdFlowProbe, i).place;
      const QdExtent spot = { .x_min = place.longitude - 1e-9,
                              .x_max = place.longitude + 1e-9,
                              .y_min = place.latitude - 1e-9,
                              .y_max = place.latitude + 1e-9 };

      if (!overlaps (&spot, grid))
        qd_job_warn (
            job,
            _ ("The probe at longitude %g, latitude %g misses the grid, which covers %g,%g,%g,%g."),
            place.longitude, place.latitude, grid->x_min, grid->y_min, grid->x_max, grid->y_max);
    }
}

static QdFlowResult *
frame_slice (QdFlowSlice *slice, const QdFlowParams *params, QdJob *job, GError **error)
{
  g_autoptr (QdFlowResult) result = g_atomic_rc_box_new0 (QdFlowResult);

  result->slice = g_atomic_rc_box_acquire (slice);
  if (!choose_view (&result->view, slice, params, job, error)
      || (result->probes = qd_flow_take_probes (slice->field, params, error)) == NULL)
    return NULL;
  if (slice->field->map.marks != NULL && !params->texture_only
      && (result->gaps = qd_flow_find_gaps (slice->field, &result->view, error)) == NULL)
    return NULL;

  warn_of_stray_probes (result->probes, &slice->series->grid->extent, job);
  return g_steal_pointer (&result);
}

/* Takes @result, which may be NULL, and gives it its picture. */
static QdFlowResult *
draw (QdFlowResult *result, QdJob *job, GError **error)
{
  if (result != NULL
      && (result->picture = qd_flow_convolve (result->slice->field, &result->view, job, error))
             == NULL)
    g_clear_pointer (&result, qd_flow_result_unref);
  return result;
}

static gpointer
run (gpointer slice, gconstpointer params, QdJob *job, GError **error)
{
  return draw (frame_slice (slice, params, job, error), job, error);
}

QdFlowResult *
qd_flow_read_frame (QdFlowSeries *series,
                    const QdFlowParams *params,
                    int time,
                    double blend,
                    QdJob *job,
                    GError **error)
{
  QdFlowParams now = *params;
  QdFlowResult *result;
  QdFlowSlice *slice;

  now.time = time;
  now.blend = blend;
  slice = read_slice (series, &now, job, error);
  if (slice == NULL)
    return NULL;

  result = frame_slice (slice, &now, job, error);
  if (result != NULL)
    result->view.is_frame = TRUE;
  unref_slice (slice);
  return result;
}

static gboolean
agree (gconstpointer a, gconstpointer b)
{
  const QdFlowResult *result = a, *other = b;
  const QdSize size = result->view.size;

  return size.width == other->view.size.width && size.height == other->view.size.height
         && memcmp (result->picture, other->picture, sizeof (guint32) * size.width * size.height)
                == 0;
}

/* What the window shows may be a draft, or between two steps: a file gets the step itself, sharp.
 */
static gboolean
write_result (gpointer data, gconstpointer values, const char *path, QdJob *job, GError **error)
{
  const QdFlowResult *shown = data;
  QdFlowSeries *series = shown->slice->series;
  QdFlowParams params = *(const QdFlowParams *) values;
  g_autoptr (QdFlowResult) result = NULL;

  params.projection = qd_flow_view_is_globe (&shown->view) ? QD_FLOW_ON_GLOBE : QD_FLOW_ON_MAP;
  params.draft = 1;
  params.is_live = FALSE;
  if (qd_flow_is_film (path, &params))
    {
      g_autoptr (QdBatch) batch = qd_batch_new (job);
      g_auto (QdFlowFilm) film = { 0 };

      return qd_flow_save_film (series, &params, path, &film, batch, error);
    }

  if (!qd_file_check_not_input (path, (const char *const *) series->paths, error))
    return FALSE;
  result = ((const QdFlowParams *) values)->is_live
               ? draw (qd_flow_read_frame (series, &params, params.time, 0, job, error), job, error)
               : g_atomic_rc_box_acquire (data);
  if (result != NULL && qd_file_has_extension (path, ".csv"))
    return qd_flow_save_histories (series, result->slice->level, result->probes, path, job, error);
  return result != NULL && qd_flow_save_picture (result, &params, path, error);
}

const QdProgram qd_flow_program = { "flow" };

const QdWorkload qd_flow_workload = {
  .name = "flow",
  .command = "flow",
  .title = N_ ("Flow"),
  .params = &qd_flow_params,
  .program = &qd_flow_program,
  .output_formats = QD_FLOW_PICTURE_FORMATS " " QD_FLOW_VIDEO_FORMATS " .csv",
  .sniff = sniff,
  .load = load,
  .source_unref = (GDestroyNotify) qd_flow_series_unref,
  .fetch = fetch,
  .fetched_unref = unref_slice,
  .run = run,
  .result_unref = (GDestroyNotify) qd_flow_result_unref,
  .agree = agree,
  .write = write_result,
};

#include "qd-flow-picture.h"

/* The longer side of a picture whose size was not given. A fine grid gets two pixels to a cell,
 * within the larger. */
#define DEFAULT_SIDE 1600
#define LARGEST_DEFAULT_SIDE 3840

QdFlowProjection
qd_flow_grid_suggest_projection (const QdFlowGrid *grid)
{
  const gboolean is_polar = !qd_flow_grid_is_regular (grid) && grid->x.is_periodic
                            && qd_extent_height (&grid->extent) < 70
                            && MAX (grid->extent.y_max, -grid->extent.y_min) > 80;

  return is_polar ? QD_FLOW_ON_GLOBE : QD_FLOW_ON_MAP;
}

QdFlowProjection
qd_flow_choose_projection (const QdFlowGrid *grid, const QdFlowViewParams *params)
{
  if (params->projection != QD_PARAM_UNSET)
    return params->projection;
  if (!isnan (params->centre.longitude) || !isnan (params->zoom))
    return QD_FLOW_ON_GLOBE;
  return params->texture_only || qd_extent_is_set (&params->extent)
             ? QD_FLOW_ON_MAP
             : qd_flow_grid_suggest_projection (grid);
}

static QdSize
choose_size (const QdFlowView *view, const QdFlowGrid *grid)
{
  const QdExtent *extent = &view->extent;
  const double shortening =
      MAX (cos ((extent->y_min + extent->y_max) / 2 * QD_RADIANS_PER_DEGREE), 0.15);
  const double shape =
      CLAMP (qd_extent_height (extent) / (qd_extent_width (extent) * shortening), 0.1, 4);
  const double cells = grid->columns * qd_extent_width (extent) / qd_extent_width (&grid->extent);
  const double side = CLAMP (2 * cells, DEFAULT_SIDE, LARGEST_DEFAULT_SIDE);

  if (qd_flow_view_is_globe (view))
    return (QdSize){ DEFAULT_SIDE, DEFAULT_SIDE };
  return (QdSize){ lround (side / MAX (shape, 1)), lround (side * MIN (shape, 1)) };
}

static gboolean
check_region (const QdExtent *extent, const QdFlowGrid *grid, QdJob *job, GError **error)
{
  const QdExtent *all = &grid->extent;

  if (MAX (-extent->x_min, extent->x_max) > 1e6 || MAX (-extent->y_min, extent->y_max) > 180)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("The extent is not in degrees. Give it as WEST,SOUTH,EAST,NORTH."));
  if (!qd_flow_grid_overlaps (grid, extent))
    qd_job_warn (job, _ ("The extent misses the grid, which covers %g,%g,%g,%g."), all->x_min,
                 all->y_min, all->x_max, all->y_max);
  return TRUE;
}

static QdGlobe
choose_globe (const QdFlowGrid *grid, const QdFlowViewParams *params)
{
  g_autoptr (GArray) outline = qd_extent_is_set (&params->extent)
                                   ? qd_flow_outline_extent (&params->extent)
                                   : g_array_ref (grid->outline);
  const QdGlobe fitted = qd_flow_globe_fit (outline);

  return (QdGlobe){ isnan (params->centre.longitude) ? fitted.centre : params->centre,
                    isnan (params->zoom) ? fitted.zoom : params->zoom };
}

static void
choose_scale (QdFlowView *view, const QdFlowSlice *slice, const QdFlowViewParams *params)
{
  view->top_speed = !isnan (params->max_speed)       ? params->max_speed
                    : slice->which.colouring == NULL ? slice->scale.high
                                                     : slice->series->speed_scale.high;
  view->lacks_land = slice->series->lacks_land;
  view->shows_scalar = slice->which.colouring != NULL;
  view->scale = slice->scale;
  if (!view->shows_scalar)
    view->scale.high = view->top_speed;
  else if (!isnan (params->range[0]))
    view->scale = (QdFlowScale){ slice->scale.colormap, params->range[0], params->range[1] };
}

/* Gaps are drawn from the texels, so a field that has any is shaded later. */
gboolean
qd_flow_choose_view (QdFlowView *view,
                     const QdFlowSlice *slice,
                     const QdFlowViewParams *params,
                     QdJob *job,
                     GError **error)
{
  const QdFlowGrid *grid = slice->series->grid;

  *view =
      (QdFlowView){ .extent = qd_extent_is_set (&params->extent) ? params->extent : grid->extent,
                    .steps = params->steps,
                    .passes = params->passes,
                    .method = params->method,
                    .is_shaded = !params->texture_only && slice->field->raster.marks == NULL,
                    .is_grey = params->texture_only };
  choose_scale (view, slice, params);
  if (!check_region (&view->extent, grid, job, error))
    return FALSE;
  if (qd_flow_choose_projection (grid, params) == QD_FLOW_ON_GLOBE)
    view->globe = choose_globe (grid, params);
  view->size = params->size.width > 0 ? params->size : choose_size (view, grid);
  return TRUE;
}

/* The marks of each pixel. */
static guint8 *
find_gaps (const QdFlowField *field, const QdFlowView *view, QdJob *job, GError **error)
{
  const gsize width = view->size.width;
  const double radius = qd_flow_view_get_radius (view);
  const int threads = qd_flow_limit_threads (qd_job_get_threads (job), width * view->size.height);
  guint8 *gaps = qd_try_alloc (view->size.height, width, error);
  g_autofree double *columns = g_new (double, width);

  if (gaps == NULL)
    return NULL;
  for (gsize x = 0; x < width; x++)
    columns[x] =
        qd_flow_grid_find_column (field->grid, qd_extent_column_centre (&view->extent, x, width));

#pragma omp parallel for num_threads(threads)
  for (int y = 0; y < view->size.height; y++)
    {
      const double row = qd_flow_grid_find_row (
          field->grid, qd_extent_row_centre (&view->extent, y, view->size.height));
      QdLonLat place;

      for (gsize x = 0; x < width; x++)
        if (!qd_flow_view_is_globe (view))
          gaps[y * width + x] = qd_flow_lattice_sample_marks (&field->raster, columns[x], row);
        else if (qd_globe_unproject (&view->globe, (x + 0.5 - width / 2.0) / radius,
                                     (view->size.height / 2.0 - y - 0.5) / radius, &place))
          gaps[y * width + x] = qd_flow_lattice_sample_marks (
              &field->raster, qd_flow_grid_find_column (field->grid, place.longitude),
              qd_flow_grid_find_row (field->grid, place.latitude));
    }
  return gaps;
}

QdFlowPicture *
qd_flow_picture_new (QdFlowSlice *slice, const QdFlowView *view, QdJob *job, GError **error)
{
  g_autoptr (QdFlowPicture) picture = g_atomic_rc_box_new (QdFlowPicture);

  *picture = (QdFlowPicture){ g_atomic_rc_box_acquire (slice), *view };
  if (slice->field->raster.marks != NULL && !view->is_grey
      && (picture->gaps = find_gaps (slice->field, view, job, error)) == NULL)
    return NULL;
  return g_steal_pointer (&picture);
}

static void
clear_picture (gpointer data)
{
  QdFlowPicture *picture = data;

  qd_flow_slice_unref (picture->slice);
  g_free (picture->gaps);
  qd_memory_free (picture->texels);
}

void
qd_flow_picture_unref (QdFlowPicture *picture)
{
  g_atomic_rc_box_release_full (picture, clear_picture);
}

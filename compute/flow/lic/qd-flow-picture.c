#include "qd-flow-picture.h"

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
  *view = (QdFlowView){ .steps = params->steps,
                        .passes = params->passes,
                        .method = params->method,
                        .is_shaded = !params->texture_only && slice->field->raster.marks == NULL,
                        .is_grey = params->texture_only };
  if (!qd_flow_choose_region (view, slice->series->grid, params, job, error))
    return FALSE;
  choose_scale (view, slice, params);
  return TRUE;
}

/* The marks of each pixel. */
static guint8 *
find_gaps (const QdFlowField *field, const QdFlowView *view, QdJob *job, GError **error)
{
  const gsize width = view->size.width;
  const QdViewport viewport = qd_flow_view_get_viewport (view);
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
      QdLonLat place;
      const double row = qd_viewport_find_place (&viewport, 0, y + 0.5, &place)
                             ? qd_flow_grid_find_row (field->grid, place.latitude)
                             : NAN;

      for (gsize x = 0; x < width; x++)
        if (!qd_projection_is_azimuthal (&view->projection))
          gaps[y * width + x] = qd_flow_lattice_sample_marks (&field->raster, columns[x], row);
        else if (qd_viewport_find_place (&viewport, x + 0.5, y + 0.5, &place))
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

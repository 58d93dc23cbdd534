#include "qd-flow-picture.h"

#include "qd-flow-mesh.h"
#include "qd-memory-cap.h"

#include "qd-flow-marks.h"

/* A scale that follows the view is fitted to this many points each way, at so many times. */
#define SCALE_POINTS 96
#define SCALE_STEPS 8

static void
fit_scale_to_view (QdFlowView *view, const QdFlowSlice *slice)
{
  const QdViewport viewport = qd_flow_view_get_viewport (view);
  const char *colouring = slice->which.colouring;
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (double));
  QdLonLat place;

  for (int y = 0; y < SCALE_POINTS; y++)
    for (int x = 0; x < SCALE_POINTS; x++)
      if (qd_viewport_find_place (&viewport, (x + 0.5) * view->size.width / SCALE_POINTS,
                                  (y + 0.5) * view->size.height / SCALE_POINTS, &place))
        {
          const double value =
              qd_flow_scale_get_value (qd_flow_field_probe (slice->field, place), colouring);

          if (!isnan (value))
            g_array_append_val (values, value);
        }
  if (values->len > 0)
    view->scale = qd_flow_scale_fit (values, colouring);
}

static gboolean
choose_scale (QdFlowView *view,
              const QdFlowSlice *slice,
              const QdFlowViewParams *params,
              QdJob *job,
              GError **error)
{
  gboolean done = TRUE;

  view->top_speed = !isnan (params->max_speed) ? params->max_speed
                    : slice->which.n_averaged > 0 && slice->which.colouring == NULL
                        ? slice->scale.high
                        : slice->series->speed_scale.high;
  view->lacks_land = slice->series->lacks_land;
  view->is_mesh = qd_flow_grid_is_mesh (slice->series->grid);
  view->shows_scalar = slice->which.colouring != NULL;
  view->scale = slice->scale;
  if (!view->shows_scalar)
    view->scale.high = view->top_speed;

  if (view->shows_scalar && !isnan (params->range[0]))
    view->scale = (QdFlowScale){ slice->scale.colormap, params->range[0], params->range[1] };
  else if (view->ftle_days != 0)
    done = qd_flow_fit_ftle_scale (view, slice, params->scale_fit == QD_FLOW_FIT_VIEW, job, error);
  else if (params->scale_fit == QD_FLOW_FIT_VIEW
           && (view->shows_scalar || isnan (params->max_speed)))
    fit_scale_to_view (view, slice);

  if (!view->shows_scalar)
    view->top_speed = view->scale.high;
  if (params->colormap != QD_PARAM_UNSET)
    view->scale.colormap = params->colormap;
  return done;
}

/* Gaps and the mesh are drawn from the texels, so a picture that has any is shaded later. */
gboolean
qd_flow_choose_view (QdFlowView *view,
                     const QdFlowSlice *slice,
                     const QdFlowViewParams *params,
                     QdJob *job,
                     GError **error)
{
  if (params->shows_mesh && params->texture_only)
    return qd_fail (error, QD_ERROR_USAGE, _ ("The mesh cannot be drawn on the texture alone."));

  *view = (QdFlowView){ .steps = params->steps,
                        .passes = params->passes,
                        .method = params->method,
                        .is_shaded = !params->texture_only && !params->shows_mesh
                                     && slice->field->native.marks == NULL,
                        .is_grey = params->texture_only,
                        .shows_mesh = params->shows_mesh };
  return qd_flow_choose_region (view, slice->series->grid, params, job, error)
         && qd_flow_choose_ftle (view, slice, params->ftle_days, error)
         && choose_scale (view, slice, params, job, error);
}

/* The steps are spread by the golden ratio, which no tide keeps time with. */
gboolean
qd_flow_hold_scale (const QdFlowSlice *slice, QdFlowViewParams *params, QdJob *job, GError **error)
{
  const int n_steps = slice->series->n_steps;
  QdFlowSliceParams which = slice->which;
  double low = INFINITY, high = -INFINITY;

  if (params->scale_fit != QD_FLOW_FIT_VIEW || which.n_averaged > 0)
    return TRUE;

  for (int i = 0; i < MIN (n_steps, SCALE_STEPS); i++)
    {
      g_autoptr (GError) problem = NULL;
      g_autoptr (QdFlowSlice) other = NULL;
      QdFlowView view;

      which.time = n_steps <= SCALE_STEPS ? i : (int) (fmod (i * 0.618034, 1) * n_steps);
      other = qd_flow_slice_read (slice->reader, &which, 0, job, &problem);
      if (other != NULL && qd_flow_choose_view (&view, other, params, job, &problem))
        {
          low = MIN (low, view.scale.low);
          high = MAX (high, view.scale.high);
        }
      else if (!qd_flow_skip_damage (NULL, problem, error))
        return FALSE;
    }

  params->scale_fit = QD_FLOW_FIT_SERIES;
  if (low < high && which.colouring == NULL)
    params->max_speed = high;
  else if (low < high)
    memcpy (params->range, (double[]){ low, high }, sizeof params->range);
  return TRUE;
}

QdFlowPicture *
qd_flow_picture_new (QdFlowSlice *slice, const QdFlowView *view, QdJob *job, GError **error)
{
  g_autoptr (QdFlowPicture) picture = g_atomic_rc_box_new (QdFlowPicture);

  *picture = (QdFlowPicture){ g_atomic_rc_box_acquire (slice), *view, .lowest = slice->lowest,
                              .highest = slice->highest };
  if ((slice->field->native.marks != NULL || view->shows_mesh) && !view->is_grey
      && (picture->gaps = qd_flow_find_marks (slice->field, view, job, error)) == NULL)
    return NULL;
  return g_steal_pointer (&picture);
}

/* A failure will come again, when the backdrop is added. */
static gpointer
make_backdrop (gpointer data)
{
  const QdFlowPicture *picture = data;
  g_autoptr (QdBackdrop) backdrop =
      qd_flow_get_backdrop (picture->slice, &picture->view, NULL, NULL, 1, NULL);

  return NULL;
}

void
qd_flow_picture_prepare_backdrop (QdFlowPicture *picture, int threads)
{
  if (threads > 2 && !qd_memory_is_capped ()
      && !qd_flow_has_better_shore (picture->slice, &picture->view))
    picture->helper = g_thread_try_new ("coast", make_backdrop, picture, NULL);
}

gboolean
qd_flow_picture_add_backdrop (QdFlowPicture *picture, int threads, GError **error)
{
  picture->backdrop = qd_flow_get_backdrop (picture->slice, &picture->view, picture->texels,
                                            picture->gaps, threads, error);
  return picture->backdrop != NULL;
}

static void
clear_picture (gpointer data)
{
  QdFlowPicture *picture = data;

  g_clear_pointer (&picture->helper, g_thread_join);
  qd_flow_slice_unref (picture->slice);
  g_clear_pointer (&picture->sections, g_ptr_array_unref);
  g_free (picture->gaps);
  g_clear_pointer (&picture->ftle, qd_flow_ftle_unref);
  g_clear_pointer (&picture->backdrop, qd_backdrop_unref);
  qd_memory_free (picture->texels);
}

void
qd_flow_picture_unref (QdFlowPicture *picture)
{
  g_atomic_rc_box_release_full (picture, clear_picture);
}

#include "qd-flow-picture.h"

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

  view->top_speed = isnan (params->max_speed) ? slice->series->speed_scale.high : params->max_speed;
  view->lacks_land = slice->series->lacks_land;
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
                        .is_shaded = !params->texture_only && slice->field->native.marks == NULL,
                        .is_grey = params->texture_only };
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

/* Those of a mesh are its nearest value's. */
static void
find_cell_gaps (const QdFlowField *field, const QdFlowView *view, int y, guint8 *gaps)
{
  const QdFlowLens lens = qd_flow_view_get_lens (view);
  QdFlowRun run = { field->grid->cells->layout, field->grid->cells->tables };
  const QdFlowHit *hit = &run.hit;

  for (int x = 0; x < view->size.width; x++)
    {
      if (x % QD_FLOW_RUN == 0)
        qd_flow_start_run (&run, lens, x, y);
      if (run.cells.columns > 0)
        {
          const QdFlowVector at =
              qd_flow_get_index (&run, x % QD_FLOW_RUN,
                                 run.is_even ? (QdFlowSpot){ 0 } : qd_flow_find_spot (lens, x, y));

          gaps[x] = at.x > -2 ? qd_flow_lattice_sample_marks (&field->native, at.x, at.y) : 0;
        }
      else if (qd_flow_move_run (&run, qd_flow_find_spot (lens, x, y)))
        {
          const int k = hit->shares[2] > MAX (hit->shares[0], hit->shares[1])
                            ? 2
                            : hit->shares[1] > hit->shares[0];

          gaps[x] =
              field->native.marks[run.cells.has_face_values
                                      ? qd_flow_get_face (run.cells, run.tables, hit->triangle)
                                      : hit->nodes[k]]
              & (QD_FLOW_GAP | QD_FLOW_NO_SCALAR);
        }
    }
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
  if (!qd_flow_grid_is_regular (field->grid))
    {
#pragma omp parallel for schedule(dynamic, 8) num_threads(threads)
      for (int y = 0; y < view->size.height; y++)
        find_cell_gaps (field, view, y, gaps + y * width);
      return gaps;
    }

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
          gaps[y * width + x] = qd_flow_lattice_sample_marks (&field->native, columns[x], row);
        else if (qd_viewport_find_place (&viewport, x + 0.5, y + 0.5, &place))
          gaps[y * width + x] = qd_flow_lattice_sample_marks (
              &field->native, qd_flow_grid_find_column (field->grid, place.longitude),
              qd_flow_grid_find_row (field->grid, place.latitude));
    }
  return gaps;
}

QdFlowPicture *
qd_flow_picture_new (QdFlowSlice *slice, const QdFlowView *view, QdJob *job, GError **error)
{
  g_autoptr (QdFlowPicture) picture = g_atomic_rc_box_new (QdFlowPicture);

  *picture = (QdFlowPicture){ g_atomic_rc_box_acquire (slice), *view, .lowest = slice->lowest,
                              .highest = slice->highest };
  if (slice->field->native.marks != NULL && !view->is_grey
      && (picture->gaps = find_gaps (slice->field, view, job, error)) == NULL)
    return NULL;
  return g_steal_pointer (&picture);
}

gboolean
qd_flow_picture_add_backdrop (QdFlowPicture *picture, int threads, GError **error)
{
  picture->backdrop = qd_flow_backdrop_get (picture->slice, &picture->view, picture->texels,
                                            picture->gaps, threads, error);
  return picture->backdrop != NULL;
}

static void
clear_picture (gpointer data)
{
  QdFlowPicture *picture = data;

  qd_flow_slice_unref (picture->slice);
  g_free (picture->gaps);
  g_clear_pointer (&picture->ftle, qd_flow_ftle_unref);
  g_clear_pointer (&picture->backdrop, qd_flow_backdrop_unref);
  qd_memory_free (picture->texels);
}

void
qd_flow_picture_unref (QdFlowPicture *picture)
{
  g_atomic_rc_box_release_full (picture, clear_picture);
}

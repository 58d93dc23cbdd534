#include "qd-flow-stages.h"

#include "qd-flow-arrows.h"
#include "qd-flow-lic.h"
#include "qd-paint-bands.h"
#include "qd-trails-draw.h"

/* What the fast method, which drafts use, is taken to save. */
#define FAST_GAIN 2.5

/* The steps of a streak that a pixel of FTLE is taken to cost, on a regular grid and on others. */
#define FTLE_STEPS 1800
#define CELLS_FTLE_STEPS 18000

/* Pixels on show along each one that a draft computes. */
#define MIN_COARSENESS 2
#define MAX_COARSENESS 6
#define MAX_FTLE_COARSENESS 12

/* More damaged steps than this are not each named. */
#define MAX_NAMED_DAMAGE 3

/* A change of one of these makes a new scale, or a new drift. */
#define SCALE_ROWS "level colour days scale max-speed range extent centre zoom"
#define DRIFT_ROWS                                                                                 \
  "level released release releases encoding count radius fitted-radius step diffusivity seed"

static void
clear_moment (gpointer data)
{
  QdFlowMoment *moment = data;

  g_clear_pointer (&moment->slice, qd_flow_slice_unref);
  g_clear_pointer (&moment->drift, qd_flow_drift_unref);
  g_clear_pointer (&moment->trails, qd_trails_unref);
  g_clear_error (&moment->problem);
}

static void
moment_unref (gpointer moment)
{
  g_atomic_rc_box_release_full (moment, clear_moment);
}

/* The picture keeps its texels, which the map shades for every frame. @held may be NULL. */
static gboolean
choose_view (QdFlowView *view,
             const QdFlowSlice *slice,
             const QdFlowParams *settings,
             const QdFlowScale *held,
             QdJob *job,
             GError **error)
{
  const QdFlowGrid *grid = slice->series->grid;
  QdFlowViewParams params = settings->view;

  if (params.projection == QD_PARAM_UNSET)
    params.projection = qd_flow_grid_suggest_projection (grid);
  params.keeps_extent = TRUE;
  if (held != NULL)
    {
      params.max_speed = slice->which.colouring == NULL ? held->high : NAN;
      params.range[0] = held->low;
      params.range[1] = held->high;
    }
  if (!qd_flow_choose_view (view, slice, &params, job, error))
    return FALSE;

  /* For its warnings. The probe's own line tells of one that was mistyped. */
  qd_flow_check_places (settings->figure.probes, grid, job, NULL);
  view->is_shaded = FALSE;
  return TRUE;
}

/* Playing passes over a damaged step, so every later picture says so. */
static void
warn_of_damage (QdFlowReader *reader, QdJob *job)
{
  const QdFlowSeries *series = qd_flow_reader_get_series (reader);

  for (int step = 0, named = 0; step < series->n_steps && named < MAX_NAMED_DAMAGE; step++)
    if (qd_flow_reader_is_damaged (reader, step))
      {
        g_autofree char *when = qd_flow_series_describe_step (series, step);

        qd_job_warn (job, _ ("%s is damaged, and is skipped."), when);
        named++;
      }
}

static QdFlowMoment *
read_moment (QdFlowReader *reader,
             const QdFlowSettings *settings,
             const QdFlowScale *held,
             QdJob *job,
             GError **error)
{
  QdFlowMoment *moment = g_atomic_rc_box_new0 (QdFlowMoment);
  QdFlowSliceParams which;

  if (!qd_flow_choose_slice (&settings->params, qd_flow_reader_get_series (reader), &which, error)
      || (moment->slice = qd_flow_slice_read (reader, &which, settings->blend, job, error)) == NULL
      || !choose_view (&moment->view, moment->slice, &settings->params, held, job, error))
    g_clear_pointer (&moment, moment_unref);
  warn_of_damage (reader, job);
  return moment;
}

static gpointer
fetch_currents (gpointer reader, gconstpointer settings, QdJob *job, GError **error)
{
  return read_moment (reader, settings, NULL, job, error);
}

static gboolean
add_particles (QdFlowMoment *moment, const QdScene *scene, GError **error)
{
  const QdFlowSettings *settings = scene->params;
  QdFlowDrift *last = scene->last != NULL ? ((QdFlowMoment *) scene->last->input)->drift : NULL;
  const double start_ms = qd_now_ms ();

  moment->drift = last != NULL
                          && !qd_named_params_differ (scene->workload->params, DRIFT_ROWS, settings,
                                                      scene->last->params)
                      ? g_atomic_rc_box_acquire (last)
                      : qd_flow_drift_new (scene->source, settings, scene->job, error);
  if (moment->drift == NULL)
    return FALSE;

  moment->trails =
      qd_flow_drift_seek (moment->drift, moment->slice, settings->steady_days, scene->job, error);
  moment->step_s = qd_flow_drift_get_step_s (moment->drift);
  moment->drift_ms = qd_now_ms () - start_ms;
  return moment->trails != NULL;
}

/* While time plays, a scale that follows the view would flicker. */
static const QdFlowScale *
find_held_scale (const QdScene *scene)
{
  const QdFlowSettings *settings = scene->params;

  return settings->is_playing && settings->params.view.scale_fit == QD_FLOW_FIT_VIEW
                 && scene->last != NULL
                 && !qd_named_params_differ (scene->workload->params, SCALE_ROWS, settings,
                                             scene->last->params)
             ? &((const QdFlowShow *) scene->last->presentation)->picture->view.scale
             : NULL;
}

/* Particles that cannot be had, as at a depth where their place is dry, leave the currents on show.
 */
static gpointer
fetch (const QdScene *scene, GError **error)
{
  QdFlowMoment *moment =
      read_moment (scene->source, scene->params, find_held_scale (scene), scene->job, error);

  if (moment != NULL && qd_flow_shows_particles (scene->params)
      && !add_particles (moment, scene, &moment->problem)
      && qd_job_check_cancelled (scene->job, error))
    g_clear_pointer (&moment, moment_unref);
  return moment;
}

static gpointer
run (gpointer input, gconstpointer settings, QdJob *job, GError **error)
{
  const QdFlowMoment *moment = input;

  return qd_flow_render (moment->slice, &moment->view, job, error);
}

static void
show_free (gpointer data)
{
  QdFlowShow *show = data;

  g_clear_pointer (&show->picture, qd_flow_picture_unref);
  g_clear_pointer (&show->marks, cairo_surface_destroy);
  g_free (show);
}

/* Here, so that a frame costs the main thread the same for any number of them. */
static gboolean
draw_marks (QdFlowShow *show, const QdScene *scene, GError **error)
{
  const QdFlowSettings *settings = scene->params;
  const QdFlowMoment *moment = scene->input;
  const QdFlowView *view = &moment->view;
  const gboolean has_arrows = settings->is_still && !settings->params.figure.no_arrows;
  const double density = settings->density;
  QdViewport viewport = qd_flow_view_get_viewport (view);
  cairo_t *cr;

  if (!has_arrows && moment->trails == NULL)
    return TRUE;
  if ((show->marks = qd_surface_new (view->size.width, view->size.height, error)) == NULL)
    return FALSE;

  viewport.view.frame = (QdRect){ 0, 0, view->size.width / density, view->size.height / density };
  cairo_surface_set_device_scale (show->marks, density, density);
  cr = cairo_create (show->marks);
  qd_paint_set_threads (cr, qd_job_get_threads (scene->job));
  if (has_arrows)
    qd_flow_draw_arrows (cr, &viewport, show->picture);
  if (moment->trails != NULL)
    qd_trails_draw (moment->trails, cr, &viewport);
  return qd_paint_finish (cr, error);
}

static QdFlowPicture *
recolour (const QdScene *scene, GError **error)
{
  QdFlowPicture *picture = scene->result;
  const QdFlowScale *old = &picture->view.scale;
  g_autoptr (QdJob) job = qd_scene_new_side_job (scene, qd_job_get_cancellable (scene->job));
  QdFlowView view;

  if (!choose_view (&view, picture->slice, scene->params, find_held_scale (scene), job, error))
    return NULL;
  if (view.scale.low == old->low && view.scale.high == old->high
      && view.scale.colormap == old->colormap)
    return g_atomic_rc_box_acquire (picture);
  return qd_job_set_up (job, &qd_flow_program, error)
             ? qd_flow_recolour (picture, &view, job, error)
             : NULL;
}

static gpointer
present (const QdScene *scene, GError **error)
{
  QdFlowShow *show = g_new0 (QdFlowShow, 1);

  show->picture =
      scene->reuses_result ? recolour (scene, error) : g_atomic_rc_box_acquire (scene->result);
  if (show->picture == NULL || !draw_marks (show, scene, error))
    g_clear_pointer (&show, show_free);
  return show;
}

static double
count_work (const QdScene *scene, const QdFlowView *view)
{
  const QdFlowGrid *grid = qd_flow_reader_get_series (scene->source)->grid;
  const double ftle = view->ftle_days == 0             ? 0
                      : qd_flow_grid_is_regular (grid) ? FTLE_STEPS
                                                       : CELLS_FTLE_STEPS;

  return (double) view->size.width * view->size.height
         * (ftle + view->steps * view->passes / (view->method == QD_FLOW_FAST ? FAST_GAIN : 1));
}

static double
estimate (const QdScene *scene)
{
  return count_work (scene, &((const QdFlowMoment *) scene->input)->view);
}

/* The same streaks in fewer pixels. */
static gboolean
draft (QdScene *scene, GError **error)
{
  const QdFlowMoment *moment = scene->input;
  QdFlowView view = moment->view;
  int coarseness;

  view.method = QD_FLOW_FAST;
  coarseness = CLAMP (ceil (sqrt (count_work (scene, &view) / (scene->share * scene->work))),
                      MIN_COARSENESS, view.ftle_days != 0 ? MAX_FTLE_COARSENESS : MAX_COARSENESS);
  scene->share = count_work (scene, &view) / (coarseness * coarseness * scene->work);
  view.size.width = qd_div_up (view.size.width, coarseness);
  view.size.height = qd_div_up (view.size.height, coarseness);
  view.steps = qd_div_up (view.steps, coarseness);
  scene->result = qd_flow_render (moment->slice, &view, scene->job, error);
  return scene->result != NULL;
}

void
qd_flow_stages_install (QdModelClass *klass)
{
  klass->workload.fetch = fetch_currents;
  klass->workload.fetched_unref = moment_unref;
  klass->workload.run = run;
  klass->presenter.fetch = fetch;
  klass->presenter.present = present;
  klass->presenter.free = show_free;
  klass->presenter.estimate = estimate;
  klass->presenter.draft = draft;
}

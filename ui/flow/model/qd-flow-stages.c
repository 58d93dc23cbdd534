#include "qd-flow-stages.h"

#include "qd-flow-lic.h"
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

  qd_flow_slice_unref (moment->slice);
  g_clear_pointer (&moment->drift, qd_flow_drift_unref);
  g_clear_pointer (&moment->trails, qd_trails_unref);
  g_clear_pointer (&moment->particles, cairo_surface_destroy);
  g_clear_error (&moment->problem);
}

static void
moment_unref (gpointer moment)
{
  g_atomic_rc_box_release_full (moment, clear_moment);
}

/* Playing passes over a damaged step, so every later picture says so. */
static gpointer
fetch_currents (gpointer reader, gconstpointer values, QdJob *job, GError **error)
{
  const QdFlowSettings *settings = values;
  const QdFlowSeries *series = qd_flow_reader_get_series (reader);
  QdFlowSliceParams which;
  QdFlowMoment moment = { qd_flow_choose_slice (&settings->params, series, &which, error)
                              ? qd_flow_slice_read (reader, &which, settings->blend, job, error)
                              : NULL };

  for (int step = 0, named = 0; step < series->n_steps && named < MAX_NAMED_DAMAGE; step++)
    if (qd_flow_reader_is_damaged (reader, step))
      {
        g_autofree char *when = qd_flow_series_describe_step (series, step);

        qd_job_warn (job, _ ("%s is damaged, and is skipped."), when);
        named++;
      }
  return moment.slice != NULL ? g_atomic_rc_box_dup (sizeof moment, &moment) : NULL;
}

/* The picture keeps its texels, which the map shades for every frame. */
static gboolean
choose_view (QdFlowView *view,
             const QdFlowMoment *moment,
             const QdFlowParams *settings,
             QdJob *job,
             GError **error)
{
  const QdFlowGrid *grid = moment->slice->series->grid;
  QdFlowViewParams params = settings->view;

  if (params.projection == QD_PARAM_UNSET)
    params.projection = qd_flow_grid_suggest_projection (grid);
  params.keeps_extent = TRUE;
  if (moment->holds_scale)
    {
      params.max_speed = moment->slice->which.colouring == NULL ? moment->held_scale.high : NAN;
      params.range[0] = moment->held_scale.low;
      params.range[1] = moment->held_scale.high;
    }
  if (!qd_flow_choose_view (view, moment->slice, &params, job, error))
    return FALSE;

  /* For its warnings. The probe's own line tells of one that was mistyped. */
  qd_flow_check_places (settings->figure.probes, grid, job, NULL);
  view->is_shaded = FALSE;
  return TRUE;
}

/* Here, so that a frame costs the main thread the same for any number of them. */
static gboolean
draw_particles (QdFlowMoment *moment, const QdScene *scene, GError **error)
{
  const double density = ((const QdFlowSettings *) scene->params)->density;
  QdViewport viewport;
  QdFlowView view;
  cairo_t *cr;

  if (!choose_view (&view, moment, scene->params, scene->job, error)
      || (moment->particles = qd_surface_new (view.size.width, view.size.height, error)) == NULL)
    return FALSE;

  viewport = qd_flow_view_get_viewport (&view);
  viewport.view.frame = (QdRect){ 0, 0, view.size.width / density, view.size.height / density };
  cairo_surface_set_device_scale (moment->particles, density, density);
  cr = cairo_create (moment->particles);
  qd_trails_draw (moment->trails, cr, &viewport);
  return qd_paint_finish (cr, error);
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
  return moment->trails != NULL && draw_particles (moment, scene, error);
}

static gboolean
holds_scale (const QdScene *scene)
{
  const QdFlowSettings *settings = scene->params;

  return settings->is_playing && settings->params.view.scale_fit == QD_FLOW_FIT_VIEW
         && scene->last != NULL
         && !qd_named_params_differ (scene->workload->params, SCALE_ROWS, settings,
                                     scene->last->params);
}

/* Particles that cannot be had, as at a depth where their place is dry, leave the currents on show.
 */
static gpointer
fetch (const QdScene *scene, GError **error)
{
  QdFlowMoment *moment = fetch_currents (scene->source, scene->params, scene->job, error);

  if (moment == NULL)
    return NULL;

  moment->holds_scale = holds_scale (scene);
  if (moment->holds_scale)
    moment->held_scale = ((QdFlowPicture *) scene->last->presentation)->view.scale;
  if (qd_flow_shows_particles (scene->params) && !add_particles (moment, scene, &moment->problem)
      && qd_job_check_cancelled (scene->job, error))
    g_clear_pointer (&moment, moment_unref);
  return moment;
}

static gpointer
run (gpointer moment, gconstpointer settings, QdJob *job, GError **error)
{
  QdFlowView view;

  return choose_view (&view, moment, settings, job, error)
             ? qd_flow_render (((QdFlowMoment *) moment)->slice, &view, job, error)
             : NULL;
}

static gboolean
needs_run (const QdScene *scene, const QdScene *last)
{
  return ((const QdFlowMoment *) last->input)->holds_scale;
}

static gpointer
present (const QdScene *scene, GError **error)
{
  QdFlowPicture *picture = scene->result;
  const QdFlowScale *old = &picture->view.scale;
  g_autoptr (QdJob) job = qd_scene_new_side_job (scene, qd_job_get_cancellable (scene->job));
  QdFlowView view;

  if (!choose_view (&view, scene->input, scene->params, job, error))
    return NULL;
  if (view.scale.low == old->low && view.scale.high == old->high
      && view.scale.colormap == old->colormap)
    return g_atomic_rc_box_acquire (picture);
  return qd_job_set_up (job, &qd_flow_program, error)
             ? qd_flow_recolour (picture, &view, job, error)
             : NULL;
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
  QdFlowView view;

  return choose_view (&view, scene->input, scene->params, scene->job, NULL)
             ? count_work (scene, &view)
             : 0;
}

/* The same streaks in fewer pixels. */
static gboolean
draft (QdScene *scene, GError **error)
{
  QdFlowView view;
  int coarseness;

  if (!choose_view (&view, scene->input, scene->params, scene->job, error))
    return FALSE;

  view.method = QD_FLOW_FAST;
  coarseness = CLAMP (ceil (sqrt (count_work (scene, &view) / (scene->share * scene->work))),
                      MIN_COARSENESS, view.ftle_days != 0 ? MAX_FTLE_COARSENESS : MAX_COARSENESS);
  scene->share = count_work (scene, &view) / (coarseness * coarseness * scene->work);
  view.size.width = qd_div_up (view.size.width, coarseness);
  view.size.height = qd_div_up (view.size.height, coarseness);
  view.steps = qd_div_up (view.steps, coarseness);
  scene->result = qd_flow_render (((QdFlowMoment *) scene->input)->slice, &view, scene->job, error);
  if (scene->result != NULL)
    scene->presentation = g_atomic_rc_box_acquire (scene->result);
  return scene->result != NULL;
}

void
qd_flow_stages_install (QdModelClass *klass)
{
  klass->workload.fetch = fetch_currents;
  klass->workload.fetched_unref = moment_unref;
  klass->workload.run = run;
  klass->presenter.fetch = fetch;
  klass->presenter.needs_run = needs_run;
  klass->presenter.present = present;
  klass->presenter.free = (GDestroyNotify) qd_flow_picture_unref;
  klass->presenter.estimate = estimate;
  klass->presenter.draft = draft;
}

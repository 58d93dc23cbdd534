#include "qd-flow-settings.h"

#include "qd-flow-lic.h"

/* More damaged steps than this are not each named. */
#define MAX_NAMED_DAMAGE 3

#define AT(member) offsetof (QdFlowSettings, member)

static const QdParamSpec rows[] = {
  { "blend", NULL, NULL, QD_PARAM_DOUBLE, AT (blend), "0", .max = 1, .flags = QD_PARAM_PER_FILE },
  { "draft", NULL, NULL, QD_PARAM_INT, AT (draft), "1", .min = 1, .max = 4,
    .flags = QD_PARAM_PER_FILE },
  { "longitude", NULL, NULL, QD_PARAM_DOUBLE, AT (centre.longitude), .min = -180, .max = 180,
    .flags = QD_PARAM_PER_FILE },
  { "latitude", NULL, NULL, QD_PARAM_DOUBLE, AT (centre.latitude), .min = -90, .max = 90,
    .flags = QD_PARAM_PER_FILE },
  { "playing", NULL, NULL, QD_PARAM_FLAG, AT (is_playing), .flags = QD_PARAM_REDRAWS },
  { "still", N_ ("Hold still"), NULL, QD_PARAM_FLAG, AT (is_still), .flags = QD_PARAM_REDRAWS },
};

char *
qd_flow_format_place (QdFlowLonLat place)
{
  QD_PLAIN_LOCALE_SCOPE;

  return g_strdup_printf ("%.6f,%.6f", remainder (place.longitude, 360), place.latitude);
}

/* Playing passes over a damaged step, so every later picture says so. */
static gpointer
fetch (gpointer reader, gconstpointer values, QdJob *job, GError **error)
{
  const QdFlowSettings *settings = values;
  const QdFlowSeries *series = qd_flow_reader_get_series (reader);
  QdFlowSlice *slice =
      qd_flow_slice_read (reader, &settings->params.slice, settings->blend, job, error);

  for (int step = 0, named = 0; step < series->n_steps && named < MAX_NAMED_DAMAGE; step++)
    if (qd_flow_reader_is_damaged (reader, step))
      {
        g_autofree char *when = qd_flow_series_describe_step (series, step);

        qd_job_warn (job, _ ("%s is damaged, and is skipped."), when);
        named++;
      }
  return slice;
}

/* The picture keeps its texels, which the map shades for every frame. A draft has the same streaks
 * in fewer pixels. */
static gpointer
run (gpointer input, gconstpointer values, QdJob *job, GError **error)
{
  const QdFlowSettings *settings = values;
  QdFlowSlice *slice = input;
  QdFlowViewParams params = settings->params.view;
  QdFlowView view;

  if (params.projection == QD_PARAM_UNSET)
    params.projection = qd_flow_grid_suggest_projection (slice->series->grid);
  if (!qd_flow_choose_view (&view, slice, &params, job, error)
      || !qd_flow_check_places (settings->params.figure.probes, slice->series->grid, job, error))
    return NULL;

  if (qd_flow_view_is_globe (&view)
      && !isnan (settings->centre.longitude + settings->centre.latitude))
    view.globe.centre = settings->centre;
  view.size.width = qd_div_up (view.size.width, settings->draft);
  view.size.height = qd_div_up (view.size.height, settings->draft);
  view.steps = qd_div_up (view.steps, settings->draft);
  view.method = settings->draft > 1 ? QD_FLOW_FAST : view.method;
  view.is_shaded = FALSE;
  return qd_flow_render (slice, &view, job, error);
}

/* Makes the options give the view of @result. A centre or a zoom would ask for a globe. */
static void
pin_params (gconstpointer result, gpointer values)
{
  const QdFlowView *view = &((const QdFlowPicture *) result)->view;
  QdFlowViewParams *params = &((QdFlowParams *) values)->view;

  g_free (params->centre);
  params->centre = qd_flow_view_is_globe (view) ? qd_flow_format_place (view->globe.centre) : NULL;
  params->zoom = qd_flow_view_is_globe (view) ? view->globe.zoom : NAN;
}

/* What is on show may be a draft, or between two steps. A file gets the step itself, sharp. */
static gboolean
write_result (gpointer shown, gconstpointer values, const char *path, QdJob *job, GError **error)
{
  QdFlowParams *params = qd_params_copy (&qd_flow_params, values);
  g_autoptr (QdFlowPicture) picture = NULL;
  gboolean done;

  pin_params (shown, params);
  picture = qd_flow_is_film (path, &params->film)
                ? g_atomic_rc_box_acquire (shown)
                : qd_workload_run (&qd_flow_workload, ((QdFlowPicture *) shown)->slice->reader,
                                   params, job, QD_ONCE, &(QdTiming){ 0 }, error);
  done = picture != NULL && qd_flow_workload.write (picture, params, path, job, error);
  qd_params_free (&qd_flow_params, params);
  return done;
}

void
qd_flow_settings_install (QdModelClass *klass)
{
  qd_model_class_set_workload (klass, &qd_flow_workload,
                               &(QdParamTable) QD_PARAM_TABLE (QdFlowSettings, rows));
  klass->workload.fetch = fetch;
  klass->workload.run = run;
  klass->presenter.pin_params = pin_params;
  klass->workload.write = write_result;
  klass->camera_settings = "extent size";
}

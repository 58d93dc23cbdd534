#include "qd-flow-model.h"

#include "qd-flow-hints.h"
#include "qd-flow-output.h"
#include "qd-flow-playback.h"
#include "qd-flow-section.h"
#include "qd-flow-time-series.h"

#define PROP_READINGS 1

#define AT(member) offsetof (QdFlowSettings, member)

static const QdParamChoice tools[] = { { "probe" }, { "drift" }, { "section" }, { NULL } };

/* The first three replace options: here a time is always a step, and the others are automatic. */
static const QdParamSpec rows[] = {
  { "time", N_ ("Time step"), N_ ("The time step, counted from 0"), QD_PARAM_INT,
    AT (params.slice.time), "0", .max = G_MAXINT, .flags = QD_PARAM_PER_FILE },
  { "count", N_ ("Particles"), N_ ("The number of particles at each place"), QD_PARAM_INT,
    AT (params.release.count), .min = 1, .max = 1e8 },
  { "radius", N_ ("Radius (km)"),
    N_ ("Spread them evenly over the water within this distance of the place"), QD_PARAM_DOUBLE,
    AT (params.release.radius_km), .max = 20015, .flags = QD_PARAM_PER_FILE },
  { "blend", NULL, NULL, QD_PARAM_DOUBLE, AT (blend), "0", .max = 1, .flags = QD_PARAM_PER_FILE },
  { "playing", NULL, NULL, QD_PARAM_FLAG, AT (is_playing), .flags = QD_PARAM_REDRAWS },
  { "backwards", NULL, NULL, QD_PARAM_FLAG, AT (is_backward), .flags = QD_PARAM_REDRAWS },
  { "still", N_ ("Hold still"), NULL, QD_PARAM_FLAG, AT (is_still), .flags = QD_PARAM_PRESENTS },
  { "tool", NULL, NULL, QD_PARAM_CHOICE, AT (tool), "probe", .choices = tools,
    .flags = QD_PARAM_REDRAWS },
  { "density", NULL, NULL, QD_PARAM_DOUBLE, AT (density), "1", .min = 0.25, .max = 16 },
  { "released", NULL, NULL, QD_PARAM_INT, AT (released), "0", .max = G_MAXINT,
    .flags = QD_PARAM_PER_FILE },
  { "fitted-radius", NULL, NULL, QD_PARAM_DOUBLE, AT (fitted_radius_km), "0", .max = 20015,
    .flags = QD_PARAM_PER_FILE },
  { "steady-days", NULL, NULL, QD_PARAM_DOUBLE, AT (steady_days), "0",
    .min = -QD_FLOW_MAX_STEADY_DAYS, .max = QD_FLOW_MAX_STEADY_DAYS, .flags = QD_PARAM_PER_FILE },
};

struct _QdFlowModel
{
  QdModel parent_instance;

  QdFlowPlayback playback;
  QdFlowGauge probe, section;
};

G_DEFINE_FINAL_TYPE (QdFlowModel, qd_flow_model, QD_TYPE_MODEL)

const QdFlowGauge *
qd_flow_model_get_gauge (QdFlowModel *self)
{
  const QdFlowTool tool = qd_flow_get_settings (self)->tool;

  return tool == QD_FLOW_TOOL_PROBE     ? &self->probe
         : tool == QD_FLOW_TOOL_SECTION ? &self->section
                                        : NULL;
}

static gpointer
read_history (const QdFlowSlice *slice, char *text, QdJob *job, GError **error)
{
  g_autoptr (GArray) places =
      qd_flow_parse_places ((char *[]){ text, NULL }, &slice->series->grid->ground, error);

  return places != NULL ? qd_flow_read_time_series (slice->reader, slice->which.level,
                                                    *(QdLonLat *) places->data, job, error)
                        : NULL;
}

static gpointer
measure_section (const QdFlowSlice *slice, char *text, QdJob *job, GError **error)
{
  return qd_flow_sections_measure (slice, (char *[]){ text, NULL }, job, error);
}

/* A section is measured at every step, so only while its plot is on show. */
static void
update_gauges (gpointer model)
{
  QdFlowModel *self = model;
  const QdFlowSettings *settings = qd_flow_get_settings (self);
  const QdFlowMoment *moment = qd_flow_get_moment (self);

  if (moment == NULL)
    return;

  qd_flow_gauge_set (&self->probe, moment->slice, settings->params.figure.probes);
  qd_flow_gauge_set (&self->section, moment->slice,
                     settings->tool == QD_FLOW_TOOL_SECTION ? settings->params.figure.sections
                                                            : NULL);
  g_object_notify (G_OBJECT (self), "readings");
}

/* A range and days belong to the colouring they were typed for, and some colourings to a mean. */
static void
adjust_colouring (const QdFlowParams *current, QdFlowParams *wanted)
{
  if (qd_flow_find_statistic (wanted->slice.colouring) != QD_FLOW_N_STATISTICS
      && !wanted->film.is_mean)
    {
      if (current->film.is_mean)
        qd_param_reset (qd_params_find (&qd_flow_params, "colour"), wanted);
      else
        wanted->film.is_mean = TRUE;
    }
  if (g_strcmp0 (wanted->slice.colouring, current->slice.colouring) != 0)
    wanted->view.range[0] = wanted->view.range[1] = wanted->view.ftle_days = NAN;
}

static void
adjust (QdModel *model, gpointer values)
{
  const QdFlowSettings *current = qd_flow_get_settings (model);
  QdFlowSettings *wanted = values;

  adjust_colouring (&current->params, &wanted->params);
  qd_flow_playback_adjust (model, wanted);

  /* A film would be cut to the period of the mean. */
  if (current->params.film.is_mean && !wanted->params.film.is_mean)
    g_clear_pointer (&wanted->params.film.times, g_free);
  if (!qd_flow_has_releases (&current->params) && qd_flow_has_releases (&wanted->params))
    {
      wanted->released = wanted->params.slice.time;
      wanted->blend = wanted->steady_days = 0;
    }
}

static char *
describe (const QdScene *scene)
{
  const QdFlowSeries *series = qd_flow_reader_get_series (scene->source);
  g_autofree char *first = qd_flow_series_describe_step (series, 0);
  g_autofree char *last = qd_flow_series_describe_step (series, series->n_steps - 1);
  g_autofree char *grid = qd_flow_metadata_describe_grid (series->metadata);
  g_auto (GStrv) conventions = qd_flow_notes_format (series->metadata->notes);
  GString *text = g_string_append_c (g_string_new (grid), '\n');

  g_string_append_printf (text, qd_ngettext ("%d time step", "%d time steps", series->n_steps),
                          series->n_steps);
  if (series->n_steps > 1 && qd_flow_date_is_known (&series->steps[0].time.date))
    g_string_append_printf (text, "\n%s – %s", first, last);
  for (guint i = 0; conventions[i] != NULL; i++)
    g_string_append_printf (text, "\n%s", conventions[i]);
  return g_string_free (text, FALSE);
}

static void
on_scene (QdFlowModel *self)
{
  if (qd_model_get_scene (QD_MODEL (self))->is_new_file)
    g_object_set (self, "playing", FALSE, NULL);
  update_gauges (self);
}

static void
qd_flow_model_get_property (GObject *object, guint id, GValue *value, GParamSpec *property)
{
  if (id == PROP_READINGS)
    g_value_set_pointer (value, (gpointer) qd_flow_model_get_gauge (QD_FLOW_MODEL (object)));
  else
    G_OBJECT_CLASS (qd_flow_model_parent_class)->get_property (object, id, value, property);
}

static void
qd_flow_model_dispose (GObject *object)
{
  QdFlowModel *self = QD_FLOW_MODEL (object);

  qd_flow_gauge_set (&self->probe, NULL, NULL);
  qd_flow_gauge_set (&self->section, NULL, NULL);
  qd_flow_playback_clear (&self->playback);

  G_OBJECT_CLASS (qd_flow_model_parent_class)->dispose (object);
}

static void
qd_flow_model_class_init (QdFlowModelClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  QdModelClass *model_class = QD_MODEL_CLASS (klass);
  QdWorkload workload = qd_flow_workload;

  workload.params = &qd_flow_all_params;
  qd_model_class_set_workload (model_class, &workload,
                               &(QdParamTable) QD_PARAM_TABLE (QdFlowSettings, rows));
  qd_flow_stages_install (model_class);
  qd_flow_output_install (model_class);
  model_class->camera_settings = "extent size density";
  model_class->describe = describe;
  model_class->adjust = adjust;
  object_class->get_property = qd_flow_model_get_property;
  object_class->dispose = qd_flow_model_dispose;
  g_object_class_install_property (object_class, PROP_READINGS,
                                   g_param_spec_pointer ("readings", NULL, NULL, G_PARAM_READABLE));
}

static void
qd_flow_model_init (QdFlowModel *self)
{
  self->probe = (QdFlowGauge){ self, update_gauges, read_history, g_free };
  self->section = (QdFlowGauge){ self, update_gauges, measure_section,
                                 (GDestroyNotify) g_ptr_array_unref, .follows_time = TRUE };
  qd_flow_playback_init (&self->playback, QD_MODEL (self));
  qd_flow_hints_attach (QD_MODEL (self));

  g_signal_connect (self, "notify::scene", G_CALLBACK (on_scene), NULL);
  g_signal_connect (self, "notify::settings", G_CALLBACK (update_gauges), NULL);
}

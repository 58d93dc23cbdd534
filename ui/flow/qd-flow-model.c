#include "qd-flow-model.h"

#include "qd-flow-lic.h"
#include "qd-flow-time-series.h"
#include "qd-hints.h"
#include "qd-tasks.h"

/* A short series plays more slowly, so as to last this long. */
#define SHORTEST_RUN_S 10.0
#define MIN_STEPS_PER_SECOND 1
#define MAX_STEPS_PER_SECOND 6
#define POLL_MS 16

/* While playing, fading hides a wait of up to this long. */
#define PLAYING_PATIENCE_MS 200

/* What the fast method, which drafts use, is taken to save. */
#define FAST_GAIN 2.5

/* Pixels on show along each one that a draft computes. */
#define MIN_COARSENESS 2
#define MAX_COARSENESS 6

#define PROGRESS_INTERVAL_MS 200

/* More damaged steps than this are not each named. */
#define MAX_NAMED_DAMAGE 3

#define AT(member) offsetof (QdFlowSettings, member)

static const QdParamSpec rows[] = {
  { "time", N_ ("Time step"), N_ ("The time step, counted from 0"), QD_PARAM_INT,
    AT (params.slice.time), "0", .max = G_MAXINT, .flags = QD_PARAM_PER_FILE },
  { "blend", NULL, NULL, QD_PARAM_DOUBLE, AT (blend), "0", .max = 1, .flags = QD_PARAM_PER_FILE },
  { "playing", NULL, NULL, QD_PARAM_FLAG, AT (is_playing), .flags = QD_PARAM_REDRAWS },
  { "still", N_ ("Hold still"), NULL, QD_PARAM_FLAG, AT (is_still), .flags = QD_PARAM_REDRAWS },
};

enum
{
  PROP_HAS_STEPS = 1,
  PROP_HAS_PROBE,
  PROP_HAS_PLOT,
  PROP_PROBE_TEXT,
};

/* A reference-counted box, shared with the task that reads its time series. */
typedef struct
{
  QdFlowReader *reader;
  int level;
  QdLonLat place;
  QdJob *job;

  /* One of these is set when that has ended. */
  QdFlowNode *currents;
  GError *error;
} Probe;

struct _QdFlowModel
{
  QdModel parent_instance;

  Probe *probe; /* may be NULL */
  double stepped_at_ms;
  guint play_id, progress_id;
};

G_DEFINE_FINAL_TYPE (QdFlowModel, qd_flow_model, QD_TYPE_MODEL)

/* Playing passes over a damaged step, so every later picture says so. */
static gpointer
fetch (gpointer reader, gconstpointer values, QdJob *job, GError **error)
{
  const QdFlowSettings *settings = values;
  const QdFlowSeries *series = qd_flow_reader_get_series (reader);
  QdFlowSliceParams which;
  QdFlowSlice *slice = qd_flow_choose_slice (&settings->params, series, &which, error)
                           ? qd_flow_slice_read (reader, &which, settings->blend, job, error)
                           : NULL;

  for (int step = 0, named = 0; step < series->n_steps && named < MAX_NAMED_DAMAGE; step++)
    if (qd_flow_reader_is_damaged (reader, step))
      {
        g_autofree char *when = qd_flow_series_describe_step (series, step);

        qd_job_warn (job, _ ("%s is damaged, and is skipped."), when);
        named++;
      }
  return slice;
}

/* The picture keeps its texels, which the map shades for every frame. */
static gboolean
choose_view (QdFlowView *view,
             const QdFlowSlice *slice,
             const QdFlowParams *settings,
             QdJob *job,
             GError **error)
{
  QdFlowViewParams params = settings->view;

  if (params.projection == QD_PARAM_UNSET)
    params.projection = qd_flow_grid_suggest_projection (slice->series->grid);
  params.keeps_extent = TRUE;
  if (!qd_flow_choose_view (view, slice, &params, job, error)
      || !qd_flow_check_places (settings->figure.probes, slice->series->grid, job, error))
    return FALSE;
  view->is_shaded = FALSE;
  return TRUE;
}

static gpointer
run (gpointer slice, gconstpointer settings, QdJob *job, GError **error)
{
  QdFlowView view;

  return choose_view (&view, slice, settings, job, error)
             ? qd_flow_render (slice, &view, job, error)
             : NULL;
}

static gpointer
present (const QdScene *scene, GError **error)
{
  QdFlowPicture *picture = scene->result;
  const QdFlowScale *old = &picture->view.scale;
  g_autoptr (QdJob) job = qd_scene_new_side_job (scene, qd_job_get_cancellable (scene->job));
  QdFlowView view;

  if (!choose_view (&view, picture->slice, scene->params, job, error))
    return NULL;
  if (view.scale.low == old->low && view.scale.high == old->high
      && view.scale.colormap == old->colormap)
    return g_atomic_rc_box_acquire (picture);
  return qd_job_set_up (job, &qd_flow_program, error)
             ? qd_flow_recolour (picture, &view, job, error)
             : NULL;
}

static double
count_work (const QdFlowView *view)
{
  return (double) view->size.width * view->size.height * view->steps * view->passes
         / (view->method == QD_FLOW_FAST ? FAST_GAIN : 1);
}

static double
estimate (const QdScene *scene)
{
  QdFlowView view;

  return choose_view (&view, scene->input, scene->params, scene->job, NULL) ? count_work (&view)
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
  coarseness = CLAMP (ceil (sqrt (count_work (&view) / (scene->share * scene->work))),
                      MIN_COARSENESS, MAX_COARSENESS);
  scene->share = count_work (&view) / (coarseness * coarseness * scene->work);
  view.size.width = qd_div_up (view.size.width, coarseness);
  view.size.height = qd_div_up (view.size.height, coarseness);
  view.steps = qd_div_up (view.steps, coarseness);
  scene->result = qd_flow_render (scene->input, &view, scene->job, error);
  if (scene->result != NULL)
    scene->presentation = g_atomic_rc_box_acquire (scene->result);
  return scene->result != NULL;
}

static void
pin_view (const QdFlowPicture *picture, QdFlowViewParams *params)
{
  const QdViewport viewport = qd_flow_view_get_viewport (&picture->view);

  qd_flow_pin_viewport (&viewport, &picture->slice->series->grid->ground, params);
}

static void
pin_params (const QdScene *scene, gpointer params)
{
  pin_view (scene->result, &((QdFlowParams *) params)->view);
}

/* What is on show may lie between two steps. A file gets the step itself. */
static gboolean
write_result (gpointer shown, gconstpointer values, const char *path, QdJob *job, GError **error)
{
  QdFlowParams *params = qd_params_copy (&qd_flow_params, values);
  g_autoptr (QdFlowPicture) picture = NULL;
  gboolean done;

  pin_view (shown, &params->view);
  picture = qd_flow_is_film (path, &params->film)
                ? g_atomic_rc_box_acquire (shown)
                : qd_workload_run (&qd_flow_workload, ((QdFlowPicture *) shown)->slice->reader,
                                   params, job, QD_ONCE, &(QdTiming){ 0 }, error);
  done = picture != NULL && qd_flow_workload.write (picture, params, path, job, error);
  qd_params_free (&qd_flow_params, params);
  return done;
}

static const QdFlowSettings *
get_settings (QdFlowModel *self)
{
  return qd_model_get_params (QD_MODEL (self));
}

static const QdFlowSlice *
get_slice (QdFlowModel *self)
{
  const QdScene *scene = qd_model_get_scene (QD_MODEL (self));

  return scene != NULL ? ((const QdFlowPicture *) scene->result)->slice : NULL;
}

const QdFlowSeries *
qd_flow_model_get_series (QdFlowModel *self)
{
  return get_slice (self) != NULL ? get_slice (self)->series : NULL;
}

static gboolean
has_steps (QdFlowModel *self)
{
  return get_slice (self) != NULL && get_slice (self)->series->n_steps > 1;
}

void
qd_flow_model_seek (QdFlowModel *self, double position)
{
  g_object_set (self, "time", (int) position, "blend", position - floor (position), NULL);
}

/* The next moment is asked for only when the last has arrived or failed, and is at most a step on,
 * so no step is ever dropped. */
static gboolean
advance (gpointer data)
{
  QdFlowModel *self = data;
  const int last = get_slice (self)->series->n_steps - 1;
  const double rate = CLAMP (last / SHORTEST_RUN_S, MIN_STEPS_PER_SECOND, MAX_STEPS_PER_SECOND),
               now = get_settings (self)->params.slice.time + get_settings (self)->blend;
  double next = now >= last
                    ? 0
                    : MIN (now + MIN (rate * (qd_now_ms () - self->stepped_at_ms) / 1000, 1), last);

  if (qd_model_is_busy (data))
    return G_SOURCE_CONTINUE;

  for (int i = 0; i < last && qd_flow_reader_is_damaged (get_slice (self)->reader, next); i++)
    next = ((int) next + 1) % (last + 1);
  self->stepped_at_ms = qd_now_ms ();
  qd_flow_model_seek (self, next);
  return G_SOURCE_CONTINUE;
}

static void
on_playing (QdFlowModel *self)
{
  g_clear_handle_id (&self->play_id, g_source_remove);
  if (get_settings (self)->is_playing && has_steps (self))
    self->play_id = g_timeout_add (POLL_MS, advance, self);
  self->stepped_at_ms = qd_now_ms ();
  qd_model_set_animating (QD_MODEL (self), self->play_id != 0 ? PLAYING_PATIENCE_MS : 0);
}

/* A pause comes to rest on a true step, and a range belongs to the colouring it was typed for. */
static void
adjust (QdModel *model, gpointer values)
{
  const QdFlowSettings *current = qd_model_get_params (model);
  QdFlowSettings *wanted = values;

  wanted->is_playing &= has_steps (QD_FLOW_MODEL (model));
  if (current->is_playing && !wanted->is_playing)
    wanted->blend = 0;
  if (g_strcmp0 (wanted->params.slice.colouring, current->params.slice.colouring) != 0)
    wanted->params.view.range[0] = wanted->params.view.range[1] = NAN;
}

/* The option --probe may be repeated, so its row is a list of texts. */
static char *
format_probe (const QdGround *ground, QdLonLat place)
{
  QD_PLAIN_LOCALE_SCOPE;
  const QdLonLat given = qd_ground_get_coordinates (
      ground, (QdLonLat){ remainder (place.longitude, 360), place.latitude });

  return g_strdup_printf ("%.6f,%.6f", given.longitude, given.latitude);
}

void
qd_flow_model_set_probe (QdFlowModel *self, const QdLonLat *place)
{
  g_autofree char *text =
      place != NULL ? format_probe (&get_slice (self)->series->grid->ground, *place) : NULL;

  g_object_set (self, "probe", text != NULL ? (char *[]){ text, NULL } : NULL, NULL);
}

const QdFlowNode *
qd_flow_model_get_time_series (QdFlowModel *self)
{
  return self->probe != NULL ? self->probe->currents : NULL;
}

static void
probe_clear (gpointer data)
{
  Probe *probe = data;

  qd_flow_reader_unref (probe->reader);
  qd_job_unref (probe->job);
  g_free (probe->currents);
  g_clear_error (&probe->error);
}

static void
probe_unref (gpointer probe)
{
  g_rc_box_release_full (probe, probe_clear);
}

static void
drop_probe (QdFlowModel *self)
{
  if (self->probe != NULL)
    g_cancellable_cancel (qd_job_get_cancellable (self->probe->job));
  g_clear_pointer (&self->probe, probe_unref);
  g_clear_handle_id (&self->progress_id, g_source_remove);
}

static gboolean
announce_probe (gpointer self)
{
  g_object_notify (self, "has-probe");
  g_object_notify (self, "has-plot");
  g_object_notify (self, "probe-text");
  return G_SOURCE_CONTINUE;
}

static void
read_time_series (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Probe *probe = data;
  GError *error = NULL;
  QdFlowNode *currents =
      qd_flow_read_time_series (probe->reader, probe->level, probe->place, probe->job, &error);

  if (currents != NULL)
    g_task_return_pointer (task, currents, g_free);
  else
    g_task_return_error (task, error);
}

static void
on_time_series (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (QdFlowModel) self = data;

  if (g_task_get_task_data (G_TASK (result)) != self->probe)
    return;

  self->probe->currents = g_task_propagate_pointer (G_TASK (result), &self->probe->error);
  g_clear_handle_id (&self->progress_id, g_source_remove);
  announce_probe (self);
}

static void
start_probe (QdFlowModel *self, const QdFlowSlice *slice, QdLonLat place)
{
  QdJob *job = qd_task_job_new (&QD_TARGET (QD_BACKEND_OPENMP));
  g_autoptr (GTask) task =
      g_task_new (NULL, qd_job_get_cancellable (job), on_time_series, g_object_ref (self));

  drop_probe (self);
  self->probe = g_rc_box_new (Probe);
  *self->probe = (Probe){ g_atomic_rc_box_acquire (slice->reader), slice->which.level, place, job };
  self->progress_id = g_timeout_add (PROGRESS_INTERVAL_MS, announce_probe, self);
  g_task_set_task_data (task, g_rc_box_acquire (self->probe), probe_unref);
  qd_task_run (task, read_time_series);
}

static void
update_probe (QdFlowModel *self)
{
  const QdFlowSlice *slice = get_slice (self);
  g_autoptr (GArray) places = slice != NULL
                                  ? qd_flow_parse_places (get_settings (self)->params.figure.probes,
                                                          &slice->series->grid->ground, NULL)
                                  : NULL;
  const QdLonLat *place = places != NULL && places->len > 0 ? (QdLonLat *) places->data : NULL;
  const Probe *old = self->probe;

  if (slice == NULL || place == NULL)
    drop_probe (self);
  else if (old == NULL || old->reader != slice->reader || old->level != slice->which.level
           || old->place.longitude != place->longitude || old->place.latitude != place->latitude)
    start_probe (self, slice, *place);
  announce_probe (self);
}

static char *
describe_probe (QdFlowModel *self)
{
  const Probe *probe = self->probe;

  if (probe == NULL)
    return g_strdup (_ ("Click the water for its streamline and its history."));
  if (probe->error != NULL)
    return g_utf8_make_valid (probe->error->message, -1);
  if (probe->currents == NULL)
    return g_strdup_printf (_ ("Reading the time steps… %.0f%%"),
                            100 * qd_job_get_progress (probe->job));
  return qd_flow_describe_current (&get_slice (self)->series->grid->ground, probe->place,
                                   qd_flow_field_probe (get_slice (self)->field, probe->place),
                                   get_settings (self)->params.figure.units);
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
show_series (QdModel *model, const QdFlowSeries *series)
{
  const QdFlowMetadata *metadata = series->metadata;
  const double top_speed = series->speed_scale.high;
  g_autoptr (GPtrArray) depths = g_ptr_array_new_null_terminated (1, g_free, TRUE),
                        colourings = g_ptr_array_new_null_terminated (2, NULL, TRUE);

  for (int level = 0; level < metadata->n_levels; level++)
    g_ptr_array_add (depths, qd_flow_metadata_describe_level (metadata, level));
  g_ptr_array_add (colourings, QD_FLOW_SPEED);
  g_ptr_array_add (colourings, QD_FLOW_VORTICITY);
  for (guint i = 0; i < metadata->scalars->len; i++)
    if (qd_flow_series_find_scalar (series,
                                    g_array_index (metadata->scalars, QdFlowScalar, i).name))
      g_ptr_array_add (colourings, g_array_index (metadata->scalars, QdFlowScalar, i).name);

  qd_model_set_options (model, "level", (const char *const *) depths->pdata, NULL);
  qd_model_set_options (model, "colour", (const char *const *) colourings->pdata, NULL);
  qd_model_set_range (model, "max-speed", top_speed / 10, top_speed * 2.5);
  qd_model_set_automatic (model, "level",
                          metadata->lacks_surface ? QD_PARAM_UNSET : metadata->surface_level,
                          "projection", qd_flow_grid_suggest_projection (series->grid), "max-speed",
                          top_speed, "u", metadata->u_name, "v", metadata->v_name, NULL);
  qd_model_set_applies (model, "level", metadata->n_levels > 1);
  qd_model_set_applies (model, "member", metadata->n_members > 1);
  qd_model_set_applies (model, "axes", !qd_flow_grid_is_regular (series->grid));
  g_object_notify (G_OBJECT (model), "has-steps");
}

static void
on_colour (QdFlowModel *self)
{
  const gboolean is_speed = qd_flow_is_speed (get_settings (self)->params.slice.colouring);

  qd_model_set_applies (QD_MODEL (self), "max-speed", is_speed);
  qd_model_set_applies (QD_MODEL (self), "range", !is_speed);
}

/* The ends of a scale are round decimals, but for the error of computing them. */
static double
round_digits (double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  return g_ascii_strtod (g_ascii_formatd (text, sizeof text, "%.6g", value), NULL);
}

static void
on_scene (QdFlowModel *self)
{
  const QdScene *scene = qd_model_get_scene (QD_MODEL (self));
  const QdFlowSlice *slice = get_slice (self);
  const double range[] = { round_digits (slice->scale.low), round_digits (slice->scale.high) };

  if (scene->is_new_file || scene->is_reloaded)
    show_series (QD_MODEL (self), slice->series);
  if (scene->is_new_file)
    g_object_set (self, "playing", FALSE, NULL);
  qd_model_set_automatic (QD_MODEL (self), "range", range, NULL);
  update_probe (self);
}

static void
qd_flow_model_get_property (GObject *object, guint id, GValue *value, GParamSpec *property)
{
  QdFlowModel *self = QD_FLOW_MODEL (object);

  if (id == PROP_HAS_STEPS)
    g_value_set_boolean (value, has_steps (self));
  else if (id == PROP_HAS_PROBE || id == PROP_HAS_PLOT)
    g_value_set_boolean (value, self->probe != NULL && (id == PROP_HAS_PROBE || has_steps (self)));
  else if (id == PROP_PROBE_TEXT)
    g_value_take_string (value, describe_probe (self));
  else
    G_OBJECT_CLASS (qd_flow_model_parent_class)->get_property (object, id, value, property);
}

static void
qd_flow_model_dispose (GObject *object)
{
  QdFlowModel *self = QD_FLOW_MODEL (object);

  drop_probe (self);
  g_clear_handle_id (&self->play_id, g_source_remove);

  G_OBJECT_CLASS (qd_flow_model_parent_class)->dispose (object);
}

static void
qd_flow_model_class_init (QdFlowModelClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  QdModelClass *model_class = QD_MODEL_CLASS (klass);
  GParamSpec *properties[] = {
    [PROP_HAS_STEPS] = g_param_spec_boolean ("has-steps", NULL, NULL, FALSE, G_PARAM_READABLE),
    [PROP_HAS_PROBE] = g_param_spec_boolean ("has-probe", NULL, NULL, FALSE, G_PARAM_READABLE),
    [PROP_HAS_PLOT] = g_param_spec_boolean ("has-plot", NULL, NULL, FALSE, G_PARAM_READABLE),
    [PROP_PROBE_TEXT] = g_param_spec_string ("probe-text", NULL, NULL, NULL, G_PARAM_READABLE),
  };

  qd_model_class_set_workload (model_class, &qd_flow_workload,
                               &(QdParamTable) QD_PARAM_TABLE (QdFlowSettings, rows));
  model_class->workload.fetch = fetch;
  model_class->workload.run = run;
  model_class->presenter = (QdPresenter){ .present = present,
                                          .free = (GDestroyNotify) qd_flow_picture_unref,
                                          .estimate = estimate,
                                          .draft = draft,
                                          .pin_params = pin_params };
  model_class->workload.write = write_result;
  model_class->camera_settings = "extent size";
  model_class->describe = describe;
  model_class->adjust = adjust;
  object_class->get_property = qd_flow_model_get_property;
  object_class->dispose = qd_flow_model_dispose;
  for (guint id = 1; id < G_N_ELEMENTS (properties); id++)
    g_object_class_install_property (object_class, id, properties[id]);
}

static void
qd_flow_model_init (QdFlowModel *self)
{
  QdModel *model = QD_MODEL (self);

  /* Much shorter streaks leave no room for a ripple. */
  qd_model_set_range (model, "steps", 10, 100);
  qd_model_set_options (model, "passes", (const char *[]){ "1", "2", NULL }, (int[]){ 1, 2 });
  qd_model_set_options (model, "substeps", (const char *[]){ "1", "2", "4", "8", "24", NULL },
                        (int[]){ 1, 2, 4, 8, 24 });
  qd_model_set_options (model, "colour", (const char *[]){ QD_FLOW_SPEED, QD_FLOW_VORTICITY, NULL },
                        NULL);
  qd_model_set_options (model, "file-units",
                        (const char *[]){ "m/s", "cm/s", "mm/s", "km/day", "knots", NULL }, NULL);
  qd_model_set_options (model, "calendar",
                        (const char *[]){ "standard", "proleptic_gregorian", "julian", "noleap",
                                          "all_leap", "360_day", NULL },
                        NULL);
  qd_model_set_applies (model, "level", FALSE);
  qd_model_set_applies (model, "member", FALSE);
  on_colour (self);

  g_signal_connect (self, "notify::scene", G_CALLBACK (on_scene), NULL);
  g_signal_connect (self, "notify::settings", G_CALLBACK (update_probe), NULL);
  g_signal_connect (self, "notify::colour", G_CALLBACK (on_colour), NULL);
  g_signal_connect (self, "notify::playing", G_CALLBACK (on_playing), NULL);
}

#include "qd-telemetry-model.h"

#include "qd-file.h"
#include "qd-hints.h"

#define DICTIONARY_EXTENSIONS ".xml .xtce .csv"

struct _QdTelemetryModel
{
  QdModel parent_instance;

  char *opening_capture;        /* the last one asked for, while the model is busy */
  char *waiting_dictionary;     /* opened before any capture */
  gboolean inherits_dictionary; /* the capture being opened is tried with the last one's */
};

G_DEFINE_FINAL_TYPE (QdTelemetryModel, qd_telemetry_model, QD_TYPE_MODEL)

static const QdParamChoice radixes[] = { { "dec" }, { "hex" }, { "bin" }, { 0 } };
static const QdParamSpec view_rows[] = {
  { "search", NULL, NULL, QD_PARAM_STRING, offsetof (QdTelemetryView, search), "",
    .flags = QD_PARAM_REDRAWS },
  { "radix", NULL, NULL, QD_PARAM_CHOICE, offsetof (QdTelemetryView, radix), "dec",
    .choices = radixes, .flags = QD_PARAM_REDRAWS },
  { "shows-events", NULL, NULL, QD_PARAM_FLAG, offsetof (QdTelemetryView, shows_events),
    .flags = QD_PARAM_REDRAWS },
};

static char *
describe (const QdScene *scene)
{
  const QdPass *pass = scene->result;
  g_autofree char *link = qd_link_describe (&pass->capture->link);
  GString *text = g_string_new (link);

  for (guint i = 0; i < pass->rules.notes->len; i++)
    g_string_append_printf (text, "\n%s", (const char *) pass->rules.notes->pdata[i]);
  if (!qd_capture_has_dictionary (pass->capture))
    g_string_append_printf (text, "\n%s", _ ("Open a dictionary to see what the packets hold."));
  return g_string_free (text, FALSE);
}

static void
on_scene (QdModel *model)
{
  QdTelemetryModel *self = QD_TELEMETRY_MODEL (model);
  const QdScene *scene = qd_model_get_scene (model);
  const QdPass *pass = scene->result;
  const QdLink *link = &pass->capture->link;
  const QdTelemetryView detected = { { { *link }, .pass.time_axis = qd_pass_get_axis (pass) } };

  QD_FOR_EACH_PARAM (spec, qd_telemetry_workload.params)
    if (qd_preset_holds (spec))
      qd_model_copy_automatic (model, spec->name,
                               link->input != QD_INPUT_PACKETS ? &detected : NULL);
  qd_model_copy_automatic (model, "input", &detected);
  qd_model_copy_automatic (model, "time-axis", &detected);
  if (scene->is_new_file)
    g_object_set (model, "shows-events", pass->events->len > 0, NULL);

  /* The dictionary was another spacecraft's. */
  if (scene->is_new_file && self->inherits_dictionary && pass->series->len == 0)
    {
      self->inherits_dictionary = FALSE;
      qd_model_open (model, (const char *[]){ pass->capture->path, NULL });
    }
}

static void
on_busy (QdTelemetryModel *self)
{
  if (!qd_model_is_busy (QD_MODEL (self)))
    g_clear_pointer (&self->opening_capture, g_free);
}

void
qd_telemetry_model_apply_preset (QdModel *model, const char *path)
{
  gpointer params = qd_model_dup_params (model);

  QD_FOR_EACH_PARAM (spec, qd_telemetry_workload.params)
    if (qd_preset_holds (spec))
      qd_param_reset (spec, params);
  qd_model_take_params (model, params);
  g_object_set (model, "preset", path, NULL);
}

/* A capture and its dictionary may come one after the other, in either order. The main thread reads
 * no files, so here they are told apart by name. */
static void
add_files (QdModel *model, const char *const *paths)
{
  QdTelemetryModel *self = QD_TELEMETRY_MODEL (model);
  const QdScene *scene = qd_model_get_scene (model);
  const QdCapture *shown = scene != NULL && !scene->is_example ? scene->source : NULL;
  g_autofree char *dictionary = g_steal_pointer (&self->waiting_dictionary);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) all = NULL;

  self->inherits_dictionary = FALSE;
  if (paths[1] != NULL)
    g_clear_pointer (&self->opening_capture, g_free);
  else if (shown != NULL && qd_file_has_extension (paths[0], QD_PRESET_EXTENSION))
    {
      qd_telemetry_model_apply_preset (model, paths[0]);
      return;
    }
  else if (!qd_file_has_extension (paths[0], DICTIONARY_EXTENSIONS))
    {
      g_free (self->opening_capture);
      self->opening_capture = g_strdup (paths[0]);
      self->inherits_dictionary =
          dictionary == NULL && shown != NULL && qd_capture_has_dictionary (shown);
      g_strv_builder_add_many (builder, paths[0], dictionary, NULL);
      paths = self->inherits_dictionary ? (const char *const *) shown->dictionary_paths : paths + 1;
    }
  else if (self->opening_capture != NULL || shown != NULL)
    g_strv_builder_add (builder,
                        self->opening_capture != NULL ? self->opening_capture : shown->path);
  else
    self->waiting_dictionary = g_strdup (paths[0]);
  g_strv_builder_addv (builder, (const char **) paths);
  all = g_strv_builder_end (builder);
  qd_model_open (model, (const char *const *) all);
}

static void
qd_telemetry_model_finalize (GObject *object)
{
  g_free (QD_TELEMETRY_MODEL (object)->opening_capture);
  g_free (QD_TELEMETRY_MODEL (object)->waiting_dictionary);

  G_OBJECT_CLASS (qd_telemetry_model_parent_class)->finalize (object);
}

static void
qd_telemetry_model_class_init (QdTelemetryModelClass *klass)
{
  static const QdParamTable view = QD_PARAM_TABLE (QdTelemetryView, view_rows);
  static const char *const former_names[] = { "shows-events", "shows_events", NULL };
  QdModelClass *model_class = QD_MODEL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = qd_telemetry_model_finalize;
  qd_model_class_set_workload (model_class, &qd_telemetry_workload, &view);
  model_class->describe = describe;
  model_class->add_files = add_files;
  model_class->former_names = former_names;
}

static void
qd_telemetry_model_init (QdTelemetryModel *self)
{
  g_signal_connect (self, "notify::scene", G_CALLBACK (on_scene), NULL);
  g_signal_connect (self, "notify::busy", G_CALLBACK (on_busy), NULL);
}

/* The pane's own ways to files: folders of values and packets, the report, and presets. */

#include "qd-telemetry-widgets.h"

#include "qd-dialogs.h"
#include "qd-exports.h"
#include "qd-telemetry.h"

typedef struct
{
  const char *name, *label, *suggested_name;
  QdChoice choice;
} Command;

enum
{
  VALUES,
  PACKETS,
  REPORT,
  SAVE_PRESET,
  OPEN_PRESET,
  N_COMMANDS
};

static const Command commands[N_COMMANDS] = {
  { "values", N_ ("Export All Values as CSV…"), NULL, QD_CHOOSE_FOLDER },
  { "packets", N_ ("Export Packets by APID…"), NULL, QD_CHOOSE_FOLDER },
  { "report", N_ ("Export Pass Report…"), "pass.html", QD_CHOOSE_NEW_FILE },
  { "save-preset", N_ ("Save Link Preset…"), "settings" QD_PRESET_EXTENSION, QD_CHOOSE_NEW_FILE },
  { "open-preset", N_ ("Open Link Preset…"), NULL, QD_CHOOSE_FILE },
};

typedef struct
{
  QdScene *scene;
  guint command;
  char *path;
  QdJob *job; /* has the scene's warnings, for the report */
} Saving;

static void
saving_free (gpointer data)
{
  Saving *saving = data;

  qd_scene_unref (saving->scene);
  g_free (saving->path);
  g_free (saving);
}

/* A preset may be saved over the one that it came from, and its writer guards the other inputs. */
static gboolean
save_preset (const Saving *saving, GError **error)
{
  const QdPass *pass = saving->scene->result;
  gboolean is_written;

  qd_in_use_exempt (saving->scene->files);
  is_written = qd_input_files_protect (saving->path, error)
               && qd_telemetry_write_preset (pass->capture, saving->path, error);
  qd_in_use_exempt (NULL);
  return is_written;
}

static gboolean
save (gpointer data, const char *path, QdJob *job, GError **error)
{
  const Saving *saving = data;
  const QdTelemetryParams *params = saving->scene->params;
  const QdPass *pass = saving->scene->result;
  QdPlots plots;

  if (saving->command == SAVE_PRESET)
    return save_preset (saving, error);
  if (saving->command == REPORT)
    return qd_input_files_protect (saving->path, error)
           && qd_plots_parse (&plots, pass, params->output.plot, error)
           && qd_pass_write_report (&plots, saving->path, saving->job, error);
  return (saving->command == VALUES ? qd_pass_write_values : qd_pass_split_packets) (
      pass, saving->path, saving->job, error);
}

static void
saved (gpointer pane, gpointer data, const char *path, gboolean is_written)
{
  const Saving *saving = data;
  g_autofree char *name = g_filename_display_basename (saving->path);

  if (is_written)
    qd_show_toast (pane, _ ("Saved “%s”"), name);
}

static void
start_saving (QdPane *pane, guint command, const char *path)
{
  QdModel *model = qd_pane_get_model (pane);
  const QdScene *shown = qd_model_get_scene (model);
  Saving *saving = g_new (Saving, 1);

  *saving = (Saving){ qd_model_copy_scene (model), command, g_strdup (path),
                      qd_export_job_new (&shown->target) };
  for (guint i = 0; shown->warnings[i] != NULL; i++)
    qd_job_warn (saving->job, "%s", shown->warnings[i]);
  qd_export_start (pane, path, &(QdExport){ save, saving, saving_free, saving->job, saved });
}

static void
carry_out (gpointer pane, const char *const *paths, gconstpointer data)
{
  const guint command = (const Command *) data - commands;
  const char *path = paths[0];
  QdModel *model = qd_pane_get_model (pane);

  if (command == OPEN_PRESET)
    qd_telemetry_apply_preset (pane, path);
  else if (qd_model_get_scene (model) != NULL)
    start_saving (pane, command, path);
}

void
qd_telemetry_apply_preset (QdPane *pane, const char *path)
{
  const QdParamTable *table = qd_telemetry_workload.params;

  for (const QdParamSpec *spec = table->specs; spec < table->specs + table->n_specs; spec++)
    if (qd_preset_holds (spec))
      qd_model_set_param (qd_pane_get_model (pane), spec->name, NULL, NULL);
  qd_model_set_param (qd_pane_get_model (pane), "preset", path, NULL);
}

/* The parameter is the path; an empty one asks the user. */
static void
on_command (GSimpleAction *action, GVariant *parameter, gpointer pane)
{
  const Command *command = commands;
  const char *path = g_variant_get_string (parameter, NULL);

  while (!g_str_equal (command->name, g_action_get_name (G_ACTION (action))))
    command++;
  if (*path != '\0')
    carry_out (pane, (const char *[]){ path, NULL }, command);
  else
    qd_choose_files (pane, _ (command->label), command->choice, command->suggested_name, carry_out,
                     command);
}

GtkWidget *
qd_telemetry_files_button_new (QdPane *pane)
{
  g_autoptr (GSimpleActionGroup) actions = g_simple_action_group_new ();
  g_autoptr (GMenu) menu = g_menu_new ();
  g_autoptr (GMenu) exports = g_menu_new ();
  g_autoptr (GMenu) presets = g_menu_new ();
  GtkWidget *button = qd_icon_button_new (GTK_TYPE_MENU_BUTTON, "files", "view-more-symbolic",
                                          _ ("Exports and presets"));

  for (guint i = 0; i < N_COMMANDS; i++)
    {
      g_autofree char *detailed = g_strdup_printf ("telemetry.%s('')", commands[i].name);

      g_action_map_add_action_entries (
          G_ACTION_MAP (actions), &(GActionEntry){ commands[i].name, on_command, "s" }, 1, pane);
      g_menu_append (i < SAVE_PRESET ? exports : presets, _ (commands[i].label), detailed);
    }
  gtk_widget_insert_action_group (GTK_WIDGET (pane), "telemetry", G_ACTION_GROUP (actions));
  g_menu_append_section (menu, NULL, G_MENU_MODEL (exports));
  g_menu_append_section (menu, NULL, G_MENU_MODEL (presets));
  g_object_set (button, "menu-model", menu, "direction", GTK_ARROW_UP, NULL);
  return button;
}

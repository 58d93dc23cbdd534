/* The pane's own ways to files: folders of values and packets, the report, and presets. */

#include "qd-telemetry-widgets.h"

#include "qd-background.h"
#include "qd-dialogs.h"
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
  GStrv warnings; /* for the report */
  GError *error;
} Saving;

static void
saving_free (gpointer data)
{
  Saving *saving = data;

  qd_scene_unref (saving->scene);
  g_free (saving->path);
  g_strfreev (saving->warnings);
  g_clear_error (&saving->error);
  g_free (saving);
}

static void
save (gpointer data)
{
  Saving *saving = data;
  const QdPass *pass = saving->scene->result;
  g_autoptr (QdJob) job = qd_job_new (&saving->scene->target, NULL, NULL);
  QdPlots plots;

  for (guint i = 0; saving->warnings[i] != NULL; i++)
    qd_job_warn (job, "%s", saving->warnings[i]);
  if (saving->command == SAVE_PRESET)
    qd_preset_write (pass->capture, saving->path, &saving->error);
  else if (saving->command != REPORT)
    (saving->command == VALUES ? qd_pass_write_values
                               : qd_pass_split_packets) (pass, saving->path, job, &saving->error);
  else if (qd_plots_parse (&plots, pass, ((const QdTelemetryParams *) saving->scene->params)->plot,
                           &saving->error))
    qd_pass_write_report (pass, &plots, saving->path, job, &saving->error);
}

static void
saved (gpointer pane, gpointer data)
{
  const Saving *saving = data;
  g_autofree char *name = g_filename_display_basename (saving->path);

  qd_model_release_measurements ();
  if (gtk_widget_get_root (pane) == NULL)
    return;
  if (saving->error != NULL)
    qd_model_set_error (qd_pane_get_model (pane), saving->error->message);
  else
    qd_show_toast (pane, _ ("Saved “%s”"), name);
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
    {
      qd_model_hold_measurements ();
      qd_background_run (
          pane, save, saved,
          g_memdup2 (&(Saving){ qd_model_copy_scene (model), command, g_strdup (path),
                                g_strdupv (qd_model_get_scene (model)->warnings) },
                     sizeof (Saving)),
          saving_free);
    }
}

void
qd_telemetry_apply_preset (QdPane *pane, const char *path)
{
  const QdParamTable *table = qd_telemetry_workload.params;

  for (const QdParamSpec *spec = table->specs; spec < table->specs + table->n_specs; spec++)
    if (qd_param_is_of_link (spec))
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

/* The pane's own ways to files: folders of values and packets, the report, and presets. */

#include "qd-telemetry-widgets.h"

#include "qd-background.h"
#include "qd-telemetry.h"

typedef struct
{
  const char *name, *label, *suggested_name;
  GtkFileChooserAction action;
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
  { "values", N_ ("Export All Values as CSV…"), NULL, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER },
  { "packets", N_ ("Export Packets by APID…"), NULL, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER },
  { "report", N_ ("Export Pass Report…"), "pass.html", GTK_FILE_CHOOSER_ACTION_SAVE },
  { "save-preset", N_ ("Save Link Preset…"), "settings" QD_PRESET_EXTENSION,
    GTK_FILE_CHOOSER_ACTION_SAVE },
  { "open-preset", N_ ("Open Link Preset…"), NULL, GTK_FILE_CHOOSER_ACTION_OPEN },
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
show_toast (GtkWidget *pane, const char *format, const char *path)
{
  GtkWidget *overlay = gtk_widget_get_ancestor (pane, ADW_TYPE_TOAST_OVERLAY);
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *markup = g_markup_printf_escaped (format, name);

  if (overlay != NULL)
    adw_toast_overlay_add_toast (ADW_TOAST_OVERLAY (overlay), adw_toast_new (markup));
}

static void
saved (gpointer pane, gpointer data)
{
  const Saving *saving = data;

  qd_model_release_measurements ();
  if (gtk_widget_get_root (pane) == NULL)
    return;
  if (saving->error != NULL)
    qd_model_set_error (qd_pane_get_model (pane), saving->error->message);
  else
    show_toast (pane, _ ("Saved “%s”"), saving->path);
}

static void
carry_out (QdPane *pane, guint command, const char *path)
{
  QdModel *model = qd_pane_get_model (pane);

  if (command == OPEN_PRESET)
    qd_telemetry_apply_preset (pane, path);
  else if (command < N_COMMANDS && qd_model_get_scene (model) != NULL)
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

static void
on_chosen (QdPane *pane, int response, GtkFileChooser *chooser)
{
  g_autoptr (GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (chooser) : NULL;

  if (file != NULL && g_file_peek_path (file) != NULL)
    carry_out (pane, GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (chooser), "command")),
               g_file_peek_path (file));
  g_object_set_data (G_OBJECT (pane), "chooser", NULL);
}

/* The parameter is the path; an empty one asks the user. */
static void
on_command (GSimpleAction *action, GVariant *parameter, gpointer pane)
{
  const Command *command = commands;
  GtkFileChooserNative *chooser;

  while (!g_str_equal (command->name, g_action_get_name (G_ACTION (action))))
    command++;
  if (*g_variant_get_string (parameter, NULL) != '\0')
    {
      carry_out (pane, command - commands, g_variant_get_string (parameter, NULL));
      return;
    }
  chooser = gtk_file_chooser_native_new (
      _ (command->label), GTK_WINDOW (gtk_widget_get_root (pane)), command->action, NULL, NULL);
  if (command->suggested_name != NULL)
    gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (chooser), command->suggested_name);
  g_object_set_data (G_OBJECT (chooser), "command", GUINT_TO_POINTER (command - commands));
  g_object_set_data_full (pane, "chooser", chooser, g_object_unref);
  g_signal_connect_swapped (chooser, "response", G_CALLBACK (on_chosen), pane);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (chooser), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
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

/* The action groups of the telemetry pane. "replay" has the actions of the player and the events.
 * "telemetry" has the commands on files, each of which takes a path, or "" to ask for one. */

#include "qd-telemetry-views.h"

#include "qd-dialogs.h"
#include "qd-exports.h"
#include "qd-input-files.h"
#include "qd-telemetry-model.h"

static gboolean
write_values (QdScene *scene, const char *folder, QdJob *job, GError **error)
{
  return qd_pass_write_values (scene->result, folder, job, error);
}

static gboolean
write_netcdf (QdScene *scene, const char *path, QdJob *job, GError **error)
{
  return qd_input_files_protect (path, error)
         && qd_pass_write_netcdf (scene->result, NULL, path, job, error);
}

static gboolean
write_packets (QdScene *scene, const char *folder, QdJob *job, GError **error)
{
  return qd_pass_split_packets (scene->result, folder, job, error);
}

/* The report lists the job's warnings. */
static gboolean
write_report (QdScene *scene, const char *path, QdJob *job, GError **error)
{
  const QdTelemetryParams *params = scene->params;
  QdPlots plots;

  for (guint i = 0; scene->warnings[i] != NULL; i++)
    qd_job_warn (job, "%s", scene->warnings[i]);
  return qd_input_files_protect (path, error)
         && qd_plots_parse (&plots, scene->result, params->output.plot, error)
         && qd_pass_write_report (&plots, path, job, error);
}

/* A preset may be saved over the one that it came from, and its writer guards the other inputs. */
static gboolean
write_preset (QdScene *scene, const char *path, QdJob *job, GError **error)
{
  gboolean is_written;

  qd_in_use_exempt (scene->files);
  is_written = qd_input_files_protect (path, error)
               && qd_telemetry_write_preset (scene->source, path, error);
  qd_in_use_exempt (NULL);
  return is_written;
}

typedef struct
{
  const char *name, *label;
  QdChoice choice;
  gboolean (*write) (QdScene *scene, const char *path, QdJob *job, GError **error);
  const char *suggested_name;
} FileCommand;

#define N_EXPORTS 4 /* the presets follow, in a section of their own */

static const FileCommand file_commands[] = {
  { "values", N_ ("Export All Values as CSV…"), QD_CHOOSE_FOLDER, write_values },
  { "netcdf", N_ ("Export All Values as NetCDF…"), QD_CHOOSE_NEW_FILE, write_netcdf, "values.nc" },
  { "packets", N_ ("Export Packets by APID…"), QD_CHOOSE_FOLDER, write_packets },
  { "report", N_ ("Export Pass Report…"), QD_CHOOSE_NEW_FILE, write_report, "pass.html" },
  { "save-preset", N_ ("Save Link Preset…"), QD_CHOOSE_NEW_FILE, write_preset,
    "settings" QD_PRESET_EXTENSION },
  { "open-preset", N_ ("Open Link Preset…"), QD_CHOOSE_FILE },
};

static void
use_file (gpointer pane, const char *const *paths, gconstpointer data)
{
  const FileCommand *command = data;
  QdModel *model = qd_pane_get_model (pane);

  if (command->write == NULL)
    qd_telemetry_model_apply_preset (model, paths[0]);
  else if (qd_model_get_scene (model) != NULL)
    qd_export_start (pane, paths[0], (QdExport[]){ qd_export_for_scene (model, command->write) });
}

static void
choose_file (GSimpleAction *action, GVariant *parameter, gpointer pane)
{
  const FileCommand *command = g_object_get_data (G_OBJECT (action), "command");
  const char *path = g_variant_get_string (parameter, NULL);

  if (*path != '\0')
    use_file (pane, (const char *[]){ path, NULL }, command);
  else
    qd_choose_files (pane, _ (command->label), command->choice, command->suggested_name, use_file,
                     command);
}

static GActionMap *
add_group (QdPane *pane, const char *name)
{
  g_autoptr (GSimpleActionGroup) group = g_simple_action_group_new ();

  gtk_widget_insert_action_group (GTK_WIDGET (pane), name, G_ACTION_GROUP (group));
  return G_ACTION_MAP (group);
}

GMenuModel *
qd_telemetry_add_actions (QdPane *pane, QdPlayer *player, QdEventModel *events)
{
  GActionMap *replay = add_group (pane, "replay"), *files = add_group (pane, "telemetry");
  g_autoptr (GMenu) exports = g_menu_new (), presets = g_menu_new ();
  GMenu *menu = g_menu_new ();

  qd_player_add_actions (player, replay);
  qd_event_model_add_actions (events, replay);
  for (gsize i = 0; i < G_N_ELEMENTS (file_commands); i++)
    {
      const FileCommand *command = &file_commands[i];
      g_autoptr (GSimpleAction) action = g_simple_action_new (command->name, G_VARIANT_TYPE_STRING);
      g_autofree char *detailed = g_strdup_printf ("telemetry.%s('')", command->name);

      g_object_set_data (G_OBJECT (action), "command", (gpointer) command);
      g_signal_connect (action, "activate", G_CALLBACK (choose_file), pane);
      g_action_map_add_action (files, G_ACTION (action));
      g_menu_append (i < N_EXPORTS ? exports : presets, _ (command->label), detailed);
    }
  g_menu_append_section (menu, NULL, G_MENU_MODEL (exports));
  g_menu_append_section (menu, NULL, G_MENU_MODEL (presets));
  return G_MENU_MODEL (menu);
}

#include "qd-settings.h"

#include "qd-base.h"
#include "qd-recent-files.h"

#define G_SETTINGS_ENABLE_BACKEND
#include <gio/gsettingsbackend.h>
#include <glib/gstdio.h>

/* A program that is not installed uses the copy among its resources. GLib reads only folders. */
static GSettingsSchema *
find_schema (void)
{
  GSettingsSchemaSource *installed = g_settings_schema_source_get_default ();
  GSettingsSchema *schema =
      installed != NULL ? g_settings_schema_source_lookup (installed, QD_APP_ID, TRUE) : NULL;
  g_autoptr (GBytes) copy =
      g_resources_lookup_data ("/app/quadrant/Quadrant/gschemas.compiled", 0, NULL);
  g_autofree char *folder = g_build_filename (g_get_user_cache_dir (), "quadrant", NULL);
  g_autofree char *path = g_build_filename (folder, "gschemas.compiled", NULL);
  g_autoptr (GSettingsSchemaSource) unpacked = NULL;

  if (schema == NULL && g_mkdir_with_parents (folder, 0700) == 0
      && g_file_set_contents (path, g_bytes_get_data (copy, NULL), g_bytes_get_size (copy), NULL))
    unpacked = g_settings_schema_source_new_from_directory (folder, NULL, TRUE, NULL);
  return unpacked != NULL ? g_settings_schema_source_lookup (unpacked, QD_APP_ID, FALSE) : schema;
}

/* Its recent entries come latest first, and each has one file to a line. */
static void
migrate_window_ini (GSettings *settings)
{
  g_autofree char *path =
      g_build_filename (g_get_user_state_dir (), "quadrant", "window.ini", NULL);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autofree int *size = NULL;
  g_autofree char *pane = NULL;
  g_auto (GStrv) recent = NULL;
  gsize n = 0;

  if (!g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL))
    return;

  if ((size = g_key_file_get_integer_list (file, "Window", "size", &n, NULL)) != NULL && n == 2)
    g_settings_set (settings, "window-size", "(ii)", size[0], size[1]);
  if ((pane = g_key_file_get_string (file, "Window", "pane", NULL)) != NULL)
    g_settings_set_string (settings, "pane", pane);
  g_settings_set_boolean (settings, "maximized",
                          g_key_file_get_boolean (file, "Window", "maximized", NULL));

  recent = g_key_file_get_string_list (file, "Window", "recent", &n, NULL);
  while (recent != NULL && n-- > 0)
    {
      g_auto (GStrv) files = g_strsplit (recent[n], "\n", -1);

      if (files[0] != NULL)
        qd_recent_files_add ((const char *const *) files);
    }
  g_unlink (path);
}

GSettings *
qd_settings_open (void)
{
  g_autofree char *path =
      g_build_filename (g_get_user_config_dir (), "glib-2.0", "settings", "keyfile", NULL);
  g_autoptr (GSettingsSchema) schema = find_schema ();
  g_autoptr (GSettingsBackend) backend = g_keyfile_settings_backend_new (path, "/", NULL);
  GSettings *settings = schema != NULL ? g_settings_new_full (schema, backend, NULL) : NULL;

  if (settings != NULL)
    migrate_window_ini (settings);
  return settings;
}

#include "qd-application.h"

#include "qd-clipboard-actions.h"
#include "qd-export-actions.h"

/* Each window has its say, since it may be in the middle of an export. */
static void
on_quit (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  g_autoptr (GList) windows = g_list_copy (gtk_application_get_windows (application));

  for (const GList *link = windows; link != NULL; link = link->next)
    gtk_window_close (link->data);
}

static void
on_startup (GtkApplication *application)
{
  static const char *const keys[][4] = {
    { "win.open", "<Control>o" },
    { "win.export", "<Control>e" },
    { "win.save-workspace", "<Control>s" },
    { "win.copy-command", "<Control><Shift>c" },
    { "win.present", "F5" },
    { "window.close", "<Control>w" },
    { "app.quit", "<Control>q" },
  };
  GDBusConnection *bus = g_application_get_dbus_connection (G_APPLICATION (application));
  g_autofree char *font = NULL;

  /* Where no desktop has chosen a font, use the one that the figures are drawn in. */
  g_object_get (gtk_settings_get_default (), "gtk-font-name", &font, NULL);
  if (g_strcmp0 (font, "Sans 10") == 0)
    g_object_set (gtk_settings_get_default (), "gtk-font-name", "Cantarell 11", NULL);

  gtk_window_set_default_icon_name (QD_APP_ID);
  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    gtk_application_set_accels_for_action (application, keys[i][0], keys[i] + 1);

  /* Scripts find the first window by the application's name. */
  if (bus != NULL)
    g_bus_own_name_on_connection (bus, QD_APP_ID, G_BUS_NAME_OWNER_FLAGS_NONE, NULL, NULL, NULL,
                                  NULL);
}

AdwApplication *
qd_application_new (void)
{
  /* Each start is its own process, so that its options and its timings are its own. */
  AdwApplication *application = adw_application_new (QD_APP_ID, G_APPLICATION_NON_UNIQUE);

  g_action_map_add_action_entries (G_ACTION_MAP (application), &(GActionEntry){ "quit", on_quit },
                                   1, application);
  g_signal_connect (application, "startup", G_CALLBACK (on_startup), NULL);
  return application;
}

QdWindow *
qd_application_add_window (GtkApplication *application)
{
  QdWindow *window = g_object_new (QD_TYPE_WINDOW, "application", application, NULL);

  qd_window_add_export_actions (window);
  qd_window_add_clipboard_actions (window);
  return window;
}

#include "qd-application.h"

#include "qd-resources.h"
#include "qd-workloads.h"

static void
on_startup (GtkApplication *application)
{
  g_autofree char *font = NULL;

  /* Where no desktop has chosen a font, use the one that the figures are drawn in. */
  g_object_get (gtk_settings_get_default (), "gtk-font-name", &font, NULL);
  if (g_strcmp0 (font, "Sans 10") == 0)
    g_object_set (gtk_settings_get_default (), "gtk-font-name", "Cantarell 11", NULL);

  gtk_window_set_default_icon_name (QD_APP_ID);
  gtk_application_set_accels_for_action (application, "win.open",
                                         (const char *[]){ "<Control>o", NULL });
  gtk_application_set_accels_for_action (application, "win.export",
                                         (const char *[]){ "<Control>e", NULL });
  gtk_application_set_accels_for_action (application, "window.close",
                                         (const char *[]){ "<Control>q", "<Control>w", NULL });

  for (guint i = 0; qd_workloads[i] != NULL; i++)
    {
      g_autofree char *action = g_strconcat ("win.show-pane::", qd_workloads[i]->name, NULL);
      g_autofree char *key = g_strdup_printf ("<Alt>%u", i + 1);

      gtk_application_set_accels_for_action (application, action, (const char *[]){ key, NULL });
    }
}

AdwApplication *
qd_application_new (void)
{
  /* Each start is its own process, so that its options and its timings are its own. */
  AdwApplication *application = adw_application_new (QD_APP_ID, G_APPLICATION_NON_UNIQUE);

  g_resources_register (qd_get_resource ());
  g_signal_connect (application, "startup", G_CALLBACK (on_startup), NULL);
  return application;
}

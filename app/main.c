#include "qd-application.h"
#include "qd-exports.h"
#include "qd-file.h"
#include "qd-gl-layer.h"
#include "qd-init.h"
#include "qd-input-files.h"
#include "qd-workloads.h"

#include <malloc.h>

#define EXIT_USAGE 2
#define POLL_MS 100
#define MAX_REUSED_BYTES (20 << 20)

typedef struct
{
  GStrv files;
  char *pane;
  char *backend;
  char *screenshot;
  gboolean version;

  QdTarget target;
  QdWindow *window;
  QdExports *exports;
  guint settled_polls;
  int status;
} Launch;

static gboolean
save_screenshot (Launch *launch, GdkTexture *texture, GError **error)
{
  const char *failure = qd_window_get_error (launch->window);
  g_autoptr (GBytes) png = gdk_texture_save_to_png_bytes (texture);

  if (!qd_input_files_protect (launch->screenshot, error)
      || (launch->files != NULL
          && !qd_file_check_not_input (launch->screenshot, (const char *const *) launch->files,
                                       error))
      || !qd_file_write (launch->screenshot, g_bytes_get_data (png, NULL), g_bytes_get_size (png),
                         error))
    return FALSE;
  return failure == NULL || qd_fail (error, QD_ERROR_INPUT, "%s", failure);
}

/* Waits a few polls more, for the frame that shows the last change. */
static gboolean
poll_for_screenshot (gpointer data)
{
  Launch *launch = data;
  g_autoptr (GdkTexture) texture = NULL;
  g_autoptr (GError) error = NULL;

  launch->settled_polls = qd_window_is_settled (launch->window) ? launch->settled_polls + 1 : 0;
  if (launch->settled_polls < 4
      || (texture = qd_widget_capture (GTK_WIDGET (launch->window))) == NULL)
    return G_SOURCE_CONTINUE;

  if (!save_screenshot (launch, texture, &error))
    {
      g_printerr ("quadrant: %s\n", error->message);
      launch->status = EXIT_FAILURE;
    }
  gtk_window_destroy (GTK_WINDOW (launch->window));
  return G_SOURCE_REMOVE;
}

/* The window shows it too, unless it has been closed. */
static void
on_export_failed (QdExports *exports, const char *message)
{
  g_printerr ("quadrant: %s\n", message);
}

static void
on_activate (GtkApplication *application, Launch *launch)
{
  launch->window = qd_application_add_window (application);
  launch->exports = g_object_ref (qd_exports_get (launch->window));
  g_signal_connect (launch->exports, "failed", G_CALLBACK (on_export_failed), NULL);

  if (launch->screenshot == NULL)
    qd_window_keep_state (launch->window);
  qd_window_open_with (launch->window, (const char *const *) launch->files, launch->pane,
                       launch->backend != NULL ? &launch->target : NULL);
  gtk_window_present (GTK_WINDOW (launch->window));

  if (launch->screenshot != NULL)
    g_signal_connect_swapped (
        launch->window, "unrealize", G_CALLBACK (g_source_remove),
        GUINT_TO_POINTER (g_timeout_add (POLL_MS, poll_for_screenshot, launch)));
}

/* Each picture and each frame takes surfaces of a few megabytes. By default their pages go back to
 * the system at once, and fault in again for the next. */
static void
keep_freed_memory (void)
{
  mallopt (M_MMAP_THRESHOLD, MAX_REUSED_BYTES);
  mallopt (M_TRIM_THRESHOLD, 2 * MAX_REUSED_BYTES);
}

static gboolean
parse (Launch *launch, int argc, char **argv, GError **error)
{
  const QdParamSpec *backend = qd_params_find (&qd_target_params, "backend");
  g_autofree char *backends = qd_param_describe_argument (backend);
  const GOptionEntry entries[] = {
    { "pane", 0, 0, G_OPTION_ARG_STRING, &launch->pane, _ ("The pane to show"),
      "kriging|image|telemetry|flow|lab|search" },
    { "backend", 0, 0, G_OPTION_ARG_STRING, &launch->backend, _ (backend->help), backends },
    { "screenshot", 0, 0, G_OPTION_ARG_FILENAME, &launch->screenshot,
      _ ("Wait for the pane’s result, save the window and exit"), "FILE.png" },
    { "version", 0, 0, G_OPTION_ARG_NONE, &launch->version, _ ("Print the version and exit") },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &launch->files, NULL, _ ("[FILE…]") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);

  g_option_context_add_main_entries (context, entries, NULL);
  g_option_context_set_description (
      context, _ ("Example:\n  quadrant pass.cadu dictionary.xtce.xml --backend cuda\n"));
  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;

  if (launch->pane != NULL && qd_workloads_find (launch->pane) == NULL
      && !g_str_equal (launch->pane, "lab"))
    return qd_fail (error, QD_ERROR_USAGE, _ ("“%s” is not one of %s."), launch->pane,
                    entries[0].arg_description);
  return launch->backend == NULL
         || qd_param_parse (backend, &launch->target, launch->backend, error);
}

int
main (int argc, char **argv)
{
  static Launch launch;
  g_autoptr (AdwApplication) application = NULL;
  g_autoptr (GError) error = NULL;

  qd_init ();
  launch.target = QD_TARGET (QD_BACKEND_AUTO);
  if (!parse (&launch, argc, argv, &error))
    {
      g_printerr ("quadrant: %s\n", error->message);
      return EXIT_USAGE;
    }
  if (launch.version)
    {
      g_print ("quadrant %s\n", QD_VERSION);
      return EXIT_SUCCESS;
    }
  if (!gtk_init_check ())
    {
      g_printerr ("quadrant: %s\n",
                  _ ("There is no display to open the window on. quadrant-cli works without one."));
      return EXIT_FAILURE;
    }

  qd_gl_avoid_emulation ();
  keep_freed_memory ();
  application = qd_application_new ();
  g_signal_connect (application, "activate", G_CALLBACK (on_activate), &launch);
  if (g_application_run (G_APPLICATION (application), 1, argv) != EXIT_SUCCESS)
    launch.status = EXIT_FAILURE;
  qd_tasks_drain ();

  if (launch.exports != NULL && qd_exports_failed_on_leaving (launch.exports))
    launch.status = EXIT_FAILURE;
  g_clear_object (&launch.exports);
  return launch.status;
}

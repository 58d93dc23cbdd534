#include "qd-cli-console.h"

#include "qd-output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <stdio.h>
#include <unistd.h>

#define PROGRESS_INTERVAL_MS 250

static int first_errno;
static gboolean prints_to_stderr;

static gboolean
is_printable (gunichar code)
{
  return code == '\n' || code == '\t' || (g_unichar_validate (code) && !g_unichar_iscntrl (code));
}

/* In the locale's encoding. */
static char *
make_printable (const char *text)
{
  g_autoptr (GString) safe = g_string_new (NULL);
  const char *charset;
  char *converted;

  while (*text != '\0')
    {
      const char *next = g_utf8_next_char (text);

      if (is_printable (g_utf8_get_char_validated (text, -1)))
        for (; text < next; text++)
          g_string_append_c (safe, *text);
      else
        g_string_append_printf (safe, "\\x%02x", (guint8) *text++);
    }

  converted = g_get_charset (&charset) ? NULL
                                       : g_convert_with_fallback (safe->str, -1, charset, "UTF-8",
                                                                  "?", NULL, NULL, NULL);
  return converted != NULL ? converted : g_string_free (g_steal_pointer (&safe), FALSE);
}

void
qd_console_print_raw (const char *text)
{
  if (fputs (text, stdout) == EOF && first_errno == 0)
    first_errno = errno;
}

static void
print_error (const char *text)
{
  g_autofree char *printable = make_printable (text);

  fputs (printable, stderr);
}

static void
print (const char *text)
{
  g_autofree char *printable = make_printable (text);

  if (prints_to_stderr)
    fputs (printable, stderr);
  else
    qd_console_print_raw (printable);
  if (fflush (stdout) != 0 && first_errno == 0)
    first_errno = errno;
}

/* At exit, because GLib exits by itself after --help. */
static void
check_standard_output (void)
{
  print ("");
  if (first_errno == 0)
    return;

  g_printerr ("%s: ", g_get_prgname ());
  g_printerr (_ ("Cannot write to standard output: %s."), g_strerror (first_errno));
  g_printerr ("\n");
  _exit (EXIT_FAILURE);
}

void
qd_console_init (void)
{
  /* The next file to be opened would take the place of a closed stream, and get what is printed.
   * These stand-ins fail as closed ones do. */
  for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
    if (fcntl (descriptor, F_GETFD) < 0)
      open ("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);

  g_set_print_handler (print);
  g_set_printerr_handler (print_error);
  atexit (check_standard_output);
}

void
qd_console_print_to_stderr (void)
{
  prints_to_stderr = TRUE;
}

struct _QdMonitor
{
  QdJob *job;
  GMainContext *context;
  GThread *thread;
  int should_stop; /* atomic */
  gboolean shows_progress;
};

static gboolean
show_progress (gpointer data)
{
  QdMonitor *monitor = data;

  if (qd_job_get_progress (monitor->job) > 0)
    {
      fprintf (stderr, "\r%3.0f%%", 100 * qd_job_get_progress (monitor->job));
      monitor->shows_progress = TRUE;
    }
  return G_SOURCE_CONTINUE;
}

static gboolean
end_by_signal (gpointer number)
{
  qd_output_abandon_all ();
  signal (GPOINTER_TO_INT (number), SIG_DFL);
  raise (GPOINTER_TO_INT (number));
  return G_SOURCE_REMOVE;
}

static gpointer
run_monitor (gpointer data)
{
  QdMonitor *monitor = data;

  while (!g_atomic_int_get (&monitor->should_stop))
    g_main_context_iteration (monitor->context, TRUE);
  return NULL;
}

static void
attach (QdMonitor *monitor, GSource *source, GSourceFunc function, gpointer data)
{
  g_source_set_callback (source, function, data, NULL);
  g_source_attach (source, monitor->context);
  g_source_unref (source);
}

QdMonitor *
qd_monitor_new (QdJob *job)
{
  static const int signals[] = { SIGHUP, SIGINT, SIGTERM };
  QdMonitor *monitor = g_new (QdMonitor, 1);
  struct sigaction action;

  *monitor = (QdMonitor){ job, g_main_context_new () };
  if (isatty (STDERR_FILENO))
    attach (monitor, g_timeout_source_new (PROGRESS_INTERVAL_MS), show_progress, monitor);
  /* What nohup ignores stays ignored. */
  for (guint i = 0; i < G_N_ELEMENTS (signals); i++)
    if (sigaction (signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
      attach (monitor, g_unix_signal_source_new (signals[i]), end_by_signal,
              GINT_TO_POINTER (signals[i]));

  monitor->thread = g_thread_new ("monitor", run_monitor, monitor);
  return monitor;
}

void
qd_monitor_free (QdMonitor *monitor)
{
  g_atomic_int_set (&monitor->should_stop, TRUE);
  g_main_context_wakeup (monitor->context);
  g_thread_join (monitor->thread);
  g_main_context_unref (monitor->context);
  if (monitor->shows_progress)
    fputs ("\r    \r", stderr);
  g_free (monitor);
}

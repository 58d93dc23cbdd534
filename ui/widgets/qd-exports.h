/* The files that a window is writing. It does not close over them unasked, and hears of each
 * failure, whichever pane is on show by then.
 *
 * Signal: failed (char *message) */

#pragma once

#include <adwaita.h>

#include "qd-job.h"

#define QD_TYPE_EXPORTS (qd_exports_get_type ())
G_DECLARE_FINAL_TYPE (QdExports, qd_exports, QD, EXPORTS, GObject)

/* Those of the window that @widget is in. They outlast it while any is running. */
QdExports *qd_exports_get (gpointer widget);

typedef struct
{
  const char *path;
  QdJob *job; /* for its progress and to stop it; NULL for quick work */
  gboolean (*write) (gpointer data, GError **error);                  /* on a thread */
  void (*done) (gpointer widget, gpointer data, gboolean is_written); /* on the main thread */
  gpointer data;
  GDestroyNotify free_data;
} QdExport;

/* Starts an export, which keeps @widget alive. */
void qd_export_start (gpointer widget, const QdExport *export);

/* A job that can be stopped. */
QdJob *qd_export_job_new (const QdTarget *target);

/* Whether the last export failed after the user had asked to quit. */
gboolean qd_exports_failed_on_leaving (QdExports *self);

/* The files that a window is writing. It does not close over them unasked, and hears of each
 * failure, whichever pane is on show by then.
 *
 * Signal: failed (char *message) */

#pragma once

#include <adwaita.h>

#include "qd-model.h"
#include "qd-tasks.h"

#define QD_TYPE_EXPORTS (qd_exports_get_type ())
G_DECLARE_FINAL_TYPE (QdExports, qd_exports, QD, EXPORTS, GObject)

/* Those of the window that @widget is in. They outlast it while any is running. */
QdExports *qd_exports_get (gpointer widget);

/* Whether the last export failed after the user had asked to quit. */
gboolean qd_exports_failed_on_leaving (QdExports *self);

/* Runs on a thread. */
typedef gboolean (*QdWriteFunc) (gpointer data, const char *path, QdJob *job, GError **error);

typedef struct
{
  QdWriteFunc write;
  gpointer data;
  GDestroyNotify free_data;
  QdJob *job; /* from qd_task_job_new (), for its progress and to stop it; NULL for quick work */

  /* Optional, on the main thread. By default a toast says that the file was saved. */
  void (*done) (gpointer widget, gpointer data, const char *path, gboolean is_written);
} QdExport;

/* Takes the export's data and its job, and keeps @widget alive until it is done. */
void qd_export_start (gpointer widget, const char *path, const QdExport *export);

/* The usual export: @write gets a copy of the scene of @model, which must have one. */
QdExport qd_export_for_scene (
    QdModel *model,
    gboolean (*write) (QdScene *scene, const char *path, QdJob *job, GError **error));

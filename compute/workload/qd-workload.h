/* What the window and the CLI know about a workload.
 *
 * A source is what was read from files; a result is what one run made of it. Both are immutable
 * once returned, and are atomic reference-counted boxes (g_atomic_rc_box_new). */

#pragma once

#include "qd-job.h"

/* How sure a workload is that a file is its own. */
typedef enum
{
  QD_MATCH_NONE,
  QD_MATCH_PLAUSIBLE,
  QD_MATCH_CERTAIN,
} QdMatch;

typedef struct
{
  const char *name;
  const char *command; /* of the CLI */
  const char *title;   /* translated when shown */
  const QdParamTable *params;
  const QdProgram *program;
  const char *output_formats; /* extensions, separated by spaces */

  /* Optional, where the program depends on @params: calls qd_job_set_up () with the right one. */
  gboolean (*set_up) (gconstpointer params, QdJob *job, GError **error);

  QdMatch (*sniff) (const guint8 *head, gsize size);

  gpointer (*load) (const char *const *paths, gconstpointer params, QdJob *job, GError **error);
  GDestroyNotify source_unref;

  /* Optional, and timed as reading: reads the part of the files that @params ask for. */
  gpointer (*fetch) (gpointer source, gconstpointer params, QdJob *job, GError **error);
  GDestroyNotify fetched_unref;

  /* @input is what fetch returned or, without one, the source. */
  gpointer (*run) (gpointer input, gconstpointer params, QdJob *job, GError **error);
  GDestroyNotify result_unref;

  gboolean (*agree) (gconstpointer result, gconstpointer other);
  gboolean (
      *write) (gpointer result, gconstpointer params, const char *path, QdJob *job, GError **error);
} QdWorkload;

/* How many runs to time. */
typedef struct
{
  gboolean warm_up;
  int runs;
  double budget_ms; /* if not 0, stop repeating after this long */
} QdRepeat;

#define QD_ONCE (&(QdRepeat){ .runs = 1 })

gboolean
qd_workload_set_up (const QdWorkload *workload, gconstpointer params, QdJob *job, GError **error);

gpointer qd_workload_load (const QdWorkload *workload,
                           const char *const *paths,
                           gconstpointer params,
                           QdJob *job,
                           GError **error);

/* Returns the result of the last run, and in @timing the run with the median total. */
gpointer qd_workload_run (const QdWorkload *workload,
                          gpointer source,
                          gconstpointer params,
                          QdJob *job,
                          const QdRepeat *repeat,
                          QdTiming *timing,
                          GError **error);

/* Also removes the outdated sidecar files of @path. */
gboolean qd_workload_write (const QdWorkload *workload,
                            gpointer result,
                            gconstpointer params,
                            const char *path,
                            QdJob *job,
                            GError **error);

/* What a pane shows: files, settings and the result that they gave. Immutable once computed, and
 * reference counted so that workers can measure and export it while the pane moves on. */

#pragma once

#include "qd-in-use.h"
#include "qd-workload.h"

/* What only the window does with a workload's result. Each is optional. */
typedef struct
{
  /* Untimed work on the worker thread after each run, such as colouring. */
  gpointer (*present) (gpointer result, gconstpointer params, GError **error);
  GDestroyNotify free;

  /* The extension that suits @result best, where that is not ".png". */
  const char *(*choose_format) (gconstpointer result);

  /* Puts into @params what the window chose for @result, and a command would not. */
  void (*pin_params) (gconstpointer result, gpointer params);
} QdPresenter;

typedef struct
{
  const QdWorkload *workload;
  const QdPresenter *presenter;
  gpointer params;
  QdTarget target;
  GStrv paths;
  gboolean is_example;
  gboolean is_new_file; /* it is the first scene of these files */
  gboolean is_reloaded; /* the last scene's files are read again, with other settings */
  QdJob *job;           /* valid only while the scene is being computed */

  gpointer source;
  QdInUse *files; /* those of the source */
  GStrv source_warnings;
  gpointer result;
  gpointer presentation;
  GStrv warnings; /* the source's and the run's */
  QdTiming timing;
} QdScene;

#define QD_TYPE_SCENE (qd_scene_get_type ())
GType qd_scene_get_type (void);

QdScene *qd_scene_new (const QdWorkload *workload,
                       const QdPresenter *presenter,
                       gconstpointer params,
                       const QdTarget *target);
QdScene *qd_scene_ref (QdScene *scene);
void qd_scene_unref (QdScene *scene);

/* A new scene needs one of these two. Without @paths, it is of the workload's example. */
void qd_scene_set_files (QdScene *scene, const char *const *paths);

/* Takes over @last's files, and as many of its stages as the settings and @reloads leave valid. */
void qd_scene_inherit (QdScene *scene, const QdScene *last, gboolean reloads);

/* Runs the stages that the scene lacks. The job must be cancellable, and last until the callback.
 */
void
qd_scene_compute_async (QdScene *scene, QdJob *job, GAsyncReadyCallback callback, gpointer data);

/* Returns the scene, which is incomplete if @error is set. */
QdScene *qd_scene_compute_finish (GAsyncResult *result, GError **error);

/* The same result without its presentation. The settings that only redraw come from @latest. */
QdScene *qd_scene_copy (const QdScene *scene, gconstpointer latest);

/* The names of one or two files, or the first and the number of others. */
char *qd_scene_describe_files (const QdScene *scene);

/* The extension to export under, unless the user chooses another. */
const char *qd_scene_get_usual_format (const QdScene *scene);

/* The line for a shell that exports the same result. */
char *qd_scene_dup_command (const QdScene *scene);

/* Blocks. */
gboolean qd_scene_export (QdScene *scene, const char *path, QdJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdScene, qd_scene_unref)

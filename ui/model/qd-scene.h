/* What a pane shows: files, settings and the result that they gave. Immutable once computed, and
 * reference counted so that workers can measure and export it while the pane moves on. */

#pragma once

#include "qd-in-use.h"
#include "qd-workload.h"

/* Optional work on the worker thread after each run, such as colouring. It is not timed. */
typedef struct
{
  gpointer (*present) (gpointer result, gconstpointer params, GError **error);
  GDestroyNotify free;
} QdPresenter;

typedef struct
{
  const QdWorkload *workload;
  const QdPresenter *presenter;
  GStrv paths;
  gboolean is_example;
  gpointer params;
  QdTarget target;

  gpointer source;
  QdInUse *files; /* those of the source */
  GStrv source_warnings;
  gpointer result;
  gpointer presentation;
  GStrv warnings; /* the source's and the run's */
  QdTiming timing;
} QdScene;

/* Without @paths, the scene is of the workload's example. */
QdScene *qd_scene_new (const QdWorkload *workload,
                       const QdPresenter *presenter,
                       const char *const *paths,
                       gconstpointer params,
                       const QdTarget *target);
QdScene *qd_scene_ref (QdScene *scene);
void qd_scene_unref (QdScene *scene);

/* Takes @other's files and, unless they must be read again, its source. */
void qd_scene_inherit (QdScene *scene, const QdScene *other, gboolean reload);

/* Takes its result too, which leaves only the presentation to compute. */
void qd_scene_inherit_result (QdScene *scene, const QdScene *other);

/* The extension to export under, unless the user chooses another. */
const char *qd_scene_get_usual_format (const QdScene *scene);

/* The line for a shell that exports the same result. */
char *qd_scene_dup_command (const QdScene *scene);

/* Whether a setting names one more file to read, as a preset does. */
static inline gboolean
qd_param_names_input (const QdParamSpec *spec)
{
  return spec->type == QD_PARAM_PATH && (spec->flags & QD_PARAM_RELOADS);
}

/* These block. */
gboolean qd_scene_compute (QdScene *scene, QdJob *job, GError **error);
gboolean qd_scene_export (QdScene *scene, const char *path, QdJob *job, GError **error);

/* Marks as in use the scene's files, their companions and the files that its settings name. */
QdInUse *qd_scene_mark_files (const QdScene *scene);

/* Fails if @path is in use, or is an example or a pasted image. */
gboolean qd_scenes_check_output (const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdScene, qd_scene_unref)

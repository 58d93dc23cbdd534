/* What a pane shows: files, settings and the result that they gave. Immutable once complete, and
 * reference counted so that workers can measure and export it while the pane moves on.
 *
 * Its stages are: load, fetch, run and present, which give the picture; and then analyse. A draft
 * is a scene that does only a share of the run, so as to be on the screen sooner. */

#pragma once

#include "qd-in-use.h"
#include "qd-pace.h"
#include "qd-workload.h"

/* With painting it, a picture that takes this long is on the screen in 50 ms. */
#define QD_PATIENCE_MS 40

typedef struct _QdScene QdScene;

/* What only the window does with a workload. Each is optional, and the stages run on a worker. */
typedef struct
{
  /* In place of the workload's fetch, and like that not timed. It takes over from the input of
   * @scene->last whatever the new settings leave valid. */
  gpointer (*fetch) (const QdScene *scene, GError **error);

  /* What the picture needs after each run, such as colouring. */
  gpointer (*present) (const QdScene *scene, GError **error);
  GDestroyNotify free;

  /* Whether the settings that usually only present the result of @last need a run this time. */
  gboolean (*needs_run) (const QdScene *scene, const QdScene *last);

  /* The work of a run on @scene's input, in any unit; 0 where a draft would be of no use. */
  double (*estimate) (const QdScene *scene);

  /* Sets the result with about @scene->share of the work, and may correct the share. It is then
   * presented as usual, unless this sets the presentation too. */
  gboolean (*draft) (QdScene *scene, GError **error);

  /* What the picture does not need, such as statistics. @last has been analysed, or is NULL. */
  gpointer (*analyse) (const QdScene *scene, const QdScene *last, QdJob *job, GError **error);
  GDestroyNotify free_analysis;

  /* The extension that suits @result best, where that is not ".png". */
  const char *(*choose_format) (gconstpointer result);

  /* Gives @scene, which is a copy, the result and the settings that @path is to be written from. */
  gboolean (*prepare_export) (QdScene *scene, const char *path, QdJob *job, GError **error);

  /* In place of the workload's. */
  const char *(*choose_command) (gconstpointer params);

  /* Puts into @params what the window chose for @scene, and a command would not. */
  void (*pin_params) (const QdScene *scene, gpointer params);

  /* A picture then waits until the last is analysed or gone, so that only two results are held. */
  gboolean has_large_results;
} QdPresenter;

struct _QdScene
{
  const QdWorkload *workload;
  const QdPresenter *presenter;
  gpointer params;
  QdTarget target;
  GStrv paths;
  gboolean is_example;
  gboolean is_new_file; /* it is the first scene of these files */
  gboolean is_reloaded; /* the last scene's files are read again, with other settings */
  double asked_ms;      /* when the last of its settings was changed */
  double patience_ms;   /* it becomes a draft rather than take longer; 0 if it never does */

  /* Only while the picture is being computed. */
  QdJob *job;
  QdScene *last; /* the one on show, if it has the same source and target */

  gpointer source;
  QdInUse *files; /* those of the source */
  gpointer input; /* what was fetched, if the workload fetches */
  gpointer result;
  gboolean reuses_result; /* that of a scene which was presented otherwise */
  gpointer presentation;
  gpointer analysis;
  gboolean lacks_analysis;                       /* until the main thread has heard of it */
  GStrv source_warnings, run_warnings, warnings; /* each has those of the one before */
  QdTiming timing;

  double work;  /* of a whole run, as the presenter estimates it */
  double share; /* of that, which was done */
  QdPace pace;  /* of the pictures up to this one */
};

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
void qd_scene_inherit (QdScene *scene, QdScene *last, gboolean reloads);

/* Runs the stages that the picture lacks, on the scene's job. The first scene of a source is
 * analysed too. Blocks. */
gboolean qd_scene_compute (QdScene *scene, GError **error);

/* Blocks. It sets only the analysis and the warnings, so the picture may be on show meanwhile. */
gboolean qd_scene_analyse (QdScene *scene, const QdScene *last, QdJob *job, GError **error);

static inline gboolean
qd_scene_is_draft (const QdScene *scene)
{
  return scene->share < 1;
}

/* A job for small work on the CPU, which leaves the devices to whole pictures. Without a
 * @cancellable it has its own. */
QdJob *qd_scene_new_side_job (const QdScene *scene, GCancellable *cancellable);

/* The same result without its presentation. The settings that only redraw come from @latest. */
QdScene *qd_scene_copy (const QdScene *scene, gconstpointer latest);

/* The names of one or two files, or the first and the number of others. */
char *qd_scene_describe_files (const QdScene *scene);

/* The extension to export under, unless the user chooses another. */
const char *qd_scene_get_usual_format (const QdScene *scene);

/* The line for a shell that exports the same result. */
char *qd_scene_dup_command (const QdScene *scene);

/* Blocks. A copy of a draft is first computed in full. */
gboolean qd_scene_export (QdScene *scene, const char *path, QdJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdScene, qd_scene_unref)

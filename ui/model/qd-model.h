/* A pane's state and jobs, without GTK. A change computes a new scene in the background. The newest
 * request wins, and the old scene stays until a new one is complete. The picture does not wait for
 * that: it shows the new scene as soon as it can be drawn, and a draft first if that takes long.
 *
 * Each pane derives its own model. Every row of its parameter table is a property, as
 * qd-param-value.h describes. The other properties are:
 *
 *   settings                        all the rows; notified once after any of them has changed
 *   scene                           the latest complete result
 *   shown                           what the picture shows; notified before the scene
 *   painted                         the same, but notified once that is on the screen
 *   file-names, synthetic, summary  what the scene was read from
 *   busy, slow, progress            slow means long enough to show the progress
 *   error                           the latest failure, which may be a question
 *   target, targets                 the chosen backend, and all that there are
 *   speedup                         the scene's time, and that of its baseline */

#pragma once

#include "qd-measure.h"
#include "qd-param-value.h"
#include "qd-question.h"

#define QD_TYPE_MODEL (qd_model_get_type ())
G_DECLARE_DERIVABLE_TYPE (QdModel, qd_model, QD, MODEL, GObject)

struct _QdModelClass
{
  GObjectClass parent_class;

  /* A copy of the library's, made by qd_model_class_set_workload (). A model replaces the functions
   * that need its view rows. They run on a worker thread with a snapshot of the settings. */
  QdWorkload workload;
  QdPresenter presenter;

  /* A line or two of plain text on what was read. */
  char *(*describe) (const QdScene *scene);

  /* The rest is optional. */

  /* For settings that depend on one another: may change @wanted before it replaces the current
   * settings. It is not called for opening files or for cancelling. */
  void (*adjust) (QdModel *self, gpointer wanted);

  /* Combines @paths with the files that are open. The default is qd_model_open (). */
  void (*add_files) (QdModel *self, const char *const *paths);

  /* Opening @paths has failed, and the model is back at its scene. Returns TRUE if it has found
   * another use for them, so that @error is not shown. */
  gboolean (*redirect_files) (QdModel *self, const char *const *paths, const GError *error);

  /* The rows that follow the canvas, separated by spaces. A workspace leaves them to it. */
  const char *camera_settings;

  /* Pairs of a view row's name and the name that older workspaces have for it, up to NULL. */
  const char *const *former_names;
};

/* @view has the rows that only the window needs, or is NULL. They have no help text. Their struct
 * starts with the workload's parameters, so that a pointer to it serves for both.
 *
 * A model with further properties sets its own get_property after this call, and chains up for the
 * rows. */
void qd_model_class_set_workload (QdModelClass *klass,
                                  const QdWorkload *workload,
                                  const QdParamTable *view);

const QdWorkload *qd_model_get_workload (QdModel *self);
const QdParamSpec *qd_model_find_param (QdModel *self, const char *name);
gboolean qd_model_follows_camera (QdModel *self, const QdParamSpec *spec);

/* NULL opens the example. If opening fails, the model keeps what it had. */
void qd_model_open (QdModel *self, const char *const *paths);

/* The same, and takes @params in place of the settings. Those that it would use can be had first.
 */
gpointer qd_model_dup_params_for_files (QdModel *self);
void qd_model_open_with (QdModel *self, const char *const *paths, gpointer params);

/* Stops the work, and puts the settings back to those of the scene. */
void qd_model_cancel (QdModel *self);

/* The latest settings, which may be ahead of the scene's. */
gconstpointer qd_model_get_params (QdModel *self);

/* To change several settings in one step: edit a copy, and give it back. Changes made in one turn
 * of the main loop start one job. Per-file settings cannot change while files are being opened. */
gpointer qd_model_dup_params (QdModel *self);
void qd_model_take_params (QdModel *self, gpointer params);

/* Starts that job now, rather than at the end of the turn. */
void qd_model_flush (QdModel *self);

/* For a value that the user typed. NULL gives the initial value. */
gboolean qd_model_set_param (QdModel *self, const char *name, const char *text, GError **error);
void qd_model_reset_param (QdModel *self, const char *name);

const QdTarget *qd_model_get_target (QdModel *self);
void qd_model_set_target (QdModel *self, const QdTarget *target);

/* From qd_targets_survey (); NULL until that is done. Only the first list counts. */
GArray *qd_model_get_targets (QdModel *self);
void qd_model_set_targets (QdModel *self, GArray *targets);

/* NULL until the first result. Take a reference to keep it beyond the next notification. */
QdScene *qd_model_get_scene (QdModel *self);

/* The scene, or a newer one that has not been analysed, or a draft. It can also go back to the
 * scene, so what is done once for new files belongs with that. */
QdScene *qd_model_get_shown (QdModel *self);

/* Call it after each frame. What follows a picture waits for that, so as not to hold it up. */
void qd_model_note_painted (QdModel *self);

/* For an animation, which cannot wait for whole pictures. While @patience_ms is not 0, a picture
 * may take that long, and a draft counts as complete. */
void qd_model_set_animating (QdModel *self, double patience_ms);

/* What is shown, without its presentation, and with the latest of the settings that only redraw. */
QdScene *qd_model_copy_scene (QdModel *self);

/* Whether newer settings are being computed for the scene's files, and have not failed. */
gboolean qd_model_is_refreshing (QdModel *self);

gboolean qd_model_is_busy (QdModel *self);
double qd_model_get_progress (QdModel *self);

/* The latest failure, until it is dismissed or other files or settings succeed; or NULL. */
const char *qd_model_get_error (QdModel *self);
void qd_model_set_error (QdModel *self, const char *message);

/* While the error is a question, its QdAnswer; otherwise NULL. Dismissing it puts the settings back
 * to those of the scene. */
GPtrArray *qd_model_get_answers (QdModel *self);

/* Goes on with the work that asked. @typed is the value of an answer that needs one. */
gboolean qd_model_answer (QdModel *self, guint index, const char *typed, GError **error);

const QdSpeedup *qd_model_get_speedup (QdModel *self);

/* Whether nothing more will change by itself. */
gboolean qd_model_is_settled (QdModel *self);

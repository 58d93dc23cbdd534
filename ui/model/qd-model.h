/* A pane's state and jobs, without GTK. A change computes a new scene in the background; the newest
 * request wins, and the old scene stays until a new one is complete.
 *
 * Signals:
 *   scene-changed (gboolean is_new_file)  there is a new result
 *   params-changed                        a setting changed, by any route
 *   state-changed                         busy, error, target or timing changed */

#pragma once

#include "qd-question.h"
#include "qd-scene.h"

#define QD_TYPE_MODEL (qd_model_get_type ())
G_DECLARE_FINAL_TYPE (QdModel, qd_model, QD, MODEL, GObject)

/* @presenter may be NULL. */
QdModel *qd_model_new (const QdWorkload *workload, const QdPresenter *presenter);

const QdWorkload *qd_model_get_workload (QdModel *self);

/* NULL opens the example. If opening fails, the model keeps what it had. */
void qd_model_open (QdModel *self, const char *const *paths);

/* The same with per-file @settings: a name, its value as it would be typed, and so on up to NULL.
 */
void qd_model_open_with (QdModel *self, const char *const *paths, const char *const *settings);

/* Stops the work, and puts the settings back to those of the scene. */
void qd_model_cancel (QdModel *self);

/* The latest settings, which may be ahead of the scene's. */
gconstpointer qd_model_get_params (QdModel *self);

/* Takes the value as it would be typed, a list with spaces between its items; NULL for the initial
 * value. Changes made in one turn of the main loop start one job. While other files are being
 * opened, per-file settings cannot be changed. */
gboolean qd_model_set_param (QdModel *self, const char *name, const char *text, GError **error);
void qd_model_set_number (QdModel *self, const char *name, double value);

/* Sets the workload's "extent" and, unless @size is NULL, its "size". */
void qd_model_set_region (QdModel *self, const QdExtent *extent, const QdSize *size);

const QdTarget *qd_model_get_target (QdModel *self);
void qd_model_set_target (QdModel *self, const QdTarget *target);

/* NULL until the first result. Take a reference to keep it beyond the next scene-changed. */
QdScene *qd_model_get_scene (QdModel *self);

/* The scene without its presentation, and with the latest of the settings that only redraw. */
QdScene *qd_model_copy_scene (QdModel *self);

/* The scene's files, with the settings that are still being computed. It may have no result. */
QdScene *qd_model_copy_request (QdModel *self);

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

/* The scene's timing. Once the machine has been idle it is a warm median, and has a baseline; until
 * then that is NULL. */
const QdTiming *qd_model_get_timing (QdModel *self);
const QdTiming *qd_model_get_baseline (QdModel *self);

/* Whether nothing more will change by itself. */
gboolean qd_model_is_settled (QdModel *self);

/* Keeps baselines from being measured while something else loads the machine. Calls nest. */
void qd_model_hold_measurements (void);
void qd_model_release_measurements (void);

/* Whether a measurement needs every core just now, so that an animation should wait. */
gboolean qd_model_needs_quiet (void);

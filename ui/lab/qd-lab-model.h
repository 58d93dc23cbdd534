/* The Speed Lab's state, without GTK. While it is active it measures, in the background, whatever
 * the chosen chart still lacks. Emits "changed". */

#pragma once

#include "qd-chart.h"
#include "qd-scene.h"

#define QD_TYPE_LAB_MODEL (qd_lab_model_get_type ())
G_DECLARE_FINAL_TYPE (QdLabModel, qd_lab_model, QD, LAB_MODEL, GObject)

QdLabModel *qd_lab_model_new (void);

/* Valid until the next "changed". */
const QdChart *qd_lab_model_get_chart (QdLabModel *self);

void qd_lab_model_set_subject (QdLabModel *self, const QdSubject *subject);
void qd_lab_model_set_kind (QdLabModel *self, QdChartKind kind);
void qd_lab_model_set_traced (QdLabModel *self, QdBackend backend);

/* Studies a pane's scene in place of generated input; NULL goes back to that. */
void qd_lab_model_set_scene (QdLabModel *self, QdScene *scene);

/* Nothing is measured until the targets are known. */
void qd_lab_model_set_targets (QdLabModel *self, GArray *targets);
void qd_lab_model_set_active (QdLabModel *self, gboolean is_active);

/* Shows the saved run at @path in place of this machine's measurements, and takes its @report. That
 * is NULL if it could not be read. Without either, it goes back to this machine. */
void qd_lab_model_show_saved (QdLabModel *self, const char *path, QdReport *report);
const char *qd_lab_model_get_saved_path (QdLabModel *self);

/* If the chart has nothing to show of a saved run, moves to the nearest that has. */
void qd_lab_model_find_content (QdLabModel *self);

/* Measures the chart anew, also after a failure or a cancel. */
void qd_lab_model_measure (QdLabModel *self);
void qd_lab_model_cancel (QdLabModel *self);

gboolean qd_lab_model_is_busy (QdLabModel *self);

/* The latest failure, or NULL. */
const char *qd_lab_model_get_error (QdLabModel *self);
void qd_lab_model_set_error (QdLabModel *self, const char *message);

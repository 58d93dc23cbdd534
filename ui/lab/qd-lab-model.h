/* The Speed Lab's state, without GTK. While it is active it measures, in the background, whatever
 * the chosen chart still lacks. Its properties:
 *
 *   subject       an index into qd_subjects
 *   timeline      whose timeline is drawn: 0 for the fastest backend's, 1 for OpenMP's, and so on
 *   chart         all of the choice, with the measurements so far
 *   busy, error */

#pragma once

#include "qd-chart.h"
#include "qd-workspace.h"

#define QD_TYPE_LAB_MODEL (qd_lab_model_get_type ())
G_DECLARE_FINAL_TYPE (QdLabModel, qd_lab_model, QD, LAB_MODEL, GObject)

/* Valid until the next notification. */
const QdChart *qd_lab_model_get_chart (QdLabModel *self);

void qd_lab_model_set_subject (QdLabModel *self, const QdSubject *subject);
void qd_lab_model_set_kind (QdLabModel *self, QdChartKind kind);
void qd_lab_model_set_traced (QdLabModel *self, QdBackend backend);

/* A pane's model, whose scene can be the input of its workload's subjects. */
void qd_lab_model_add_pane (QdLabModel *self, QdModel *pane);

/* Whether the input is the pane's scene, or will be once the pane has opened its files. */
gboolean qd_lab_model_get_studies_pane (QdLabModel *self);
void qd_lab_model_set_studies_pane (QdLabModel *self, gboolean studies_pane);

/* Nothing is measured until the targets are known. */
void qd_lab_model_set_targets (QdLabModel *self, GArray *targets);
void qd_lab_model_set_active (QdLabModel *self, gboolean is_active);

/* Shows the saved run at @path in place of this machine's measurements, and takes its @report. If
 * the chart has nothing to show of it, moves to the nearest that has. */
void qd_lab_model_open_run (QdLabModel *self, const char *path, QdReport *report);

void qd_lab_model_save (QdLabModel *self, QdWorkspace *workspace);
void qd_lab_model_restore (QdLabModel *self, const QdWorkspace *workspace, QdReport *run);

/* Measures the chart anew, also after a failure or a cancel. */
void qd_lab_model_measure (QdLabModel *self);
void qd_lab_model_cancel (QdLabModel *self);

gboolean qd_lab_model_is_busy (QdLabModel *self);

/* The latest failure, or NULL. */
const char *qd_lab_model_get_error (QdLabModel *self);
void qd_lab_model_set_error (QdLabModel *self, const char *message);

/* The line for a shell that draws the chart. */
char *qd_lab_model_dup_command (QdLabModel *self);

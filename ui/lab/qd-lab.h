/* The Speed Lab: its charts, and the pane that is a page of it. */

#pragma once

#include "qd-lab-model.h"
#include "qd-pane.h"

#define QD_TYPE_LAB (qd_lab_get_type ())
G_DECLARE_FINAL_TYPE (QdLab, qd_lab, QD, LAB, AdwBin)

/* Its actions go into @actions. */
QdLab *qd_lab_new (GActionMap *actions);

/* The lab can study @pane's scene. If the pane belongs to the lab, it also becomes a page. */
void qd_lab_add_pane (QdLab *self, QdPane *pane);

QdLabModel *qd_lab_get_model (QdLab *self);

/* By a chart's or a workload's name. Returns whether there is such a page. */
gboolean qd_lab_show_page (QdLab *self, const char *name);

/* NULL while a chart is shown. */
QdPane *qd_lab_get_pane (QdLab *self);

/* Restoring takes @run, which is the workspace's, or NULL. The panes must be restored first. */
void qd_lab_save (QdLab *self, QdWorkspace *workspace);
void qd_lab_restore (QdLab *self, const QdWorkspace *workspace, QdReport *run);

/* Numbered frames that survive a killed batch.
 *
 * A frame appears whole or not at all, so a frame that is there is finished. A hidden record beside
 * the frames names the settings and the inputs, and is true of every frame there at every moment.
 */

#pragma once

#include "qd-flow.h"

typedef struct _QdFlowFolder QdFlowFolder;

/* @path is as qd_flow_name_frame () takes it. Changes nothing but to make the folder. */
QdFlowFolder *qd_flow_folder_open (const char *path,
                                   const QdFlowSeries *series,
                                   const QdFlowParams *params,
                                   GError **error);
void qd_flow_folder_free (QdFlowFolder *self);

/* Makes the record true. Frames of other settings are removed if all are within @numbers, and so
 * about to be replaced; otherwise it fails. With no @numbers, as for a part of a batch, nothing is
 * ever removed. */
gboolean
qd_flow_folder_claim (QdFlowFolder *self, const QdRange *numbers, QdJob *job, GError **error);

gboolean qd_flow_folder_has_frame (const QdFlowFolder *self, guint number);

/* Gives a new frame the access of the one that the claim removed from its place, if any. */
gboolean qd_flow_folder_restore_access (const QdFlowFolder *self, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowFolder, qd_flow_folder_free)

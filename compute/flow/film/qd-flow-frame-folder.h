/* A folder of numbered frames, which a batch that was killed can resume.
 *
 * A frame appears whole or not at all, so a frame that is there is finished. A hidden record beside
 * the frames names the settings and the inputs, and is always true of every frame there. */

#pragma once

#include "qd-flow-export.h"

typedef struct _QdFlowFolder QdFlowFolder;

/* Whether @path names a folder, which need not exist. */
gboolean qd_flow_names_folder (const char *path);

/* The frames are "frame-00012.png" in the folder @path or, if that names a picture, its name with
 * the number. @settings are lines of "name=value". Changes nothing but to make the folder. */
QdFlowFolder *qd_flow_folder_open (const char *path,
                                   const QdFlowSeries *series,
                                   const char *settings,
                                   GError **error);
void qd_flow_folder_free (QdFlowFolder *self);

/* Makes the record name these settings. Frames of other settings are removed if all are within
 * @numbers, and so about to be replaced; otherwise it fails. With no @numbers, as for a part of a
 * batch, nothing is ever removed. */
gboolean
qd_flow_folder_claim (QdFlowFolder *self, const QdRange *numbers, QdJob *job, GError **error);

gboolean qd_flow_folder_has_frame (const QdFlowFolder *self, guint number);

/* The frame gets the permissions of the one that the claim removed from its place, if any. */
gboolean qd_flow_folder_save_frame (const QdFlowFolder *self,
                                    guint number,
                                    const QdFlowPicture *picture,
                                    const QdFlowFigureParams *params,
                                    GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowFolder, qd_flow_folder_free)

/* Opens a series and reads its fields. The reader owns all that is cached for the series: the open
 * file, the last two fields, the sums of the last mean, and each level's land and colour scales.
 * What it returns does not depend on those. Any thread may call it, and it is an atomic
 * reference-counted box. */

#pragma once

#include "qd-flow-layer.h"
#include "qd-flow-series.h"

typedef struct _QdFlowReader QdFlowReader;

/* Lists the steps, and reads a few of them to find the land and the top speed. */
QdFlowReader *qd_flow_reader_open (const char *const *paths,
                                   const QdFlowReadParams *params,
                                   QdJob *job,
                                   GError **error);
void qd_flow_reader_unref (QdFlowReader *self);

const QdFlowSeries *qd_flow_reader_get_series (const QdFlowReader *self);

/* A damaged step fails with QD_ERROR_INPUT, and a file that has changed with another error. */
QdFlowField *
qd_flow_reader_read (QdFlowReader *self, QdFlowSliceParams which, QdJob *job, GError **error);

/* The same for the nodes of @layer. */
gboolean qd_flow_reader_read_layer (QdFlowReader *self,
                                    QdFlowSliceParams which,
                                    QdFlowLayer *layer,
                                    QdJob *job,
                                    GError **error);

/* One scale for all times, kept as long as the reader. The first call for a level and a colouring
 * reads several steps. @which is resolved. */
const QdFlowScale *
qd_flow_reader_find_scale (QdFlowReader *self, QdFlowSliceParams which, QdJob *job, GError **error);

/* For a scale that is found elsewhere. */
gboolean qd_flow_reader_recall_scale (QdFlowReader *self, const char *key, QdFlowScale *scale);
void qd_flow_reader_keep_scale (QdFlowReader *self, const char *key, const QdFlowScale *scale);

/* Whether @step was damaged when it was last read. This never waits. */
gboolean qd_flow_reader_is_damaged (const QdFlowReader *self, int step);

/* Succeeds if @problem is a damaged step, with a warning if there is a @job. Any other is copied to
 * @error. */
gboolean qd_flow_skip_damage (QdJob *job, const GError *problem, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowReader, qd_flow_reader_unref)

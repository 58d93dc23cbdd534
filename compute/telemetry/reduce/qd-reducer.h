/* Gives planned batches their statistics and alarms, on any lane of a job. */

#pragma once

#include "qd-batch-alarms.h"
#include "qd-decoder.h"

typedef struct _QdReducer QdReducer;

/* All are borrowed. The decoder must free its batches' results with qd_batch_stats_free (). */
QdReducer *qd_reducer_new (const QdDictionary *dictionary, QdDecoder *decoder, QdJob *job);
void qd_reducer_free (QdReducer *reducer);

/* Takes the last @n_batches of the decoder's step, and reduces as many of them as there is room
 * for. Returns their number, or 0 after a failure. Their results last until the next call. */
gsize qd_reducer_run (QdReducer *reducer, QdPacketBatch *batches, gsize n_batches, GError **error);

/* qd_batch_alarms_visit () for one of those batches, on this thread. */
gboolean qd_reducer_visit_alarms (QdReducer *reducer,
                                  QdPacketBatch *batch,
                                  QdAlarmFunc func,
                                  gpointer data,
                                  GError **error);

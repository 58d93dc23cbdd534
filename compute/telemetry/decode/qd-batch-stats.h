/* What a pass needs to know of a batch, worked out by the thread that has its values. */

#pragma once

#include "qd-packet-batch.h"

typedef union
{
  QdIntegerSummary integers;
  QdRealSummary reals;
} QdSummary;

typedef struct
{
  QdSummary summary;
  guint n_decreases; /* among the first values of a capture */
} QdColumnStats;

/* Values of one parameter in a row that have the same alarm level. */
typedef struct
{
  guint32 use, field;
  guint32 first_packet, count;
  QdAlarmLevel level;
  double first_value;
} QdAlarmRun;

/* Of the packets that have a time. */
typedef struct
{
  guint64 count, n_lagging;
  double earliest, latest, longest_step;
  double first, last, longest_step_back; /* behind the latest; these three only of a single batch */
} QdTimeStats;

typedef struct
{
  GArray *columns;       /* QdColumnStats, for each column of each use */
  GArray *first_columns; /* guint, for each use */
  GArray *alarm_runs;    /* in order; only of parameters with some value in alarm */
  QdTimeStats times, frame_times;
  gsize granted_columns, granted_runs; /* headroom */
} QdBatchStats;

/* For a QdBatchVisitor. */
void qd_batch_stats_compute (gpointer unused, QdPacketBatch *batch, QdCpuLevel level);
void qd_batch_stats_free (gpointer data);

static inline QdColumnStats *
qd_batch_stats_get_columns (const QdBatchStats *stats, guint use)
{
  return &g_array_index (stats->columns, QdColumnStats,
                         g_array_index (stats->first_columns, guint, use));
}

/* What to add to the values in a column's summary: the widest unsigned ones are shifted down into
 * the signed range. */
static inline QdInteger
qd_column_get_shift (const QdColumnOp *op)
{
  return op->encoding == QD_ENCODING_UNSIGNED && op->bits == 64 ? (QdInteger) 1 << 63 : 0;
}

/* Takes a batch with a digest. The result is the same however the packets are cut into batches. */
void qd_time_stats_add (QdTimeStats *times, QdTimeStats *frame_times, const QdPacketBatch *batch);

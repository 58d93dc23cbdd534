/* The statistics of one batch: the extremes and sums of its columns, the runs of values in alarm,
 * and how its times advance. The thread that has the batch's values computes them. */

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
  guint n_decreases; /* counted only near the start of a capture */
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
  guint64 count;
  guint64 n_lagging; /* far behind the latest time so far */
  double earliest, latest, longest_step;
  double first, last, longest_step_back; /* only of a single batch */
} QdTimeStats;

typedef struct
{
  GArray *columns;    /* QdColumnStats, for each column of each use */
  GArray *alarm_runs; /* in order; only of parameters with some value in alarm */
  QdTimeStats times, frame_times;
  gsize granted_columns, granted_runs; /* by the memory guard */
} QdBatchStats;

/* For a QdBatchVisitor. The batch's result is then a QdBatchStats. */
void qd_batch_stats_compute (gpointer unused, QdPacketBatch *batch, QdCpuLevel level);
void qd_batch_stats_free (gpointer data);

static inline QdColumnStats *
qd_batch_stats_get_columns (const QdPacketBatch *batch, guint use)
{
  const QdBatchStats *stats = batch->result;

  return &g_array_index (stats->columns, QdColumnStats, batch->uses[use].first_column);
}

/* What to add to the values in a column's summary: the widest unsigned ones are shifted down into
 * the signed range. */
static inline QdInteger
qd_column_get_shift (const QdColumnOp *op)
{
  return op->encoding == QD_ENCODING_UNSIGNED && op->bits == 64 ? (QdInteger) 1 << 63 : 0;
}

/* Takes a batch with statistics. How the packets are cut into batches makes no difference. */
void qd_time_stats_add (QdTimeStats *times, QdTimeStats *frame_times, const QdPacketBatch *batch);

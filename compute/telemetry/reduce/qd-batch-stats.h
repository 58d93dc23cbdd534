/* The statistics of one batch: the summaries of its columns, and how its times advance. The kernels
 * make the summaries, and a thread of the host adds what they cannot. */

#pragma once

#include "qd-block-reader.h"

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
  const QdReduction *arrays;   /* these two are borrowed */
  const QdPacketGroup *groups; /* one for each use */
  guint8 *decreases;           /* up to 2 for each column of each use; mostly NULL */
  GArray *alarms;              /* QdSeriesAlarms */
  QdTimeStats times, frame_times;
  gsize granted_alarms, granted_levels; /* by the memory guard */
} QdBatchStats;

/* After the kernels. The result of the reader's batch is then a QdBatchStats, still without alarms.
 * Fails if memory is short. */
gboolean qd_batch_stats_finish (QdBlockReader *reader,
                                const QdReduction *arrays,
                                const QdPacketGroup *groups);
void qd_batch_stats_free (gpointer data);

/* Only those near the start of a capture do. */
gboolean qd_batch_stats_counts_decreases (const QdPacketBatch *batch);

/* One for each column. */
static inline QdSummary *
qd_batch_stats_get_summaries (const QdPacketBatch *batch, guint use)
{
  const QdBatchStats *stats = batch->result;

  return stats->arrays->summaries + stats->groups[use].first_summary;
}

/* NULL unless the kernels checked the column. */
static inline const QdAlarmSummary *
qd_batch_stats_get_checked (const QdPacketBatch *batch, guint use, guint column)
{
  const QdBatchStats *stats = batch->result;
  const QdPacketGroup *group = &stats->groups[use];
  const guint32 index = stats->arrays->checks[group->first_op + column].index;

  return index != QD_UNCHECKED ? &stats->arrays->alarms[group->first_alarm + index] : NULL;
}

/* Takes a batch with statistics. How the packets are cut into batches makes no difference. */
void qd_time_stats_add (QdTimeStats *times, QdTimeStats *frame_times, const QdPacketBatch *batch);

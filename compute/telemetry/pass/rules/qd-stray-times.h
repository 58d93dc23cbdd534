/* Finds outliers in time: the few packets whose stamp is far from those on both sides, as after a
 * flipped bit. */

#pragma once

#include "qd-batch-stats.h"

typedef struct
{
  guint64 index;
  double time;
  gboolean is_peak; /* later than both its neighbours */
} QdStamp;

/* Zero it to start. */
typedef struct
{
  guint64 n_stamps, n_steady;
  QdStamp last;            /* not classified until the next one comes */
  double before;           /* the steady time before that */
  double earliest, latest; /* of the steady times */
  guint64 n_suspects;
  QdStamp suspects[QD_MAX_MARKED_PACKETS];
} QdStrayTimes;

/* Takes a batch with statistics. */
void qd_stray_times_add (QdStrayTimes *strays, const QdPacketBatch *batch);

/* At the end: lists them in @rules. */
void qd_stray_times_finish (QdStrayTimes *strays, QdDecodeRules *rules);

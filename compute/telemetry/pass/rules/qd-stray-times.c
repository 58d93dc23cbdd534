#include "qd-stray-times.h"

/* A stamp is steady if a neighbour is this close. */
#define NEAR_SECONDS 60
/* Otherwise it is suspect if its neighbours are this many times closer to each other, or if it is
 * further from both than any pause in a capture. */
#define ISOLATION 16
#define FAR_SECONDS (30.0 * QD_SECONDS_PER_DAY)
/* If more than one in so many is suspect, none is an outlier. */
#define RARITY 50
#define MIN_STEADY_STAMPS 4

static void
add_steady (QdStrayTimes *strays, double time)
{
  strays->earliest = strays->n_steady > 0 ? MIN (strays->earliest, time) : time;
  strays->latest = strays->n_steady > 0 ? MAX (strays->latest, time) : time;
  strays->before = time;
  strays->n_steady++;
}

/* @next is NaN at the end. */
static void
classify_last (QdStrayTimes *strays, double next)
{
  const double time = strays->last.time, before = strays->n_steady > 0 ? strays->before : NAN;
  const double distance = fmin (fabs (time - before), fabs (time - next));
  const gboolean is_at_an_end = strays->n_stamps == 1 || isnan (next);

  if (!(distance > NEAR_SECONDS)
      || !(is_at_an_end || distance > FAR_SECONDS || distance > ISOLATION * fabs (next - before)))
    add_steady (strays, time);
  else if (strays->n_suspects++ < QD_MAX_MARKED_PACKETS)
    strays->suspects[strays->n_suspects - 1] =
        (QdStamp){ strays->last.index, time, time > before && time > next };
}

static void
add_stamp (QdStrayTimes *strays, const QdPacketBatch *batch, guint index)
{
  const double time = qd_packet_batch_get_time (batch, index);

  if (!isfinite (time))
    return;
  if (strays->n_stamps > 0)
    classify_last (strays, time);
  strays->n_stamps++;
  strays->last = (QdStamp){ batch->first_index + index, time };
}

/* There must be one. */
static guint
find_stamp_before (const QdPacketBatch *batch, guint index)
{
  do
    index--;
  while (!isfinite (qd_packet_batch_get_time (batch, index)));
  return index;
}

/* In a batch whose times only rise, or move in small steps, just the first few and the last can be
 * suspect. */
void
qd_stray_times_add (QdStrayTimes *strays, const QdPacketBatch *batch)
{
  const QdTimeStats *times = &((const QdBatchStats *) batch->result)->times;
  const gboolean only_rises = times->longest_step_back == 0 && times->longest_step <= FAR_SECONDS;
  const gboolean is_steady =
      times->longest_step <= NEAR_SECONDS && times->longest_step_back <= NEAR_SECONDS;
  const guint64 n_after = strays->n_stamps + times->count;
  const guint64 n_checked =
      strays->n_stamps + (only_rises || is_steady ? MIN (times->count, 3) : times->count);
  guint end = batch->n_packets;

  for (guint i = 0; strays->n_stamps < n_checked; i++)
    add_stamp (strays, batch, i);
  if (n_checked == n_after)
    return;

  add_steady (strays, strays->last.time);
  if (is_steady)
    {
      strays->earliest = MIN (strays->earliest, times->earliest);
      strays->latest = MAX (strays->latest, times->latest);
    }
  end = find_stamp_before (batch, end);
  strays->last = (QdStamp){ batch->first_index + end, times->last };
  strays->before = qd_packet_batch_get_time (batch, find_stamp_before (batch, end));
  strays->latest = MAX (strays->latest, strays->before);
  strays->n_steady += n_after - n_checked - 1;
  strays->n_stamps = n_after;
}

static gboolean
follows (const QdStamp *pair)
{
  return pair[1].time > pair[0].time && pair[1].time - pair[0].time <= NEAR_SECONDS;
}

/* Live packets among those of a recorder's playback each look stray, but together they run on
 * steadily. */
static gboolean
is_in_series (const QdStrayTimes *strays, guint64 index)
{
  const QdStamp *stamps = strays->suspects;
  guint64 first = index, last = index;

  while (first > 0 && follows (&stamps[first - 1]))
    first--;
  while (last + 1 < strays->n_suspects && follows (&stamps[last]))
    last++;
  return last - first + 1 >= MIN_STEADY_STAMPS;
}

/* A stamp that falls back among the others is a recorder's playback, and is right. */
void
qd_stray_times_finish (QdStrayTimes *strays, QdDecodeRules *rules)
{
  guint n = 0;
  double reach;

  if (strays->n_stamps > 0)
    classify_last (strays, NAN);
  if (strays->n_steady < MIN_STEADY_STAMPS || strays->n_suspects > QD_MAX_MARKED_PACKETS)
    return;
  reach = MAX (strays->latest - strays->earliest, NEAR_SECONDS);
  for (const QdStamp *stamp = strays->suspects; stamp < strays->suspects + strays->n_suspects;
       stamp++)
    if ((stamp->is_peak || stamp->time < strays->earliest - reach
         || stamp->time > strays->latest + reach)
        && !is_in_series (strays, stamp - strays->suspects))
      rules->strays[n++] = stamp->index;
  rules->n_strays = n <= MAX (strays->n_stamps / RARITY, 1) ? n : 0;
}

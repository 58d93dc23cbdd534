/* The workload's result: what one pass over a whole capture found. */

#pragma once

#include "qd-decoder.h"

/* Of the values that are not NaN. Integers are kept exactly, apart from the reals. */
typedef struct
{
  guint64 n_integers, n_reals;
  QdInteger integer_min, integer_max, integer_sum;
  double real_min, real_max, real_sum;
} QdStatistics;

/* One parameter in the packets of one APID. */
typedef struct
{
  guint apid;
  const QdParameter *parameter;
  guint order; /* of first appearance */
  guint64 count;
  gboolean is_calibrated;
  gboolean is_bookkeeping;  /* part of the primary header or of the packet's time */
  QdStatistics values, raw; /* raw only where it is calibrated */
  guint64 alarms[QD_N_ALARM_LEVELS];
  guint n_falls; /* among its first values: a counter has hardly any */
} QdSeries;

typedef enum
{
  QD_TIME_PACKETS,  /* the index of the packet */
  QD_TIME_SECONDS,  /* spacecraft time from an unknown epoch */
  QD_TIME_CALENDAR, /* spacecraft time in seconds from 1958 */
} QdTimeBase;

/* An atomic reference-counted box. */
typedef struct
{
  QdCapture *capture;
  QdLinkCounts counts;
  QdChannelCounts channels[QD_N_CHANNELS];
  QdApidCounts apids[QD_N_APIDS];
  GPtrArray *series; /* by APID, then in the order of the packet */
  guint64 n_values;

  QdTimeBase time_base;
  double start, end;
} QdPass;

QdPass *qd_pass_run (QdCapture *capture, gsize step_bytes, QdJob *job, GError **error);
void qd_pass_unref (QdPass *pass);

gboolean qd_pass_equal (const QdPass *pass, const QdPass *other);

/* The series called NAME or APID/NAME that can be plotted; the first if several APIDs have it. */
const QdSeries *qd_pass_find_series (const QdPass *pass, const char *name, GError **error);

/* Up to @limit series worth a first look: measurements that change, those out of limits first. */
GPtrArray *qd_pass_suggest_series (const QdPass *pass, guint limit);

/* Where packet @index of @batch lies on the pass's axis. One without a time lies at @previous. */
static inline double
qd_pass_place_packet (const QdPass *pass, const QdBatch *batch, guint index, double previous)
{
  const QdPacket packet = qd_batch_get_packet (batch, index);

  if (pass->time_base == QD_TIME_PACKETS)
    return batch->first_index + index;
  return packet.layout->n_time_parts > 0 ? qd_packet_get_time (&packet) : previous;
}

static inline guint64
qd_statistics_get_count (const QdStatistics *statistics)
{
  return statistics->n_integers + statistics->n_reals;
}

/* Over integers and reals together; NaN when there are none. */
double qd_statistics_get_min (const QdStatistics *statistics);
double qd_statistics_get_max (const QdStatistics *statistics);
double qd_statistics_get_sum (const QdStatistics *statistics);

/* The most severe level that any value reached. */
QdAlarmLevel qd_series_get_worst_alarm (const QdSeries *series);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdPass, qd_pass_unref)

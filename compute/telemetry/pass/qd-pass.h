/* The workload's result: what one pass over a whole capture found. It holds counts, statistics and
 * events but no values, which are decoded again for whatever shows them. */

#pragma once

#include "qd-current-packets.h"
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
  guint64 first_packet; /* the first of its APID in the batch where it appeared */
  gboolean is_calibrated;
  gboolean is_header;       /* part of the primary header or of the packet's time */
  QdStatistics values, raw; /* raw only where it is calibrated */
  guint64 alarms[QD_N_ALARM_LEVELS];
  guint n_decreases; /* among its first values: a counter has hardly any */

  /* Over all the layouts that have it, for files whose shape is fixed before their values. */
  guint max_samples, max_bits;
  gboolean is_ever_derived;
} QdSeries;

typedef enum
{
  QD_TIME_AXIS_PACKETS,
  QD_TIME_AXIS_FRAMES,
  QD_TIME_AXIS_INDEX,
} QdTimeAxis;

/* What a number on the axis means. */
typedef enum
{
  QD_TIME_PACKETS,  /* the index of the packet */
  QD_TIME_SECONDS,  /* from an unknown epoch */
  QD_TIME_CALENDAR, /* seconds from 1958 */
} QdTimeBase;

/* A place from which decoding can go on as if it had come from the start. */
typedef struct
{
  QdDecoderState *decoder;
  GPtrArray *latest; /* QdStoredPacket, in order of arrival */
  QdMoment last;     /* of the packet before */
  QdMoment furthest; /* the greatest times so far */
  gsize size;        /* in memory */
} QdCheckpoint;

/* An atomic reference-counted box. */
typedef struct
{
  QdCapture *capture;
  QdDecodeRules rules; /* for decoding it again; the pass owns what they borrow */
  QdDecodeCounts counts;
  QdApidCounts apids[QD_N_APIDS];
  guint64 n_decoded[QD_N_APIDS]; /* the packets that gave values */
  GPtrArray *series;             /* by APID, then in the order of the packet */
  guint64 n_values;

  GArray *events; /* QdEvent, in the order of the file */
  guint64 n_unlogged_events;
  GPtrArray *checkpoints; /* spread evenly over the file */

  QdTimeBase time_base;     /* of the axis */
  QdTimeBase clock;         /* of the times, which may be there though they make no axis */
  gboolean uses_frame_time; /* rather than the packets' own */
  const char *time_scale;   /* of calendar times, such as "GPS"; NULL if nothing names it */
  const char *time_problem; /* why the packets' own time is not the axis, if they have one */
  double start, end;
} QdPass;

void qd_pass_unref (QdPass *pass);

/* Whether the counts and the statistics are the same to the bit. */
gboolean qd_pass_equal (gconstpointer one, gconstpointer another);

/* The series called NAME or APID/NAME that can be plotted; the first if several APIDs have it. */
const QdSeries *qd_pass_find_series (const QdPass *pass, const char *name, GError **error);

static inline QdSeries *
qd_pass_get_series (const QdPass *pass, guint index)
{
  return pass->series->pdata[index];
}

static inline QdTimeAxis
qd_pass_get_axis (const QdPass *pass)
{
  return pass->time_base == QD_TIME_PACKETS ? QD_TIME_AXIS_INDEX
         : pass->uses_frame_time            ? QD_TIME_AXIS_FRAMES
                                            : QD_TIME_AXIS_PACKETS;
}

/* By the pass's clock; NaN before the first packet that has a time. */
static inline double
qd_pass_get_time (const QdPass *pass, QdMoment moment)
{
  return pass->uses_frame_time ? moment.frame_time : moment.time;
}

/* Where @moment lies on the pass's axis. */
static inline double
qd_pass_get_position (const QdPass *pass, QdMoment moment)
{
  const double time = qd_pass_get_time (pass, moment);

  return pass->time_base == QD_TIME_PACKETS ? moment.index : isfinite (time) ? time : pass->start;
}

/* Moves @moment on to packet @index of @batch. */
static inline void
qd_moment_advance (QdMoment *moment, const QdPacketBatch *batch, guint index)
{
  const double time = qd_packet_batch_get_time (batch, index),
               frame_time = qd_packet_batch_get_frame_time (batch, index);

  *moment = (QdMoment){ batch->first_index + index, isfinite (time) ? time : moment->time,
                        isfinite (frame_time) ? frame_time : moment->frame_time };
}

#define QD_MOMENT_START ((QdMoment){ 0, NAN, NAN })

/* The last checkpoint with only packets before @position behind it, or NULL. */
const QdCheckpoint *qd_pass_find_checkpoint (const QdPass *pass, double position);

/* "2021-04-09 00:12:07 GPS", "00:12:07" or "packet 727", as the pass's time base has it. */
QdLabel qd_pass_label_time (const QdPass *pass, double time, gboolean with_date);

/* With an unknown epoch, the axis counts from the first packet. */
static inline double
qd_pass_get_origin (const QdPass *pass)
{
  return pass->time_base == QD_TIME_SECONDS ? pass->start : 0;
}

static inline gboolean
qd_series_can_be_plotted (const QdSeries *series)
{
  return series->count > 0 && qd_parameter_type_is_numeric (series->parameter->type);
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

/* For sorting pointers to series by APID, then in the order of the packet. */
int qd_series_compare_places (gconstpointer a, gconstpointer b);

/* About the memory for a report that lists every APID, parameter, alarm and event, where an entry
 * takes @entry_bytes apart from its name. */
gsize qd_pass_measure_listing (const QdPass *pass, gsize entry_bytes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdPass, qd_pass_unref)

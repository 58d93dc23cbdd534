/* How columns of values are summed up and checked against their limits: the rules that the scalar,
 * SIMD and device code share. A column is taken in blocks of QD_BLOCK_PACKETS, and the blocks are
 * merged in order, so that sums round alike everywhere. */

#ifndef QD_TELEMETRY_SUMMARY_H
#define QD_TELEMETRY_SUMMARY_H

#include "qd-telemetry-rules.h"

#if QD_HAS_DOUBLE

typedef enum
{
  QD_ALARM_NONE,
  QD_ALARM_WATCH,
  QD_ALARM_WARNING,
  QD_ALARM_DISTRESS,
  QD_ALARM_CRITICAL,
  QD_ALARM_SEVERE,
  QD_ALARM_INVALID, /* outside the valid range, or no number at all */
  QD_N_ALARM_LEVELS
} QdAlarmLevel;

/* A range with both its ends; an open end is infinite. Values outside it are in alarm, or those
 * inside. */
typedef struct
{
  uint32_t level; /* a QdAlarmLevel */
  double low, high;
  uint32_t alarms_inside;
} QdLimits;

#define QD_UNCHECKED 0xFFFFFFFFU

/* The limits of one column. */
typedef struct
{
  uint32_t index; /* among the checked columns of its layout, or QD_UNCHECKED */
  uint32_t first_limit, n_limits;
  uint32_t n_excused; /* the first so many values of a streak in alarm do not count */
} QdColumnCheck;

/* Packets of one layout, in order of arrival, and their places in the arrays of a reduction. */
typedef struct
{
  uint32_t first_byte; /* from which their offsets count */
  uint32_t first_packet, n_packets;
  uint32_t first_op, n_ops;
  uint32_t first_summary, first_alarm; /* one for each column; one for each checked column */
  /* Only on a device: a summary for each column of each block, and a level for each checked value.
   */
  uint32_t first_partial, first_level;
} QdPacketGroup;

/* The sum is high_sum · 2³² + low_sum. */
typedef struct
{
  int64_t min, max;
  int64_t high_sum, low_sum;
} QdIntegerSummary;

/* Of the values that are not NaN. */
typedef struct
{
  uint64_t count;
  double min, max, sum;
} QdRealSummary;

typedef union
{
  QdIntegerSummary integers;
  QdRealSummary reals;
} QdSummary;

/* The reals of a block are summed in this many interleaved parts, then the parts in order. */
#define QD_SUM_PARTS 8

/* Integers of up to this many bits lie within 32 of whole bytes, and a block's sum fits 32 too. */
#define QD_NARROW_BITS 24

#define QD_LEVEL_BITS 3
#define QD_FIRST_LEVELS (64 / QD_LEVEL_BITS)

/* What consecutive values of a parameter add to its alarms. A streak is a row of values in alarm,
 * and it makes one event for each level that it reaches. The leading streak may have begun before
 * these values, so it is kept apart, with none of its values excused. Zero it to start. */
typedef struct
{
  uint64_t first_levels; /* of the leading streak's first values, from the lowest bits up */
  uint64_t busy_blocks;  /* a bit for each, modulo 64, in which a streak may go on or end */
  uint32_t leading[QD_N_ALARM_LEVELS], n_leading;
  uint32_t has_recovered; /* some value was within its limits, which ended the leading streak */

  uint32_t later[QD_N_ALARM_LEVELS], n_later_events;
  uint32_t streak, streak_levels; /* the last one's length, and a bit for each of its events */
  uint32_t unused;
} QdAlarmSummary;

QD_FN int
qd_column_is_real (QdColumnOp op)
{
  return op.curve.kind != QD_CURVE_NONE || op.encoding >= QD_ENCODING_IEEE_754;
}

QD_FN int
qd_field_is_narrow (QdColumnOp op)
{
  return op.bits <= QD_NARROW_BITS && op.encoding < QD_ENCODING_IEEE_754;
}

/* The widest unsigned values are summed up less this, which puts them in the signed range. */
QD_FN uint64_t
qd_column_get_shift (QdColumnOp op)
{
  return (uint64_t) (op.encoding == QD_ENCODING_UNSIGNED && op.bits == 64) << 63;
}

QD_FN double
qd_column_to_double (QdColumnOp op, uint64_t value)
{
  return qd_value_to_double (value, qd_column_is_real (op) ? QD_ENCODING_IEEE_754 : op.encoding);
}

QD_FN QdSummary
qd_summary_new (QdColumnOp op)
{
  const QdRealSummary reals = { 0, INFINITY, -INFINITY, 0 };
  const QdIntegerSummary integers = { 0x7FFFFFFFFFFFFFFF, -0x7FFFFFFFFFFFFFFF - 1, 0, 0 };
  QdSummary summary;

  if (qd_column_is_real (op))
    summary.reals = reals;
  else
    summary.integers = integers;
  return summary;
}

QD_FN void
qd_integer_summary_add (QdIntegerSummary *summary, int64_t value)
{
  summary->min = QD_MIN (summary->min, value);
  summary->max = QD_MAX (summary->max, value);
  summary->high_sum += value >> 32;
  summary->low_sum += value & 0xFFFFFFFF;
}

/* It is summed in @part_sum. */
QD_FN void
qd_real_summary_add (QdRealSummary *summary, double *part_sum, double x)
{
  if (x != x)
    return;
  summary->count++;
  summary->min = QD_MIN (x, summary->min);
  summary->max = QD_MAX (x, summary->max);
  *part_sum += x;
}

/* The carry gives equal sums equal bits, however they were split. */
QD_FN void
qd_summary_merge (QdSummary *total, QdSummary next, QdColumnOp op)
{
  if (qd_column_is_real (op))
    {
      total->reals.count += next.reals.count;
      total->reals.min = QD_MIN (total->reals.min, next.reals.min);
      total->reals.max = QD_MAX (total->reals.max, next.reals.max);
      total->reals.sum =
          qd_bits_to_double (qd_value_from_double (total->reals.sum + next.reals.sum));
    }
  else
    {
      const int64_t low_sum = total->integers.low_sum + next.integers.low_sum;

      total->integers.min = QD_MIN (total->integers.min, next.integers.min);
      total->integers.max = QD_MAX (total->integers.max, next.integers.max);
      total->integers.high_sum += next.integers.high_sum + (low_sum >> 32);
      total->integers.low_sum = low_sum & 0xFFFFFFFF;
    }
}

/* Extracts, calibrates and sums up one field of a block of @n packets. */
QD_FN QdSummary
qd_field_summarize (QD_GLOBAL const uint8_t *bytes,
                    QD_GLOBAL const uint32_t *offsets,
                    uint32_t n,
                    QdColumnOp op,
                    QD_GLOBAL const double *numbers)
{
  QdSummary summary = qd_summary_new (op);

  for (uint32_t part = 0; part < QD_SUM_PARTS; part++)
    {
      double sum = 0;

      for (uint32_t row = part; row < n; row += QD_SUM_PARTS)
        {
          const uint64_t value = qd_field_extract (bytes + offsets[row], op, numbers);

          if (qd_column_is_real (op))
            qd_real_summary_add (&summary.reals, &sum, qd_bits_to_double (value));
          else
            qd_integer_summary_add (&summary.integers, value ^ qd_column_get_shift (op));
        }
      if (qd_column_is_real (op))
        summary.reals.sum += sum;
    }
  return summary;
}

/* The most severe level of any value from @min to @max. */
QD_FN uint32_t
qd_limits_check (QD_GLOBAL const QdLimits *limits, uint32_t n_limits, double min, double max)
{
  uint32_t level = QD_ALARM_NONE;

  for (uint32_t i = 0; i < n_limits; i++)
    if (limits[i].alarms_inside ? max >= limits[i].low && min <= limits[i].high
                                : min < limits[i].low || max > limits[i].high)
      level = QD_MAX (level, limits[i].level);
  return level;
}

/* Whether any of the @n values of @summary may be in alarm. */
QD_FN int
qd_summary_may_alarm (QdSummary summary,
                      uint32_t n,
                      QdColumnOp op,
                      QD_GLOBAL const QdLimits *limits,
                      uint32_t n_limits)
{
  const uint64_t shift = qd_column_get_shift (op);

  if (qd_column_is_real (op))
    return summary.reals.count < n
           || qd_limits_check (limits, n_limits, summary.reals.min, summary.reals.max) > 0;
  return qd_limits_check (limits, n_limits, qd_column_to_double (op, summary.integers.min ^ shift),
                          qd_column_to_double (op, summary.integers.max ^ shift))
         > 0;
}

QD_FN uint32_t
qd_field_check (QD_GLOBAL const uint8_t *packet,
                QdColumnOp op,
                QD_GLOBAL const double *numbers,
                QD_GLOBAL const QdLimits *limits,
                uint32_t n_limits)
{
  const double x = qd_column_to_double (op, qd_field_extract (packet, op, numbers));

  return x == x ? qd_limits_check (limits, n_limits, x, x) : (uint32_t) QD_ALARM_INVALID;
}

/* Takes the levels of up to a block of values. They are counted in a byte for each level, which
 * stays in a register. Noise would defeat branch prediction, so the second loop uses masks. */
QD_FN void
qd_alarm_summary_add (QdAlarmSummary *summary,
                      QD_GLOBAL const uint8_t *levels,
                      uint32_t n,
                      uint32_t n_excused)
{
  uint32_t i = 0, streak = summary->streak, streak_levels = summary->streak_levels, n_events = 0;
  uint64_t leading = 0, later = 0;

  if (!summary->has_recovered)
    {
      for (; i < n && levels[i] != QD_ALARM_NONE; i++)
        leading += (uint64_t) 1 << 8 * levels[i];
      for (uint32_t k = 0; k < i && summary->n_leading + k < QD_FIRST_LEVELS; k++)
        summary->first_levels |= (uint64_t) levels[k] << QD_LEVEL_BITS * (summary->n_leading + k);
      summary->n_leading += i;
      summary->has_recovered = i < n;
    }
  for (; i < n; i++)
    {
      const uint32_t level = levels[i], goes_on = 0U - (level != QD_ALARM_NONE);
      uint32_t is_counted;

      streak = (streak + 1) & goes_on;
      is_counted = streak > n_excused;
      n_events += is_counted & ~streak_levels >> level;
      streak_levels = (streak_levels & goes_on) | is_counted << level;
      later += (uint64_t) is_counted << 8 * level;
    }
  QD_UNROLL
  for (uint32_t level = QD_ALARM_WATCH; level < QD_N_ALARM_LEVELS; level++)
    {
      summary->leading[level] += leading >> 8 * level & 0xFF;
      summary->later[level] += later >> 8 * level & 0xFF;
    }
  summary->n_later_events += n_events;
  summary->streak = streak;
  summary->streak_levels = streak_levels;
}

/* Takes the block that starts at packet @first. Its @levels are read only if it @may_alarm. */
QD_FN void
qd_alarm_summary_add_block (QdAlarmSummary *summary,
                            uint32_t first,
                            int may_alarm,
                            QD_GLOBAL const uint8_t *levels,
                            uint32_t n,
                            uint32_t n_excused)
{
  if (may_alarm || summary->streak > 0 || !summary->has_recovered)
    summary->busy_blocks |= (uint64_t) 1 << first / QD_BLOCK_PACKETS % 64;
  if (may_alarm)
    qd_alarm_summary_add (summary, levels, n, n_excused);
  else
    {
      summary->has_recovered = 1;
      summary->streak = summary->streak_levels = 0;
    }
}

#endif

#endif

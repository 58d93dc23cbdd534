/* The device kernels of the telemetry workload. */

#include "qd-telemetry-summary.h"

/* Whole words are read where they are aligned; devices are little endian. */
QD_FN uint32_t
compute_crc (QD_GLOBAL const uint8_t *bytes, uint64_t start, uint32_t length)
{
  const uint32_t n_odd = (8 - (uint32_t) start % 8) % 8, n_words = (length - n_odd) / 8;
  QD_GLOBAL const uint64_t *words = (QD_GLOBAL const uint64_t *) (bytes + start + n_odd);
  uint32_t crc = QD_CRC_START;

  for (uint32_t i = 0; i < n_odd; i++)
    crc = qd_crc_step (crc, bytes[start + i]);
  for (uint32_t i = 0; i < n_words; i++)
    {
      const uint64_t word = words[i];

      QD_UNROLL
      for (uint32_t shift = 0; shift < 64; shift += 8)
        crc = qd_crc_step (crc, (uint32_t) (word >> shift));
    }
  for (uint32_t i = n_odd + 8 * n_words; i < length; i++)
    crc = qd_crc_step (crc, bytes[start + i]);
  return crc;
}

/* A thread for each frame. */
QD_KERNEL void
qd_telemetry_check_frames (QD_GLOBAL const uint8_t *QD_RESTRICT frames,
                           QD_GLOBAL const QdParity *QD_RESTRICT parities,
                           QD_GLOBAL QdFrameHeader *headers,
                           QdFrameFormat format,
                           uint32_t first,
                           uint32_t end)
{
  const uint32_t i = first + qd_gid ();

  if (i < end)
    {
      const uint64_t start = (uint64_t) i * format.stride;
      QdFrameHeader header = qd_frame_parse (
          frames + start, format, format.has_fecf ? compute_crc (frames, start, format.length) : 0);

      header.dirty_codewords = qd_frame_find_dirty (frames + start, format, parities);
      headers[i] = header;
    }
}

#if QD_HAS_DOUBLE

/* A group for each block and in it a thread for each packet, which goes through the parameters. */
QD_KERNEL void
qd_telemetry_extract_packets (QD_GLOBAL const uint8_t *QD_RESTRICT bytes,
                              QD_GLOBAL const uint32_t *QD_RESTRICT offsets,
                              QD_GLOBAL const QdPacketBlock *QD_RESTRICT blocks,
                              QD_GLOBAL const QdColumnOp *QD_RESTRICT ops,
                              QD_GLOBAL const double *QD_RESTRICT numbers,
                              QD_GLOBAL uint64_t *QD_RESTRICT values,
                              uint32_t first_block,
                              uint32_t end_block)
{
  const QdPacketBlock block = blocks[first_block + qd_group ()];
  const uint32_t row = qd_lid ();

  if (row < block.n_packets)
    {
      QD_GLOBAL const uint8_t *packet = bytes + offsets[block.first_packet + row];

      for (uint32_t column = 0; column < block.n_ops; column++)
        values[block.first_value + column * block.n_packets + row] =
            qd_field_extract (packet, ops[block.first_op + column], numbers);
    }
}

/* A thread for each parameter of each packet. It has to search for its block, but even a few
 * packets fill the device. */
QD_KERNEL void
qd_telemetry_extract_parameters (QD_GLOBAL const uint8_t *QD_RESTRICT bytes,
                                 QD_GLOBAL const uint32_t *QD_RESTRICT offsets,
                                 QD_GLOBAL const QdPacketBlock *QD_RESTRICT blocks,
                                 QD_GLOBAL const QdColumnOp *QD_RESTRICT ops,
                                 QD_GLOBAL const double *QD_RESTRICT numbers,
                                 QD_GLOBAL uint64_t *QD_RESTRICT values,
                                 uint32_t first_block,
                                 uint32_t end_block)
{
  const uint32_t index = blocks[first_block].first_value + qd_gid ();

  while (end_block - first_block > 1)
    {
      const uint32_t middle = (first_block + end_block) / 2;

      if (blocks[middle].first_value <= index)
        first_block = middle;
      else
        end_block = middle;
    }

  const QdPacketBlock block = blocks[first_block];
  const uint32_t column = (index - block.first_value) / block.n_packets;
  const uint32_t row = index - block.first_value - column * block.n_packets;

  if (column < block.n_ops)
    values[index] = qd_field_extract (bytes + offsets[block.first_packet + row],
                                      ops[block.first_op + column], numbers);
}

/* The last group whose partial summaries, or else whose summaries, start at or before @index. */
QD_FN QdPacketGroup
find_group (QD_GLOBAL const QdPacketGroup *groups,
            uint32_t first,
            uint32_t end,
            uint32_t index,
            int is_partial)
{
  while (end - first > 1)
    {
      const uint32_t middle = (first + end) / 2;

      if ((is_partial ? groups[middle].first_partial : groups[middle].first_summary) <= index)
        first = middle;
      else
        end = middle;
    }
  return groups[first];
}

/* Most fields are narrow binary integers, at most with a polynomial. They get loops without
 * decisions, which take several packets at once so that their loads do not wait for one another. */
#define ROWS_AT_ONCE 4

QD_FN int
is_plain (QdColumnOp op)
{
  return qd_field_is_narrow (op) && !op.is_little_endian
         && op.encoding <= QD_ENCODING_TWOS_COMPLEMENT && op.curve.kind <= QD_CURVE_POLYNOMIAL;
}

/* One field in the packets of a block. */
typedef struct
{
  QD_GLOBAL const uint8_t *bytes;
  QD_GLOBAL const uint32_t *offsets;
  QD_GLOBAL const double *numbers;
  uint32_t n;
  QdColumnOp op;
} Column;

/* Reads up to three bytes past the field. */
QD_FN int32_t
read_plain (Column column, uint32_t row)
{
  const QdColumnOp op = column.op;
  QD_GLOBAL const uint8_t *bytes = column.bytes + op.bit_offset / 8 + column.offsets[row];
  const uint32_t word = (qd_read_be16 (bytes) << 16 | qd_read_be16 (bytes + 2))
                        << op.bit_offset % 8;
  const uint32_t sign_bit = (uint32_t) (op.encoding == QD_ENCODING_TWOS_COMPLEMENT)
                            << (op.bits - 1);

  return (int32_t) (((word >> (32 - op.bits)) ^ sign_bit) - sign_bit);
}

/* Of the rows from @first on, @step apart. The last row stands in for those beyond it. */
QD_FN void
convert_plain (Column column, uint32_t first, uint32_t step, double *y)
{
  const QdCurve curve = column.op.curve;
  QD_GLOBAL const double *coefficients = column.numbers + curve.first_number;
  double x[ROWS_AT_ONCE];

  QD_UNROLL
  for (uint32_t i = 0; i < ROWS_AT_ONCE; i++)
    {
      x[i] = read_plain (column, QD_MIN (first + i * step, column.n - 1));
      y[i] = curve.kind == QD_CURVE_NONE ? x[i] : coefficients[curve.n_numbers - 1];
    }
  for (uint32_t k = curve.n_numbers; curve.kind != QD_CURVE_NONE && k > 1; k--)
    {
      QD_UNROLL
      for (uint32_t i = 0; i < ROWS_AT_ONCE; i++)
        y[i] = y[i] * x[i] + coefficients[k - 2];
    }
}

QD_FN QdSummary
summarize_plain_integers (Column column)
{
  int32_t min = read_plain (column, 0), max = min, sum = 0;
  QdSummary summary;

  for (uint32_t first = 0; first < column.n; first += ROWS_AT_ONCE)
    {
      QD_UNROLL
      for (uint32_t i = 0; i < ROWS_AT_ONCE; i++)
        {
          const int32_t value = read_plain (column, QD_MIN (first + i, column.n - 1));

          min = QD_MIN (min, value);
          max = QD_MAX (max, value);
          sum += first + i < column.n ? value : 0;
        }
    }
  summary.integers.min = min;
  summary.integers.max = max;
  summary.integers.high_sum = 0;
  summary.integers.low_sum = sum;
  return summary;
}

QD_FN QdSummary
summarize_plain_reals (Column column)
{
  QdSummary summary = qd_summary_new (column.op);

  for (uint32_t part = 0; part < QD_SUM_PARTS; part++)
    {
      double sum = 0, y[ROWS_AT_ONCE];

      for (uint32_t first = part; first < column.n; first += ROWS_AT_ONCE * QD_SUM_PARTS)
        {
          convert_plain (column, first, QD_SUM_PARTS, y);
          QD_UNROLL
          for (uint32_t i = 0; i < ROWS_AT_ONCE; i++)
            if (first + i * QD_SUM_PARTS < column.n)
              qd_real_summary_add (&summary.reals, &sum, y[i]);
        }
      summary.reals.sum += sum;
    }
  return summary;
}

QD_FN void
find_plain_levels (Column column,
                   QD_GLOBAL const QdLimits *limits,
                   uint32_t n_limits,
                   QD_GLOBAL uint8_t *levels)
{
  for (uint32_t first = 0; first < column.n; first += ROWS_AT_ONCE)
    {
      uint32_t worst[ROWS_AT_ONCE];
      double y[ROWS_AT_ONCE];

      convert_plain (column, first, 1, y);
      QD_UNROLL
      for (uint32_t i = 0; i < ROWS_AT_ONCE; i++)
        worst[i] = y[i] == y[i] ? QD_ALARM_NONE : QD_ALARM_INVALID;
      for (uint32_t k = 0; k < n_limits; k++)
        {
          const QdLimits range = limits[k];

          QD_UNROLL
          for (uint32_t i = 0; i < ROWS_AT_ONCE; i++)
            if (((y[i] < range.low) | (y[i] > range.high)) != (range.alarms_inside != 0))
              worst[i] = QD_MAX (worst[i], range.level);
        }
      QD_UNROLL
      for (uint32_t i = 0; i < ROWS_AT_ONCE; i++)
        levels[QD_MIN (first + i, column.n - 1)] = worst[i];
    }
}

/* A thread for each column of each block, so that neighbours read the same bytes. It finds the
 * levels of the values only if their extremes pass a limit. */
QD_KERNEL void
qd_telemetry_reduce_blocks (QD_GLOBAL const uint8_t *QD_RESTRICT bytes,
                            QD_GLOBAL const uint32_t *QD_RESTRICT offsets,
                            QD_GLOBAL const QdPacketGroup *QD_RESTRICT groups,
                            QD_GLOBAL const QdColumnOp *QD_RESTRICT ops,
                            QD_GLOBAL const QdColumnCheck *QD_RESTRICT checks,
                            QD_GLOBAL const QdLimits *QD_RESTRICT limits,
                            QD_GLOBAL const double *QD_RESTRICT numbers,
                            QD_GLOBAL QdSummary *QD_RESTRICT partials,
                            QD_GLOBAL uint8_t *QD_RESTRICT levels,
                            uint32_t first_group,
                            uint32_t end_group,
                            uint32_t end_partial)
{
  const uint32_t index = groups[first_group].first_partial + qd_gid ();

  if (index >= end_partial)
    return;

  const QdPacketGroup group = find_group (groups, first_group, end_group, index, 1);
  const uint32_t column = (index - group.first_partial) % group.n_ops;
  const uint32_t first = (index - group.first_partial) / group.n_ops * QD_BLOCK_PACKETS;
  const uint32_t n = QD_MIN (group.n_packets - first, QD_BLOCK_PACKETS);
  const QdColumnOp op = ops[group.first_op + column];
  const QdColumnCheck check = checks[group.first_op + column];
  const Column field = { bytes + group.first_byte, offsets + group.first_packet + first, numbers, n,
                         op };
  QdSummary summary;

  if (!is_plain (op))
    summary = qd_field_summarize (field.bytes, field.offsets, n, op, numbers);
  else if (op.curve.kind == QD_CURVE_NONE)
    summary = summarize_plain_integers (field);
  else
    summary = summarize_plain_reals (field);
  partials[index] = summary;

  limits += check.first_limit;
  if (check.index == QD_UNCHECKED || !qd_summary_may_alarm (summary, n, op, limits, check.n_limits))
    return;
  levels += group.first_level + check.index * group.n_packets + first;
  if (is_plain (op))
    find_plain_levels (field, limits, check.n_limits, levels);
  else
    for (uint32_t row = 0; row < n; row++)
      levels[row] =
          qd_field_check (field.bytes + field.offsets[row], op, numbers, limits, check.n_limits);
}

/* A thread for each column of each group, which goes through its blocks in order. */
QD_KERNEL void
qd_telemetry_reduce_groups (QD_GLOBAL const QdPacketGroup *QD_RESTRICT groups,
                            QD_GLOBAL const QdColumnOp *QD_RESTRICT ops,
                            QD_GLOBAL const QdColumnCheck *QD_RESTRICT checks,
                            QD_GLOBAL const QdLimits *QD_RESTRICT limits,
                            QD_GLOBAL const QdSummary *QD_RESTRICT partials,
                            QD_GLOBAL const uint8_t *QD_RESTRICT levels,
                            QD_GLOBAL QdSummary *QD_RESTRICT summaries,
                            QD_GLOBAL QdAlarmSummary *QD_RESTRICT alarms,
                            uint32_t first_group,
                            uint32_t end_group,
                            uint32_t end_summary)
{
  const uint32_t index = groups[first_group].first_summary + qd_gid ();

  if (index >= end_summary)
    return;

  const QdPacketGroup group = find_group (groups, first_group, end_group, index, 0);
  const uint32_t column = index - group.first_summary;
  const QdColumnOp op = ops[group.first_op + column];
  const QdColumnCheck check = checks[group.first_op + column];
  QdSummary total = qd_summary_new (op);
  QdAlarmSummary alarm = { 0 };

  for (uint32_t first = 0; first < group.n_packets; first += QD_BLOCK_PACKETS)
    {
      const uint32_t n = QD_MIN (group.n_packets - first, QD_BLOCK_PACKETS);
      const QdSummary summary =
          partials[group.first_partial + first / QD_BLOCK_PACKETS * group.n_ops + column];

      qd_summary_merge (&total, summary, op);
      if (check.index != QD_UNCHECKED)
        qd_alarm_summary_add_block (
            &alarm, first,
            qd_summary_may_alarm (summary, n, op, limits + check.first_limit, check.n_limits),
            levels + group.first_level + check.index * group.n_packets + first, n, check.n_excused);
    }
  summaries[index] = total;
  if (check.index != QD_UNCHECKED)
    alarms[group.first_alarm + check.index] = alarm;
}

#endif

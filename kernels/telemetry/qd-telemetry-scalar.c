/* The reference: a byte at a time, a field at a time. */

#include "qd-telemetry-dsp.h"

static uint32_t
compute_crc (const uint8_t *bytes, size_t size)
{
  uint16_t crc = QD_CRC_START;

  for (size_t i = 0; i < size; i++)
    crc = crc << 8 ^ qd_crc_tables[0][crc >> 8 ^ bytes[i]];
  return crc;
}

static void
find_dirty (const uint8_t *frames,
            size_t n,
            QdFrameFormat format,
            const QdParityTable *table,
            QdFrameHeader *headers)
{
  for (size_t i = 0; i < n; i++)
    headers[i].dirty_codewords =
        qd_frame_find_dirty (frames + i * format.stride, format, table->dealt);
}

static void
extract_block (const QdExtraction *extraction, const QdPacketBlock *block)
{
  for (uint32_t row = 0; row < block->n_packets; row++)
    {
      const uint8_t *packet = extraction->bytes + extraction->offsets[block->first_packet + row];

      for (uint32_t column = 0; column < block->n_ops; column++)
        extraction->values[block->first_value + column * block->n_packets + row] =
            qd_field_extract (packet, extraction->ops[block->first_op + column],
                              extraction->numbers);
    }
}

static void
reduce_block (const QdReduction *reduction, const QdPacketGroup *group, uint32_t first)
{
  const uint8_t *bytes = reduction->bytes + group->first_byte;
  const uint32_t *offsets = reduction->offsets + group->first_packet + first;
  const uint32_t n = QD_MIN (group->n_packets - first, QD_BLOCK_PACKETS);

  for (uint32_t column = 0; column < group->n_ops; column++)
    {
      const QdColumnOp op = reduction->ops[group->first_op + column];
      const QdColumnCheck check = reduction->checks[group->first_op + column];
      const QdSummary summary = qd_field_summarize (bytes, offsets, n, op, reduction->numbers);
      const QdLimits *limits;
      uint8_t levels[QD_BLOCK_PACKETS];
      int may_alarm;

      qd_summary_merge (&reduction->summaries[group->first_summary + column], summary, op);
      if (check.index == QD_UNCHECKED)
        continue;
      limits = reduction->limits + check.first_limit;
      may_alarm = qd_summary_may_alarm (summary, n, op, limits, check.n_limits);
      for (uint32_t row = 0; may_alarm && row < n; row++)
        levels[row] =
            qd_field_check (bytes + offsets[row], op, reduction->numbers, limits, check.n_limits);
      qd_alarm_summary_add_block (&reduction->alarms[group->first_alarm + check.index], first,
                                  may_alarm, levels, n, check.n_excused);
    }
}

static const QdTelemetryDsp qd_telemetry_dsp_scalar = { compute_crc, find_dirty, extract_block,
                                                        reduce_block };

QD_DEFINE_DSP (QdTelemetryDsp, qd_telemetry_dsp)

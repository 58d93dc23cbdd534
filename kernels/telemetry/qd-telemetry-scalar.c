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

static QdIntegerSummary
summarize_narrow (const uint64_t *column, size_t n)
{
  QdIntegerSummary summary = qd_summarize_integers (column, n, 0);

  summary.low_sum += summary.high_sum * ((int64_t) 1 << 32);
  summary.high_sum = 0;
  return summary;
}

static QdRealSummary
summarize_reals (const uint64_t *column, size_t n)
{
  QdRealSummary summary = { 0, INFINITY, -INFINITY };
  double sums[QD_SUM_PARTS] = { 0 };

  for (size_t i = 0; i < n; i++)
    {
      const double x = qd_bits_to_double (column[i]);

      if (!isnan (x))
        {
          summary.count++;
          summary.min = QD_MIN (x, summary.min);
          summary.max = QD_MAX (x, summary.max);
          sums[i % QD_SUM_PARTS] += x;
        }
    }
  for (int k = 0; k < QD_SUM_PARTS; k++)
    summary.sum += sums[k];
  return summary;
}

static const QdTelemetryDsp qd_telemetry_dsp_scalar = { compute_crc,      find_dirty,
                                                        extract_block,    qd_summarize_integers,
                                                        summarize_narrow, summarize_reals };

QD_DEFINE_DSP (QdTelemetryDsp, qd_telemetry_dsp)

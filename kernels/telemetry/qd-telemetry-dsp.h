/* The CPU kernels of the telemetry workload. */

#pragma once

#include "qd-cpu.h"
#include "qd-telemetry-rules.h"

/* The inputs and the output of one extraction. */
typedef struct
{
  const uint8_t *bytes;
  const uint32_t *offsets; /* of each packet in the bytes, block after block */
  const QdColumnOp *ops;
  const double *numbers;
  uint64_t *values;
} QdExtraction;

/* The sum is high_sum · 2³² + low_sum. */
typedef struct
{
  int64_t min, max;
  int64_t high_sum, low_sum;
} QdIntegerSummary;

/* Of the values that are not NaN. */
typedef struct
{
  size_t count;
  double min, max, sum;
} QdRealSummary;

/* Reals are summed in this many interleaved parts, then the parts in order, so that every level
 * rounds alike. */
#define QD_SUM_PARTS 8

/* Row b of slice k is the Reed-Solomon parity of the symbol b followed by k zeros. */
#define QD_PARITY_SLICES 4
typedef struct
{
  QdParity slices[QD_PARITY_SLICES][256];
  QdParity dealt[256]; /* slice 0 as qd_codeword_is_dirty () wants it */
} QdParityTable;

typedef struct
{
  uint32_t (*crc) (const uint8_t *bytes, size_t size);
  /* Sets dirty_codewords in the header of each frame. */
  void (*find_dirty) (const uint8_t *frames,
                      size_t n,
                      QdFrameFormat format,
                      const QdParityTable *table,
                      QdFrameHeader *headers);
  void (*extract_block) (const QdExtraction *extraction, const QdPacketBlock *block);

  /* Each value is XORed with @flip, and then taken as signed. */
  QdIntegerSummary (*summarize_integers) (const uint64_t *column, size_t n, uint64_t flip);
  /* For values that fit an int32_t. */
  QdIntegerSummary (*summarize_narrow) (const uint64_t *column, size_t n);
  QdRealSummary (*summarize_reals) (const uint64_t *column, size_t n);
} QdTelemetryDsp;

QD_FN QdIntegerSummary
qd_summarize_integers (const uint64_t *column, size_t n, uint64_t flip)
{
  int64_t min = INT64_MAX, max = INT64_MIN, high_sum = 0, low_sum = 0;

  for (size_t i = 0; i < n; i++)
    {
      const int64_t value = column[i] ^ flip;

      min = QD_MIN (min, value);
      max = QD_MAX (max, value);
      high_sum += value >> 32;
      low_sum += value & UINT32_MAX;
    }
  return (QdIntegerSummary){ min, max, high_sum, low_sum };
}

const QdTelemetryDsp *qd_telemetry_dsp (QdCpuLevel level);

/* Row k is the CRC of each byte followed by k zero bytes. Filled before main (). */
#define QD_CRC_SLICES 16
extern uint16_t qd_crc_tables[QD_CRC_SLICES][256];

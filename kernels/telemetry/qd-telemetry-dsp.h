/* The CPU kernels of the telemetry workload. */

#pragma once

#include "qd-cpu.h"
#include "qd-telemetry-summary.h"

/* The inputs and the output of one extraction. */
typedef struct
{
  const uint8_t *bytes;
  const uint32_t *offsets; /* of each packet in the bytes, block after block */
  const QdColumnOp *ops;
  const double *numbers;
  uint64_t *values;
} QdExtraction;

/* The inputs and the outputs of one reduction, which sums up values without storing them. */
typedef struct
{
  const uint8_t *bytes;
  const uint32_t *offsets; /* of each packet, group after group */
  const QdColumnOp *ops;
  const QdColumnCheck *checks; /* one for each op */
  const QdLimits *limits;
  const double *numbers;
  QdSummary *summaries;
  QdAlarmSummary *alarms;
} QdReduction;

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
  /* Adds the block that starts at packet @first of @group, which has columns, to its outputs. */
  void (*reduce_block) (const QdReduction *reduction, const QdPacketGroup *group, uint32_t first);
} QdTelemetryDsp;

const QdTelemetryDsp *qd_telemetry_dsp (QdCpuLevel level);

/* Row k is the CRC of each byte followed by k zero bytes. Filled before main (). */
#define QD_CRC_SLICES 16
extern uint16_t qd_crc_tables[QD_CRC_SLICES][256];

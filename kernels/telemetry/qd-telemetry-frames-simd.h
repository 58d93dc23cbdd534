/* The frame kernels of one CPU level, for its QdTelemetryDsp. */

#pragma once

#include "qd-telemetry-dsp.h"

uint32_t QD_AT_LEVEL (qd_compute_crc) (const uint8_t *bytes, size_t size);
void QD_AT_LEVEL (qd_find_dirty) (const uint8_t *frames,
                                  size_t n,
                                  QdFrameFormat format,
                                  const QdParityTable *table,
                                  QdFrameHeader *headers);

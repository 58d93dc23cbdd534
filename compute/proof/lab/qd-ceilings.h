/* What the hardware can do at best, measured as a benchmark of its own. Each row's `bytes` are the
 * bytes moved or the operations done. */

#pragma once

#include "qd-bench.h"
#include "qd-ceiling-dsp.h"

#define QD_CEILING_COPY "copy" /* counts the read and the write */
#define QD_CEILING_BUS "bus"
#define QD_CEILING_PAGEABLE_BUS "bus, pageable"

extern const char *const qd_ceiling_arithmetic_names[QD_N_ARITHMETICS];
extern const QdProof qd_ceilings_proof;

/* The stages of line integral convolution on the CPU, a row at a time. */

#pragma once

#include "qd-cpu.h"
#include "qd-flow-rules.h"

typedef struct
{
  /* @scratch has room for one row of the grid. */
  void (*resample_row) (const QdFlowResampling *resampling,
                        const QdFlowNode *nodes,
                        const QdFlowTap *columns,
                        const QdFlowTap *row,
                        uint32_t *cells,
                        uint32_t *texels,
                        QdFlowNode *scratch);

  /* @row counts from the top of the pass's rectangle. @target may be @texels itself. */
  void (*convolve_row) (const QdFlowPass *pass,
                        const uint32_t *cells,
                        const uint32_t *texels,
                        uint32_t *target,
                        int row);

  void (*sharpen_row) (uint32_t *cells, const uint32_t *texels, int stride, int width);
} QdFlowDsp;

const QdFlowDsp *qd_flow_dsp (QdCpuLevel level);

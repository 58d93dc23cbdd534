/* The scalar reference: the rules, one pixel after another. */

#include "qd-flow-dsp.h"

static void
resample_row (const QdFlowResampling *resampling,
              const QdFlowNode *nodes,
              const QdFlowTap *columns,
              const QdFlowTap *row,
              uint32_t *cells,
              uint32_t *texels,
              QdFlowNode *scratch)
{
  for (int x = 0; x < resampling->width; x++)
    qd_flow_resample_pixel (*resampling, nodes, &columns[x], row, &cells[x], &texels[x]);
}

static void
convolve_row (const QdFlowPass *pass,
              const uint32_t *cells,
              const uint32_t *texels,
              uint32_t *target,
              int row)
{
  const int y = pass->rect.y + row;

  target += pass->target_offset + row * pass->target_stride;
  for (int i = 0, x = pass->rect.x; i < pass->rect.width; i++, x++)
    target[i] =
        qd_flow_convolve_pixel (*pass, cells, texels[y * pass->stride + x], x, y, pass->is_first);
}

static void
sharpen_row (uint32_t *cells, const uint32_t *texels, int stride, int width)
{
  for (int x = 0; x < width; x++)
    cells[x] = qd_flow_sharpen_pixel (cells[x], &texels[x], stride);
}

static const QdFlowDsp qd_flow_dsp_scalar = { resample_row, convolve_row, sharpen_row };

QD_DEFINE_DSP (QdFlowDsp, qd_flow_dsp)

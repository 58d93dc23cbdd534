/* The scalar reference: the rules, one pixel after another. */

#include "qd-flow-dsp.h"

static void
resample_row (const QdFlowPlane *plane, int y, QdFlowNode *scratch)
{
  for (int x = 0, at = y * plane->resampling.width; x < plane->resampling.width; x++, at++)
    qd_flow_resample_pixel (plane->resampling, plane->nodes, plane->columns[x], plane->rows[y],
                            &plane->cells[at], &plane->texels[at]);
}

static void
resample_globe_row (const QdFlowPlane *plane, int y)
{
  for (int x = 0, at = y * plane->resampling.width; x < plane->resampling.width; x++, at++)
    qd_flow_resample_globe_pixel (plane->resampling, plane->sphere, plane->nodes, plane->tables, x,
                                  y, &plane->cells[at], &plane->texels[at]);
}

static void
resample_cells_row (const QdFlowPlane *plane, int y)
{
  QdFlowRun run = plane->run;

  for (int x = 0; x < plane->resampling.width; x++)
    {
      if (x % QD_FLOW_BLOCK == 0)
        qd_flow_start_block_at (&run, plane->sampling, x, y);
      qd_flow_resample_cells_pixel (plane->resampling, plane->sampling, &run, x, y, plane->cells,
                                    plane->texels);
    }
}

static void
convolve_row (const QdFlowPlane *plane, const QdFlowPass *pass, uint32_t *target, int row)
{
  for (int i = 0, x = pass->rect.x, y = pass->rect.y + row; i < pass->rect.width; i++, x++)
    target[pass->target_offset + row * pass->target_stride + i] = qd_flow_convolve_pixel (
        *pass, plane->cells, plane->texels[y * pass->stride + x], x, y, pass->is_main);
}

static void
sharpen_row (const QdFlowPlane *plane, const QdFlowPass *pass, int first, int end)
{
  for (int at = first; at < end; at++)
    plane->cells[at] =
        qd_flow_sharpen_pixel (plane->cells[at], &plane->texels[at], pass->stride, pass->sharpness);
}

static void
shade_row (const QdFlowShading *shading,
           const uint32_t *palette,
           const uint32_t *texels,
           uint32_t *pixels,
           int width)
{
  for (int x = 0; x < width; x++)
    pixels[x] = qd_flow_shade_pixel (*shading, palette, texels[x]);
}

static void
find_spots (const QdFlowLens *lens, int x, int y, QdFlowSpots *spots)
{
  for (int i = 0; i < QD_FLOW_BLOCK; i++)
    qd_flow_set_spot (spots, *lens, x, y, i);
}

static const QdFlowDsp qd_flow_dsp_scalar = { resample_row, resample_globe_row, resample_cells_row,
                                              convolve_row, sharpen_row,        shade_row,
                                              find_spots };

QD_DEFINE_DSP (QdFlowDsp, qd_flow_dsp)

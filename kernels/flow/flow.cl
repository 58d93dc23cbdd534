/* Line integral convolution on a device, one work item per pixel. */

#include "qd-flow-globe-rules.h"
#include "qd-flow-run-rules.h"

QD_KERNEL void
qd_flow_resample (QdFlowResampling resampling,
                  QD_GLOBAL const QdFlowNode *QD_RESTRICT nodes,
                  QD_GLOBAL const QdFlowTap *QD_RESTRICT columns,
                  QD_GLOBAL const QdFlowTap *QD_RESTRICT rows,
                  QD_GLOBAL uint32_t *QD_RESTRICT cells,
                  QD_GLOBAL uint32_t *QD_RESTRICT texels)
{
  const int32_t x = qd_gid (), y = qd_gid_y (), at = y * resampling.width + x;

  if (x < resampling.width && y < resampling.height)
    qd_flow_resample_pixel (resampling, nodes, columns[x], rows[y], cells + at, texels + at);
}

QD_KERNEL void
qd_flow_resample_globe (QdFlowResampling resampling,
                        QdFlowSphere sphere,
                        QD_GLOBAL const QdFlowNode *QD_RESTRICT nodes,
                        QD_GLOBAL const float *QD_RESTRICT tables,
                        QD_GLOBAL uint32_t *QD_RESTRICT cells,
                        QD_GLOBAL uint32_t *QD_RESTRICT texels)
{
  const int32_t x = qd_gid (), y = qd_gid_y (), at = y * resampling.width + x;

  if (x < resampling.width && y < resampling.height)
    qd_flow_resample_globe_pixel (resampling, sphere, nodes, tables, x, y, cells + at, texels + at);
}

/* One work item takes a block of pixels. */
QD_KERNEL void
qd_flow_seed_blocks (QdFlowResampling resampling,
                     QdFlowSampling sampling,
                     QD_GLOBAL const QdFlowPoint *QD_RESTRICT tables,
                     QD_GLOBAL QdFlowSeed *QD_RESTRICT seeds)
{
  const int32_t block = qd_gid (), x = block * QD_FLOW_BLOCK, y = qd_gid_y ();
  QdFlowRun run = { sampling.cells, tables };

  if (x >= resampling.width || y >= resampling.height)
    return;

  run.hit.triangle = -1;
  qd_flow_start_block_at (&run, sampling, x, y);
  run.clearance = 0.0f;
  if (!run.is_even)
    qd_flow_move_run (&run, qd_flow_find_point (sampling, x + QD_FLOW_BLOCK / 2, y));

  const QdFlowSeed seed = { run.hit.triangle, run.is_even, run.start, run.step, run.clearance };

  seeds[block * resampling.height + y] = seed;
}

QD_KERNEL void
qd_flow_resample_cells (QdFlowResampling resampling,
                        QdFlowSampling sampling,
                        QD_GLOBAL const QdFlowPoint *QD_RESTRICT tables,
                        QD_GLOBAL const QdFlowSeed *QD_RESTRICT seeds,
                        QD_GLOBAL const QdFlowNode *QD_RESTRICT nodes,
                        QD_GLOBAL const uint8_t *QD_RESTRICT marks,
                        QD_GLOBAL uint32_t *QD_RESTRICT cells,
                        QD_GLOBAL uint32_t *QD_RESTRICT texels)
{
  const int32_t x = qd_gid (), y = qd_gid_y (), block = x / QD_FLOW_BLOCK;
  QdFlowRun run = { sampling.cells, tables, nodes, marks };

  if (x >= resampling.width || y >= resampling.height)
    return;

  const QdFlowSeed seed = seeds[block * resampling.height + y];

  run.frame.point = qd_flow_find_point (sampling, block * QD_FLOW_BLOCK + QD_FLOW_BLOCK / 2, y);
  qd_flow_aim_run (&run, sampling.lens, run.frame.point);
  run.hit.triangle = seed.triangle;
  run.is_even = seed.is_even;
  run.start = seed.start;
  run.step = seed.step;
  run.clearance = seed.clearance;
  qd_flow_resample_cells_pixel (resampling, sampling, &run, x, y, cells, texels);
}

/* @target may be @texels itself. */
QD_KERNEL void
qd_flow_convolve (QdFlowPass pass,
                  QD_GLOBAL const uint32_t *QD_RESTRICT cells,
                  QD_GLOBAL const uint32_t *texels,
                  QD_GLOBAL uint32_t *target)
{
  const int32_t i = qd_gid (), j = qd_gid_y (), x = pass.rect.x + i, y = pass.rect.y + j;

  if (i < pass.rect.width && j < pass.rect.height)
    {
      const uint32_t texel = texels[y * pass.stride + x];

      target[pass.target_offset + j * pass.target_stride + i] =
          pass.is_main ? qd_flow_convolve_pixel (pass, cells, texel, x, y, 1)
                       : qd_flow_convolve_pixel (pass, cells, texel, x, y, 0);
    }
}

QD_KERNEL void
qd_flow_sharpen (QdFlowRect rect,
                 uint32_t stride,
                 uint32_t sharpness,
                 QD_GLOBAL const uint32_t *QD_RESTRICT texels,
                 QD_GLOBAL uint32_t *QD_RESTRICT cells)
{
  const int32_t i = qd_gid (), j = qd_gid_y (), at = (rect.y + j) * stride + rect.x + i;

  if (i < rect.width && j < rect.height)
    cells[at] = qd_flow_sharpen_pixel (cells[at], texels + at, stride, sharpness);
}

/* Turns @count texels from @first on into pixels. */
QD_KERNEL void
qd_flow_shade (QdFlowShading shading,
               QD_GLOBAL const uint32_t *QD_RESTRICT palette,
               QD_GLOBAL uint32_t *QD_RESTRICT picture,
               uint32_t first,
               uint32_t count)
{
  const uint32_t i = qd_gid ();

  if (i < count)
    picture[first + i] = qd_flow_shade_pixel (shading, palette, picture[first + i]);
}

/* The stages of line integral convolution on the CPU, a row at a time. */

#pragma once

#include "qd-cpu.h"
#include "qd-flow-globe-rules.h"
#include "qd-flow-run-rules.h"

typedef struct
{
  QdFlowResampling resampling;
  const QdFlowNode *nodes;
  const QdFlowTap *columns, *rows; /* of a cylindrical projection */
  QdFlowSphere sphere;             /* of an azimuthal one, like the tables */
  const float *tables;
  QdFlowSampling sampling; /* of a mesh or a curvilinear grid, like the run */
  QdFlowRun run;
  uint32_t *cells, *texels;
} QdFlowPlane;

/* The spots of a block of pixels, in the form that lets them all be found at once. If x and y lay
 * side by side, gcc 12 would fuse their products whatever it is told. */
typedef struct
{
  int32_t points[4][QD_FLOW_BLOCK];
  float ways[4][QD_FLOW_BLOCK];
} QdFlowSpots;

/* Of the picture's pixel @i to the right of (@x, @y). */
QD_FN void
qd_flow_set_spot (QdFlowSpots *spots, QdFlowLens lens, int x, int y, int i)
{
  const QdFlowSpot spot = qd_flow_find_spot (lens, x + i, y);

  spots->points[0][i] = spot.x;
  spots->points[1][i] = spot.y;
  spots->points[2][i] = spot.z;
  spots->points[3][i] = spot.is_shown;
  spots->ways[0][i] = spot.east_right;
  spots->ways[1][i] = spot.east_up;
  spots->ways[2][i] = spot.north_right;
  spots->ways[3][i] = spot.north_up;
}

QD_FN QdFlowPoint
qd_flow_point_of (const QdFlowSpots *spots, int i)
{
  return (QdFlowPoint){ spots->points[0][i], spots->points[1][i], spots->points[2][i],
                        spots->points[3][i] };
}

QD_FN void
qd_flow_start_spots (QdFlowRun *run, QdFlowLens lens, const QdFlowSpots *spots)
{
  qd_flow_start_block (run, lens, qd_flow_point_of (spots, 0),
                       qd_flow_point_of (spots, QD_FLOW_BLOCK / 2),
                       qd_flow_point_of (spots, QD_FLOW_BLOCK - 1));
}

typedef struct
{
  /* @scratch has room for one row of the grid. */
  void (*resample_row) (const QdFlowPlane *plane, int y, QdFlowNode *scratch);
  void (*resample_globe_row) (const QdFlowPlane *plane, int y);
  void (*resample_cells_row) (const QdFlowPlane *plane, int y);

  /* @row counts from the top of the pass's rectangle. @target may be the plane's own texels. */
  void (*convolve_row) (const QdFlowPlane *plane,
                        const QdFlowPass *pass,
                        uint32_t *target,
                        int row);

  /* Readies the cells from @first up to @end for @pass. */
  void (*sharpen_row) (const QdFlowPlane *plane, const QdFlowPass *pass, int first, int end);

  /* @pixels may be @texels itself. */
  void (*shade_row) (const QdFlowShading *shading,
                     const uint32_t *palette,
                     const uint32_t *texels,
                     uint32_t *pixels,
                     int width);

  void (*find_spots) (const QdFlowLens *lens, int x, int y, QdFlowSpots *spots);
} QdFlowDsp;

const QdFlowDsp *qd_flow_dsp (QdCpuLevel level);

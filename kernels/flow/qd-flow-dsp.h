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

  /* Of a run of pixels of the picture. */
  void (*find_spots) (const QdFlowLens *lens, int x, int y, QdFlowSpot *spots);
} QdFlowDsp;

const QdFlowDsp *qd_flow_dsp (QdCpuLevel level);

/* What a picture shows, and how its pixels sample the grid. */

#pragma once

#include "qd-flow-dsp.h"
#include "qd-flow-scale.h"
#include "qd-viewport.h"

/* The kernels keep coordinates, margins included, in 15 bits and sums in 31. */
#define QD_FLOW_MAX_SIDE 16384
#define QD_FLOW_MAX_STEPS 1000

/* A picture then spans 640 m, and a float places a regular grid's pixels no better than to one. */
#define QD_FLOW_MAX_ZOOM 20000

typedef enum
{
  QD_FLOW_EXACT,
  QD_FLOW_FAST,
} QdFlowMethod;

typedef struct
{
  QdExtent extent; /* in the plane of a cylindrical projection */
  QdSize size;
  int steps; /* pixels that a streamline is followed, each way */
  int passes;
  double top_speed; /* m/s at which the ripple is fastest */
  QdFlowMethod method;
  QdProjection projection;
  gboolean shows_scalar; /* otherwise the colours run from no speed to the top one */
  QdFlowScale scale;
  double ftle_days;    /* 0 unless the colours show FTLE */
  gboolean lacks_land; /* the files do not tell land from missing data, so there is no coast */
  gboolean is_mesh;
  gboolean is_shaded; /* convolve to the finished pixels of a still, in place of texels */
  gboolean is_grey;   /* only the texture is wanted */
  gboolean shows_mesh;
} QdFlowView;

/* Its frame is the picture's own pixels. */
static inline QdViewport
qd_flow_view_get_viewport (const QdFlowView *view)
{
  return (QdViewport){ { { 0, 0, view->size.width, view->size.height },
                         view->extent,
                         QD_AXIS_LONGITUDE,
                         QD_AXIS_LATITUDE },
                       view->projection };
}

/* The same for kernels. */
QdFlowLens qd_flow_view_get_lens (const QdFlowView *view);

/* Whether the picture's left edge continues its right one. */
gboolean qd_flow_view_wraps (const QdFlowView *view, const QdFlowGrid *grid);

/* For a plane of @size, its border included. */
QdFlowResampling
qd_flow_view_get_resampling (const QdFlowView *view, const QdFlowGrid *grid, QdSize size);

/* Of a mesh or a curvilinear grid, for a plane that starts at the picture's first pixel. */
QdFlowSampling qd_flow_view_get_sampling (const QdFlowView *view, const QdFlowGrid *grid);

/* The taps of a cylinder, with empty ones for both borders: of all its columns and @margin more on
 * either side, or of some @rows. */
void
qd_flow_fill_columns (const QdFlowView *view, const QdFlowGrid *grid, int margin, QdFlowTap *taps);
void
qd_flow_fill_rows (const QdFlowView *view, const QdFlowGrid *grid, QdRange rows, QdFlowTap *taps);

/* An azimuthal projection, from the border above the picture's first row, and its two index tables.
 */
QdFlowSphere qd_flow_view_get_sphere (const QdFlowView *view, const QdFlowGrid *grid);
void qd_flow_sphere_fill_tables (const QdFlowSphere *sphere, const QdFlowGrid *grid, float *tables);

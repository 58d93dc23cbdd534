/* Chooses the projection, the region and the size of a picture. */

#pragma once

#include "qd-flow-view.h"

typedef enum
{
  QD_FLOW_FIT_SERIES,
  QD_FLOW_FIT_VIEW,
} QdFlowScaleFit;

/* What is unset is chosen to suit the slice. */
typedef struct
{
  int projection;  /* QdProjectionKind */
  QdExtent extent; /* in the coordinates of the grid's ground */
  QdLonLat centre;
  double zoom, meridian;
  QdSize size;
  gboolean keeps_extent; /* a cylinder's is stretched over the size, and does not grow to fill it */

  int steps, passes;
  int method; /* QdFlowMethod */
  gboolean texture_only, shows_mesh;
  int scale_fit; /* QdFlowScaleFit */
  int colormap;  /* QdColormap */
  double max_speed;
  double range[2]; /* of any other colouring */
  double ftle_days;
} QdFlowViewParams;

/* A map, unless @grid lies round a pole. */
QdProjectionKind qd_flow_grid_suggest_projection (const QdFlowGrid *grid);

QdProjectionKind qd_flow_choose_projection (const QdFlowGrid *grid, const QdFlowViewParams *params);

/* Where all of @grid lies in the plane of a cylindrical projection. */
QdExtent qd_flow_grid_project_extent (const QdFlowGrid *grid, QdProjectionKind kind);

/* The azimuthal projection that shows all of @outline in a picture of @size, or as much as it can.
 */
QdProjection qd_flow_fit_azimuthal (QdProjectionKind kind, const GArray *outline, QdSize size);

/* Sets the projection, the extent and the size of @view. */
gboolean qd_flow_choose_region (QdFlowView *view,
                                const QdFlowGrid *grid,
                                const QdFlowViewParams *params,
                                QdJob *job,
                                GError **error);

/* The numbers that users know @region by. */
QdExtent qd_flow_get_coordinates (const QdGround *ground, QdExtent region);

/* The reverse of choosing: makes @params give what @viewport shows. */
void
qd_flow_pin_viewport (const QdViewport *viewport, const QdGround *ground, QdFlowViewParams *params);

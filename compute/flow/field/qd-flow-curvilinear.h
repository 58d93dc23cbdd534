/* A curvilinear grid: rows and columns of nodes that lie anywhere on the sphere. */

#pragma once

#include "qd-flow-grid.h"

/* The @nodes are NaN where they are not known. Such a grid is slow to make, so @known, which may be
 * NULL, is used again if it has the same nodes. */
QdFlowGrid *qd_flow_curvilinear_new (const QdFlowCoordinates *nodes,
                                     QdFlowGrid *known,
                                     int threads,
                                     GError **error);

/* Radians from east, anticlockwise, to the direction in which the columns are counted. */
double qd_flow_curvilinear_get_heading (const QdFlowGrid *grid, int column, int row);

/* 1 if the rows are counted anticlockwise from that direction, -1 if clockwise, 0 if unknown. */
int qd_flow_curvilinear_get_handedness (const QdFlowGrid *grid, int column, int row);

/* How far the user has panned and zoomed a map. */

#pragma once

#include "qd-view.h"

typedef struct
{
  double x, y; /* the centre, from that of the map's extent */
  double zoom; /* 1 fits the extent */
} QdCamera;

#define QD_CAMERA_FITTED ((QdCamera){ 0, 0, 1 })

/* The view of @map in @area. Moves @camera back if it has strayed out of the map's bounds. */
QdView qd_camera_lay_out (QdCamera *camera, const QdMap *map, const QdRect *area);

/* The particles that are afloat, counted in the cells of a regular grid. */

#pragma once

#include "qd-release.h"

typedef struct
{
  QdLonLat corner; /* in the south-west. It and the cell are in degrees, or a flat grid's metres */
  double cell;
  gsize columns, rows;
  guint *counts; /* row by row from that corner; free it with g_free () */
} QdDensity;

/* A @cell or an @extent that is unset suits the @cloud. */
gboolean qd_density_count (QdDensity *density,
                           const QdCloud *cloud,
                           const QdRelease *release,
                           double cell,
                           QdExtent extent,
                           GError **error);

/* The middle of a cell. */
QdLonLat qd_density_get_place (const QdDensity *density, gsize column, gsize row);

/* The area of a cell of that @row. */
double qd_density_get_km2 (const QdDensity *density, const QdGround *ground, gsize row);

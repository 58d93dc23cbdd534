/* The particles that are afloat at the end of a drift, counted in the cells of a regular grid. */

#pragma once

#include "qd-tracks.h"

typedef struct
{
  QdLonLat corner; /* in the south-west. It and the cell are in degrees, or a flat grid's metres */
  double cell;
  gsize columns, rows;
  guint *counts; /* row by row from that corner */
  double *km2;   /* of a cell of each row */
} QdDensity;

/* A @cell or an @extent that is unset suits the cloud. Clear @density also after a failure. */
gboolean qd_density_count (QdDensity *density,
                           const QdTracks *tracks,
                           double cell,
                           const QdExtent *extent,
                           GError **error);
void qd_density_clear (QdDensity *density);

/* The middle of a cell. */
QdLonLat qd_density_get_place (const QdDensity *density, gsize column, gsize row);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdDensity, qd_density_clear)

/* Counts the particles that are afloat at the end of a drift, in the cells of a regular grid. */

#pragma once

#include "qd-tracks.h"

/* @cell and @extent are in degrees or a flat grid's metres. Either may be unset, and then suits the
 * cloud. */
gboolean qd_density_save (const QdTracks *tracks,
                          double cell,
                          const QdExtent *extent,
                          const char *path,
                          GError **error);

/* Writes the numbers of a drift. */

#pragma once

#include "qd-tracks.h"

/* CSV or GeoJSON. */
gboolean qd_tracks_save_text (const QdTracks *tracks, const char *path, QdJob *job, GError **error);
gboolean
qd_tracks_save_netcdf (const QdTracks *tracks, const char *path, QdJob *job, GError **error);

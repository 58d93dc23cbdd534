/* Writes the numbers of a drift.  */

#pragma once

#include "qd-density.h"

typedef struct
{
  const QdTracks *tracks;
  QdTracksContent content;
  const QdDensity *density; /* NULL for other content */
  const char *path;
  QdJob *job;
} QdTracksFile;

/* CSV or GeoJSON. */
gboolean qd_tracks_save_text (const QdTracksFile *file, GError **error);
gboolean qd_tracks_save_netcdf (const QdTracksFile *file, GError **error);

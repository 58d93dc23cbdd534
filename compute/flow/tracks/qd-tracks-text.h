/* Writes tracks or beaching as CSV or GeoJSON. */

#pragma once

#include "qd-tracks.h"

/* Beaching is the end of each beached particle's track. */
gboolean qd_tracks_save_text (const QdTracks *tracks,
                              QdTracksContent content,
                              const char *path,
                              QdJob *job,
                              GError **error);

/* Writes the start of a FeatureCollection, with the notes. Features follow it, and then "]}". */
void qd_tracks_begin_geojson (const QdTracks *tracks, QdOutput *output);

/* "X,Y" for qd-digits.h. */
char *qd_digits_put_place (char *out, QdLonLat coordinates);

/* Draws a drift over its currents: the end as a figure, or all of it as a film. */

#pragma once

#include "qd-flow-film.h"
#include "qd-tracks.h"

/* What @film's view leaves open is framed on the drift. Its reader, slice and batch are not used.
 */
gboolean
qd_tracks_draw (const QdTracks *tracks, const QdFlowFilm *film, QdJob *job, GError **error);

/* Writes a film of a QdFlowModel, and is the card over the map that follows it: how far it is, the
 * chart of its lanes, and the policies side by side. It has the properties running and progress. */

#pragma once

#include <adwaita.h>

#define QD_TYPE_FLOW_FILM_PANEL (qd_flow_film_panel_get_type ())
G_DECLARE_FINAL_TYPE (QdFlowFilmPanel, qd_flow_film_panel, QD, FLOW_FILM_PANEL, AdwBin)

/* To a video or a folder. Does nothing while a film is being written. */
void qd_flow_film_panel_start (QdFlowFilmPanel *self, const char *path);
void qd_flow_film_panel_stop (QdFlowFilmPanel *self);

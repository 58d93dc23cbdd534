/* Plays the realisations of a simulation, on the camera and the colour scale of another map. Each
 * is drawn when it is due, so none is stored, and nothing is done while it is paused or hidden.
 *
 * The model's "playing" starts and stops it. Its own property "position" is such as "7 of 100". */

#pragma once

#include "qd-canvas.h"
#include "qd-model-view.h"

#define QD_TYPE_REALISATION_FILM (qd_realisation_film_get_type ())
G_DECLARE_FINAL_TYPE (QdRealisationFilm, qd_realisation_film, QD, REALISATION_FILM, QdModelView)

/* Call it whenever the view of @map changes. Moving the film moves @map in turn. */
void qd_realisation_film_follow (QdRealisationFilm *self, QdCanvas *map);

/* Of the realisation on show, from 1. */
int qd_realisation_film_get_number (QdRealisationFilm *self);

/* Pauses, and goes round at either end. */
void qd_realisation_film_step (QdRealisationFilm *self, int distance);

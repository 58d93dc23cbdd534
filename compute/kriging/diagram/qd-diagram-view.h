/* Draws a diagram from where a camera stands, for the window and for exported pages alike. */

#pragma once

#include "qd-diagram.h"

/* The margins of the frame, which leave room for the title and the colour bar. */
#define QD_DIAGRAM_MARGIN 16
#define QD_DIAGRAM_TITLE_ROOM 46
#define QD_DIAGRAM_BAR_ROOM 108

typedef struct
{
  double turn; /* the bearing along which it looks, in radians */
  double tilt; /* how far it looks down */
  double zoom;
} QdOrbit;

/* From the option "camera", which may be empty, and back. */
QdOrbit qd_orbit_from_numbers (const QdNumbers *numbers);
QdNumbers qd_orbit_to_numbers (QdOrbit orbit);

QdMeshProjection qd_diagram_project (const QdDiagram *diagram, QdOrbit orbit, const QdRect *area);

/* All but the meshes: the box with its axes, the title and the colour bar. */
void qd_diagram_draw_frame (const QdDiagram *diagram,
                            const QdMeshProjection *projection,
                            cairo_t *cr,
                            const QdTheme *theme);

/* A QdDrawFunc for all of a diagram, from its own camera. The meshes become an image. */
void qd_diagram_draw_page (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data);

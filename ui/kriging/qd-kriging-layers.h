/* What lies in the frame of the kriging map, as textures that GTK slides and scales: the land, the
 * cells, the contours and samples, and the insets. */

#pragma once

#include "qd-canvas.h"
#include "qd-gl-layer.h"
#include "qd-kriging-map-gl.h"
#include "qd-kriging-stages.h"

/* Starts out zeroed but for the shader's name. Each texture is NULL when it must be made again. */
typedef struct
{
  QdScene *scene; /* NULL without a figure */
  QdGlLayer gl;
  QdHeldValues held;
  GdkTexture *land, *cells, *picture, *insets;
  QdView insets_view;
  const QdTheme *insets_theme;
} QdKrigingLayers;

void qd_kriging_layers_clear (QdKrigingLayers *layers);

/* Returns whether the title or the colour bar has changed. */
gboolean qd_kriging_layers_set_scene (QdKrigingLayers *layers, QdScene *scene);

/* Fails if the figure has no colours, and the shader cannot give it any. */
gboolean
qd_kriging_layers_append (QdKrigingLayers *layers, GtkSnapshot *snapshot, QdCanvas *canvas);

/* The rest of the canvas: what lies under and round the textures, and the read-out. */
void qd_kriging_layers_draw (const QdKrigingLayers *layers,
                             cairo_t *cr,
                             QdCanvas *canvas,
                             const QdTheme *theme);
char *qd_kriging_layers_describe (const QdKrigingLayers *layers,
                                  QdCanvas *canvas,
                                  double pixel_x,
                                  double pixel_y);

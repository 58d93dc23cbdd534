/* A figure as a lit surface. A drag or the arrow keys turn it; the wheel zooms.
 *
 * Signal: unavailable (const char *reason), once it is shown and finds no OpenGL. */

#pragma once

#include "qd-canvas.h"
#include "qd-kriging-figure.h"
#include "qd-model.h"

#define QD_TYPE_RELIEF (qd_relief_get_type ())
G_DECLARE_FINAL_TYPE (QdRelief, qd_relief, QD, RELIEF, AdwBin)

/* @model holds the camera, and must outlive the widget. */
QdRelief *qd_relief_new (QdModel *model);

/* @figure must outlive its time here. NULL shows nothing. */
void qd_relief_set_figure (QdRelief *self, const QdKrigingFigure *figure);

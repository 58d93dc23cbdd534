/* Draws a figure as a lit surface, in OpenGL 3.3 or OpenGL ES 3.0. Every call needs the context to
 * be current. */

#pragma once

#include "qd-kriging-figure.h"

typedef struct _QdReliefGl QdReliefGl;

typedef struct
{
  float camera[4][4]; /* column by column, from the box to clip space */
  float box[3];       /* its sides. The origin is the middle of its floor. */
  float light[3], eye[3];
  double low, high; /* the values at its floor and its top */
} QdReliefScene;

QdReliefGl *qd_relief_gl_new (GError **error);
void qd_relief_gl_free (QdReliefGl *gl);

void qd_relief_gl_load (QdReliefGl *gl, const QdKrigingFigure *figure, const QdReliefScene *scene);

/* Into the bound framebuffer's viewport, on a clear background. */
void qd_relief_gl_draw (QdReliefGl *gl, const QdReliefScene *scene);

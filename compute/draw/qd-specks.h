/* Fills squares of one unit, by the thousand. Where they are whole pixels it blends them in
 * itself, with cairo's result: cairo takes far longer over each, and makes threads wait for each
 * other meanwhile. */

#pragma once

#include "qd-paint.h"

typedef struct
{
  cairo_t *cr;
  cairo_surface_t *image; /* NULL where cairo must draw them */
  int scale, x, y;        /* the side of a square and the origin, in pixels */
  cairo_rectangle_int_t clip;
} QdSpecks;

/* The clip of @cr must be a rectangle. It and the matrix must stay as they are until the end. */
QdSpecks qd_specks_begin (cairo_t *cr);
void qd_specks_add (const QdSpecks *specks, int x, int y, QdColor color);
void qd_specks_end (const QdSpecks *specks);

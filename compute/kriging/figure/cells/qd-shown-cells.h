/* One quantity of a surface's cells, as the pixels of a picture and as a field for contours. */

#pragma once

#include "qd-contours.h"
#include "qd-kriging-fade.h"

typedef struct
{
  const QdKrigingSurface *surface;
  const QdKrigingUnits *units;
  QdQuantity quantity;
  QdFade fade;
  int threads;

  /* With this, the cells just outside the boundary repeat those inside, so that a picture which is
   * clipped to the boundary has no gaps along it. */
  const guint8 *is_inside;
} QdShownCells;

/* Where the cells go: each gets a pixel of the image, or else a value and an opacity. */
typedef struct
{
  cairo_surface_t *image;
  float *values; /* 0 and 1 are the ends of the colour bar */
  guint8 *opacities;
} QdCellPixels;

/* Also sets the extremes of @bar to those of the cells that can be seen. */
void qd_shown_cells_colour (const QdShownCells *shown, QdColorbar *bar, const QdCellPixels *pixels);

/* The mean of the cells in each part of the grid, or NaN where they are empty or faded. */
QdContourField qd_shown_cells_coarsen (const QdShownCells *shown);

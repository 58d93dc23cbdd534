/* A region in map coordinates, and a size in cells or pixels. */

#pragma once

#include "qd-base.h"

/* The outer edges of a region in its own units. All NaN means "not chosen". */
typedef struct
{
  double x_min, y_min, x_max, y_max;
} QdExtent;

typedef struct
{
  int width, height;
} QdSize;

#define QD_EXTENT_UNSET ((QdExtent){ NAN, NAN, NAN, NAN })

static inline gboolean
qd_extent_is_set (const QdExtent *extent)
{
  return !isnan (extent->x_min);
}

static inline double
qd_extent_width (const QdExtent *extent)
{
  return extent->x_max - extent->x_min;
}

static inline double
qd_extent_height (const QdExtent *extent)
{
  return extent->y_max - extent->y_min;
}

static inline gboolean
qd_extent_equal (const QdExtent *a, const QdExtent *b)
{
  return a->x_min == b->x_min && a->y_min == b->y_min && a->x_max == b->x_max
         && a->y_max == b->y_max;
}

/* Grid cells are numbered from the north-west corner. */
static inline double
qd_extent_column_centre (const QdExtent *extent, int column, int columns)
{
  return extent->x_min + (column + 0.5) * qd_extent_width (extent) / columns;
}

static inline double
qd_extent_row_centre (const QdExtent *extent, int row, int rows)
{
  return extent->y_max - (row + 0.5) * qd_extent_height (extent) / rows;
}

/* The same meridian as @longitude, in [@west, @west + 360). */
static inline double
qd_longitude_from (double longitude, double west)
{
  return longitude - 360 * floor ((longitude - west) / 360);
}

/* Lines of equal value over a grid. */

#pragma once

#include "qd-extent.h"
#include "qd-plot.h"

/* Values at the centres of the cells, in rows from north to south. Lines stop at NaN. */
typedef struct
{
  double *values;
  QdSize size;
  QdExtent extent;
} QdContourField;

typedef struct
{
  guint first, n_points;
  int level; /* the number of its tick */
} QdContour;

typedef struct
{
  QdTicks levels;
  GArray *lines;  /* of QdContour */
  GArray *points; /* of QdPoint. A closed line ends with its first. */
} QdContours;

/* Each thread traces one level at a time, and takes a byte for each cell. */
QdContours *qd_contours_trace (const QdContourField *field, QdTicks levels, int threads);
void qd_contours_free (QdContours *contours);

/* The most memory that one thread takes to trace them. */
gsize qd_contours_bound_bytes (const QdContourField *field, QdTicks levels);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdContours, qd_contours_free)

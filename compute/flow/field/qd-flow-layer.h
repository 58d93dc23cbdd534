/* One level of the water at some nodes of a grid: what a probe or a section needs. */

#pragma once

#include "qd-flow-lattice.h"

/* Of a staggered grid's cell. What the file does not give is NaN. */
typedef struct
{
  float speed; /* towards the next column or row */
  float thickness_m, width_m;
} QdFlowFace;

typedef struct
{
  int n;
  int *indices; /* into a field's nodes */

  /* The caller's room for what is read. A node's scalar is the thickness of its layer, in metres.
   * The faces are those before and after its column, and then its row. */
  QdFlowNode *nodes;
  guint8 *marks;
  QdFlowFace (*faces)[4]; /* NULL to read no thickness either */

  gboolean has_thickness; /* the levels together make up the water column */
  double top_m;           /* the depth at which the layer starts, if that is the same everywhere */
  const char *note;       /* what was assumed for those sizes, or NULL; not yet translated */
} QdFlowLayer;

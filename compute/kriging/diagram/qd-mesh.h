/* Triangles in space, and the parallel projection that shows them. OpenGL and the software
 * renderer both take these. */

#pragma once

#include "qd-alloc.h"
#include "qd-plot.h"

/* A surface that faces away from the light keeps the first share of its colour, and gains up to the
 * second as it turns towards it. */
#define QD_AMBIENT_LIGHT 0.56
#define QD_DIRECT_LIGHT 0.54

typedef struct
{
  float position[3];
  float normal[3]; /* of length 1, or 0 for a surface that is not shaded */
  float texel[2];  /* from 0 to 1, across and down the texture */
  guint32 color;   /* 0xAARRGGBB, not premultiplied. It multiplies the texture. */
} QdVertex;

typedef struct
{
  QdVertex *vertices;
  guint *corners; /* three vertices for each triangle */
  guint n_vertices, n_corners;
  cairo_surface_t *texture; /* or NULL. Where it is less than half opaque, nothing is drawn. */
} QdMesh;

/* Makes room in an empty mesh. */
gboolean qd_mesh_reserve (QdMesh *mesh, gsize n_vertices, gsize n_quads, GError **error);
void qd_mesh_clear (QdMesh *mesh);

/* The colour of @value for a vertex. The extremes of @bar then take in that value. */
guint32 qd_vertex_color (QdColorbar *bar, double value, double brightness);

/* The four vertices go round it. */
void qd_mesh_add_quad (QdMesh *mesh, guint a, guint b, guint c, guint d);

typedef struct
{
  /* The last element of each is added. They give a position's x and y in the logical pixels of the
   * frame, from its top left corner, and its depth, which is within ±1. */
  float rows[3][4];
  float light[3];
  QdRect frame;
} QdMeshProjection;

static inline float
qd_mesh_projection_apply (const QdMeshProjection *projection, int row, const float position[3])
{
  const float *factors = projection->rows[row];

  return factors[0] * position[0] + factors[1] * position[1] + factors[2] * position[2]
         + factors[3];
}

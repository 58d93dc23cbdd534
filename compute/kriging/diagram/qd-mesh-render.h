/* Draws meshes without OpenGL. */

#pragma once

#include "qd-mesh.h"

/* The frame's picture on a clear background, at @scale pixels to the unit. Meshes that are not
 * opaque must come last, and from the back to the front. */
cairo_surface_t *qd_meshes_render (const QdMesh *meshes,
                                   guint n_meshes,
                                   const QdMeshProjection *projection,
                                   double scale,
                                   int threads,
                                   GError **error);

/* Draws the meshes of a diagram in OpenGL 3.3 or OpenGL ES 3.0. Every call needs the context to be
 * current. */

#pragma once

#include "qd-diagram.h"

typedef struct _QdMeshGl QdMeshGl;

QdMeshGl *qd_mesh_gl_new (GError **error);
void qd_mesh_gl_free (QdMeshGl *gl);

void qd_mesh_gl_load (QdMeshGl *gl, const QdDiagram *diagram);

/* Into the bound framebuffer's viewport, on a clear background. */
void qd_mesh_gl_draw (QdMeshGl *gl, const QdMeshProjection *projection);

/* Gives up the multisample buffers until the next drawing. */
void qd_mesh_gl_rest (QdMeshGl *gl);

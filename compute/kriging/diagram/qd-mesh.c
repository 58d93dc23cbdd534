#include "qd-mesh.h"

gboolean
qd_mesh_reserve (QdMesh *mesh, gsize n_vertices, gsize n_quads, GError **error)
{
  return (mesh->vertices = qd_try_alloc_unfilled (n_vertices + 1, sizeof (QdVertex), error)) != NULL
         && (mesh->corners = qd_try_alloc_unfilled (6 * n_quads + 1, sizeof (guint), error))
                != NULL;
}

void
qd_mesh_clear (QdMesh *mesh)
{
  g_free (mesh->vertices);
  g_free (mesh->corners);
  cairo_surface_destroy (mesh->texture);
}

guint32
qd_vertex_color (QdColorbar *bar, double value, double brightness)
{
  const QdColor color = qd_colorbar_get_color (bar, value);
  const double gain = 255 * brightness;

  bar->lowest = fmin (bar->lowest, value);
  bar->highest = fmax (bar->highest, value);
  return 0xFF000000 | (guint32) (gain * color.red) << 16 | (guint32) (gain * color.green) << 8
         | (guint32) (gain * color.blue);
}

void
qd_mesh_add_quad (QdMesh *mesh, guint a, guint b, guint c, guint d)
{
  const guint corners[] = { a, b, c, a, c, d };

  memcpy (mesh->corners + mesh->n_corners, corners, sizeof corners);
  mesh->n_corners += G_N_ELEMENTS (corners);
}

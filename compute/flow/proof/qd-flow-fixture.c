/* What the checks and the benchmarks share. */

#include "qd-flow-proof.h"

#include "qd-flow-curvilinear.h"
#include "qd-flow-mesh.h"

/* Cuts each cell between @nodes along one diagonal or the other. */
static QdFlowGrid *
make_mesh (const QdFlowCoordinates *nodes, gboolean has_faces, int threads, GError **error)
{
  const int columns = nodes->columns, n = columns * nodes->rows;
  g_autofree int *corners = g_new (int, 6 * (gsize) n);
  QdFlowFaces faces = { n, 0, 3, nodes->longitudes, nodes->latitudes, corners, has_faces };

  for (int i = 0; i < n - columns; i++)
    if ((i + 1) % columns != 0 && !(has_faces && qd_flow_hash (i) % 16 == 0))
      {
        const int flip = qd_flow_hash (i) >> 31;

        memcpy (corners + 3 * (gsize) faces.n_faces,
                (int[]){ i, i + 1, i + columns + flip, i + columns, i + columns + 1, i + !flip },
                sizeof (int[6]));
        faces.n_faces += 2;
      }
  return qd_flow_mesh_new (&faces, NULL, threads, error);
}

QdFlowGrid *
qd_flow_make_grid (QdFlowFixture kind, QdSize size, QdExtent extent, int threads, GError **error)
{
  const gsize n = (gsize) size.width * size.height;
  g_autofree double *longitudes = g_new (double, n), *latitudes = g_new (double, n);
  const QdFlowCoordinates nodes = { size.width, size.height, kind == QD_FLOW_REGULAR, longitudes,
                                    latitudes };

  for (gsize i = 0; i < n; i++)
    {
      const int column = i % size.width, row = i / size.width;
      const double x = 2.0 * column / (size.width - 1) - 1, y = 2.0 * row / (size.height - 1) - 1;
      const double shrink = kind >= QD_FLOW_UNEVEN_MESH ? pow (MAX (fabs (x), fabs (y)), 1.5) : 1,
                   bend = kind == QD_FLOW_REGULAR ? 0 : 0.1 * (1 - x * x) * (1 - y * y);

      longitudes[i] = extent.x_min + (1 + shrink * (x + bend)) / 2 * qd_extent_width (&extent);
      latitudes[kind == QD_FLOW_REGULAR ? (gsize) row : i] =
          extent.y_min + (1 + shrink * (y + bend * x)) / 2 * qd_extent_height (&extent);
    }
  return kind == QD_FLOW_REGULAR ? qd_flow_grid_new (&nodes, error)
         : kind == QD_FLOW_CURVILINEAR
             ? qd_flow_curvilinear_new (&nodes, NULL, threads, error)
             : make_mesh (&nodes, kind == QD_FLOW_UNEVEN_FACES, threads, error);
}

/* Eddies some five degrees across, bent by a slower wave and carried by a current. */
QdFlowField *
qd_flow_make_eddies_on (QdFlowGrid *grid, double shift, QdJob *job, GError **error)
{
  QdFlowField *field = grid != NULL ? qd_flow_field_new (grid, job, error) : NULL;

  if (field == NULL)
    return NULL;

  for (gsize at = 0; at < qd_flow_lattice_count (&field->native); at++)
    {
      const QdLonLat place = qd_flow_grid_get_place (grid, at);
      const double i = 6 * place.longitude, j = 6 * (place.latitude - grid->extent.y_min) - 0.5;
      const double x = shift + i / 9 + 0.7 * sin (j / 23), y = j / 8 + 0.7 * sin (i / 31);

      field->native.nodes[at] =
          (QdFlowNode){ sin (x) * cos (y) + 0.2, -cos (x) * sin (y), .wetness = 1 };
    }
  qd_flow_field_finish (field, FALSE);
  return field;
}

QdFlowField *
qd_flow_make_eddies (QdSize size, double shift, QdJob *job, GError **error)
{
  const QdExtent nodes = { 0, -size.height / 12.0, (size.width - 1) / 6.0,
                           (size.height - 2) / 12.0 };
  g_autoptr (QdFlowGrid) grid = qd_flow_make_grid (QD_FLOW_REGULAR, size, nodes, 1, error);

  return qd_flow_make_eddies_on (grid, shift, job, error);
}

GBytes *
qd_flow_convolve_bytes (const QdFlowField *field,
                        const QdFlowView *view,
                        QdJob *job,
                        GError **error)
{
  const gsize size = sizeof (guint32) * view->size.width * view->size.height;
  guint32 *texels = qd_flow_convolve (field, view, job, error);

  return texels != NULL ? g_bytes_new_with_free_func (texels, size, qd_memory_free, texels) : NULL;
}

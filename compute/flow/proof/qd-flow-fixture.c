/* What the checks and the benchmarks share. */

#include "qd-flow-proof.h"

/* Eddies some thirty cells across, bent by a slower wave and carried by a current. */
QdFlowField *
qd_flow_make_eddies (QdSize size, double shift, QdJob *job, GError **error)
{
  g_autofree double *longitudes = g_new (double, size.width),
                    *latitudes = g_new (double, size.height);
  const QdFlowCoordinates axes = { size.width, size.height, TRUE, longitudes, latitudes };
  g_autoptr (QdFlowGrid) grid = NULL;
  QdFlowField *field;

  for (int i = 0; i < size.width; i++)
    longitudes[i] = i / 6.0;
  for (int j = 0; j < size.height; j++)
    latitudes[j] = (j - size.height / 2.0) / 6;

  grid = qd_flow_grid_new (&axes, error);
  field = grid != NULL ? qd_flow_field_new (grid, job, error) : NULL;
  if (field == NULL)
    return NULL;

  for (int j = 0; j < size.height; j++)
    for (int i = 0; i < size.width; i++)
      {
        const double x = shift + i / 9.0 + 0.7 * sin (j / 23.0), y = j / 8.0 + 0.7 * sin (i / 31.0);

        field->native.nodes[j * size.width + i] =
            (QdFlowNode){ sin (x) * cos (y) + 0.2, -cos (x) * sin (y), .wetness = 1 };
      }
  qd_flow_field_finish (field, FALSE);
  return field;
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

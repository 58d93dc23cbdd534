/* Answers a request: for a field, or for some nodes, of which only the rows are read. */

#include "qd-flow-file-private.h"

#include "qd-flow-curvilinear.h"
#include "qd-flow-thickness.h"

static void
swap_faces (QdFlowFace faces[2])
{
  const QdFlowFace first = faces[0];

  faces[0] = faces[1];
  faces[1] = first;
}

/* A regular grid may be stored backwards, and the components of another may point against the order
 * of its columns or its rows. */
static void
orient_faces (const QdFlowFile *file, const int cell[2], const float speeds[4], QdFlowFace faces[4])
{
  const QdFlowGrid *grid = file->geometry.grid;
  double signs[] = { 1, 1 };

  if (!qd_flow_grid_is_regular (grid))
    {
      const double heading = qd_flow_curvilinear_get_heading (grid, cell[0], cell[1]);
      const float *x_axis =
          file->rotation.x_axes != NULL
              ? file->rotation.x_axes[(gsize) cell[1] * file->geometry.count[0] + cell[0]]
              : (const float[]){ 1, 0 };

      signs[0] = copysign (1, x_axis[0] * cos (heading) + x_axis[1] * sin (heading));
      signs[1] = (qd_flow_curvilinear_get_handedness (grid, cell[0], cell[1]) < 0)
                         == file->rotation.is_mirrored
                     ? signs[0]
                     : -signs[0];
    }
  for (int f = 0; f < 4; f++)
    faces[f].speed = signs[f / 2] * speeds[f];

  if (qd_flow_grid_is_regular (grid) && grid->x.stored_at[1] == grid->x.stored_at[0] - 1)
    swap_faces (faces);
  if (qd_flow_grid_is_regular (grid) && grid->y.stored_at[1] < grid->y.stored_at[0])
    swap_faces (faces + 2);
}

static gboolean
read_layer (const QdFlowFile *file, int time, const QdFlowRequest *request, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = qd_netcdf_lock ();
  const QdFlowGeometry *geometry = &file->geometry;
  const QdFlowGrid *grid = geometry->grid;
  const int columns = geometry->centres.topology != NULL ? 1 : grid->columns;
  QdFlowLayer *layer = request->layer;
  g_autofree int (*cells)[2] = g_malloc_n (layer->n, sizeof *cells);
  g_auto (QdFlowCurrents) currents = { { time, request->level, G_MAXINT, .threads = 1 },
                                       .keeps_faces = layer->faces != NULL };
  int last_row = 0;

  for (int i = 0; i < layer->n; i++)
    {
      cells[i][0] = qd_flow_find_stored (grid, &grid->x, layer->indices[i] % columns);
      cells[i][1] = qd_flow_find_stored (grid, &grid->y, layer->indices[i] / columns);
      currents.strip.first_row = MIN (currents.strip.first_row, cells[i][1]);
      last_row = MAX (last_row, cells[i][1]);
    }
  currents.strip.n_rows = last_row + 1 - currents.strip.first_row;
  if (!qd_flow_file_read_currents (file, &currents, error)
      || (layer->faces != NULL
          && !qd_flow_read_thickness (geometry, file->metadata, currents.strip, cells, layer,
                                      error)))
    return FALSE;

  for (int i = 0; i < layer->n; i++)
    {
      const gsize at =
          (gsize) (cells[i][1] - currents.strip.first_row) * geometry->count[0] + cells[i][0];
      const gboolean is_dry = isnan (currents.east.values[at]);

      layer->nodes[i] = is_dry ? (QdFlowNode){ 0 }
                               : (QdFlowNode){ currents.east.values[at], currents.north.values[at],
                                               1, layer->nodes[i].scalar };
      layer->marks[i] = is_dry ? qd_flow_file_mark_dry (file, &currents, at) : 0;
      if (request->land != NULL)
        qd_flow_land_mask_apply_at (
            request->land, layer->indices[i],
            currents.is_masked || geometry->centres.topology != NULL ? NAN : file->still_speed,
            &layer->nodes[i], &layer->marks[i]);
      if (layer->faces != NULL && geometry->is_staggered)
        orient_faces (file, cells[i], currents.faces[at], layer->faces[i]);
    }
  return TRUE;
}

gboolean
qd_flow_file_read (const QdFlowFile *file,
                   int time,
                   QdFlowRequest *request,
                   QdJob *job,
                   GError **error)
{
  const int *count = file->geometry.count;
  const QdFlowStrip all = { time, request->level, 0, count[1],
                            qd_flow_limit_threads (qd_job_get_threads (job),
                                                   (gsize) count[0] * count[1]) };

  if (request->layer != NULL)
    return read_layer (file, time, request, error);
  request->field = qd_flow_file_read_field (file, all, request->scalar, job, error);
  return request->field != NULL;
}

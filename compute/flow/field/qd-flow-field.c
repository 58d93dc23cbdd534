#include "qd-flow-field.h"

#include "qd-flow-mesh.h"
#include "qd-flow-neighbours.h"

/* What pictures sample comes from the job, which pins it for a device. */
QdFlowField *
qd_flow_field_new (QdFlowGrid *grid, QdJob *job, GError **error)
{
  const QdFlowFaces *faces = qd_flow_mesh_get_faces (grid);
  g_autoptr (QdFlowField) field = g_atomic_rc_box_new (QdFlowField);

  *field = (QdFlowField){ g_atomic_rc_box_acquire (grid),
                          { grid->columns, grid->rows, grid->is_periodic,
                            .threads = qd_job_get_threads (job) },
                          .stamp = qd_stamp_new (),
                          .min_scalar = NAN,
                          .max_scalar = NAN };
  field->raster = field->native;
  field->raster.columns = faces != NULL ? faces->n_nodes : grid->columns;
  field->native.nodes = field->raster.nodes =
      qd_job_alloc (job, qd_flow_lattice_count (&field->raster), sizeof (QdFlowNode), error);
  if (faces != NULL && field->raster.nodes != NULL)
    {
      if ((field->triangle_marks = qd_job_alloc (job, grid->cells->n_triangles, 1, error)) == NULL)
        return NULL;
      if (faces->has_face_values)
        field->native.nodes = qd_memory_new (faces->n_faces * sizeof (QdFlowNode), NULL, error);
    }
  return field->native.nodes != NULL ? g_steal_pointer (&field) : NULL;
}

static void
clear_field (gpointer data)
{
  QdFlowField *field = data;

  if (field->native.nodes != field->raster.nodes)
    qd_memory_free (field->native.nodes);
  qd_memory_free (field->raster.nodes);
  qd_memory_free (field->triangle_marks);
  g_free (field->native.marks);
  qd_flow_grid_unref (field->grid);
}

void
qd_flow_field_unref (QdFlowField *field)
{
  g_atomic_rc_box_release_full (field, clear_field);
}

static void
find_scalar_range (QdFlowField *field)
{
  const QdFlowLattice *lattice = &field->native;
  float low = INFINITY, high = -INFINITY;

  for (gsize i = 0; i < qd_flow_lattice_count (lattice); i++)
    if (qd_flow_lattice_has_scalar (lattice, i))
      {
        low = MIN (low, lattice->nodes[i].scalar);
        high = MAX (high, lattice->nodes[i].scalar);
      }
  field->min_scalar = low <= high ? low : NAN;
  field->max_scalar = low <= high ? high : NAN;
}

/* Returns the kinds of marks that need drawing. */
static guint8
count_marks (QdFlowField *field)
{
  const guint8 *marks = field->native.marks;
  const gsize n = marks != NULL ? qd_flow_lattice_count (&field->native) : 0;
  guint8 kinds = 0;

#pragma omp simd reduction(| : kinds)
  for (gsize i = 0; i < n; i++)
    kinds |= marks[i];

  field->has_land = (kinds & QD_FLOW_LAND) != 0;
  for (gsize i = 0; (kinds & ~QD_FLOW_LAND) != 0 && i < n; i++)
    {
      field->gap_cells += (marks[i] & QD_FLOW_GAP) != 0;
      field->flagged_cells += (marks[i] & QD_FLOW_FLAGGED) != 0;
      field->no_scalar_cells += (marks[i] & QD_FLOW_NO_SCALAR) != 0;
    }
  return kinds & (QD_FLOW_GAP | QD_FLOW_NO_SCALAR);
}

void
qd_flow_field_finish (QdFlowField *field, gboolean wants_vorticity)
{
  QdFlowLattice *native = &field->native;
  const guint8 kinds = count_marks (field);
  double middle;

  if (kinds == 0)
    g_clear_pointer (&native->marks, g_free);
  if (wants_vorticity)
    (qd_flow_grid_is_regular (field->grid) ? qd_flow_lattice_fill_vorticity
                                           : qd_flow_fit_vorticity) (native, field->grid);
  if (field->has_variable || wants_vorticity)
    find_scalar_range (field);

  middle = isnan (field->min_scalar) ? 0 : (field->min_scalar + field->max_scalar) / 2;
  if (qd_flow_grid_is_mesh (field->grid))
    {
      qd_flow_mesh_fill_nodes (field->grid, native, &field->raster, middle);
      qd_flow_mesh_mark_triangles (field->grid, native, field->triangle_marks);
      return;
    }
  if (kinds != 0)
    qd_flow_lattice_spread_marks (native, kinds, middle);
  qd_flow_lattice_shape_coast (native);
}

QdFlowField *
qd_flow_field_blend (const QdFlowField *from,
                     const QdFlowField *to,
                     double amount,
                     QdJob *job,
                     GError **error)
{
  QdFlowField *blend = qd_flow_field_new (from->grid, job, error);

  if (blend == NULL)
    return NULL;

  blend->max_speed = qd_flow_lattice_blend (&blend->native, &from->native, &to->native, amount);
  if (blend->raster.nodes != blend->native.nodes)
    qd_flow_lattice_blend (&blend->raster, &from->raster, &to->raster, amount);
  if (qd_flow_grid_is_mesh (blend->grid))
    qd_flow_mesh_mark_triangles (blend->grid, &blend->native, blend->triangle_marks);

  blend->wet_cells = from->wet_cells;
  blend->gap_cells = MAX (from->gap_cells, to->gap_cells);
  blend->no_scalar_cells = MAX (from->no_scalar_cells, to->no_scalar_cells);
  blend->has_variable = from->has_variable;
  if (!isnan (from->max_scalar))
    find_scalar_range (blend);
  return blend;
}

QdFlowNode
qd_flow_field_probe (const QdFlowField *field, QdLonLat place)
{
  QdFlowStencil stencil;

  return qd_flow_grid_locate (field->grid, place, &stencil)
             ? qd_flow_lattice_sample (&field->native, &stencil)
             : QD_FLOW_NO_CURRENT;
}

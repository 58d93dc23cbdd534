#include "qd-flow-field.h"

QdFlowField *
qd_flow_field_new (QdFlowGrid *grid, QdJob *job, GError **error)
{
  g_autoptr (QdFlowField) field = g_atomic_rc_box_new (QdFlowField);

  *field = (QdFlowField){ g_atomic_rc_box_acquire (grid),
                          .raster = { grid->x.count, grid->y.count, grid->x.is_periodic,
                                      .threads = qd_job_get_threads (job) },
                          .stamp = qd_stamp_new (), .min_scalar = NAN, .max_scalar = NAN };
  field->raster.nodes =
      qd_job_alloc (job, qd_flow_lattice_count (&field->raster), sizeof (QdFlowNode), error);
  field->native = field->raster;
  if (!qd_flow_grid_is_regular (grid) && field->raster.nodes != NULL)
    {
      field->native = (QdFlowLattice){ grid->columns, grid->rows, grid->is_periodic,
                                       .threads = field->raster.threads };
      field->native.nodes =
          qd_memory_new (qd_flow_lattice_count (&field->native) * sizeof (QdFlowNode), NULL, error);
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
  if (field->native.marks != field->raster.marks)
    g_free (field->native.marks);
  g_free (field->raster.marks);
  qd_flow_grid_unref (field->grid);
}

void
qd_flow_field_unref (QdFlowField *field)
{
  g_atomic_rc_box_release_full (field, clear_field);
}

static void
find_scalar_range (QdFlowField *field, const QdFlowLattice *lattice)
{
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
  const guint8 kinds = count_marks (field);

  if (field->has_variable)
    find_scalar_range (field, &field->native);
  if (kinds != 0)
    qd_flow_lattice_spread_marks (
        &field->native, kinds,
        isnan (field->min_scalar) ? 0 : (field->min_scalar + field->max_scalar) / 2);
  else
    g_clear_pointer (&field->native.marks, g_free);

  qd_flow_lattice_shape_coast (&field->native, TRUE);
  if (qd_flow_grid_is_regular (field->grid))
    field->raster = field->native;
  else
    qd_flow_lattice_resample (&field->raster, &field->native, field->grid->lookup);

  if (wants_vorticity)
    {
      qd_flow_lattice_fill_vorticity (&field->raster, field->grid);
      find_scalar_range (field, &field->raster);
    }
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

  blend->max_speed = qd_flow_lattice_blend (&blend->raster, &from->raster, &to->raster, amount);
  if (!qd_flow_grid_is_regular (from->grid))
    blend->max_speed = qd_flow_lattice_blend (&blend->native, &from->native, &to->native, amount);
  else
    blend->native.marks = blend->raster.marks;

  blend->wet_cells = from->wet_cells;
  blend->gap_cells = MAX (from->gap_cells, to->gap_cells);
  blend->no_scalar_cells = MAX (from->no_scalar_cells, to->no_scalar_cells);
  blend->has_variable = from->has_variable;
  if (!isnan (from->max_scalar))
    find_scalar_range (blend, blend->has_variable ? &blend->native : &blend->raster);
  return blend;
}

QdFlowNode
qd_flow_field_probe (const QdFlowField *field, QdLonLat place)
{
  const QdFlowGrid *grid = field->grid;
  QdFlowNode node;
  double x, y;

  if (!grid->kind->locate (grid, place, &x, &y))
    return QD_FLOW_NO_CURRENT;

  node = qd_flow_lattice_sample (&field->native, x, y);
  if (!qd_flow_grid_is_regular (grid) && !field->has_variable)
    node.scalar =
        qd_flow_lattice_sample (&field->raster, qd_flow_grid_find_column (grid, place.longitude),
                                qd_flow_grid_find_row (grid, place.latitude))
            .scalar;
  return node;
}

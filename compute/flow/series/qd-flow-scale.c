#include "qd-flow-scale.h"

#include "qd-flow-mesh.h"
#include "qd-sort.h"

#define SAMPLES_PER_STEP 50000
#define AREA_SAMPLES 48 /* each way */
#define CLIPPED 0.01

const QdFlowScalar qd_flow_statistics[] = {
  [QD_FLOW_MEAN_OF_SPEED] = { "mean_of_speed", N_ ("Mean of the speed"), "m/s" },
  [QD_FLOW_EKE] = { "eddy_kinetic_energy", N_ ("Eddy kinetic energy"), "m²/s²" },
  [QD_FLOW_COVERAGE] = { "coverage", N_ ("Part of the period that has a current") },
};

QdFlowStatistic
qd_flow_find_statistic (const char *colouring)
{
  QdFlowStatistic found = 0;

  while (found < QD_FLOW_N_STATISTICS && g_strcmp0 (colouring, qd_flow_statistics[found].name) != 0)
    found++;
  return g_strcmp0 (colouring, "eke") == 0 ? QD_FLOW_EKE : found;
}

double
qd_flow_scale_get_value (QdFlowNode node, const char *colouring)
{
  return qd_flow_is_speed (colouring)       ? hypotf (node.east, node.north)
         : qd_flow_is_vorticity (colouring) ? fabsf (node.scalar)
                                            : node.scalar;
}

/* Most of a mesh's values lie in a small part of its map, so even places count about as much. */
static void
sample_area (const QdFlowField *field, const char *colouring, GArray *values)
{
  const QdExtent *all = &field->grid->extent;
  const int repeats = 1 + MIN (field->wet_cells, SAMPLES_PER_STEP) / (AREA_SAMPLES * AREA_SAMPLES);

  for (int i = 0; i < AREA_SAMPLES * AREA_SAMPLES; i++)
    {
      const QdLonLat place = { qd_extent_column_centre (all, i % AREA_SAMPLES, AREA_SAMPLES),
                               qd_extent_row_centre (all, i / AREA_SAMPLES, AREA_SAMPLES) };
      const double value = qd_flow_scale_get_value (qd_flow_field_probe (field, place), colouring);

      for (int k = 0; k < repeats && !isnan (value); k++)
        g_array_append_val (values, value);
    }
}

void
qd_flow_scale_sample (const QdFlowField *field, const char *colouring, GArray *values)
{
  const QdFlowLattice *lattice = &field->native;

  if (qd_flow_grid_is_mesh (field->grid))
    sample_area (field, colouring, values);
  for (gsize i = 0; i < qd_flow_lattice_count (lattice);
       i += field->wet_cells / SAMPLES_PER_STEP | 1)
    {
      const double value = qd_flow_scale_get_value (lattice->nodes[i], colouring);

      if (qd_flow_lattice_has_scalar (lattice, i))
        g_array_append_val (values, value);
    }
}

static double
round_up (double value)
{
  static const double steps[] = { 1, 1.2, 1.6, 2, 2.5, 3, 4, 5, 6, 8, 10 };
  const double decade = pow (10, floor (log10 (value)));
  guint i = 0;

  if (!(value > 1e-6))
    return 1;
  while (i + 1 < G_N_ELEMENTS (steps) && steps[i] * decade < value)
    i++;
  return steps[i] * decade;
}

QdFlowScale
qd_flow_scale_fit (GArray *values, const char *colouring)
{
  double low = 0, high = 0, unit;

  if (values->len > 0)
    {
      low = qd_quantile ((double *) values->data, values->len, CLIPPED);
      high = qd_quantile ((double *) values->data, values->len, 1 - CLIPPED);
    }

  if (qd_flow_is_speed (colouring) || qd_flow_find_statistic (colouring) == QD_FLOW_MEAN_OF_SPEED)
    return (QdFlowScale){ QD_COLORMAP_TIDE, 0, round_up (high) };
  if (qd_flow_is_vorticity (colouring))
    return (QdFlowScale){ QD_COLORMAP_SWIRL, -round_up (high), round_up (high) };
  if (qd_flow_is_ftle (colouring))
    return (QdFlowScale){ QD_COLORMAP_EMBER, 0, round_up (high) };
  if (high - low <= 1e-6 * fabs (high))
    return (QdFlowScale){ QD_COLORMAP_EMBER, low - MAX (fabs (low) / 100, 1),
                          high + MAX (fabs (high) / 100, 1) };

  unit = pow (10, floor (log10 ((high - low) / 4)));
  return (QdFlowScale){ QD_COLORMAP_EMBER, floor (low / unit) * unit, ceil (high / unit) * unit };
}

#include "qd-kriging-tables.h"

#include "qd-kriging-rules.h"
#include "qd-matern.h"

static void
set_axes (QdKrigingStructure *structure, const QdAnisotropy *anisotropy, const QdExtent *region)
{
  const double east = sin (anisotropy->angle * QD_RADIANS_PER_DEGREE),
               north = cos (anisotropy->angle * QD_RADIANS_PER_DEGREE), ratio = anisotropy->ratio;
  const QdKrigingLine x = qd_kriging_line (TRUE, (region->x_min + region->x_max) / 2),
                      y = qd_kriging_line (TRUE, (region->y_min + region->y_max) / 2);
  const double to_east[] = { -x.sine, x.cosine, 0 },
               to_north[] = { -y.sine * x.cosine, -y.sine * x.sine, y.cosine };

  qd_anisotropy_get_axes (anisotropy, structure->axes);
  for (int i = 0; i < 3; i++)
    {
      for (int axis = 0; axis < 3; axis++)
        structure->axes[axis][i] *= structure->inverse_range;
      structure->stretch[i] = (north * to_east[i] - east * to_north[i]) * QD_WGS84_RADIUS_KM
                              * sqrt (1 / (ratio * ratio) - 1);
    }
}

static QdKrigingStructure
convert_structure (const QdVariogramModel *model, const QdStructure *given, const QdExtent *region)
{
  static const double matern[][3] = { { 0 }, { 1 }, { 1, 1.0 / 3 }, { 1, 2.0 / 5, 1.0 / 15 } };
  const double sill = qd_variogram_model_get_sill (model);
  QdKrigingStructure structure = { .inverse_range = 1 / given->range,
                                   .share = sill > 0 ? given->psill / sill : 0,
                                   .shape = given->shape };

  if (given->shape == QD_SHAPE_MATERN && qd_variogram_model_has_closed_form (model))
    memcpy (structure.matern, matern[(int) model->kappa], sizeof structure.matern);
  else if (given->shape == QD_SHAPE_MATERN)
    structure.shape = QD_SHAPE_TABULATED;
  set_axes (&structure, &given->anisotropy, region);
  return structure;
}

static gboolean
has_curve (const QdKrigingProblem *problem)
{
  for (guint i = 0; i < problem->plan.n_structures; i++)
    if (problem->tables->structures[i].shape == QD_SHAPE_TABULATED)
      return TRUE;
  return FALSE;
}

QdKrigingTables *
qd_kriging_set_model (QdKrigingProblem *problem,
                      const QdVariogramModel *model,
                      const QdExtent *region)
{
  QdKrigingTables *tables = g_new (QdKrigingTables, 1);
  QdKrigingPlan *plan = &problem->plan;

  memset (tables->structures, 0, sizeof tables->structures);
  plan->sill = qd_variogram_model_get_sill (model);
  plan->correlated = 0;
  plan->n_structures = model->n_structures;
  for (guint i = 0; i < model->n_structures; i++)
    {
      tables->structures[i] = convert_structure (model, &model->structures[i], region);
      plan->correlated += tables->structures[i].share;
    }
  plan->first = tables->structures[0];
  problem->tables = tables;

  if (has_curve (problem))
    {
      g_autoptr (GBytes) curve = qd_matern_tabulate (model->kappa);

      memcpy (&tables->curve, g_bytes_get_data (curve, NULL), sizeof tables->curve);
    }
  return tables;
}

static guint
count_support (const QdNumbers *sides, const QdNumbers *counts)
{
  guint n = 1;

  for (guint axis = 0; axis < sides->n; axis++)
    n *= counts->n > 0 ? (guint) counts->values[axis] : QD_GAUSS_POINTS;
  return n;
}

static QdKrigingSample
place_support (const QdNumbers *sides, const QdNumbers *counts, guint number)
{
  static const double nodes[] = { -0.4305681558, -0.1699905218, 0.1699905218, 0.4305681558 },
                      weights[] = { 0.1739274226, 0.3260725774, 0.3260725774, 0.1739274226 };
  double offsets[3] = { 0 }, weight = 1;

  for (guint axis = 0; axis < sides->n; axis++)
    {
      const guint count = counts->n > 0 ? (guint) counts->values[axis] : QD_GAUSS_POINTS,
                  i = number % count;

      offsets[axis] = sides->values[axis] * (counts->n > 0 ? (i + 0.5) / count - 0.5 : nodes[i]);
      weight *= counts->n > 0 ? 1.0 / count : weights[i];
      number /= count;
    }
  return (QdKrigingSample){ offsets[0], offsets[1], offsets[2], weight };
}

QdKrigingTables *
qd_kriging_set_block (QdKrigingProblem *problem, const QdNumbers *sides, const QdNumbers *counts)
{
  QdKrigingPlan *plan = &problem->plan;
  QdKrigingTables *tables;
  QdCovariance model;

  if (sides->n == 0)
    return NULL;

  problem->tables = tables = g_memdup2 (problem->tables, sizeof *tables);
  plan->n_support = count_support (sides, counts);
  for (guint i = 0; i < plan->n_support; i++)
    tables->support[i] = place_support (sides, counts, i);

  model = qd_covariance (plan, tables);
  plan->within_block = 1;
  for (guint i = 0; i < plan->n_support; i++)
    plan->within_block -= tables->support[i].value
                          * qd_kriging_target_correlation (&model, qd_place (0, 0, 0),
                                                           qd_place_of (tables->support[i]));
  return tables;
}

gboolean
qd_kriging_check_block (const QdSamples *samples,
                        const QdNumbers *sides,
                        const QdNumbers *counts,
                        gboolean back_transforms,
                        GError **error)
{
  if (sides->n == 0)
    return counts->n == 0
           || qd_fail (error, QD_ERROR_USAGE,
                       _ ("The points in a block are given, but not the sides of the block."));
  if (samples->lonlat)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("A block has no fixed size in longitude and latitude. Convert the samples to a projected coordinate system."));
  if (sides->n != (samples->is_3d ? 3 : 2))
    return qd_fail (error, QD_ERROR_USAGE, "%s",
                    samples->is_3d
                        ? _ ("The samples have heights, so a block needs three sides.")
                        : _ ("The samples have no heights, so a block has only two sides."));
  if (counts->n > 0 && counts->n != sides->n)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("The block has %u sides, but its points are given along %u."),
                    (guint) sides->n, (guint) counts->n);
  if (count_support (sides, counts) > QD_KRIGING_MAX_SUPPORT)
    return qd_fail (error, QD_ERROR_USAGE, _ ("A block can have at most %d points, not %u."),
                    QD_KRIGING_MAX_SUPPORT, count_support (sides, counts));
  if (back_transforms || samples->transform.kind == QD_TRANSFORM_NORMAL_SCORES)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("A block’s mean of logarithms or normal scores cannot be turned back into the mean of its values. Krige the values themselves, or krige points."));
  return TRUE;
}

gsize
qd_kriging_measure_tables (const QdKrigingProblem *problem)
{
  if (problem->plan.n_support > 0 || has_curve (problem))
    return offsetof (QdKrigingTables, support) + problem->plan.n_support * sizeof (QdKrigingSample);
  return problem->plan.n_structures > 1 ? offsetof (QdKrigingTables, curve) : 0;
}

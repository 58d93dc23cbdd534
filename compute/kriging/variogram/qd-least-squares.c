/* For given ranges the nugget and the partial sills are a linear problem, so only the ranges are
 * searched for: each in turn, until none moves. */

#include "qd-least-squares.h"

#define MAX_POINTS (2 * QD_KRIGING_MAX_BINS)
#define MAX_SILLS (1 + QD_KRIGING_MAX_STRUCTURES) /* the nugget is the first */

#define SCAN_STEPS 80
#define GOLDEN_STEPS 40
#define MAX_ROUNDS 30

/* As a multiple of the last bin's distance. Without a sill, the range would grow for ever. */
#define MAX_RANGE 20

/* A vertical range is told from the horizontal one only if each has this many bins. */
#define MIN_AXIS_BINS 2

typedef struct
{
  double distance, azimuth, dip, gamma, weight;
} Point;

typedef struct
{
  QdVariogramModel open;
  guint n;
  Point points[MAX_POINTS];
  QdVariogramModel model;               /* the latest trial */
  double shares[MAX_SILLS][MAX_POINTS]; /* of each of its sills, at each point */
} Problem;

/* A range that is searched for. */
typedef struct
{
  guint structure;
  gboolean is_vertical;
  double least, most;
} Unknown;

static double
weigh_bin (const QdVariogramBin *bin, double least_distance)
{
  return bin->pairs / pow (MAX (bin->distance, least_distance), 2);
}

/* The weights of a variogram add up to 1, or the short vertical lags would outweigh all others. */
static void
add_points (Problem *problem, const QdVariogram *variogram, double error_variance)
{
  const QdVariogramBin *end = variogram->bins + variogram->n_bins;
  double total = 0;

  for (const QdVariogramBin *bin = variogram->bins; bin < end; bin++)
    total += weigh_bin (bin, variogram->least_distance);
  for (const QdVariogramBin *bin = variogram->bins; bin < end; bin++)
    {
      problem->shares[0][problem->n] = 1;
      problem->points[problem->n++] =
          (Point){ bin->distance, variogram->azimuth, variogram->dip, bin->gamma - error_variance,
                   weigh_bin (bin, variogram->least_distance) / total };
    }
}

static void
update_shares (Problem *problem, guint index)
{
  const QdStructure *structure = &problem->model.structures[index];
  double ratio = 1;

  for (guint i = 0; i < problem->n; i++)
    {
      const Point *point = &problem->points[i];

      if (i == 0 || point->azimuth != point[-1].azimuth || point->dip != point[-1].dip)
        ratio = qd_anisotropy_get_ratio_along (&structure->anisotropy, point->azimuth, point->dip);
      problem->shares[1 + index][i] =
          qd_structure_get_share (structure, problem->model.kappa, point->distance / ratio);
    }
}

static double
get_residual (const Problem *problem, const double *sills, guint point)
{
  double residual = problem->points[point].gamma;

  for (guint i = 0; i <= problem->model.n_structures; i++)
    residual -= sills[i] * problem->shares[i][point];
  return residual;
}

/* Solves the normal equations for the @sills whose bits are in @subset, which start as 0. Fails if
 * they cannot be told apart, or one is negative. */
static gboolean
solve_sills (const Problem *problem, guint subset, double *sills)
{
  double rows[MAX_SILLS][MAX_SILLS + 1] = { 0 }, scales[MAX_SILLS];
  guint chosen[MAX_SILLS], n = 0;

  for (guint i = 0; i < MAX_SILLS; i++)
    if (subset >> i & 1)
      chosen[n++] = i;
  for (guint i = 0; i < n; i++)
    {
      for (guint k = 0; k < problem->n; k++)
        {
          const double weighted = problem->points[k].weight * problem->shares[chosen[i]][k];

          for (guint j = i; j < n; j++)
            rows[i][j] += weighted * problem->shares[chosen[j]][k];
          rows[i][n] += weighted * get_residual (problem, sills, k);
        }
      scales[i] = rows[i][i];
    }

  for (guint i = 0; i < n; i++)
    {
      if (!(rows[i][i] > 1e-12 * scales[i]))
        return FALSE;
      for (guint below = i + 1; below < n; below++)
        for (guint j = below; j <= n; j++)
          rows[below][j] -= rows[i][below] / rows[i][i] * rows[i][j];
    }
  for (guint i = n; i-- > 0;)
    {
      for (guint j = i + 1; j < n; j++)
        rows[i][n] -= rows[i][j] * sills[chosen[j]];
      if ((sills[chosen[i]] = rows[i][n] / rows[i][i]) < 0)
        return FALSE;
    }
  return TRUE;
}

static double *
locate_sill (QdVariogramModel *model, guint i)
{
  return i == 0 ? &model->nugget : &model->structures[i - 1].psill;
}

/* Unless all the open sills come out positive, tries every way to hold some of them at zero. Of
 * equals, the later one wins, so flat bins give a pure nugget. */
static void
fit_sills (Problem *problem)
{
  QdVariogramModel open = problem->open, *model = &problem->model;
  guint all = 0;

  for (guint i = 0; i <= open.n_structures; i++)
    all |= (isnan (*locate_sill (&open, i)) ? 1U : 0) << i;

  model->sse = INFINITY;
  for (guint subset = all;; subset = (subset - 1) & all)
    {
      double sills[MAX_SILLS] = { 0 }, sse = 0;

      for (guint i = 0; i <= open.n_structures; i++)
        sills[i] = fmax (*locate_sill (&open, i), 0);
      if (!solve_sills (problem, subset, sills))
        continue;

      for (guint k = 0; k < problem->n; k++)
        sse += problem->points[k].weight * pow (get_residual (problem, sills, k), 2);
      if (!(sse > model->sse * (1 + 1e-12)))
        {
          model->sse = sse;
          for (guint i = 0; i <= open.n_structures; i++)
            *locate_sill (model, i) = sills[i];
        }
      if (subset == all || subset == 0)
        return;
    }
}

static double
get_range (const Problem *problem, const Unknown *unknown)
{
  const QdStructure *structure = &problem->model.structures[unknown->structure];

  return structure->range * (unknown->is_vertical ? structure->anisotropy.vertical_ratio : 1);
}

/* Gives the sum of squared errors. A vertical range that is open too stays where it is. */
static double
try_range (Problem *problem, const Unknown *unknown, double range)
{
  QdStructure *structure = &problem->model.structures[unknown->structure];

  if (unknown->is_vertical)
    structure->anisotropy.vertical_ratio = range / structure->range;
  else
    {
      if (isnan (problem->open.structures[unknown->structure].anisotropy.vertical_ratio))
        structure->anisotropy.vertical_ratio *= structure->range / range;
      structure->range = range;
    }
  update_shares (problem, unknown->structure);
  fit_sills (problem);
  return problem->model.sse;
}

/* A logarithmic scan brackets the minimum, and a golden-section search refines it. */
static void
search_range (Problem *problem, const Unknown *unknown)
{
  const double ratio = pow (unknown->most / unknown->least, 1.0 / SCAN_STEPS),
               golden = (sqrt (5) - 1) / 2;
  double best = get_range (problem, unknown), best_sse = problem->model.sse, low, high;

  for (int step = 0; step <= SCAN_STEPS; step++)
    {
      const double range = unknown->least * pow (ratio, step);
      const double sse = try_range (problem, unknown, range);

      if (sse < (1 - 1e-12) * best_sse)
        {
          best = range;
          best_sse = sse;
        }
    }

  low = MAX (best / ratio, unknown->least);
  high = MIN (best * ratio, unknown->most);
  for (int step = 0; step < GOLDEN_STEPS; step++)
    {
      const double left = high - golden * (high - low), right = low + golden * (high - low);
      const double sse = try_range (problem, unknown, left);

      if (sse <= try_range (problem, unknown, right))
        high = right;
      else
        low = left;
      if (sse < best_sse)
        {
          best = left;
          best_sse = sse;
        }
    }
  try_range (problem, unknown, best);
}

/* The structures start with ranges that rise from the first to the last, or that fall. The longest
 * is searched for first, so that the others stay short. */
static QdVariogramModel
search_ranges (Problem *problem, const Unknown *unknowns, guint n, gboolean start_rising)
{
  QdVariogramModel *model = &problem->model;

  *model = problem->open;
  for (const Unknown *unknown = unknowns; unknown < unknowns + n; unknown++)
    {
      QdStructure *structure = &model->structures[unknown->structure];
      const guint rank =
          start_rising ? model->n_structures - 1 - unknown->structure : unknown->structure;
      const double range = unknown->most / MAX_RANGE / 2 / pow (4, rank);

      if (unknown->is_vertical)
        structure->anisotropy.vertical_ratio = range / structure->range;
      else
        structure->range = range;
    }
  for (guint i = 0; i < model->n_structures; i++)
    update_shares (problem, i);
  fit_sills (problem);

  for (guint round = 0; round < (n > 1 ? MAX_ROUNDS : 1); round++)
    {
      const double before = model->sse;

      for (guint i = 0; i < n; i++)
        search_range (problem, &unknowns[start_rising && model->n_structures > 1 ? n - 1 - i : i]);
      if (round > 0 && model->sse > (1 - 1e-4) * before)
        break;
    }
  return *model;
}

/* Any horizontal range below the distance between holes fits alike, so the longest is taken. */
static guint
list_unknowns (const Problem *problem, const QdFitTarget *target, Unknown *unknowns)
{
  const QdVariogramModel *open = &problem->open;
  double nearest = INFINITY, farthest = 0;
  guint n = 0;

  for (guint i = 0; i < problem->n; i++)
    {
      nearest = MIN (nearest, problem->points[i].distance);
      farthest = MAX (farthest, problem->points[i].distance);
    }
  for (guint i = 0; i < open->n_structures; i++)
    {
      const QdStructure *structure = &open->structures[i];

      if (isnan (structure->range))
        unknowns[n++] = (Unknown){ i, FALSE, nearest / 10, farthest * MAX_RANGE };
      if (isnan (structure->anisotropy.vertical_ratio))
        {
          unknowns[n - 1].least = target->main->least_distance
                                  / qd_shape_get_practical_range (structure->shape, open->kappa);
          unknowns[n++] = (Unknown){ i, TRUE, nearest / 10, target->second->cutoff * MAX_RANGE };
        }
    }
  return n;
}

QdVariogramModel
qd_least_squares_fit (const QdVariogramModel *open, const QdFitTarget *target)
{
  Problem problem = { *open };
  QdVariogramModel best;
  Unknown unknowns[2 * QD_KRIGING_MAX_STRUCTURES];
  guint n;

  add_points (&problem, target->main, target->error_variance);
  add_points (&problem, target->second, target->error_variance);
  if (MIN (target->main->n_bins, target->second->n_bins) < MIN_AXIS_BINS)
    for (guint i = 0; i < open->n_structures; i++)
      problem.open.structures[i].anisotropy.vertical_ratio =
          fmin (open->structures[i].anisotropy.vertical_ratio, 1);

  n = list_unknowns (&problem, target, unknowns);
  best = search_ranges (&problem, unknowns, n, TRUE);
  if (open->n_structures > 1 && search_ranges (&problem, unknowns, n, FALSE).sse < best.sse)
    best = problem.model;

  /* The long axis is the vertical one if that has the longer range. */
  for (QdStructure *s = best.structures; s < best.structures + best.n_structures; s++)
    if (s->anisotropy.vertical_ratio > 1)
      {
        const double ratio = 1 / s->anisotropy.vertical_ratio;

        s->range /= ratio;
        s->anisotropy = (QdAnisotropy){ 0, ratio, 90, 0, ratio };
      }
  return best;
}

static double
sum_errors (const QdVariogramModel *model, const QdVariogram *variogram, double error_variance)
{
  const QdVariogramModel along =
      qd_variogram_model_along (model, variogram->azimuth, variogram->dip);
  double sum = 0;

  for (const QdVariogramBin *bin = variogram->bins; bin < variogram->bins + variogram->n_bins;
       bin++)
    sum += weigh_bin (bin, 0)
           * pow (bin->gamma - error_variance - qd_variogram_model_evaluate (&along, bin->distance),
                  2);
  return sum;
}

double
qd_least_squares_get_sse (const QdVariogramModel *model, const QdFitTarget *target)
{
  return sum_errors (model, target->main, target->error_variance)
         + sum_errors (model, target->second, target->error_variance);
}

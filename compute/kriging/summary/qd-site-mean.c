/* The error of the mean is a weighted sum of the field: the samples with their mean weights, less
 * the cells. Its variance is a double sum of covariances, which is kept short in two ways. A point
 * may stand for a square of cells. And a site with many samples is cut into parts, whose errors are
 * taken as independent, as they are but along the cuts. */

#include "qd-site-mean.h"

#include "qd-global-system.h"
#include "qd-kriging-rules.h"
#include "qd-kriging-weights.h"

/* A site in one part and with no more cells than this is summed exactly. */
#define MAX_EXACT_CELLS 16384
#define POINTS_IN_A_PART 3000
#define SAMPLES_IN_A_PART 500

/* Samples down one hole tell little more about the mean than one does. */
#define SAMPLES_IN_A_SOLID_PART 6000

/* Columns and rows, on all levels. */
typedef struct
{
  int first[2], end[2];
} Part;

typedef struct
{
  const QdKrigingSurface *surface;
  const QdKrigingPredictor *predictor;
  QdJob *job;
  guint *n_samples; /* in each cell of a level */
  double total;     /* of all the cells' sizes */

  double *weights;   /* of each sample, times that total */
  double structured; /* the error variance without the nugget, times its square */
  gboolean is_exact;

  /* The weights within one part, which are 0 again after it, and the samples that may have one. */
  double *part_weights;
  GArray *weighed;
} Sums;

/* The places whose values are their weights in the error: cells, and after those the samples. */
typedef struct
{
  QdKrigingSample *places;
  gsize *cells;
  gsize n;
} Terms;

static QdWeighedPlace
find_place (const QdKrigingSurface *surface, gsize cell)
{
  double centre[3];
  QdWeighedPlace place;

  qd_kriging_targets_locate (surface->targets, cell, centre);
  place = (QdWeighedPlace){ { centre[0], centre[1] }, centre[2] };
  for (guint i = 0; i < surface->samples->n_drift_variables; i++)
    place.drift[i] = surface->targets->drift[i][cell];
  return place;
}

static gsize
count_cubes (const QdKrigingGrid *grid, Part part, int side)
{
  return qd_div_up (part.end[0] - part.first[0], side)
         * qd_div_up (part.end[1] - part.first[1], side) * qd_div_up (MAX (grid->depth, 1), side);
}

/* Gives each cube of @side cells their sizes, and the one of them that is nearest to its middle.
 * Returns the number of cells. */
static gsize
gather_cells (const QdKrigingSurface *surface, Part part, int side, Terms *cubes)
{
  const QdKrigingGrid *grid = &surface->grid;
  const int width = part.end[0] - part.first[0], height = part.end[1] - part.first[1];
  g_autofree int *gaps = g_new0 (int, count_cubes (grid, part, side));
  gsize n_cells = 0;

  for (int level = 0; level < MAX (grid->depth, 1); level++)
    for (int y = 0; y < height; y++)
      {
        const gsize start =
            ((gsize) level * grid->size.height + part.first[1] + y) * grid->size.width
            + part.first[0];
        const gsize first_cube =
            (level / side * qd_div_up (height, side) + y / side) * qd_div_up (width, side);
        const double size = qd_kriging_targets_measure_cell (surface->targets, part.first[1] + y);

        for (int x = 0; x < width; x++)
          if (!isnan (surface->prediction[start + x]))
            {
              const gsize cube = first_cube + x / side;
              const int gap = abs (x % side - side / 2) + abs (y % side - side / 2)
                              + abs (level % side - side / 2);

              if (cubes->places[cube].value == 0 || gap < gaps[cube])
                {
                  cubes->cells[cube] = start + x;
                  gaps[cube] = gap;
                }
              cubes->places[cube].value -= size;
              n_cells++;
            }
      }
  return n_cells;
}

/* A term for each of the @n_cubes that has cells. */
static void
place_terms (const QdKrigingSurface *surface, gsize n_cubes, Terms *terms)
{
  for (gsize cube = 0; cube < n_cubes; cube++)
    if (terms->places[cube].value != 0)
      {
        const QdWeighedPlace where = find_place (surface, terms->cells[cube]);
        QdKrigingSample place = qd_kriging_place (surface->samples->lonlat, where.at.x, where.at.y);

        place.z += where.z;
        place.value = terms->places[cube].value;
        terms->cells[terms->n] = terms->cells[cube];
        terms->places[terms->n++] = place;
      }
}

static double
sum_covariances (const Sums *sums, QdKrigingSample place, const QdKrigingSample *others, gsize n)
{
  return qd_kriging_sum_covariances (qd_job_get_cpu_level (sums->job), &sums->predictor->problem,
                                     place, others, n);
}

/* The weights are linear in the correlations and the drift, so one solution serves all the cells.
 */
static void
weigh_globally (const Sums *sums, const Terms *terms)
{
  double *weights = sums->part_weights;
  const QdKrigingProblem *problem = &sums->predictor->problem;
  const double scale = problem->plan.sill > 0 ? -1 / (sums->total * problem->plan.sill) : 0;
  QdCoordinates mean_drift = { 0 };

  for (gsize i = 0; i < terms->n; i++)
    {
      const QdWeighedPlace place = find_place (sums->surface, terms->cells[i]);
      const QdCoordinates drift =
          qd_kriging_get_drift (&problem->plan, place.at, &place.drift[0], &place.drift[1], 0);

      mean_drift.x -= drift.x * terms->places[i].value / sums->total;
      mean_drift.y -= drift.y * terms->places[i].value / sums->total;
    }
#pragma omp parallel for num_threads(qd_job_get_threads(sums->job))
  for (guint i = 0; i < problem->plan.n_samples; i++)
    weights[i] = scale * sum_covariances (sums, problem->samples[i], terms->places, terms->n);
  qd_global_system_weigh (problem, mean_drift, weights);
  for (guint i = 0; i < problem->plan.n_samples; i++)
    {
      weights[i] *= sums->total;
      g_array_append_val (sums->weighed, i);
    }
}

static void
weigh_locally (const Sums *sums, const Terms *terms)
{
  g_autofree QdWeights **each = g_new (QdWeights *, terms->n);

#pragma omp parallel for schedule(dynamic, 16) num_threads(qd_job_get_threads(sums->job))
  for (gsize i = 0; i < terms->n; i++)
    {
      const QdWeighedPlace place = find_place (sums->surface, terms->cells[i]);

      each[i] = qd_kriging_weigh (sums->predictor, &place);
    }
  for (gsize i = 0; i < terms->n; i++)
    {
      for (const QdWeight *weight = each[i]->weights; weight < each[i]->weights + each[i]->n;
           weight++)
        {
          if (sums->part_weights[weight->sample] == 0)
            g_array_append_val (sums->weighed, weight->sample);
          sums->part_weights[weight->sample] -= weight->weight * terms->places[i].value;
        }
      g_free (each[i]);
    }
}

static double
sum_pairs (const Sums *sums, const QdKrigingSample *places, gsize n)
{
  g_autofree double *rows = g_new (double, n);
  double sum = 0;

#pragma omp parallel for schedule(dynamic, 16) num_threads(qd_job_get_threads(sums->job))
  for (gsize i = 0; i < n; i++)
    rows[i] = 2 * sum_covariances (sums, places[i], places, i)
              + sum_covariances (sums, places[i], places + i, 1);
  for (gsize i = 0; i < n; i++)
    sum += places[i].value * rows[i];
  return sum;
}

/* Of the cubes that a point stands for. */
static int
choose_side (Sums *sums, Part part, gboolean is_whole)
{
  Terms one = { &(QdKrigingSample){ 0 }, &(gsize){ 0 } };
  const double n_cells = gather_cells (sums->surface, part, QD_KRIGING_MAX_SIDE, &one);

  sums->is_exact = is_whole && n_cells <= MAX_EXACT_CELLS;
  if (sums->is_exact)
    return 1;
  return MAX (
      round (pow (n_cells / POINTS_IN_A_PART, sums->surface->samples->is_3d ? 1.0 / 3 : 0.5)), 1);
}

static void
add_sample_terms (Sums *sums, Terms *terms)
{
  terms->places = g_renew (QdKrigingSample, terms->places, terms->n + sums->weighed->len);
  for (guint i = 0; i < sums->weighed->len; i++)
    {
      const guint sample = g_array_index (sums->weighed, guint, i);

      terms->places[terms->n] = sums->surface->samples->samples[sample];
      terms->places[terms->n++].value = sums->part_weights[sample];
      sums->weights[sample] += sums->part_weights[sample];
      sums->part_weights[sample] = 0;
    }
  g_array_set_size (sums->weighed, 0);
}

static gboolean
add_part (Sums *sums, Part part, gboolean is_whole, GError **error)
{
  const int side = choose_side (sums, part, is_whole);
  const gsize n_cubes = count_cubes (&sums->surface->grid, part, side);
  Terms terms;

  if (!qd_check_room (n_cubes * (sizeof *terms.places + 2 * sizeof *terms.cells), error))
    return FALSE;

  terms = (Terms){ g_new0 (QdKrigingSample, n_cubes), g_new0 (gsize, n_cubes) };
  gather_cells (sums->surface, part, side, &terms);
  place_terms (sums->surface, n_cubes, &terms);
  (sums->predictor->neighbourhood.is_global ? weigh_globally : weigh_locally) (sums, &terms);
  add_sample_terms (sums, &terms);
  sums->structured += sum_pairs (sums, terms.places, terms.n);
  g_free (terms.places);
  g_free (terms.cells);
  return !qd_job_check_cancelled (sums->job, error);
}

static gsize
count_samples (const Sums *sums, Part part)
{
  gsize count = 0;

  for (gsize row = part.first[1]; row < (gsize) part.end[1]; row++)
    for (int column = part.first[0]; column < part.end[0]; column++)
      count += sums->n_samples[row * sums->surface->grid.size.width + column];
  return count;
}

static gboolean
add_parts (Sums *sums, Part part, gboolean is_whole, GError **error)
{
  const int axis = part.end[1] - part.first[1] > part.end[0] - part.first[0];
  const gsize most = sums->surface->samples->is_3d ? SAMPLES_IN_A_SOLID_PART : SAMPLES_IN_A_PART;
  Part low = part, high = part;

  if (sums->predictor->neighbourhood.is_global || part.end[axis] - part.first[axis] < 2
      || count_samples (sums, part) <= most)
    return add_part (sums, part, is_whole, error);
  low.end[axis] = high.first[axis] = (part.first[axis] + part.end[axis]) / 2;
  return add_parts (sums, low, FALSE, error) && add_parts (sums, high, FALSE, error);
}

static void
place_samples (const QdKrigingSurface *surface, guint *counts)
{
  const QdKrigingGrid *grid = &surface->grid;

  for (guint i = 0; i < surface->samples->n; i++)
    {
      int column, row;

      if (qd_kriging_grid_find_sample (grid, surface->samples, i, &column, &row))
        counts[(gsize) row * grid->size.width + column]++;
    }
}

static void
average_cells (QdSiteMean *mean, const QdKrigingSurface *surface)
{
  const QdSize size = surface->grid.size;
  double total = 0;

  for (gsize row = 0; row < qd_kriging_grid_count_cells (&surface->grid) / size.width; row++)
    {
      const double *cells = surface->prediction + row * size.width,
                   cell_size =
                       qd_kriging_targets_measure_cell (surface->targets, row % size.height);
      double sum = 0;
      int n = 0;

      for (int column = 0; column < size.width; column++)
        if (!isnan (cells[column]))
          {
            sum += cells[column];
            n++;
          }
      mean->n_cells += n;
      mean->size += n * cell_size;
      total += sum * cell_size;
    }
  mean->prediction = mean->n_cells > 0 ? total / mean->size : NAN;
}

static double
get_variance (const double *values, guint n, double *mean)
{
  double sum = 0, squares = 0;

  for (guint i = 0; i < n; i++)
    sum += values[i];
  *mean = sum / n;
  for (guint i = 0; i < n; i++)
    squares += (values[i] - *mean) * (values[i] - *mean);
  return squares / n;
}

/* The weight that simple kriging leaves over goes to the mean. */
static void
apply_weights (QdSiteMean *mean, const Sums *sums)
{
  const QdKrigingPredictor *predictor = sums->predictor;
  const QdKrigingPlan *plan = &predictor->problem.plan;
  const QdSamples *samples = predictor->samples;
  double middle = plan->mean, scale = 1, departure = 0;

  if (mean->is_approximate && samples->variance > 0)
    scale = get_variance (samples->measurements, samples->n, &middle) / samples->variance;
  else if (mean->is_approximate)
    middle = samples->measurements[0];

  mean->variance = sums->structured / sums->total / sums->total;
  for (guint i = 0; i < samples->n; i++)
    {
      const double weight = sums->weights[i] / sums->total;

      departure += weight
                   * ((mean->is_approximate ? samples->measurements[i] : samples->samples[i].value)
                      - middle);
      mean->variance += weight * weight
                        * (predictor->model.nugget + qd_kriging_get_error_variance (predictor, i));
    }
  mean->variance = MAX (scale * mean->variance, 0);
  if (sums->is_exact || mean->is_approximate)
    mean->prediction = middle + departure;
}

gboolean
qd_site_mean_compute (QdSiteMean *mean,
                      const QdKrigingSurface *surface,
                      const QdKrigingUnits *units,
                      QdJob *job,
                      GError **error)
{
  const QdSimulated *simulated = surface->simulated;
  const QdSize size = surface->grid.size;
  g_autofree guint *n_samples = NULL;
  g_autofree double *weights = NULL, *part_weights = NULL;
  g_autoptr (GArray) weighed = g_array_new (FALSE, FALSE, sizeof (guint));
  Sums sums;

  *mean = (QdSiteMean){ .variance = NAN };
  average_cells (mean, surface);
  if (simulated != NULL && simulated->means != NULL)
    mean->variance = get_variance (simulated->means, simulated->n_realisations, &(double){ 0 })
                     * simulated->n_realisations / (simulated->n_realisations - 1.0);
  if (simulated != NULL || mean->n_cells == 0)
    return TRUE;

  if (!qd_check_room (sizeof *n_samples * size.width * size.height
                          + (3 * sizeof *weights + sizeof (QdKrigingSample)) * surface->samples->n,
                      error))
    return FALSE;
  n_samples = g_new0 (guint, qd_kriging_grid_count_level (&surface->grid));
  weights = g_new0 (double, surface->samples->n);
  part_weights = g_new0 (double, surface->samples->n);
  sums = (Sums){ surface,
                 surface->predictor,
                 job,
                 n_samples,
                 mean->size,
                 weights,
                 .part_weights = part_weights,
                 .weighed = weighed };
  place_samples (surface, n_samples);
  if (!add_parts (&sums, (Part){ { 0, 0 }, { size.width, size.height } }, TRUE, error))
    return FALSE;

  mean->is_approximate =
      units->back_transforms && qd_kriging_units_are_measured (units, QD_QUANTITY_PREDICTION);
  apply_weights (mean, &sums);
  return TRUE;
}

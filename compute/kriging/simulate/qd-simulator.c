#include "qd-simulator.h"

#include "qd-chunks.h"
#include "qd-kriging-target.h"
#include "qd-question.h"
#include "qd-spectrum.h"
#include "qd-text.h"
#include "simulate/qd-simulation-waves.h"

/* Up to this many samples, all of them cost no more than the waves do, and leave no seams. */
#define MAX_GLOBAL_SAMPLES 500
#define USUAL_NEIGHBOURS 32

#define POINTS_PER_ROW 64
#define MIN_TILE_COLUMNS 8

/* As a share of the sill: how far the variogram of chords may be from that of arcs. */
#define MAX_CHORD_ERROR 0.02
#define CHORDS_TRIED 64

/* Places nearer than this share of the site have one noise, so that it does not change with the
 * last digit of a cell's centre. It is no round number, so that none falls on a border. */
#define NOISE_GRAIN (1e-8 * G_SQRT2)

/* As a share of the sill. A cell with more variance than this and an error's is on no sample. */
#define ROUNDING 1e-9

gboolean
qd_simulation_check (const QdSamples *samples, const QdKrigingSurfaceParams *params, GError **error)
{
  if (samples->transform.kind == QD_TRANSFORM_INDICATOR)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("An indicator cannot be simulated, because it is no Gaussian field. Simulate the values instead, with the limit as the threshold."));
  if (params->block.n > 0)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("Blocks cannot be simulated: a realisation has values at points. Simulate smaller cells instead, and average those."));
  return params->precision == QD_KRIGING_DOUBLE
         || qd_fail (
             error, QD_ERROR_USAGE,
             _ ("A simulation needs double precision, so that a seed gives the same fields everywhere."));
}

QdNeighbourhoodParams
qd_simulation_choose_neighbours (const QdSamples *samples, const QdNeighbourhoodParams *params)
{
  const QdNeighbourhood usual = qd_neighbourhood_choose (samples, params);
  QdNeighbourhoodParams chosen = *params;

  if (params->nmax != QD_PARAM_UNSET || params->per_quadrant != QD_PARAM_UNSET || usual.nmax == 0
      || usual.nmax >= USUAL_NEIGHBOURS)
    return chosen;

  if (samples->n <= MAX_GLOBAL_SAMPLES && isnan (params->maxdist))
    chosen.nmax = 0;
  else if (usual.per_quadrant > 0)
    chosen.per_quadrant = USUAL_NEIGHBOURS * usual.per_quadrant / usual.nmax;
  else
    chosen.nmax = USUAL_NEIGHBOURS;
  return chosen;
}

static double
measure_site (const QdSamples *samples)
{
  return hypot (qd_extent_width (&samples->bulk), qd_extent_height (&samples->bulk))
         * qd_samples_get_units_per_y (samples);
}

/* The waves run straight through the globe, while kriging measures along it. */
static gboolean
check_chords (const QdKrigingPredictor *predictor, GError **error)
{
  const QdVariogramModel *model = &predictor->model;
  const double longest = MIN (measure_site (predictor->samples), G_PI * QD_WGS84_RADIUS_KM);

  for (int i = 1; i <= CHORDS_TRIED && predictor->samples->lonlat; i++)
    {
      const double arc = longest * i / CHORDS_TRIED,
                   chord = 2 * QD_WGS84_RADIUS_KM * sin (arc / (2 * QD_WGS84_RADIUS_KM));

      if (qd_variogram_model_evaluate (model, arc) - qd_variogram_model_evaluate (model, chord)
          > MAX_CHORD_ERROR * qd_variogram_model_get_sill (model))
        {
          (void) qd_ask (
              error,
              _ ("So long a range cannot be simulated over so much of the globe, because the method ignores its curvature within a range. Shorten the range, or convert the places to a projected system."));
          qd_offer_typed (error, _ ("Convert to a projected system"), "to-crs", "CRS");
          return FALSE;
        }
    }
  return TRUE;
}

/* A cell has its place and weights, its kriged values, and the usual summaries. */
gboolean
qd_simulation_check_size (const QdKrigingGrid *grid, guint n_neighbours, GError **error)
{
  const gsize n_cells = qd_kriging_grid_count_cells (grid);
  const double cell_bytes = sizeof (QdSimulationPlace) + 8 * sizeof (double)
                            + n_neighbours * (sizeof (double) + sizeof (guint32));

  return n_cells * cell_bytes <= qd_machine_bytes () / 2.0
         || qd_fail (
             error, QD_ERROR_MEMORY,
             _ ("Simulating %s cells needs %.1f GB. This computer can take %s cells, or more with fewer neighbours."),
             qd_label_count (n_cells).text, 1e-9 * n_cells * cell_bytes,
             qd_label_count (qd_machine_bytes () / 2.0 / cell_bytes).text);
}

/* A power of two, so that the fields stay as they are when a sample is left out. */
static double
round_site (const QdKrigingPredictor *predictor)
{
  const double size =
      hypot (measure_site (predictor->samples),
             predictor->samples->is_3d ? predictor->samples->z_max - predictor->samples->z_min : 0);

  return exp2 (ceil (log2 (size > 0 ? size : predictor->model.structures[0].range)));
}

static void
make_plan (QdSimulator *self)
{
  const QdKrigingSurface *kriged = self->kriged;
  const QdSamples *samples = kriged->samples;
  const QdTransform *transform = &samples->transform;
  const double site = round_site (kriged->predictor);
  const gboolean is_listed = kriged->targets->points != NULL;
  QdSimulationPlan *plan = self->plan = g_new0 (QdSimulationPlan, 1);

  plan->kriging = kriged->predictor->problem.plan;
  qd_spectrum_apply (kriged->predictor, plan);
  /* Map coordinates are large, and would cost the short waves some digits. */
  if (!samples->lonlat)
    {
      plan->origin[0] = site * round (samples->bulk.x_min / site);
      plan->origin[1] = site * round (samples->bulk.y_min / site);
    }
  plan->n_weights = qd_target_weights_count (&kriged->predictor->problem);
  plan->width = is_listed ? POINTS_PER_ROW : kriged->grid.size.width;
  plan->step = qd_extent_width (&kriged->grid.extent) / plan->width;
  self->has_tiles = !is_listed && !samples->lonlat && plan->width >= MIN_TILE_COLUMNS;

  plan->is_log = transform->kind == QD_TRANSFORM_LOG;
  plan->log_offset = transform->log_offset;
  plan->n_knots = transform->kind == QD_TRANSFORM_NORMAL_SCORES ? transform->n_scores : 0;
}

static void
list_knots (const QdTransform *transform, guint n, QdScoreKnot *knots)
{
  const double *scores = transform->scores, *values = transform->measurements;

  for (guint i = 0; i < n; i++)
    knots[i] =
        (QdScoreKnot){ scores[i], values[i],
                       i + 1 < n ? (values[i + 1] - values[i]) / (scores[i + 1] - scores[i]) : 0 };
}

/* Every search is equally long, since a branch on its length would cost more. */
static void
guide_searches (const double *scores, QdSimulationPlan *plan)
{
  for (guint guide = 0, i = 0; guide < QD_GUIDES; guide++)
    {
      const double end =
          guide + 1 < QD_GUIDES ? (guide + 1 - QD_GUIDES / 2.0) / QD_GUIDES_PER_SCORE : INFINITY;

      plan->guides[guide] = i;
      while (i + 1 < plan->n_knots && scores[i + 1] <= end)
        i++;
      plan->n_searched = MAX (plan->n_searched, i + 1 - plan->guides[guide]);
    }
  for (guint guide = 0; guide < QD_GUIDES; guide++)
    plan->guides[guide] = MIN (plan->guides[guide], plan->n_knots - plan->n_searched);
}

/* Returns the largest variance of an error. */
static double
place_samples (QdSimulator *self)
{
  const QdKrigingPredictor *predictor = self->kriged->predictor;
  double largest = 0;

  for (guint i = 0; i < predictor->samples->n; i++)
    {
      const QdKrigingSample at = predictor->samples->samples[i];
      const double variance = qd_kriging_get_error_variance (predictor, i);

      self->samples[i] = (QdSimulationPlace){ at.x,
                                              at.y,
                                              at.z,
                                              qd_samples_get_measurement (predictor->samples, i),
                                              sqrt (variance),
                                              qd_random_bits (1, i) };
      largest = MAX (largest, variance);
    }
  return largest;
}

static guint64
hash_place (QdKrigingSample at, double scale)
{
  const double numbers[] = { at.x, at.y, at.z };
  guint64 key = 0;

  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    key = qd_random_bits (key, qd_double_to_bits (numbers[i] * scale + 0x1.8p52));
  return key;
}

/* A cell on a sample has its nugget, and its very value unless that has an error. */
static void
join_sample (const QdSimulator *self, QdKrigingSample at, QdSimulationPlace *cell)
{
  guint nearest;

  if (qd_sample_index_find (self->kriged->predictor->index, at, 1, &nearest) > 0)
    return;
  cell->key = self->samples[nearest].key;
  if (self->samples[nearest].deviation == 0)
    *cell = self->samples[nearest];
}

static void
place_cells (QdSimulator *self, const QdKrigingProblem *problem, double error_variance, int threads)
{
  const QdKrigingSurface *kriged = self->kriged;
  const double scale = (problem->plan.lonlat ? QD_WGS84_RADIUS_KM : 1)
                       / (NOISE_GRAIN * round_site (kriged->predictor));

#pragma omp parallel for num_threads(qd_chunks_cut(self->n_cells, threads).threads)
  for (gsize i = 0; i < self->n_cells; i++)
    {
      const QdKrigingTarget target =
          qd_kriging_get_target (problem, i % problem->plan.width, i / problem->plan.width);
      const double variance = kriged->variance[target.number];
      QdSimulationPlace *cell = &self->cells[target.number];

      *cell = (QdSimulationPlace){ target.place.x,  target.place.y,
                                   target.place.z,  kriged->prediction[target.number],
                                   sqrt (variance), hash_place (target.place, scale) };
      if (variance == 0)
        cell->mean = qd_transform_back (&kriged->samples->transform, cell->mean);
      if (variance <= error_variance + ROUNDING * problem->plan.sill)
        join_sample (self, target.place, cell);
    }
}

QdSimulator *
qd_simulator_new (QdKrigingSurface *kriged, QdJob *job, GError **error)
{
  g_autoptr (QdSimulator) self = g_atomic_rc_box_new (QdSimulator);
  g_autoptr (QdKrigingLayout) layout = NULL;

  *self = (QdSimulator){ g_atomic_rc_box_acquire (kriged),
                         .n_cells = qd_kriging_grid_count_cells (&kriged->grid),
                         .stamp = qd_stamp_new () };
  make_plan (self);
  if (!check_chords (kriged->predictor, error)
      || !qd_simulation_check_size (&kriged->grid, self->plan->n_weights, error)
      || (layout = qd_kriging_layout_new (kriged->predictor, kriged->targets, &kriged->params, job,
                                          error))
             == NULL
      || (self->knots = qd_job_alloc (job, self->plan->n_knots, sizeof *self->knots, error)) == NULL
      || (self->samples = qd_job_alloc (job, kriged->samples->n, sizeof *self->samples, error))
             == NULL
      || (self->cells = qd_job_alloc (job, self->n_cells, sizeof *self->cells, error)) == NULL
      || !qd_target_weights_compute (&self->weights, kriged->predictor, layout, job, error))
    return NULL;

  list_knots (&kriged->samples->transform, self->plan->n_knots, self->knots);
  guide_searches (kriged->samples->transform.scores, self->plan);
  place_cells (self, &layout->problem, place_samples (self), qd_job_get_threads (job));
  return g_steal_pointer (&self);
}

static void
clear_simulator (gpointer data)
{
  QdSimulator *self = data;

  qd_kriging_surface_unref (self->kriged);
  g_free (self->plan);
  qd_memory_free (self->knots);
  qd_memory_free (self->samples);
  qd_memory_free (self->cells);
  qd_memory_free (self->weights.neighbours);
  qd_memory_free (self->weights.weights);
}

void
qd_simulator_unref (QdSimulator *simulator)
{
  g_atomic_rc_box_release_full (simulator, clear_simulator);
}

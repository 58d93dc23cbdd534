#include "qd-ftle.h"

/* In a step of a picture, fast water may cross this much of a fine cell. */
#define CELL_SHARE 0.6
#define SUGGESTED_STEPS 120

/* The degrees of arc to a place's neighbours, unless that is more than this part of a cell. */
#define NEIGHBOUR_DEGREES 0.01
#define NEIGHBOUR_SHARE 0.25

/* Pixels nearer than this, in the units of a place, would show its rounding. */
#define NEAREST_PIXELS 200
#define MAX_REACH 64

/* So many particles drift at once. */
#define BAND_PARTICLES 2200000

typedef struct
{
  const QdParticle *starts, *ends;
} FlowMap;

/* A short series is given half its length, so that every step has it one way or the other. */
double
qd_ftle_suggest_days (const QdFlowSeries *series)
{
  return fmin (SUGGESTED_STEPS * qd_drift_choose_step (series, CELL_SHARE, 0),
               series->interval_s * MAX ((series->n_steps - 1) / 2, 1))
         / QD_DAY_S;
}

/* Currents that jump from face to face would give ridges along the sides of the faces. */
QdFtle
qd_ftle_plan (const QdFlowSlice *slice, double days)
{
  const QdFlowSeries *series = slice->series;
  const double start_s = qd_drift_get_time (series, slice->which.time, slice->blend);
  const gboolean is_mean = slice->which.n_averaged > 0;

  if (isnan (days))
    {
      const double ahead = is_mean ? INFINITY : qd_drift_count_days (series, start_s, 1),
                   behind = qd_drift_count_days (series, start_s, -1);

      days = qd_ftle_suggest_days (series);
      if (ahead < days && MAX (ahead, behind) > 0)
        days = ahead >= behind ? ahead : -MIN (days, behind);
    }
  return (QdFtle){ { slice->reader, slice->which.level, start_s, &slice->field, is_mean,
                     .is_smooth = TRUE },
                   { days, qd_drift_choose_step (series, CELL_SHARE, 0) / QD_FTLE_HASTE } };
}

static inline QdVector3
find_difference (const QdParticle *particles, gsize from, gsize to)
{
  const QdDriftPoint a = particles[from].place, b = particles[to].place;

  return (QdVector3){ (double) b.x - a.x, (double) b.y - a.y, (double) b.z - a.z };
}

/* From two pairs of opposite @neighbours. The @middle stands in for one that has stopped. The
 * square of the stretch is the larger root of det (after - x before), for the two metrics of the
 * pairs. */
static inline float
find_exponent (const FlowMap *map, gsize middle, gsize neighbours[4], double days)
{
  double metrics[2][3], before, after, mixed;

  if (map->ends[middle].state != QD_PARTICLE_AFLOAT)
    return NAN;
  for (int i = 0; i < 4; i++)
    if (map->ends[neighbours[i]].state != QD_PARTICLE_AFLOAT)
      neighbours[i] = middle;

  for (int i = 0; i < 2; i++)
    {
      const QdParticle *particles = i == 0 ? map->starts : map->ends;
      const QdVector3 across = find_difference (particles, neighbours[0], neighbours[1]),
                      up = find_difference (particles, neighbours[2], neighbours[3]);

      metrics[i][0] = qd_vector_dot (across, across);
      metrics[i][1] = qd_vector_dot (across, up);
      metrics[i][2] = qd_vector_dot (up, up);
    }
  before = metrics[0][0] * metrics[0][2] - metrics[0][1] * metrics[0][1];
  after = metrics[1][0] * metrics[1][2] - metrics[1][1] * metrics[1][1];
  mixed = (metrics[0][0] * metrics[1][2] + metrics[0][2] * metrics[1][0]) / 2
          - metrics[0][1] * metrics[1][1];
  return before > 0 && mixed > 0
             ? log ((mixed + sqrt (MAX (mixed * mixed - before * after, 0))) / before)
                   / (2 * fabs (days))
             : NAN;
}

/* The drifter owns the particles of @map. They are @share of all that have to drift. */
static QdDrifter *
map_flow (FlowMap *map,
          const QdFtle *ftle,
          const QdLonLat *places,
          gsize n,
          double share,
          QdJob *job,
          GError **error)
{
  QdDriftSource source = ftle->source;
  g_autoptr (QdDrifter) drifter = NULL;

  source.progress *= share;
  drifter = qd_drifter_new (&source, places, n, &ftle->params, job, error);
  if (drifter == NULL || (map->ends = qd_drifter_carry (drifter, INFINITY, job, error)) == NULL)
    return NULL;
  map->starts = qd_drifter_get_released (drifter);
  return g_steal_pointer (&drifter);
}

/* The place itself, then those @degrees west, east, south and north of it. */
static void
surround (QdLonLat place, double degrees, QdLonLat five[5])
{
  const QdVector3 middle = qd_vector_at (place.longitude, place.latitude),
                  east = qd_vector_at (place.longitude + 90, 0);

  five[0] = place;
  for (int i = 0; i < 4; i++)
    five[1 + i] = qd_vector_to_degrees (
        qd_vector_add (middle, (i % 2 == 0 ? -degrees : degrees) * QD_RADIANS_PER_DEGREE,
                       i < 2 ? east : qd_vector_cross (middle, east)));
}

float *
qd_ftle_measure (const QdFtle *ftle, const QdLonLat *places, gsize n, QdJob *job, GError **error)
{
  const QdFlowGrid *grid = qd_flow_reader_get_series (ftle->source.reader)->grid;
  const double degrees = MIN (NEIGHBOUR_DEGREES, NEIGHBOUR_SHARE * grid->finest);
  const gsize band = MIN (n, BAND_PARTICLES / 5);
  qd_automemory float *values = qd_memory_new (n * sizeof *values, NULL, error);
  qd_automemory QdLonLat *starts =
      values != NULL ? qd_memory_new (5 * band * sizeof *starts, NULL, error) : NULL;

  for (gsize first = 0; starts != NULL && first < n; first += band)
    {
      const gsize count = MIN (band, n - first);
      g_autoptr (QdDrifter) drifter = NULL;
      FlowMap map;

      for (gsize i = 0; i < count; i++)
        surround (places[first + i], degrees, starts + 5 * i);
      if ((drifter = map_flow (&map, ftle, starts, 5 * count, 1.0 * count / n, job, error)) == NULL)
        return NULL;
      for (gsize i = 0, k = 0; i < count; i++, k += 5)
        values[first + i] =
            find_exponent (&map, k, (gsize[]){ k + 1, k + 2, k + 3, k + 4 }, ftle->params.days);
    }
  return starts != NULL ? g_steal_pointer (&values) : NULL;
}

/* The rows from @top up to @bottom. Their neighbours are @reach pixels away. */
static gboolean
measure_band (const QdFtle *ftle,
              const QdViewport *viewport,
              int top,
              int bottom,
              int reach,
              float *values,
              QdJob *job,
              GError **error)
{
  const int width = viewport->view.frame.width, height = viewport->view.frame.height;
  const int first = MAX (top - reach, 0), rows = MIN (bottom + reach, height) - first;
  const gsize n = (gsize) rows * width;
  const int threads = qd_flow_limit_threads (qd_job_get_threads (job), n);
  qd_automemory QdLonLat *places = qd_memory_new (n * sizeof *places, NULL, error);
  g_autoptr (QdDrifter) drifter = NULL;
  FlowMap map;

  if (places == NULL)
    return FALSE;

#pragma omp parallel for num_threads(threads)
  for (gsize y = 0; y < (gsize) rows; y++)
    for (int x = 0; x < width; x++)
      if (!qd_viewport_find_place (viewport, x + 0.5, first + y + 0.5, &places[y * width + x]))
        places[y * width + x] = (QdLonLat){ NAN, NAN };
  if ((drifter = map_flow (&map, ftle, places, n, 1.0 * (bottom - top) / height, job, error))
      == NULL)
    return FALSE;

#pragma omp parallel for schedule(dynamic, 8) num_threads(threads)
  for (int y = top - first; y < bottom - first; y++)
    for (int x = 0; x < width; x++)
      {
        const gsize i = (gsize) y * width + x;

        values[(gsize) first * width + i] =
            find_exponent (&map, i,
                           (gsize[]){ i - MIN (reach, x), i + MIN (reach, width - 1 - x),
                                      i - (gsize) MIN (reach, y) * width,
                                      i + (gsize) MIN (reach, rows - 1 - y) * width },
                           ftle->params.days);
      }
  return TRUE;
}

float *
qd_ftle_measure_pixels (const QdFtle *ftle, const QdViewport *viewport, QdJob *job, GError **error)
{
  const int width = viewport->view.frame.width, height = viewport->view.frame.height;
  const int rows = BAND_PARTICLES / width;
  const double pixel = QD_FLOW_RADIUS * QD_RADIANS_PER_DEGREE / qd_viewport_get_scale (viewport);
  const int reach = MIN (ceil (NEAREST_PIXELS / pixel), MAX_REACH);
  qd_automemory float *values = qd_memory_new (sizeof *values * width * height, NULL, error);

  for (int top = 0; values != NULL && top < height; top += rows)
    if (!measure_band (ftle, viewport, top, MIN (top + rows, height), reach, values, job, error))
      return NULL;
  return g_steal_pointer (&values);
}

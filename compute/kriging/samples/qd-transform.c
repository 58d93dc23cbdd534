#include "qd-transform.h"

#include "qd-alloc.h"
#include "qd-sort.h"

#define STEPS_PER_MEASUREMENT 4

/* Abramowitz and Stegun's 26.2.23 gives three digits, and each of Halley's steps triples them. */
double
qd_normal_quantile (double probability)
{
  const double tail = MIN (probability, 1 - probability), t = sqrt (-2 * log (tail));
  double x = t
             - (2.515517 + t * (0.802853 + t * 0.010328))
                   / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));

  for (int i = 0; i < 2; i++)
    {
      const double excess =
          tail > 0.25 ? erf (x / G_SQRT2) / 2 - (0.5 - tail) : tail - erfc (x / G_SQRT2) / 2;
      const double step = excess * sqrt (2 * G_PI) * exp (x * x / 2);

      x -= step / (1 + x * step / 2);
    }
  return probability == 0.5 ? 0 : copysign (x, probability - 0.5);
}

static gboolean
index_scores (QdTransform *transform, GError **error)
{
  const gsize n_steps = (gsize) STEPS_PER_MEASUREMENT * transform->n_scores;
  const double *scores = transform->scores, range = scores[transform->n_scores - 1] - scores[0];
  gsize step = 1;

  if ((transform->steps = qd_try_alloc (n_steps + 1, sizeof (guint), error)) == NULL)
    return FALSE;

  transform->steps_per_score = range > 0 ? n_steps / range : 0;
  for (guint i = 1; i < transform->n_scores; i++)
    while (step <= (gsize) ((scores[i] - scores[0]) * transform->steps_per_score))
      transform->steps[step++] = i - 1;
  return TRUE;
}

/* The number of the last ranked measurement that is not above this one. */
static guint
find_measurement (const QdTransform *transform, double measurement)
{
  guint i = 0;

  for (guint n = transform->n_scores; n > 1; n -= n / 2)
    i += transform->measurements[i + n / 2] <= measurement ? n / 2 : 0;
  return i;
}

/* Leaves in place of each score the share of the weights that lies below its middle. */
static void
weigh_ranks (QdTransform *transform, const double *measurements, const double *weights, guint n)
{
  double *shares = memset (transform->scores, 0, transform->n_scores * sizeof *shares);
  double total = 0, below = 0;

  for (guint i = 0; i < n; i++)
    {
      shares[find_measurement (transform, measurements[i])] += weights[i];
      total += weights[i];
    }
  for (guint i = 0; i < transform->n_scores; i++)
    {
      below += shares[i];
      shares[i] = (below - shares[i] / 2) / total;
    }
  transform->is_declustered = TRUE;
}

gboolean
qd_transform_rank (QdTransform *transform,
                   const double *measurements,
                   const double *weights,
                   guint n,
                   int threads,
                   GError **error)
{
  double *sorted, *scores;

  if ((sorted = transform->measurements = qd_try_alloc_unfilled (n, sizeof *sorted, error)) == NULL
      || (scores = transform->scores = qd_try_alloc_unfilled (n, sizeof *scores, error)) == NULL)
    return FALSE;

  qd_sort_many_doubles (memcpy (sorted, measurements, n * sizeof *sorted), scores, n, threads);
  for (guint first = 0, end = 1; end <= n; end++)
    if (end == n || sorted[end] != sorted[first])
      {
        sorted[transform->n_scores] = sorted[first];
        scores[transform->n_scores++] = (first + end) / (2.0 * n);
        first = end;
      }
  if (weights != NULL)
    weigh_ranks (transform, measurements, weights, n);

#pragma omp parallel for num_threads(threads)
  for (guint i = 0; i < transform->n_scores; i++)
    scores[i] = qd_normal_quantile (scores[i]);
  return index_scores (transform, error);
}

void
qd_transform_clear (QdTransform *transform)
{
  g_free (transform->measurements);
  g_free (transform->scores);
  g_free (transform->steps);
}

static double
find_score (const QdTransform *transform, double measurement)
{
  const double *scores = transform->scores, *values = transform->measurements;
  const guint i = find_measurement (transform, measurement);

  if (!(measurement >= values[0] && measurement <= values[transform->n_scores - 1]))
    return (measurement - values[0]) * INFINITY;
  return measurement == values[i]
             ? scores[i]
             : scores[i]
                   + (scores[i + 1] - scores[i])
                         * ((measurement - values[i]) / (values[i + 1] - values[i]));
}

double
qd_transform_forward (const QdTransform *transform, double measurement)
{
  switch (transform->kind)
    {
    case QD_TRANSFORM_LOG:
      return measurement + transform->log_offset <= 0 ? -INFINITY
                                                      : log (measurement + transform->log_offset);
    case QD_TRANSFORM_INDICATOR:
      return isnan (measurement) ? NAN : (double) (measurement > transform->limit);
    case QD_TRANSFORM_NORMAL_SCORES:
      return find_score (transform, measurement);
    default:
      return measurement;
    }
}

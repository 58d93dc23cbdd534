#include "qd-variogram-samples.h"

#include "qd-text.h"

#define SAMPLE_SEED 2015
#define MAX_TERMS (QD_MAX_DRIFT_VARIABLES + 3)

/* A term that keeps less of its sum of squares, once the others are taken out, adds nothing. */
#define MIN_OWN_SHARE 1e-8

/* Knuth's selection sampling: the numbers of as many samples as a variogram takes, each as likely
 * as any other. */
static guint
draw_samples (const QdSamples *samples, gboolean only_bulk, guint *drawn)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SAMPLE_SEED);
  guint wanted = MIN (samples->n, QD_VARIOGRAM_MAX_SAMPLES), n = 0;

  for (guint i = 0; wanted > 0; i++)
    if (wanted == samples->n - i || (samples->n - i) * g_rand_double (rand) < wanted)
      {
        drawn[n] = i;
        n += !only_bulk || qd_samples_is_in_bulk (samples, i);
        wanted--;
      }
  return n;
}

static double
get_term (const QdSamples *samples, guint term, guint i)
{
  const double place[] = { samples->coordinates[i].x, samples->coordinates[i].y,
                           samples->samples[i].z };

  return term < samples->n_drift_variables ? samples->drift[term][i]
                                           : place[term - samples->n_drift_variables];
}

static double
multiply (const double *a, const double *b, guint n)
{
  double sum = 0;

  for (guint i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

/* Gram and Schmidt: takes out of @column its mean, and its share of each of the @n_bases columns,
 * which are orthogonal. Gives the part of its variance that is left. */
static double
orthogonalise (double *column, const double *bases, gsize n_bases, guint n)
{
  double mean = 0, squares;

  for (guint i = 0; i < n; i++)
    mean += column[i] / n;
  for (guint i = 0; i < n; i++)
    column[i] -= mean;
  squares = multiply (column, column, n);

  for (const double *base = bases; base < bases + n_bases * n; base += n)
    {
      const double slope = multiply (base, column, n) / multiply (base, base, n);

      for (guint i = 0; i < n; i++)
        column[i] -= slope * base[i];
    }
  return multiply (column, column, n) / squares;
}

/* Samples on one line span no plane. Kriging then has no trend either. */
static void
subtract_trend (const QdSamples *samples,
                guint n_terms,
                const guint *drawn,
                guint n,
                QdKrigingSample *selected)
{
  g_autofree double *columns = g_new0 (double, (gsize) (MAX_TERMS + 1) * n);
  double *values = columns + (gsize) MAX_TERMS * n;
  gsize n_bases = 0, n_drift_bases = 0;

  for (guint term = 0; term < n_terms; term++)
    {
      double *column = columns + n_bases * n;

      for (guint i = 0; i < n; i++)
        column[i] = get_term (samples, term, drawn[i]) - get_term (samples, term, drawn[0]);
      n_bases += orthogonalise (column, columns, n_bases, n) > MIN_OWN_SHARE;
      n_drift_bases = term < samples->n_drift_variables ? n_bases : n_drift_bases;
    }

  for (guint i = 0; i < n; i++)
    values[i] = selected[i].value;
  orthogonalise (values, columns, n_bases < n_drift_bases + 2 ? n_drift_bases : n_bases, n);
  for (guint i = 0; i < n; i++)
    selected[i].value = values[i];
}

QdKrigingSample *
qd_variogram_select_samples (const QdSamples *samples,
                             gboolean detrends,
                             gboolean only_bulk,
                             guint *n)
{
  const guint most = MIN (samples->n, QD_VARIOGRAM_MAX_SAMPLES),
              n_terms = samples->n_drift_variables + (detrends ? 2 + samples->is_3d : 0);
  g_autofree guint *drawn = g_new (guint, most);
  QdKrigingSample *selected = g_new0 (QdKrigingSample, most);

  *n = draw_samples (samples, only_bulk, drawn);
  for (guint i = 0; i < *n; i++)
    selected[i] = samples->samples[drawn[i]];
  if (n_terms > 0 && *n > 0)
    subtract_trend (samples, n_terms, drawn, *n, selected);
  return selected;
}

void
qd_variogram_warn_of_selection (const QdSamples *samples, QdJob *job)
{
  if (samples->n > QD_VARIOGRAM_MAX_SAMPLES)
    qd_job_warn (job,
                 _ ("The variogram uses the pairs of a seeded random sample: %s of the %s points."),
                 qd_label_count (QD_VARIOGRAM_MAX_SAMPLES).text, qd_label_count (samples->n).text);
}

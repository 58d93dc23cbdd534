/* The symbols are those of qd-kriging-system.h, with W = L⁻¹. */

#include "qd-global-system.h"

#include "qd-cholesky.h"
#include "qd-kriging-rules.h"

#define FACTOR_PROGRESS 0.1
#define N_COLUMNS (1 + QD_KRIGING_MAX_DRIFT) /* a, and then Q */

/* As far as the diagonal. */
static void
fill_row (const QdKrigingProblem *problem, guint number, double *row)
{
  const QdCovariance model = qd_covariance (&problem->plan, problem->tables);
  const QdKrigingPlace place = qd_place_of (problem->samples[number]);

  for (guint i = 0; i < number; i++)
    row[i] = qd_kriging_correlation (&model, place, qd_place_of (problem->samples[i]));
  row[number] = 1 + qd_kriging_get_extra (problem, number).error;
}

static double
dot (const double *a, const double *b, guint n)
{
  double sum = 0;

  for (guint i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

/* Replaces @vector by W times it. */
static void
multiply (const double *panels, guint n, double *vector)
{
  for (guint row = n; row-- > 0;)
    {
      const double *entries = panels + QD_PANEL_ENTRY (row, 0);
      double sum = 0;

      for (gsize i = 0; i <= row; i++)
        sum += entries[i * QD_PANEL_ROWS] * vector[i];
      vector[row] = sum;
    }
}

/* The same with the transpose of W. */
static void
multiply_transposed (const double *panels, guint n, double *vector)
{
  for (guint row = 0; row < n; row++)
    {
      const double *entries = panels + QD_PANEL_ENTRY (row, 0), factor = vector[row];

      vector[row] = 0;
      for (gsize i = 0; i <= row; i++)
        vector[i] += entries[i * QD_PANEL_ROWS] * factor;
    }
}

/* Row @column of the panel that follows the triangle, at @sample. */
static gsize
extra_entry (const QdKrigingPlan *plan, guint column, guint sample)
{
  return QD_PANEL_ENTRY (qd_kriging_count_panels (plan) * QD_PANEL_ROWS + column, sample);
}

/* Sets @columns to the values and the drift, and notes which of its terms can be fitted. */
static void
fill_columns (const QdKrigingProblem *problem, double *columns, gboolean *can_fit)
{
  const QdKrigingPlan *plan = &problem->plan;
  const gsize n = plan->n_samples;
  const double *east = columns + 2 * n, *north = columns + 3 * n;

  for (gsize i = 0; i < n; i++)
    {
      const QdCoordinates drift = qd_kriging_get_extra (problem, i).drift;

      columns[i] = problem->samples[i].value - plan->mean;
      for (guint term = 0; term < QD_KRIGING_MAX_DRIFT; term++)
        columns[(1 + term) * n + i] =
            qd_kriging_drift_term (plan, term, drift.x, drift.y, problem->trend.origin);
    }
  for (guint term = 0; term < QD_KRIGING_MAX_DRIFT; term++)
    can_fit[term] = term == 0
                    || qd_kriging_can_fit (plan->drift_is_external, term, dot (east, east, n),
                                           dot (east, north, n), dot (north, north, n));
}

/* Gram–Schmidt on column @term of the @drift, with the same steps on R⁻ᵀ. A term that cannot be
 * fitted becomes zeros. */
static void
orthonormalise (double *drift, gsize n, guint term, gboolean can_fit, QdKrigingTrend *trend)
{
  double *column = drift + term * n, *solve = trend->solve[term], scale;

  solve[term] = 1;
  for (guint earlier = 0; earlier < term; earlier++)
    {
      const double shared = dot (column, drift + earlier * n, n);

      for (gsize i = 0; i < n; i++)
        column[i] -= shared * drift[earlier * n + i];
      for (guint i = 0; i <= earlier; i++)
        solve[i] -= shared * trend->solve[earlier][i];
    }

  scale = can_fit ? 1 / sqrt (dot (column, column, n)) : 0;
  for (gsize i = 0; i < n; i++)
    column[i] *= scale;
  for (guint i = 0; i <= term; i++)
    solve[i] *= scale;
}

static void
fit_trend (QdKrigingProblem *problem, double *panels, const QdExtent *extent)
{
  const gsize n = problem->plan.n_samples;
  g_autofree double *columns = g_new (double, N_COLUMNS *n);
  QdKrigingTrend *trend = &problem->trend;
  const guint n_terms = problem->plan.n_drift;
  gboolean can_fit[QD_KRIGING_MAX_DRIFT];

  trend->origin = problem->plan.drift_is_external
                      ? problem->extras[0].drift
                      : (QdCoordinates){ (extent->x_min + extent->x_max) / 2,
                                         (extent->y_min + extent->y_max) / 2 };
  fill_columns (problem, columns, can_fit);

  for (guint column = 0; column <= n_terms; column++)
    multiply (panels, n, columns + column * n);
  for (guint term = 0; term < n_terms; term++)
    {
      orthonormalise (columns + n, n, term, can_fit[term], trend);
      trend->trend[term] = dot (columns, columns + (1 + term) * n, n);
    }
  for (guint column = 0; column <= n_terms; column++)
    {
      multiply_transposed (panels, n, columns + column * n);
      for (guint i = 0; i < n; i++)
        panels[extra_entry (&problem->plan, column, i)] = columns[column * n + i];
    }
}

double *
qd_global_system_factor (QdKrigingProblem *problem,
                         const QdExtent *extent,
                         QdJob *job,
                         GError **error)
{
  const gsize n = problem->plan.n_samples,
              n_entries = QD_PANEL_START (qd_kriging_count_panels (&problem->plan) + 1);
  g_autofree double *matrix = qd_try_alloc (n * n, sizeof (double), error);
  g_autofree double *panels = NULL;

  /* The panels too are allocated first, so that a refusal does not wait for the factoring. */
  if (matrix == NULL || (panels = qd_try_alloc (n_entries, sizeof (double), error)) == NULL)
    return NULL;

#pragma omp parallel for schedule(dynamic, 16) num_threads(qd_job_get_threads(job))
  for (gsize row = 0; row < n; row++)
    fill_row (problem, row, matrix + row * n);

  if (!qd_cholesky_invert (matrix, n, FACTOR_PROGRESS, job, error))
    return NULL;

  for (gsize row = 0; row < n; row++)
    for (gsize column = 0; column <= row; column++)
      panels[QD_PANEL_ENTRY (row, column)] = matrix[row * n + column];
  fit_trend (problem, panels, extent);
  problem->panels = panels;
  return g_steal_pointer (&panels);
}

/* Dubrule (1983): with P = Wᵀ(I − QQᵀ)W, the error of leaving sample i out is (Pz)ᵢ / Pᵢᵢ, and its
 * variance sill / Pᵢᵢ, less that of the measurement. So no system is solved again. */
void
qd_global_system_cross_validate (const QdKrigingProblem *problem, QdValidationPoint *points)
{
  const QdKrigingPlan *plan = &problem->plan;
  g_autofree double *diagonal = g_new0 (double, plan->n_samples);

  for (guint row = 0; row < plan->n_samples; row++)
    for (guint i = 0; i <= row; i++)
      diagonal[i] +=
          problem->panels[QD_PANEL_ENTRY (row, i)] * problem->panels[QD_PANEL_ENTRY (row, i)];

  for (guint i = 0; i < plan->n_samples; i++)
    {
      double residual = problem->panels[extra_entry (plan, 0, i)], precision = diagonal[i];

      for (guint term = 0; term < QD_KRIGING_MAX_DRIFT; term++)
        {
          const double q = problem->panels[extra_entry (plan, 1 + term, i)];

          residual -= q * problem->trend.trend[term];
          precision -= q * q;
        }
      /* A sample that alone determines the drift cannot be predicted from the others. */
      if (precision < 1e-10 * diagonal[i])
        precision = NAN;
      points[i] = (QdValidationPoint){
        i, problem->samples[i].value - residual / precision,
        plan->sill * MAX (0, 1 / precision - qd_kriging_get_extra (problem, i).error)
      };
    }
}

/* The weights are Wᵀ(y + Qr). */
void
qd_global_system_weigh (const QdKrigingProblem *problem, QdCoordinates drift, double *weights)
{
  const QdKrigingPlan *plan = &problem->plan;
  const QdKrigingTrend *trend = &problem->trend;
  const double terms[] = { 1, qd_kriging_drift_term (plan, 1, drift.x, drift.y, trend->origin),
                           qd_kriging_drift_term (plan, 2, drift.x, drift.y, trend->origin) };
  double residuals[QD_KRIGING_MAX_DRIFT];

  for (guint term = 0; term < QD_KRIGING_MAX_DRIFT; term++)
    {
      residuals[term] = dot (trend->solve[term], terms, QD_KRIGING_MAX_DRIFT);
      for (guint i = 0; i < plan->n_samples; i++)
        residuals[term] -= problem->panels[extra_entry (plan, 1 + term, i)] * weights[i];
    }

  multiply (problem->panels, plan->n_samples, weights);
  multiply_transposed (problem->panels, plan->n_samples, weights);
  for (guint term = 0; term < QD_KRIGING_MAX_DRIFT; term++)
    for (guint i = 0; i < plan->n_samples; i++)
      weights[i] += residuals[term] * problem->panels[extra_entry (plan, 1 + term, i)];
}

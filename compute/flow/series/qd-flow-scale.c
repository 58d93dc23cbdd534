/* What a few steps, spread over a series, say of it all: the colour scales, and the coverage. */

#include "qd-flow-file-cache.h"

#include "qd-sort.h"

/* A large grid gets fewer steps. */
#define MAX_SAMPLED_STEPS 8
#define MAX_SAMPLED_TIDAL_STEPS 20
#define MAX_SAMPLED_NODES 4e6
#define SAMPLES_PER_STEP 50000
#define CLIPPED 0.01

#define DAY_S 86400

/* Vorticity is only on the map; the rest is sampled from the file's own nodes. */
static void
sample_field (const QdFlowField *field, const char *colouring, GArray *values)
{
  const QdFlowLattice *lattice = qd_flow_is_vorticity (colouring) ? &field->map : &field->data;
  const gsize n = (gsize) lattice->columns * lattice->rows;

  for (gsize i = 0; i < n; i += field->wet_cells / SAMPLES_PER_STEP | 1)
    {
      const QdFlowNode node = lattice->nodes[i];
      const double value = qd_flow_is_speed (colouring)       ? hypotf (node.east, node.north)
                           : qd_flow_is_vorticity (colouring) ? fabsf (node.tint)
                                                              : node.tint;

      if (node.shore > 0.5f && (lattice->marks == NULL || !(lattice->marks[i] & QD_FLOW_UNTINTED)))
        g_array_append_val (values, value);
    }
}

/* Hourly steps get more samples, which must catch every phase of the tide. */
static int
count_samples (const QdFlowSeries *series)
{
  const double nodes = (double) series->grid->x.count * series->grid->y.count;
  const int most = series->interval_s >= DAY_S ? MAX_SAMPLED_STEPS : MAX_SAMPLED_TIDAL_STEPS;

  return CLAMP (MAX_SAMPLED_NODES / nodes, 1, MIN (series->n_steps, most));
}

/* The first and the last step, and between them steps at uneven distances, which no tide or season
 * can keep time with. */
static int
choose_sample (const QdFlowSeries *series, int i, int n)
{
  const double spacing = (series->n_steps - 1.0) / MAX (n - 1, 1);
  const double jitter = i > 0 && i < n - 1 ? fmod (i * i * 0.618034, 1) - 0.5 : 0;

  return lround (i * spacing + jitter * (spacing - 1));
}

static void
find_percentiles (GArray *values, double *low, double *high)
{
  *low = *high = 0;
  if (values->len > 0)
    {
      qd_sort_doubles ((double *) values->data, values->len);
      *low = qd_sorted_quantile ((double *) values->data, values->len, CLIPPED);
      *high = qd_sorted_quantile ((double *) values->data, values->len, 1 - CLIPPED);
    }
}

static double
round_up (double value)
{
  static const double marks[] = { 1, 1.2, 1.6, 2, 2.5, 3, 4, 5, 6, 8, 10 };
  const double decade = pow (10, floor (log10 (value)));
  guint i = 0;

  if (!(value > 1e-6))
    return 1;
  while (i + 1 < G_N_ELEMENTS (marks) && marks[i] * decade < value)
    i++;
  return marks[i] * decade;
}

static QdFlowScale
choose_scale (QdFlowSeries *series, int level, const char *colouring, QdJob *job)
{
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (double));
  double low, high, unit;

  for (int n = count_samples (series), i = n - 1; i >= 0; i--)
    {
      g_autoptr (QdFlowField) field =
          qd_flow_series_read (series, choose_sample (series, i, n), level, colouring, job, NULL);

      if (field != NULL)
        sample_field (field, colouring, values);
    }

  find_percentiles (values, &low, &high);
  if (qd_flow_is_vorticity (colouring))
    return (QdFlowScale){ QD_COLORMAP_SWIRL, -round_up (high), round_up (high) };
  if (high - low <= 1e-6 * fabs (high))
    return (QdFlowScale){ QD_COLORMAP_EMBER, low - MAX (fabs (low) / 100, 1),
                          high + MAX (fabs (high) / 100, 1) };

  unit = pow (10, floor (log10 ((high - low) / 4)));
  return (QdFlowScale){ QD_COLORMAP_EMBER, floor (low / unit) * unit, ceil (high / unit) * unit };
}

/* Speeds keep the surface's scale at every depth, so that they can be compared. */
QdFlowScale
qd_flow_series_get_scale (QdFlowSeries *series, int level, const char *colouring, QdJob *job)
{
  QdFlowReader *reader = series->reader;
  g_autofree char *key = NULL;
  const QdFlowScale *known;
  QdFlowScale scale;

  if (qd_flow_is_speed (colouring))
    return (QdFlowScale){ QD_COLORMAP_TIDE, 0, series->top_speed };

  key = g_strdup_printf ("%d %s", level, colouring);
  g_mutex_lock (&reader->lock);
  known = g_hash_table_lookup (reader->scales, key);
  g_mutex_unlock (&reader->lock);
  if (known != NULL)
    return *known;

  scale = choose_scale (series, level, colouring, job);
  g_mutex_lock (&reader->lock);
  if (!qd_job_check_cancelled (job, NULL) && !g_hash_table_contains (reader->scales, key))
    g_hash_table_insert (reader->scales, g_steal_pointer (&key), g_memdup2 (&scale, sizeof scale));
  g_mutex_unlock (&reader->lock);
  return scale;
}

/* Returns the first step, which is read last because it is the likeliest to be asked for next. A
 * damaged step is reported when it is asked for. @speeds may be NULL. */
static QdFlowField *
survey_level (QdFlowSeries *series, int level, GArray *speeds, QdJob *job)
{
  const QdFlowContents *contents = series->contents;
  const QdFlowCoverage *top =
      g_hash_table_lookup (series->reader->coverages, GINT_TO_POINTER (contents->surface_level));
  const gboolean is_known = top != NULL && top->has_zero_land;
  g_autoptr (QdFlowCoverage) coverage = qd_flow_coverage_new ();
  g_autoptr (QdFlowField) field = NULL;

  for (int n = count_samples (series), i = n - 1; i >= 0; i--)
    {
      g_clear_pointer (&field, qd_flow_field_unref);
      if (qd_job_check_cancelled (job, NULL))
        return NULL;

      field =
          qd_flow_series_read_raw (series, choose_sample (series, i, n), level, NULL, job, NULL);
      if (field != NULL
          && (n > 1 || contents->is_staggered || is_known
              || qd_flow_field_may_have_zero_land (field)))
        qd_flow_coverage_add (coverage, field);
      if (field != NULL && speeds != NULL)
        sample_field (field, NULL, speeds);
    }

  /* One step cannot tell land from a sea that starts at rest. */
  if (count_samples (series) == 1 && series->n_steps > 1 && field != NULL
      && qd_flow_field_may_have_zero_land (field))
    {
      g_autoptr (QdFlowField) last =
          qd_flow_series_read_raw (series, series->n_steps - 1, level, NULL, job, NULL);

      if (last != NULL)
        qd_flow_coverage_add (coverage, last);
      if (last != NULL && speeds != NULL)
        sample_field (last, NULL, speeds);
    }

  if (contents->is_water)
    qd_flow_coverage_find_land (coverage, contents->is_staggered, is_known);
  g_hash_table_insert (series->reader->coverages, GINT_TO_POINTER (level),
                       g_steal_pointer (&coverage));
  return g_steal_pointer (&field);
}

const QdFlowCoverage *
qd_flow_series_get_coverage (QdFlowSeries *series, int level, QdJob *job)
{
  GHashTable *coverages = series->reader->coverages;
  G_GNUC_UNUSED g_autoptr (QdFlowField) first =
      g_hash_table_contains (coverages, GINT_TO_POINTER (level))
          ? NULL
          : survey_level (series, level, NULL, job);

  return g_hash_table_lookup (coverages, GINT_TO_POINTER (level));
}

QdFlowField *
qd_flow_series_survey (QdFlowSeries *series, QdJob *job)
{
  const int level = series->contents->surface_level;
  g_autoptr (GArray) speeds = g_array_new (FALSE, FALSE, sizeof (double));
  QdFlowField *first = survey_level (series, level, speeds, job);
  const QdFlowCoverage *coverage = qd_flow_series_get_coverage (series, level, job);
  double low, high;

  for (guint i = speeds->len; coverage != NULL && coverage->has_zero_land && i-- > 0;)
    if (g_array_index (speeds, double, i) <= (first != NULL ? first->still_speed : 0))
      g_array_remove_index_fast (speeds, i);

  find_percentiles (speeds, &low, &high);
  series->top_speed = round_up (high);
  return first;
}

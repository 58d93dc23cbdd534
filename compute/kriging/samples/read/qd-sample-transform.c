/* Turns the measurements into what is kriged. */

#include "qd-alloc.h"
#include "qd-sample-reader.h"

static void
offer_offset (double offset, GError **error)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *label = g_strdup_printf (_ ("Take the logarithm of the value + %g"), offset);

  qd_offer (error, label, "log-offset", g_ascii_formatd (text, sizeof text, "%g", offset), NULL);
}

static gboolean
ask_for_offset (const QdSampleReader *reader, GError **error)
{
  double least_positive = INFINITY;
  guint lowest = 0;

  for (guint i = 0; i < reader->n; i++)
    {
      const double value = reader->rows[i][QD_ROLE_VALUE];

      lowest = value < reader->rows[lowest][QD_ROLE_VALUE] ? i : lowest;
      least_positive = value > 0 ? MIN (least_positive, value) : least_positive;
    }

  (void) qd_ask (
      error,
      _ ("Line %u has the value %g, which has no logarithm. An offset can lift every value above 0."),
      qd_sample_reader_get_line (reader, lowest), reader->rows[lowest][QD_ROLE_VALUE]);
  if (reader->rows[lowest][QD_ROLE_VALUE] == 0)
    {
      if (least_positive < 1)
        offer_offset (least_positive, error);
      offer_offset (1, error);
    }
  qd_offer_typed (error, _ ("Another offset"), "log-offset", "V");
  return FALSE;
}

static gboolean
has_no_logarithm (gconstpointer data, gsize i)
{
  const QdSampleReader *reader = data;

  return !(reader->rows[i][QD_ROLE_VALUE] + reader->params->log_offset > 0);
}

static gboolean
choose_transform (QdSampleReader *reader, GError **error)
{
  const QdSampleParams *params = reader->params;
  const gboolean has_limit = !isnan (params->indicator);

  if (!!params->log + !!params->normal_scores + has_limit > 1)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("The values can become logarithms, normal scores or an indicator, but only one of these."));
  if (params->decluster && !params->normal_scores)
    return qd_fail (error, QD_ERROR_USAGE, _ ("Only normal scores can be declustered."));
  if (params->log)
    reader->transform = (QdTransform){ QD_TRANSFORM_LOG, params->log_offset };
  else if (has_limit)
    reader->transform = (QdTransform){ QD_TRANSFORM_INDICATOR, .limit = params->indicator };
  else if (params->normal_scores)
    reader->transform.kind = QD_TRANSFORM_NORMAL_SCORES;
  return TRUE;
}

static gboolean
check_indicator (const QdSampleReader *reader, GError **error)
{
  const double limit = reader->transform.limit;
  double low = INFINITY, high = -INFINITY;

  for (guint i = 0; i < reader->n; i++)
    {
      low = MIN (low, reader->measurements[i]);
      high = MAX (high, reader->measurements[i]);
    }
  return (low <= limit && high > limit)
         || qd_fail (
             error, QD_ERROR_INPUT,
             _ ("An indicator needs samples on both sides of its limit, %g, but they run from %g to %g."),
             limit, low, high);
}

static gboolean
rank (QdSampleReader *reader, int threads, GError **error)
{
  g_autofree double *weights = NULL;

  if (reader->params->decluster && (weights = qd_sample_reader_decluster (reader, error)) == NULL)
    return FALSE;
  return qd_transform_rank (&reader->transform, reader->measurements, weights, reader->n, threads,
                            error);
}

/* Errors are variances of what is kriged, as a nugget is. Those that exceed its whole variance are
 * still in the table's units. */
static gboolean
check_errors (const QdSampleReader *reader, GError **error)
{
  double mean = 0, variance = 0, mean_error = 0;

  for (guint i = 0; i < reader->n; i++)
    {
      mean += reader->rows[i][QD_ROLE_VALUE] / reader->n;
      mean_error += reader->extras[QD_EXTRA_ERROR][i] / reader->n;
    }
  for (guint i = 0; i < reader->n; i++)
    variance += pow (reader->rows[i][QD_ROLE_VALUE] - mean, 2) / reader->n;
  return mean_error <= variance || variance == 0
         || qd_fail (
             error, QD_ERROR_INPUT,
             _ ("The error variances average %.3g, but the transformed values only have a variance of %.3g. Give the errors of the transformed values."),
             mean_error, variance);
}

gboolean
qd_sample_reader_transform (QdSampleReader *reader, GError **error)
{
  const int threads = qd_sample_reader_get_threads (reader);
  QdTransform *transform = &reader->transform;

  if (!choose_transform (reader, error))
    return FALSE;
  if (transform->kind == QD_TRANSFORM_NONE)
    return TRUE;
  if (transform->kind == QD_TRANSFORM_LOG
      && qd_find_first (0, reader->n, threads, has_no_logarithm, reader) < reader->n)
    return ask_for_offset (reader, error);
  if ((reader->measurements = qd_try_alloc_unfilled (reader->n, sizeof (double), error)) == NULL)
    return FALSE;

#pragma omp parallel for num_threads(threads)
  for (guint i = 0; i < reader->n; i++)
    reader->measurements[i] = reader->rows[i][QD_ROLE_VALUE];
  if ((transform->kind == QD_TRANSFORM_INDICATOR && !check_indicator (reader, error))
      || (transform->kind == QD_TRANSFORM_NORMAL_SCORES && !rank (reader, threads, error)))
    return FALSE;

#pragma omp parallel for num_threads(threads)
  for (guint i = 0; i < reader->n; i++)
    reader->rows[i][QD_ROLE_VALUE] = qd_transform_forward (transform, reader->measurements[i]);
  return reader->extras[QD_EXTRA_ERROR] == NULL || check_errors (reader, error);
}

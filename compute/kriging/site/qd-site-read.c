#include "qd-site-read.h"

#include "qd-boundary-read.h"
#include "qd-file.h"
#include "qd-sidecars.h"

/* Fewer samples may all disagree with a coarse raster by chance. */
#define MIN_COMPARED_SAMPLES 8

typedef struct
{
  guint n;
  double mean, squares; /* about the mean */
} Spread;

static void
add_value (Spread *spread, double value)
{
  const double step = value - spread->mean;

  spread->mean += step / ++spread->n;
  spread->squares += step * (value - spread->mean);
}

/* A raster in other units, or of something else, tells less about the column than the column's mean
 * does, or differs from it by much more than it varies. */
static gboolean
check_agreement (const QdSamples *samples, guint variable, const double *found, GError **error)
{
  const double *given = samples->drift[variable];
  Spread column = { 0 }, raster = { 0 };
  double differences = 0;

  for (guint i = 0; i < samples->n && given != NULL; i++)
    if (!isnan (given[i] - found[i]))
      {
        add_value (&column, given[i]);
        add_value (&raster, found[i]);
        differences += pow (given[i] - found[i], 2);
      }
  return column.n < MIN_COMPARED_SAMPLES || differences <= MIN (column.squares, 4 * raster.squares)
         || qd_fail (
             error, QD_ERROR_INPUT,
             _ ("The raster disagrees with the column “%s”: at the samples it averages %.4g, the column %.4g, and they differ by about %.3g. They may be in other units. To use the raster alone, give the drift a name that no column has."),
             samples->drift_names[variable], raster.mean, column.mean,
             sqrt (differences / column.n));
}

/* Gives the @n @values that are NaN, or all if they are NULL, those that were @found. Takes those
 * over. Returns the first that is still missing, or @n. */
static guint
fill_gaps (double **values, double *found, guint n, guint *n_filled)
{
  g_autofree double *given = *values;
  guint first = n;

  for (guint i = 0; i < n; i++)
    if (given != NULL && !isnan (given[i]))
      found[i] = given[i];
    else if (isnan (found[i]))
      first = MIN (first, i);
    else
      (*n_filled)++;
  *values = found;
  return first;
}

/* @format says who needs the drift, by that @number. */
static gboolean
fail_for_gap (const QdDriftRaster *raster,
              const char *format,
              guint number,
              QdCoordinates place,
              GError **error)
{
  g_autofree char *need = g_strdup_printf (format, number, place.x, place.y);

  return qd_fail (error, QD_ERROR_INPUT, "%s %s", need,
                  qd_drift_raster_reaches (raster, place)
                      ? _ ("The raster has a hole there.")
                      : _ ("The raster does not reach that far."));
}

static gboolean
read_raster (QdSite *site, guint variable, const char *path, QdJob *job, GError **error)
{
  QdSamples *samples = site->samples;
  QdSitePoints *points = site->points;
  QdDriftRaster *raster = site->rasters[variable] =
      qd_drift_raster_open (path, samples->drift_names[variable], samples, error);
  g_autofree double *found =
      raster != NULL ? qd_drift_raster_sample (raster, samples->coordinates, samples->n, job, error)
                     : NULL;
  g_auto (GStrv) projections = qd_sidecar_list_names (path, QD_SIDECAR_PROJECTION);
  g_autofree char *name = g_filename_display_basename (path);
  guint gap;

  if (found == NULL || !check_agreement (samples, variable, found, error))
    return FALSE;

  qd_samples_add_file (samples, path);
  for (char **projection = projections; *projection != NULL; projection++)
    qd_samples_add_file (samples, *projection);
  samples->record.rasters[variable] =
      raster->grid.band > 0 ? g_strdup_printf (_ ("band %d of %s"), raster->grid.band, name)
                            : g_strdup (name);
  if ((gap = fill_gaps (&samples->drift[variable], g_steal_pointer (&found), samples->n,
                        &samples->record.from_raster[variable]))
      < samples->n)
    return fail_for_gap (raster, _ ("The sample on line %u needs its drift at %.9g, %.9g."),
                         samples->lines[gap], samples->coordinates[gap], error);
  if (points == NULL)
    return TRUE;

  if ((found = qd_drift_raster_sample (raster, points->coordinates, points->n, job, error)) == NULL)
    return FALSE;
  gap = fill_gaps (&points->drift[variable], g_steal_pointer (&found), points->n, &(guint){ 0 });
  return gap == points->n || site->empties_gaps
         || fail_for_gap (raster, _ ("Point %u needs its drift at %.9g, %.9g."), gap + 1,
                          points->coordinates[gap], error);
}

/* No trend can be fitted to a variable that is constant, or that follows from the other. */
static gboolean
check_drift (const QdSamples *samples, GError **error)
{
  Spread spreads[QD_MAX_DRIFT_VARIABLES] = { 0 };
  double product = 0;

  for (guint variable = 0; variable < samples->n_drift_variables; variable++)
    {
      for (guint i = 0; i < samples->n; i++)
        add_value (&spreads[variable], samples->drift[variable][i]);
      if (spreads[variable].squares == 0)
        return qd_fail (error, QD_ERROR_INPUT,
                        _ ("“%s” is %g at every sample, so no drift can follow it."),
                        samples->drift_names[variable], spreads[variable].mean);
    }
  if (samples->n_drift_variables < 2)
    return TRUE;

  for (guint i = 0; i < samples->n; i++)
    product += (samples->drift[0][i] - spreads[0].mean) * (samples->drift[1][i] - spreads[1].mean);
  return product * product < (1 - 1e-12) * spreads[0].squares * spreads[1].squares
         || qd_fail (
             error, QD_ERROR_INPUT,
             _ ("“%s” follows from “%s” at the samples, so a drift can use only one of them."),
             samples->drift_names[1], samples->drift_names[0]);
}

/* Names @path in the error of a step that failed, unless the step has. */
static gboolean
check_file (gboolean is_read, const char *path, GError **error)
{
  if (!is_read && error != NULL && strstr ((*error)->message, path) == NULL)
    qd_file_prefix_error (error, path);
  return is_read;
}

/* The other tables have the encoding and the decimal mark of the samples'. */
static QdSampleTableParams
get_table_params (const QdSampleTable *table, char *layer, const char *layer_param)
{
  return (QdSampleTableParams){ layer, table->params.encoding, table->params.decimal, NULL,
                                layer_param };
}

static gboolean
read_boundary (QdSite *site,
               const QdSampleTable *table,
               const QdSiteParams *params,
               QdJob *job,
               GError **error)
{
  const QdSampleTableParams own = get_table_params (table, params->mask_layer, "mask-layer");

  qd_samples_add_file (site->samples, params->mask);
  site->boundary = qd_boundary_read (params->mask, &own, site->samples, job, error);
  return check_file (site->boundary != NULL, params->mask, error);
}

static gboolean
read_points (QdSite *site,
             const QdSampleTable *table,
             const QdSampleParams *samples,
             const QdSiteParams *params,
             QdJob *job,
             GError **error)
{
  const QdSampleTableParams own = get_table_params (table, params->at_layer, "at-layer");
  g_autoptr (QdSampleTable) places =
      qd_sample_table_read (params->at, &own, qd_job_get_threads (job), error);

  qd_samples_add_file (site->samples, params->at);
  if (places != NULL)
    site->points =
        qd_site_points_read (places, site->samples, samples, table->params.where, job, error);
  return check_file (site->points != NULL, params->at, error);
}

QdSite *
qd_site_read (QdSampleTable *table,
              const QdSampleParams *samples,
              const QdSiteParams *params,
              QdJob *job,
              GError **error)
{
  g_autoptr (QdSite) site = qd_site_new (qd_samples_read (table, samples, job, error));

  if (site == NULL || (params->mask != NULL && !read_boundary (site, table, params, job, error))
      || (params->at != NULL && !read_points (site, table, samples, params, job, error)))
    return NULL;

  site->empties_gaps = params->empty_gaps;
  for (guint i = 0; i < site->samples->n_drift_variables; i++)
    {
      const char *path = qd_drift_get_raster (samples->drift[i]);

      if (path != NULL && !check_file (read_raster (site, i, path, job, error), path, error))
        return NULL;
    }
  return check_file (check_drift (site->samples, error), table->path, error)
             ? g_steal_pointer (&site)
             : NULL;
}

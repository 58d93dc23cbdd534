/* The measurements read from a table: the source of the kriging workload. */

#pragma once

#include "qd-gis.h"
#include "qd-job.h"
#include "qd-kriging-dsp.h"
#include "qd-kriging-params.h"

/* Generated tables say this in their first line. */
#define QD_SYNTHETIC_MARK "# Synthetic"

typedef enum
{
  QD_ROLE_X,
  QD_ROLE_Y,
  QD_ROLE_VALUE,
  QD_N_ROLES,
} QdRole;

typedef struct
{
  char *path; /* NULL unless they come from a file */
  char *name; /* of the file, for display */
  gboolean is_synthetic;

  /* In the window, why no samples could be read from the columns that were guessed. Then there are
   * only the names of the columns and layers, for the user to choose from. */
  char *problem;

  GStrv column_names; /* numbers, in a table with no header */
  int columns[QD_N_ROLES];
  gboolean has_header, lonlat, is_log;
  QdCrs *crs;   /* NULL unless the file or the user named one */
  GStrv layers; /* of a GIS file or a spreadsheet */
  guint layer;
  guint rows_skipped, duplicates_merged;

  guint n;
  QdCoordinates *coordinates;
  QdKrigingSample *samples;
  guint64 stamp;

  QdExtent extent; /* over the shortest arc of longitude */
  QdExtent bulk;   /* the same without a few far outliers */
  QdExtent home;   /* the bulk with a margin */
  GArray *hull;    /* the QdCoordinates of its corners */
  double mean, variance;
  double low, high;           /* of the values */
  double usual_gap, wide_gap; /* to the nearest other sample: the median and the 95th percentile */
  double nearest_gamma;       /* the semivariance between those of the bulk and their nearest */

  GMutex lock; /* guards the one field that changes */
  gpointer last_variogram;
} QdSamples;

QdSamples *
qd_samples_read (const char *path, const QdKrigingParams *params, QdJob *job, GError **error);

/* From @n rows of x, y and value, all at different places. */
QdSamples *qd_samples_new (const double (*rows)[QD_N_ROLES],
                           guint n,
                           gboolean lonlat,
                           QdJob *job,
                           GError **error);

QdSamples *qd_samples_ref (QdSamples *samples);
void qd_samples_unref (QdSamples *samples);

gboolean qd_samples_is_in_bulk (const QdSamples *samples, guint i);

/* The distance that a unit of y is. */
static inline double
qd_samples_get_units_per_y (const QdSamples *samples)
{
  return samples->lonlat ? 111.2 : 1;
}

/* Where the line at @y enters and leaves the hull. @west is above @east if it misses. */
void qd_samples_span_hull (const QdSamples *samples, double y, double *west, double *east);

/* As qd_crs_new () takes it; NULL for a plane that is nowhere in particular. */
const char *qd_samples_get_crs (const QdSamples *samples);

/* The name of the column of values. */
const char *qd_samples_name_values (const QdSamples *samples);

/* What the values are, such as "ln(zinc)". */
char *qd_samples_describe_values (const QdSamples *samples);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdSamples, qd_samples_unref)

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

/* What was done to the table's rows on their way to being samples. */
typedef struct
{
  guint rows_skipped; /* for any reason, the codes and strays below included */
  guint codes, strays, centroids;
  guint non_detects, above_range, duplicates_merged;
  QdNonDetectRule non_detect_rule;
  QdRepeatRule repeat_rule;
  gboolean has_guessed_axes;   /* no names tell which columns are x and y */
  gboolean has_guessed_system; /* nothing but the numbers tells degrees from a plane */
  char *converted_from;        /* the name of a coordinate system, or NULL */
  char *selection;             /* "analyte = arsenic", or NULL */
  char *unit;                  /* of the values, if a column gives it */
  GStrv other_selections;      /* what the last condition on the rows could be instead, or NULL */
} QdSampleRecord;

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
  double log_offset; /* was added before the logarithm was taken */
  QdSampleRecord record;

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
  double
      open_gap; /* the wide gap, or what stands for it where that ignores the gaps between lines */
  gboolean
      lies_on_lines;    /* or in tight clumps: between them, the nearest samples are on one side */
  double grain_azimuth; /* along which neighbours differ much less than across; NaN if none */

  GMutex lock; /* guards the one field that changes */
  gpointer last_variogram;
} QdSamples;

QdSamples *
qd_samples_read (const char *path, const QdKrigingParams *params, QdJob *job, GError **error);

/* The different values of @column among the rows that @params select, in the table's order. */
GStrv qd_samples_list_values (const char *path,
                              const QdKrigingParams *params,
                              const char *column,
                              GError **error);

/* A value that was kriged, in the units of the table. */
static inline double
qd_samples_undo_log (const QdSamples *samples, double value)
{
  return samples->is_log ? exp (value) - samples->log_offset : value;
}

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

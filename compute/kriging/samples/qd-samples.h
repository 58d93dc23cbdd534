/* Measurements at distinct places, with a summary of where they lie and how they vary. They are
 * immutable and reference counted. */

#pragma once

#include "qd-gis.h"
#include "qd-job.h"
#include "qd-kriging-search.h"

/* What a column of a table is used for. */
typedef enum
{
  QD_ROLE_X,
  QD_ROLE_Y,
  QD_ROLE_VALUE,
  QD_N_ROLES,
} QdColumnRole;

typedef double QdSampleRow[QD_N_ROLES];

typedef enum
{
  QD_NON_DETECTS_HALF,
  QD_NON_DETECTS_LIMIT,
  QD_NON_DETECTS_ZERO,
  QD_NON_DETECTS_SKIP,
} QdNonDetectRule;

typedef enum
{
  QD_REPEATS_MEAN,
  QD_REPEATS_MAX,
  QD_REPEATS_FIRST,
  QD_REPEATS_LAST,
} QdRepeatRule;

/* What was assumed, skipped and merged while a table was read. */
typedef struct
{
  guint rows_skipped; /* for any reason, the unusable ones, codes and strays included */
  guint unusable;     /* without a place or a value */
  guint codes, strays, centroids;
  guint non_detects, above_range, duplicates_merged;
  QdNonDetectRule non_detect_rule;
  QdRepeatRule repeat_rule;
  gboolean has_guessed_axes;   /* no names tell which columns are x and y */
  gboolean has_guessed_system; /* nothing but the numbers tells degrees from a plane */
  char *converted_from;        /* the name of a coordinate system, or NULL */
  char *selection;             /* "analyte = arsenic", or NULL */
  char *unit;                  /* of the values, if a column gives it */
} QdSampleRecord;

typedef struct
{
  guint n;
  gboolean lonlat;
  QdCoordinates *coordinates;
  QdKrigingSample *samples; /* the same places as the kernels take them, with the values */
  guint64 stamp;

  QdExtent extent;                  /* over the shortest arc of longitude */
  QdExtent bulk;                    /* the same without a few far outliers */
  GArray *hull;                     /* the QdCoordinates of the convex hull's corners */
  double mean, variance, low, high; /* of the values */
  double median_spacing;            /* of the distances to the nearest other sample */
  double wide_spacing; /* their 95th percentile, or about the distance between survey lines */
  double nearest_semivariance; /* between the samples of the bulk and their nearest neighbours */
  double continuity_azimuth;   /* along which the values change least; NaN if none stands out */
  gboolean lies_on_lines; /* or in tight clumps, so that a cell's neighbours are all on one side */

  /* The rest is empty unless the samples were read from a file. */
  char *name;         /* of the file, for display */
  GStrv files;        /* all that they were read from, which no output may replace */
  GStrv column_names; /* numbers, in a table with no header */
  int columns[QD_N_ROLES];
  gboolean is_synthetic, has_header, is_log;
  double log_offset; /* was added before the logarithm was taken */
  QdCrs *crs;        /* NULL unless the file or the user named one */
  QdSampleRecord record;
} QdSamples;

void qd_samples_unref (QdSamples *samples);
void qd_sample_record_clear (QdSampleRecord *record);

/* A value that was kriged, in the units of the table. */
static inline double
qd_samples_undo_log (const QdSamples *samples, double value)
{
  return samples->is_log ? exp (value) - samples->log_offset : value;
}

/* The distance that one unit of y covers: on the globe, the kilometres in a degree. */
static inline double
qd_samples_get_units_per_y (const QdSamples *samples)
{
  return samples->lonlat ? 111.2 : 1;
}

gboolean qd_samples_is_in_bulk (const QdSamples *samples, guint i);

/* As qd_crs_new () takes it; NULL for planar coordinates in no known system. */
const char *qd_samples_get_crs (const QdSamples *samples);

/* The name of the column of values. */
const char *qd_samples_name_values (const QdSamples *samples);

/* What the values are, such as "ln(zinc)". */
char *qd_samples_describe_values (const QdSamples *samples);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdSamples, qd_samples_unref)

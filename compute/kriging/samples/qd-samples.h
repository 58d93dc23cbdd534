/* Measurements at distinct places, with a summary of where they lie and how they vary. They are
 * immutable and reference counted. */

#pragma once

#include "qd-gis.h"
#include "qd-job.h"
#include "qd-kriging-search.h"
#include "qd-transform.h"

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

/* The variables that a trend can follow, beside its constant. */
#define QD_MAX_DRIFT_VARIABLES (QD_KRIGING_MAX_DRIFT - 1)

/* What a row may have beside its place on the map and its value. */
typedef enum
{
  QD_EXTRA_Z,
  QD_EXTRA_ERROR,
  QD_EXTRA_DRIFT, /* the first variable; the others follow it */
  QD_N_EXTRAS = QD_EXTRA_DRIFT + QD_MAX_DRIFT_VARIABLES,
} QdExtraColumn;

/* A sample that the user left out. */
typedef struct
{
  QdCoordinates place;
  double z, measurement;
  guint line;
} QdLeftOutRow;

/* What was assumed, skipped and merged while a table was read. */
typedef struct
{
  guint rows_skipped; /* for any reason, the unusable ones, codes and strays included */
  guint unusable;     /* without a place or a value */
  guint codes, strays, centroids;
  guint non_detects, above_range, duplicates_merged;
  guint undecided;  /* known only by a limit, and so on neither side of the indicator's */
  GArray *left_out; /* of QdLeftOutRow, or NULL */
  QdNonDetectRule non_detect_rule;
  QdRepeatRule repeat_rule;
  gboolean has_guessed_axes;   /* no names tell which columns are x and y */
  gboolean has_guessed_system; /* nothing but the numbers tells degrees from a plane */
  gboolean has_depths;         /* the column of z counts downwards, and its sign was changed */
  gboolean has_deviations; /* the column of errors has standard deviations, which were squared */
  QdCrs *converted_from;   /* or NULL */
  char *selection;         /* "analyte = arsenic", or NULL */
  char *unit;              /* of the values, if a column gives it */

  /* The names of the site's other files and of the systems that they were converted from, or NULL;
   * and how many samples have their drift from each raster. */
  char *boundary, *boundary_crs, *points_crs, *rasters[QD_MAX_DRIFT_VARIABLES];
  guint from_raster[QD_MAX_DRIFT_VARIABLES];
} QdSampleRecord;

typedef struct
{
  guint n;
  gboolean lonlat;
  QdCoordinates *coordinates;
  QdKrigingSample *samples; /* the same places as the kernels take them, with the values */
  guint64 stamp;

  /* In three dimensions, which are never on the globe, the z of each sample is its height. */
  gboolean is_3d;
  double z_min, z_max;

  double *error_variances; /* of each measurement; NULL if none has its own */
  guint n_drift_variables;
  double *drift[QD_MAX_DRIFT_VARIABLES]; /* the value of each at each sample */
  char *drift_names[QD_MAX_DRIFT_VARIABLES];

  QdExtent extent;                  /* over the shortest arc of longitude */
  QdExtent bulk;                    /* the same without a few far outliers */
  GArray *hull;                     /* the QdCoordinates of the convex hull's corners */
  double mean, variance, low, high; /* of the values */
  double median_spacing;            /* of the distances to the nearest other sample */
  double wide_spacing; /* their 95th percentile, or about the distance between survey lines */
  double nearest_semivariance; /* between the samples of the bulk and their nearest neighbours */
  gboolean lies_on_lines; /* or in tight clumps, so that a cell's neighbours are all on one side */

  /* The rest is empty unless the samples were read from a file. */
  char *name;         /* of the file, for display */
  GStrv files;        /* all that they were read from, which no output may replace */
  GStrv column_names; /* numbers, in a table with no header */
  int columns[QD_N_ROLES], extra_columns[QD_N_EXTRAS]; /* -1 for one that there is not */
  guint *lines;         /* of each sample in the table: the first, if rows were merged */
  guint *n_repeats;     /* for each sample, the later rows in its mean; NULL if none repeats */
  double *measurements; /* the values before the transform; NULL without one */
  guint *holes;         /* of each sample in three dimensions, numbered from 0; or NULL */
  guint n_holes;
  GStrv labels; /* of each sample, from a column of names; NULL without one, or for very many */
  char *label_name;
  gboolean is_synthetic, has_header;
  QdTransform transform;
  QdCrs *crs; /* NULL unless the file or the user named one */
  QdSampleRecord record;
} QdSamples;

void qd_samples_unref (QdSamples *samples);
void qd_sample_record_clear (QdSampleRecord *record);

/* A sample's own error variance, plus what its mean keeps of that @common to all measurements. */
static inline double
qd_samples_get_error_variance (const QdSamples *samples, double common, guint i)
{
  return common / (samples->n_repeats != NULL ? 1 + samples->n_repeats[i] : 1)
         + (samples->error_variances != NULL ? samples->error_variances[i] : 0);
}

/* A sample's value in the units of the table. */
static inline double
qd_samples_get_measurement (const QdSamples *samples, guint i)
{
  return samples->measurements != NULL ? samples->measurements[i] : samples->samples[i].value;
}

/* The distance that one unit of y covers: on the globe, the kilometres in a degree. */
static inline double
qd_samples_get_units_per_y (const QdSamples *samples)
{
  return samples->lonlat ? 111.2 : 1;
}

/* Whether a drift variable is the height itself, which is known everywhere. */
static inline gboolean
qd_samples_drift_is_z (const QdSamples *samples, guint variable)
{
  return samples->is_3d && samples->extra_columns[QD_EXTRA_Z] >= 0
         && samples->extra_columns[QD_EXTRA_Z] == samples->extra_columns[QD_EXTRA_DRIFT + variable];
}

gboolean qd_samples_is_in_bulk (const QdSamples *samples, guint i);

/* As qd_crs_new () takes it; NULL for planar coordinates in no known system. */
const char *qd_samples_get_crs (const QdSamples *samples);

/* The name of the column of values. */
const char *qd_samples_name_values (const QdSamples *samples);

/* What the values are, such as "ln(zinc)". */
char *qd_samples_describe_values (const QdSamples *samples);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdSamples, qd_samples_unref)

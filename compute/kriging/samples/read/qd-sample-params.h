/* How the rows of a table become samples. NaN, NULL and QD_PARAM_UNSET leave a choice to the
 * reader, which asks if the table does not settle it. */

#pragma once

#include "qd-params.h"

/* A stray is one of a few rows that lie far from all the others. */
typedef enum
{
  QD_STRAYS_SKIP,
  QD_STRAYS_KEEP,
} QdStrayRule;

typedef struct
{
  char *x, *y, *z, *value, *error_column; /* columns, by name or number */
  GStrv drift;                            /* each COLUMN or COLUMN=RASTER */
  GStrv leave_out;                        /* lines of the table */

  char *crs, *to_crs;
  gboolean lonlat, planar;
  int repeats; /* a QdRepeatRule */
  int strays;  /* a QdStrayRule */

  GStrv nodata;
  gboolean keep_codes, skip_text, negative_limits, log;
  int non_detects; /* a QdNonDetectRule */
  double detection_limit, log_offset;
  double indicator;
  gboolean normal_scores, decluster;
} QdSampleParams;

/* The path in an item of the drift, or NULL. */
static inline const char *
qd_drift_get_raster (const char *item)
{
  const char *sign = strchr (item, '=');

  return sign != NULL ? sign + 1 : NULL;
}

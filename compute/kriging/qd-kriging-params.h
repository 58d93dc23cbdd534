#pragma once

#include "qd-params.h"

#define QD_KRIGING_MAX_SIDE 32768

typedef enum
{
  QD_KRIGING_ORDINARY,
  QD_KRIGING_SIMPLE,
  QD_KRIGING_UNIVERSAL,
} QdKrigingKind;

typedef enum
{
  QD_KRIGING_SHOW_PREDICTION,
  QD_KRIGING_SHOW_DEVIATION,
  QD_KRIGING_SHOW_EXCEEDANCE,
  QD_KRIGING_SHOW_DEVICES,
} QdKrigingLayer;

typedef enum
{
  QD_KRIGING_VIEW_MAP,
  QD_KRIGING_VIEW_RELIEF,
} QdKrigingView;

typedef enum
{
  QD_KRIGING_DOUBLE,
  QD_KRIGING_SINGLE,
} QdKrigingPrecision;

typedef enum
{
  QD_KRIGING_SPLIT_DENSITY,
  QD_KRIGING_SPLIT_ROWS,
} QdKrigingSplit;

typedef enum
{
  QD_KRIGING_MEDIAN,
  QD_KRIGING_MEAN,
} QdKrigingEstimate;

typedef enum
{
  QD_KRIGING_PLANAR,
  QD_KRIGING_LONLAT,
} QdKrigingCoordinates;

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

typedef enum
{
  QD_STRAYS_SKIP,
  QD_STRAYS_KEEP,
} QdStrayRule;

typedef enum
{
  QD_DECIMAL_POINT,
  QD_DECIMAL_COMMA,
} QdDecimalMark;

/* NaN, NULL and QD_PARAM_UNSET leave a value to be chosen from the data. */
typedef struct
{
  char *x, *y, *value, *layer, *encoding, *crs, *to_crs;
  int decimal; /* a QdDecimalMark */
  gboolean lonlat, planar;
  int coordinates; /* a QdKrigingCoordinates: the same choice, as the window makes it */
  GStrv where;
  char *by;    /* the command line turns it into one more of @where for each result */
  int repeats; /* a QdRepeatRule */
  int strays;  /* a QdStrayRule */
  GStrv nodata;
  gboolean keep_codes, skip_text, negative_limits;
  int non_detects; /* a QdNonDetectRule */
  double detection_limit;
  gboolean log;
  double log_offset;

  double cutoff, width, direction, tolerance;

  int kind;  /* a QdKrigingKind */
  int model; /* a QdKrigingShape */
  double nugget, psill, range, kappa;

  char *anisotropy;
  double mean;
  int nmax, per_quadrant, nmin;
  double maxdist;
  QdExtent extent;
  QdSize size;
  double cell_size; /* takes the place of size */
  gboolean hull, cross_validate;
  char *weights_at;

  int precision; /* a QdKrigingPrecision */
  int split;     /* a QdKrigingSplit */
  gboolean no_sharing;

  gboolean back_transform;
  int estimate; /* a QdKrigingEstimate */
  int show;     /* a QdKrigingLayer */
  double floor, threshold, interval;
  char *limits;
  gboolean no_contours, no_fade, no_samples;

  /* How the window shows the figure. */
  int view;                    /* a QdKrigingView */
  double turn, tilt, nearness; /* of the 3-D view: two angles in radians, and its zoom */
  QdSize frame;
  double scale;

  /* Set by the window. The variogram is always made, but once for each way of binning and outside
   * the timing, and the default extent is the samples' home. */
  gboolean is_interactive;
} QdKrigingParams;

/* All describe a QdKrigingParams; the later ones have only the rows that their workload needs. */
extern const QdParamTable qd_kriging_params, qd_validation_params, qd_variogram_params;

void qd_kriging_params_free (QdKrigingParams *params);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdKrigingParams, qd_kriging_params_free)

/* From words such as "nmax=8 model=exp". */
gboolean qd_kriging_params_set (QdKrigingParams *params, const char *options, GError **error);

extern const QdParamChoice qd_kriging_shapes[], qd_non_detect_rules[], qd_repeat_rules[];

/* The ends of the colour scale; NaN if they are not given. */
gboolean qd_kriging_params_get_limits (const QdKrigingParams *params,
                                       double *low,
                                       double *high,
                                       GError **error);

/* Without anisotropy the ratio is 1. */
gboolean qd_kriging_params_get_anisotropy (const QdKrigingParams *params,
                                           double *angle,
                                           double *ratio,
                                           GError **error);

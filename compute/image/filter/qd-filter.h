/* Chains of filters. Each works on every band alone, repeats the border and copies alpha.
 */

#pragma once

#include "qd-pixels.h"

#define QD_MAX_FILTERS 16
#define QD_MIN_SIGMA 0.2
#define QD_MAX_SIGMA 25
#define QD_MAX_GAUSSIAN_RADIUS 100

typedef enum
{
  QD_FILTER_MEDIAN,
  QD_FILTER_SHARPEN,
  QD_FILTER_EDGE,
  QD_FILTER_GAUSSIAN,
  QD_FILTER_SOBEL,
  QD_N_FILTER_KINDS,
} QdFilterKind;

typedef struct
{
  QdFilterKind kind;
  double size; /* a median's window or a Gaussian's sigma, in pixels */
} QdFilter;

typedef struct
{
  QdFilter filters[QD_MAX_FILTERS];
  guint length;
} QdFilterChain;

const char *qd_filter_kind_get_label (QdFilterKind kind);

/* As on the command line: "median:3". */
char *qd_filter_format (const QdFilter *filter);

/* How far the filter looks in each direction. */
int qd_filter_get_radius (const QdFilter *filter);

/* A Gaussian's, from the centre out to the radius. */
void qd_filter_get_weights (const QdFilter *filter, double *weights);

/* Whether a result can lie outside the range of its window. */
gboolean qd_filter_can_overshoot (const QdFilter *filter);

/* Whether the result is made of differences, so that an offset of the values is gone from it. */
gboolean qd_filter_chain_has_derivative (const QdFilterChain *chain);

gboolean qd_filter_chain_parse (QdFilterChain *chain, const char *const *names, GError **error);

/* "Median 3 × 3 → Sharpen" */
char *qd_filter_chain_describe (const QdFilterChain *chain);

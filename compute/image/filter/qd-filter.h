/* The filters, and chains of them. Each takes every band alone, repeats the border and copies
 * alpha. */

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
  const char *name;  /* on the command line */
  const char *label; /* translated when shown */
  QdFilterKernel kernel;
  int centre;                /* a Laplacian's weight */
  double default_size;       /* 0 if it has no size */
  gboolean can_overshoot;    /* a result can lie outside the range of its window */
  gboolean is_derivative;    /* a result is made of differences, and so has no offset */
  gboolean makes_new_levels; /* between those of an image with fewer than 8 bits */
} QdFilterInfo;

extern const QdFilterInfo qd_filter_kinds[QD_N_FILTER_KINDS];

typedef struct
{
  QdFilterKind kind;
  double size; /* a median's window or a Gaussian's sigma, in pixels */
} QdFilter;

typedef struct
{
  QdFilter filters[QD_MAX_FILTERS];
  guint length;
  int result_type;     /* a QdDataType, or QD_PARAM_UNSET for the source's */
  gboolean no_overlap; /* a device copies, computes and copies back in turn, to time each alone */
} QdFilterChain;

/* How far the filter looks in each direction. */
int qd_filter_get_radius (const QdFilter *filter);

/* A Gaussian's, from the centre out to the radius. */
void qd_filter_get_weights (const QdFilter *filter, double *weights);

/* How far the whole chain looks in each direction. */
int qd_filter_chain_get_halo (const QdFilterChain *chain);

gboolean qd_filter_chain_has_derivative (const QdFilterChain *chain);

/* From and to names as on the command line: "median:3". An empty chain is NULL. */
gboolean qd_filter_chain_parse (QdFilterChain *chain, const char *const *names, GError **error);
GStrv qd_filter_chain_format (const QdFilterChain *chain);

/* "Median 3 × 3 → Sharpen" */
char *qd_filter_chain_describe (const QdFilterChain *chain);

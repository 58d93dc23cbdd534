/* The data that the host hands to the kriging kernels. Each struct has its doubles first and an
 * even number of 32-bit fields, so that every compiler lays it out alike. */

#ifndef QD_KRIGING_TYPES_H
#define QD_KRIGING_TYPES_H

#include "prelude.h"

#define QD_KRIGING_MAX_NEIGHBOURS 128
#define QD_KRIGING_MAX_DRIFT 3
#define QD_KRIGING_MAX_BINS 100
#define QD_KRIGING_NO_SAMPLE 0xFFFFFFFFu

/* Up to this many neighbours have code of their own, whose arrays stay in registers. */
#define QD_KRIGING_FEW 16

/* The pairs of this many samples with all later ones make one partial sum. */
#define QD_KRIGING_PAIR_ROWS 8

/* On a device: the side of a group of cells, the size of a group that sums pairs, and how many
 * systems are interleaved. */
#define QD_KRIGING_GROUP_SIDE 16
#define QD_KRIGING_PAIR_GROUP 64
#define QD_KRIGING_INTERLEAVE 32

typedef enum
{
  QD_SHAPE_SPHERICAL,
  QD_SHAPE_EXPONENTIAL,
  QD_SHAPE_GAUSSIAN,
  QD_SHAPE_MATERN,
  QD_N_SHAPES,
} QdKrigingShape;

/* A position is (x, y, 0) on the plane and a unit vector on the globe. */
typedef struct
{
  double x, y, z, value;
} QdKrigingSample;

/* A column or a row of the grid. The sine and cosine come from the host, as no two maths libraries
 * round them alike. */
typedef struct
{
  double position, cosine, sine;
} QdKrigingLine;

/* The index is a balanced k-d tree. Node 1 is the root, and node i has the children 2i and 2i + 1.
 */
typedef struct
{
  double low[3], high[3];
  uint32_t first, end; /* the points below it */
} QdKrigingNode;

typedef struct
{
  double position[3];
  uint32_t sample, unused;
} QdKrigingPoint;

typedef struct
{
  double long_axis[2], short_axis[2]; /* on the plane: unit vectors, each divided by its range */
  double inverse_range;
  double matern[3];  /* the coefficients of r, r² and r³ */
  double correlated; /* partial sill / sill */
  double sill;
  double mean;
  double max_key; /* the search radius, squared */
  uint32_t shape, lonlat;
  uint32_t n_drift;    /* 0 for simple kriging, 1 for ordinary, 3 for universal */
  uint32_t nmin, nmax; /* at least 1 */
  uint32_t first_leaf;
  uint32_t width, height;
} QdKrigingPlan;

typedef struct
{
  double cutoff, width;
  double east, north; /* the direction that pairs must have */
  double min_cosine;  /* of their angle with it; 0 takes all */
  uint32_t n_samples, n_bins, lonlat, unused;
} QdKrigingPairPlan;

/* Sums over the pairs in a bin. */
typedef struct
{
  double pairs, distance, squares;
} QdKrigingBinSums;

/* Where the parts of a factored system of @n neighbours lie among its entries. */
enum
{
  QD_AT_COUNT = 0, /* the real neighbours; the rest are padding, uncorrelated with everything */
  QD_AT_TREND = 1, /* one for each drift term */
  QD_AT_TRIANGLE = QD_AT_TREND + QD_KRIGING_MAX_DRIFT, /* R of the drift's QR */
  QD_AT_X = QD_AT_TRIANGLE + QD_KRIGING_MAX_DRIFT * (QD_KRIGING_MAX_DRIFT + 1) / 2,
};
#define QD_AT_Y(n) (QD_AT_X + (n))
#define QD_AT_Z(n) (QD_AT_X + 2 * (n))
#define QD_AT_VALUES(n) (QD_AT_X + 3 * (n))
#define QD_AT_DRIFT(n, term) (QD_AT_X + (4 + (term)) * (n))
#define QD_AT_FACTOR(n) QD_AT_DRIFT (n, QD_KRIGING_MAX_DRIFT)
#define QD_TRIANGLE(row, column) ((row) * ((row) + 1) / 2 + (column))
#define QD_SYSTEM_ENTRIES(n) (QD_AT_FACTOR (n) + QD_TRIANGLE (n, 0))

#endif

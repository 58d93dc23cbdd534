/* The data that the host hands to the kriging kernels. Each struct has its doubles first and an
 * even number of 32-bit fields, so that every compiler lays it out alike. */

#ifndef QD_KRIGING_TYPES_H
#define QD_KRIGING_TYPES_H

#include "prelude.h"

#define QD_KRIGING_MAX_NEIGHBOURS 128
#define QD_KRIGING_MAX_PER_QUADRANT 32 /* a quarter of those */
#define QD_KRIGING_MAX_DRIFT 3
#define QD_KRIGING_MAX_STRUCTURES 4
#define QD_KRIGING_MAX_SUPPORT 2048 /* the points that stand for a block in block kriging */
#define QD_KRIGING_MAX_BINS 100
#define QD_KRIGING_NO_SAMPLE 0xFFFFFFFFu

/* The unit of work is a square of cells. */
#define QD_KRIGING_BLOCK_SIDE 32
#define QD_KRIGING_BLOCK_CELLS (QD_KRIGING_BLOCK_SIDE * QD_KRIGING_BLOCK_SIDE)

/* Up to this many neighbours have code of their own, whose arrays stay in registers. */
#define QD_KRIGING_FEW 16

/* The largest system that one thread of a device solves by itself in double precision. */
#define QD_KRIGING_MAX_PER_THREAD 56

/* A system is factored in square tiles of this side, and is padded to a whole number of them. */
#define QD_SYSTEM_TILE 4
#define QD_SYSTEM_ORDER(nmax) (((nmax) + QD_SYSTEM_TILE - 1) / QD_SYSTEM_TILE * QD_SYSTEM_TILE)

/* The pairs of this many samples with all later ones make one partial sum. */
#define QD_KRIGING_PAIR_ROWS 8

/* On a device: the cells that share systems, the size of a group that sums pairs, and how many
 * systems are interleaved. */
#define QD_KRIGING_GROUP_CELLS 256
#define QD_KRIGING_PAIR_GROUP 64
#define QD_KRIGING_INTERLEAVE 32

/* The limits of a patch: see qd-kriging-patches.h. The CPU counts its sets instead of its cells. */
#define QD_PATCH_CELLS 64
#define QD_PATCH_MAX_FRINGE 64
#define QD_PATCH_MAX_OWN 24

/* Core and fringe are each padded to whole panels of columns. The matrix has a row for each of
 * those, for each drift term, for the values, and for each cell. */
#define QD_PATCH_PANEL 8
#define QD_PATCH_PAD(n) (((n) + QD_PATCH_PANEL - 1) / QD_PATCH_PANEL * QD_PATCH_PANEL)
#define QD_PATCH_MATRIX_ENTRIES(nmax)                                                              \
  ((QD_PATCH_PAD (nmax) + QD_PATCH_MAX_FRINGE)                                                     \
   * (QD_PATCH_PAD (nmax) + QD_PATCH_MAX_FRINGE + QD_PATCH_PANEL + QD_PATCH_CELLS))
#define QD_PATCH_ENTRIES(nmax)                                                                     \
  (QD_PATCH_MATRIX_ENTRIES (nmax) + QD_PATCH_CELLS * QD_SYSTEM_ENTRIES (QD_PATCH_MAX_OWN))

/* The matrix of global kriging is lower triangular, and is kept in panels of rows, each column by
 * column. A device multiplies it in square tiles. */
#define QD_PANEL_ROWS 8
#define QD_PANEL_START(panel)                                                                      \
  ((uint64_t) QD_PANEL_ROWS * QD_PANEL_ROWS * (panel) * ((panel) + 1) / 2)
#define QD_PANEL_ENTRY(row, column)                                                                \
  (QD_PANEL_START ((row) / QD_PANEL_ROWS) + (column) *QD_PANEL_ROWS + (row) % QD_PANEL_ROWS)
#define QD_GLOBAL_TILE 64
#define QD_GLOBAL_GROUP 128

/* A tabulated correlation has a polynomial for each eighth of an octave of distance. */
#define QD_CURVE_FIRST_OCTAVE (-40)
#define QD_CURVE_OCTAVES 47
#define QD_CURVE_PIECES (8 * QD_CURVE_OCTAVES)
#define QD_CURVE_TERMS 8

/* The single-precision program reads the same data, and has no doubles but only their bits. */
#ifdef QD_SINGLE
typedef uint64_t QdDouble;
#else
typedef double QdDouble;
#endif

typedef enum
{
  QD_SHAPE_SPHERICAL,
  QD_SHAPE_EXPONENTIAL,
  QD_SHAPE_GAUSSIAN,
  QD_SHAPE_MATERN,
  QD_N_SHAPES,
  QD_SHAPE_TABULATED = QD_N_SHAPES, /* in a plan: Matérn of an order that has no closed form */
} QdKrigingShape;

/* Each piece runs from −1 to 1, and has its highest power first. */
typedef struct
{
  QdDouble wide[QD_CURVE_PIECES][QD_CURVE_TERMS];
  float narrow[QD_CURVE_PIECES][QD_CURVE_TERMS];
} QdKrigingCurve;

/* As a table gives them: on the globe, longitude and latitude. */
typedef struct
{
  QdDouble x, y;
} QdCoordinates;

/* In three dimensions they are octants. */
#define QD_MAX_QUADRANTS 8

QD_FN uint32_t
qd_count_quadrants (uint32_t is_3d)
{
  return is_3d ? QD_MAX_QUADRANTS : 4;
}

/* A position is (x, y, 0) on the plane, (x, y, z) in a volume, and a unit vector on the globe. */
typedef struct
{
  QdDouble x, y, z, value;
} QdKrigingSample;

/* What a sample has beside its place and value. */
typedef struct
{
  QdCoordinates drift; /* the two variables that the mean follows: its place, or external ones */
  QdDouble error;      /* the variance of its measurement, in sills */
} QdKrigingExtra;

/* One structure of a model, in either precision. */
#define QD_STRUCTURE_IN(Number)                                                                    \
  struct                                                                                           \
  {                                                                                                \
    Number axes[3][3]; /* unit vectors, each divided by its range */                               \
    Number stretch[3]; /* on the globe: a chord's product with this adds to its lag */             \
    Number inverse_range;                                                                          \
    Number matern[3]; /* the coefficients of r, r² and r³ */                                     \
    Number share;     /* partial sill / sill */                                                    \
    uint32_t shape, unused;                                                                        \
  }

typedef QD_STRUCTURE_IN (QdDouble) QdKrigingStructure;
typedef QD_STRUCTURE_IN (float) QdSingleStructure;

/* What is too large for a plan. A device gets only as much of it as is used. */
typedef struct
{
  QdKrigingStructure structures[QD_KRIGING_MAX_STRUCTURES];
  QdKrigingCurve curve;
  QdKrigingSample support[QD_KRIGING_MAX_SUPPORT]; /* offsets, with their weights as the values */
} QdKrigingTables;

/* A column or a row of the grid. The sine and cosine come from the host, as no two maths libraries
 * round them alike. The sine of a row is the z of its cells: off the globe, 0 or their height. */
typedef struct
{
  QdDouble position, cosine, sine;
} QdKrigingLine;

/* The index is a balanced k-d tree. Node 1 is the root, and node i has the children 2i and 2i + 1.
 */
typedef struct
{
  QdDouble low[3], high[3];
  uint32_t first, end; /* the points below it */
} QdKrigingNode;

typedef struct
{
  QdDouble position[3];
  uint32_t sample, unused;
} QdKrigingPoint;

typedef struct
{
  QdKrigingStructure first;
  QdDouble correlated;      /* all the partial sills / sill */
  QdDouble within_block;    /* the variance of a point about its block's mean, in sills; or 0 */
  QdDouble drift_scales[2]; /* bring the external variables to about 1 */
  QdDouble sill;
  QdDouble mean;
  QdDouble lognormal_sill; /* the sill, to predict the logarithm of a lognormal mean; else 0 */
  QdDouble max_key;        /* the search radius, squared */
  uint32_t lonlat, n_structures;
  uint32_t n_support; /* 0 to predict points */
  uint32_t has_errors;
  uint32_t drift_is_external, drift_has_longitude;
  uint32_t n_drift;      /* 0 for simple kriging, and otherwise 1 more than the drift's variables */
  uint32_t nmin, nmax;   /* at least 1 */
  uint32_t per_quadrant; /* if not 0, nmax is four times this, or eight in three dimensions */
  uint32_t is_3d;
  uint32_t first_leaf;
  uint32_t width, height; /* a volume has the rows of all its levels, and a list one row */
  uint32_t n_samples;
  uint32_t shares_systems; /* on a device */
} QdKrigingPlan;

/* What global kriging knows of the drift, in the terms of qd-kriging-system.h. */
typedef struct
{
  QdDouble solve[QD_KRIGING_MAX_DRIFT][QD_KRIGING_MAX_DRIFT]; /* R⁻ᵀ */
  QdDouble trend[QD_KRIGING_MAX_DRIFT];                       /* Qᵀa */
  QdCoordinates origin;
} QdKrigingTrend;

/* The blocks that a device works on at once. Their predictions are followed by their variances,
 * each either block after block or as a rectangle of the grid. */
typedef struct
{
  uint32_t first_block; /* in the list of blocks */
  uint32_t is_packed;
  uint32_t first_column, first_row, n_columns; /* of the rectangle */
  uint32_t n_results;
  uint32_t is_listed;  /* the list is of single places instead of blocks */
  uint32_t leaves_out; /* those are samples, each to be predicted from the others */
} QdKrigingBatch;

/* Its neighbours take the place of its cells' sets: the core and then the fringe, each in order. */
typedef struct
{
  uint64_t kriged; /* a bit for each cell that has enough neighbours */
  uint32_t first_cell, n_cells;
  uint32_t n_core, n_fringe;
} QdKrigingPatch;

/* What a device counts while it works on a batch. */
typedef struct
{
  uint32_t n_systems;
  uint32_t n_doubts; /* the blocks in which some cell is beyond single precision */
  uint32_t n_taken;  /* the patches that groups have begun to solve */
  uint32_t unused;
} QdKrigingTally;

/* The plan in the units of single precision: those in which every coordinate is below 2³⁰, and the
 * sill is about 1. */
typedef struct
{
  QdDouble centre[2];
  int32_t length_exponent, value_exponent; /* of the powers of two that convert to those units */
  QdSingleStructure first;
  float correlated;
  float sill, lognormal_sill, max_key;
  float correlation_error; /* as a multiple of that of a few neighbours on a plane */
} QdKrigingFrame;

#define QD_GLOBE_EXPONENT 29

typedef struct
{
  QdDouble cutoff, width;
  QdDouble east, north;               /* the direction that pairs must have, seen from above */
  QdDouble min_cosine;                /* of their angle with it; 0 takes all */
  QdDouble level, up, min_dip_cosine; /* the same for their dip, in three dimensions */
  QdDouble band;                      /* by which their heights may differ there */
  uint32_t n_samples, n_bins, space;
  uint32_t is_directed; /* some of that leaves pairs out */
} QdKrigingPairPlan;

/* Sums over the pairs in a bin. */
typedef struct
{
  QdDouble pairs, distance, squares;
} QdKrigingBinSums;

/* A CPU can step through a row by pointer only if its index cannot wrap round. */
#ifdef QD_LEVEL
typedef size_t QdIndex;
#else
typedef uint32_t QdIndex;
#endif

/* Where the parts of a factored system of @n neighbours lie among its entries. */
enum
{
  QD_AT_COUNT = 0,  /* the real neighbours; the rest are padding, uncorrelated with everything */
  QD_AT_ORIGIN = 1, /* what the two variables of the drift are measured from */
  QD_AT_TREND = 3,  /* one for each drift term */
  QD_AT_TRIANGLE = QD_AT_TREND + QD_KRIGING_MAX_DRIFT, /* R of the drift's QR */
  QD_AT_X = QD_AT_TRIANGLE + QD_KRIGING_MAX_DRIFT * (QD_KRIGING_MAX_DRIFT + 1) / 2,
};
#define QD_AT_Y(n) (QD_AT_X + (n))
#define QD_AT_Z(n) (QD_AT_X + 2 * (n))
#define QD_AT_VALUES(n) (QD_AT_X + 3 * (n))
#define QD_AT_DRIFT(n, term) (QD_AT_X + (4 + (term)) * (n))
#define QD_AT_FACTOR(n) QD_AT_DRIFT (n, QD_KRIGING_MAX_DRIFT)
#define QD_TRIANGLE(row, column) ((row) * ((row) + 1) / 2 + (column))
#define QD_AT_L(n, row, column) ((QdIndex) (QD_AT_FACTOR (n) + QD_TRIANGLE (row, 0)) + (column))
#define QD_SYSTEM_ENTRIES(n) (QD_AT_FACTOR (n) + QD_TRIANGLE (n, 0))
#define QD_SINGLE_SYSTEM_ENTRIES(n) (QD_SYSTEM_ENTRIES (n) + (n))

#endif

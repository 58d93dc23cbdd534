/* Kriging on the CPU, one block of cells at a time. */

#pragma once

#include "qd-cpu.h"
#include "qd-kriging-types.h"

typedef struct
{
  QdKrigingPlan plan;
  const QdKrigingSample *samples;
  const QdKrigingNode *nodes;
  const QdKrigingPoint *points;
  const QdKrigingLine *columns, *rows;
  const QdCoordinates *coordinates; /* of the samples */
  const QdKrigingCurve *curve;      /* if the shape is tabulated */

  /* For global kriging: the panels of L⁻¹, and one more whose first rows are aᵀL⁻¹ and QᵀL⁻¹. */
  const double *panels;
  QdKrigingTrend trend;
} QdKrigingProblem;

typedef struct
{
  uint32_t column, row, width, height;
} QdKrigingBlock;

/* Where a block's first cell goes, and how far apart its rows are. */
typedef struct
{
  double *prediction, *variance;
  size_t stride;
} QdKrigingOutput;

typedef struct
{
  uint32_t count;
  uint32_t samples[QD_KRIGING_MAX_NEIGHBOURS];
} QdKrigingSet;

/* The distinct sets of neighbours in a block. Cells are numbered in rows of QD_KRIGING_BLOCK_SIDE.
 */
typedef struct
{
  uint32_t n_sets;
  uint16_t of_cell[QD_KRIGING_BLOCK_CELLS];
  QdKrigingSet sets[QD_KRIGING_BLOCK_CELLS];
} QdKrigingSets;

static inline uint32_t
qd_kriging_count_panels (const QdKrigingPlan *plan)
{
  return (plan->n_samples + QD_PANEL_ROWS - 1) / QD_PANEL_ROWS;
}

size_t qd_kriging_scratch_size (const QdKrigingProblem *problem);

/* Fills in a block's cells and returns the number of systems that it solved. @scratch is aligned to
 * 64 bytes. */
uint32_t qd_kriging_run_block (QdCpuLevel level,
                               const QdKrigingProblem *problem,
                               QdKrigingBlock block,
                               QdKrigingOutput output,
                               void *scratch);

typedef struct
{
  double prediction, variance;
  double weights[QD_KRIGING_MAX_NEIGHBOURS + QD_KRIGING_MAX_DRIFT];
} QdKrigingSolution;

/* The textbook solution at one place, from the samples in @set, which has at least one. */
void qd_kriging_solve_place (const QdKrigingProblem *problem,
                             const QdKrigingSet *set,
                             QdKrigingSample place,
                             QdCoordinates coordinates,
                             void *scratch,
                             QdKrigingSolution *solution);

/* Sets @bins to partial sum number @part. */
void qd_kriging_sum_pairs (QdCpuLevel level,
                           const QdKrigingPairPlan *plan,
                           const QdKrigingSample *samples,
                           uint32_t part,
                           QdKrigingBinSums *bins);

/* The nmax nearest samples within the search radius, nearest first. Returns the key of the last, or
 * the radius's if there are fewer. */
double
qd_kriging_find_nearest (const QdKrigingProblem *problem, QdKrigingSample place, QdKrigingSet *set);

/* Those, or the nearest in each quadrant if the plan says so. */
void qd_kriging_find_neighbours (const QdKrigingProblem *problem,
                                 QdKrigingSample place,
                                 QdKrigingSet *set);

/* The same for a sample itself, which is left out. */
void qd_kriging_find_others (const QdKrigingProblem *problem, uint32_t sample, QdKrigingSet *set);

/* Lists the samples whose key may be @max_key or less. Returns false if there are more than @room.
 */
bool qd_kriging_find_within (const QdKrigingProblem *problem,
                             QdKrigingSample place,
                             double max_key,
                             uint32_t room,
                             uint32_t *samples,
                             uint32_t *count);

QdKrigingLine qd_kriging_line (bool lonlat, double position);

/* A sample with the value 0 at these coordinates. */
QdKrigingSample qd_kriging_place (bool lonlat, double x, double y);

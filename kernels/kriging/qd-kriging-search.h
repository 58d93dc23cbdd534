/* What the CPU kernels work on, and the search for the samples round one place. */

#pragma once

#include <stdbool.h>

#include "qd-kriging-types.h"

typedef struct
{
  QdKrigingPlan plan;
  const QdKrigingSample *samples;
  const QdKrigingNode *nodes;
  const QdKrigingPoint *points;

  const QdKrigingExtra *extras; /* NULL unless the samples have errors or variables of a drift */
  const QdKrigingTables *tables;

  /* The targets: see qd_kriging_get_target (). */
  const QdKrigingLine *columns, *rows;
  const uint32_t *list; /* the numbers of single places, with close ones together; or NULL */
  bool leaves_out; /* those are samples, each to be predicted from the others, and have no lines */
  double share;    /* of them, roughly those with a set of neighbours of their own */
  const double *drift[2]; /* the external variables, by the numbers of the targets */
  uint64_t drift_stamps[2];

  /* For global kriging: the panels of L⁻¹, and one more whose first rows are aᵀL⁻¹ and QᵀL⁻¹. */
  const double *panels;
  QdKrigingTrend trend;
} QdKrigingProblem;

static inline QdKrigingExtra
qd_kriging_get_extra (const QdKrigingProblem *problem, uint32_t sample)
{
  return problem->extras != NULL ? problem->extras[sample] : (QdKrigingExtra){ 0 };
}

typedef struct
{
  uint32_t column, row, width, height;
} QdKrigingBlock;

/* The neighbours of one place. */
typedef struct
{
  uint32_t count;
  uint32_t samples[QD_KRIGING_MAX_NEIGHBOURS];
} QdKrigingSet;

/* The nmax nearest samples within the search radius, nearest first. Returns the key of the last, or
 * the radius's if there are fewer. */
double
qd_kriging_find_nearest (const QdKrigingProblem *problem, QdKrigingSample place, QdKrigingSet *set);

/* The same, or the nearest in each quadrant if the plan says so, without the sample @left_out. That
 * is QD_KRIGING_NO_SAMPLE except in cross-validation. */
void qd_kriging_find_neighbours (const QdKrigingProblem *problem,
                                 QdKrigingSample place,
                                 uint32_t left_out,
                                 QdKrigingSet *set);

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

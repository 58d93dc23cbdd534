/* Where the CPU kernels predict: the cells of a grid or a volume, or the places in a list. */

#pragma once

#include "qd-kriging-rules.h"
#include "qd-kriging-search.h"

typedef struct
{
  QdKrigingSample place;
  QdCoordinates drift; /* its variables */
  uint32_t number;     /* among all the cells, points or samples */
  uint32_t left_out;   /* the sample that is no neighbour of it, if any */
} QdKrigingTarget;

QD_FN QdKrigingTarget
qd_kriging_get_target (const QdKrigingProblem *problem, uint32_t column, uint32_t row)
{
  const QdKrigingPlan *plan = &problem->plan;
  const bool is_listed = problem->list != NULL;
  const uint32_t number = is_listed ? problem->list[column] : row * plan->width + column;
  QdKrigingLine across, down;

  if (problem->leaves_out)
    return (QdKrigingTarget){ problem->samples[number],
                              qd_kriging_get_extra (problem, number).drift, number, number };

  /* Each listed point has a column and a row to itself. */
  across = problem->columns[column];
  down = problem->rows[is_listed ? column : row];
  return (QdKrigingTarget){ qd_kriging_locate (plan->lonlat, across, down),
                            qd_kriging_get_drift (plan,
                                                  (QdCoordinates){ across.position, down.position },
                                                  problem->drift[0], problem->drift[1], number),
                            number, QD_KRIGING_NO_SAMPLE };
}

/* How many of the rows from @row up to @end lie in the same level of a volume. */
QD_FN uint32_t
qd_kriging_count_level_rows (const QdKrigingProblem *problem, uint32_t row, uint32_t end)
{
  const QdKrigingLine *rows = problem->rows;
  uint32_t next = problem->plan.is_3d ? row + 1 : end;

  while (next < end && rows[next].sine == rows[row].sine
         && rows[next].position < rows[next - 1].position)
    next++;
  return next - row;
}

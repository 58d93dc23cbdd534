/* For a search by quadrants: the few samples that the cells of a small patch have to rank. */

#pragma once

#include "qd-kriging-search.h"

#define QD_MAX_CANDIDATES 192

typedef struct
{
  const QdKrigingPoint *point;
  double least_key; /* for any cell of the patch */
} QdKrigingCandidate;

/* For one quadrant, the nearest first. */
typedef struct
{
  uint32_t n;
  QdKrigingCandidate items[QD_MAX_CANDIDATES];
} QdKrigingCandidates;

/* For each quadrant of a @patch in one level. Fails if they are too many, or if the patch gives no
 * bound. */
bool qd_kriging_gather_candidates (const QdKrigingProblem *problem,
                                   QdKrigingBlock patch,
                                   QdKrigingCandidates *candidates);

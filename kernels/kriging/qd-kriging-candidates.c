/* The samples in the north-east quadrant of a patch's north-east corner are in that quadrant of
 * every cell in it. So that corner's neighbours bound how far any cell must look. */

#include "qd-kriging-candidates.h"

#include "qd-kriging-quadrants.h"

#define MAX_PATCH_DEGREES 1.0

/* For rounding, and for Andoyer's formula being no exact metric. */
#define SLACK 1.02

/* Rounding puts a sample on a patch's meridian east of some of its cells and west of others, so the
 * corners stand this far outside. */
#define MERIDIAN_MARGIN_DEGREES 1e-11

static void
add_candidate (QdKrigingCandidates *candidates, QdKrigingCandidate candidate)
{
  uint32_t at = candidates->n++;

  for (; at > 0 && candidates->items[at - 1].least_key > candidate.least_key; at--)
    candidates->items[at] = candidates->items[at - 1];
  candidates->items[at] = candidate;
}

/* A patch's corners, by their quadrant, and a circle round it. */
typedef struct
{
  QdKrigingPlace corners[4], centre;
  double radius;
} Outline;

static Outline
trace_outline (const QdKrigingProblem *problem, QdKrigingBlock patch)
{
  const uint32_t lonlat = problem->plan.lonlat;
  const double margin = lonlat ? MERIDIAN_MARGIN_DEGREES : 0;
  const QdKrigingLine xs[] = { qd_kriging_line (lonlat,
                                                problem->columns[patch.column].position - margin),
                               qd_kriging_line (
                                   lonlat, problem->columns[patch.column + patch.width - 1].position
                                               + margin) },
                      ys[] = { problem->rows[patch.row + patch.height - 1],
                               problem->rows[patch.row] };
  Outline outline = { .centre = qd_place_of (
                          qd_kriging_place (lonlat, (xs[0].position + xs[1].position) / 2,
                                            (ys[0].position + ys[1].position) / 2)) };

  if (!lonlat)
    outline.centre.z = ys[0].sine;
  for (uint32_t i = 0; i < 4; i++)
    {
      outline.corners[i] = qd_place_of (qd_kriging_locate (lonlat, xs[i & 1], ys[i >> 1]));
      outline.radius =
          QD_MAX (outline.radius,
                  SLACK * sqrt (qd_kriging_key (lonlat, outline.centre, outline.corners[i])));
    }
  return outline;
}

/* On the far side of the globe east meets west, so the corners give no bound there. */
static bool
has_plain_quadrants (const QdKrigingProblem *problem, QdKrigingBlock patch, const Outline *outline)
{
  const QdKrigingNode *root = &problem->nodes[1];
  const QdKrigingPlace centre = outline->centre;

  return !problem->plan.lonlat
         || (problem->columns[patch.column + patch.width - 1].position
                     - problem->columns[patch.column].position
                 < MAX_PATCH_DEGREES
             && problem->rows[patch.row].position
                        - problem->rows[patch.row + patch.height - 1].position
                    < MAX_PATCH_DEGREES
             && centre.x * (centre.x > 0 ? root->low : root->high)[0]
                        + centre.y * (centre.y > 0 ? root->low : root->high)[1]
                    > 0);
}

/* The greatest distance from the centre at which any cell can have a neighbour in @quadrant. */
static double
find_reach (const QdKrigingProblem *problem, const Outline *outline, uint32_t quadrant)
{
  const QdKrigingPlan *plan = &problem->plan;
  double keys[QD_KRIGING_MAX_PER_QUADRANT], farthest = 0;
  uint32_t found[QD_KRIGING_MAX_PER_QUADRANT];

  qd_kriging_search_quadrant (plan, problem->nodes, problem->points, outline->corners[quadrant % 4],
                              quadrant, QD_KRIGING_NO_SAMPLE, keys, found);
  for (uint32_t i = 0; i < plan->per_quadrant; i++)
    farthest = QD_MAX (farthest, found[i] == QD_KRIGING_NO_SAMPLE
                                     ? plan->max_key
                                     : qd_kriging_key (qd_kriging_space (plan), outline->centre,
                                                       qd_place_of (problem->samples[found[i]])));
  return (1 + 1e-9) * sqrt (farthest) + 2 * outline->radius;
}

/* Fails if they are too many. */
static bool
gather (const QdKrigingProblem *problem,
        const Outline *outline,
        uint32_t quadrant,
        QdKrigingCandidates *candidates)
{
  const uint32_t space = qd_kriging_space (&problem->plan);
  const QdKrigingPlace opposite = outline->corners[3 - quadrant % 4];
  const double reach = find_reach (problem, outline, quadrant);
  uint32_t stack[QD_KRIGING_MAX_DEPTH + 1] = { 1 };

  candidates->n = 0;
  for (uint32_t depth = 1; depth > 0;)
    {
      const uint32_t number = stack[--depth];
      const QdKrigingNode *node = &problem->nodes[number];

      if (qd_least_key_in (space, node, opposite, quadrant) < 0
          || qd_kriging_least_key (space, node, outline->centre) > reach * reach)
        continue;
      if (number < problem->plan.first_leaf)
        {
          stack[depth++] = 2 * number;
          stack[depth++] = 2 * number + 1;
          continue;
        }

      for (const QdKrigingPoint *point = problem->points + node->first;
           point < problem->points + node->end; point++)
        {
          const QdKrigingPlace place =
              qd_place (point->position[0], point->position[1], point->position[2]);
          double distance;

          if (qd_quadrant_of (space, opposite, place) != quadrant
              || (distance = sqrt (qd_kriging_key (space, outline->centre, place))) > reach)
            continue;
          if (candidates->n == QD_MAX_CANDIDATES)
            return false;
          distance = QD_MAX ((1 - 1e-9) * distance - outline->radius, 0);
          add_candidate (candidates, (QdKrigingCandidate){ point, distance * distance });
        }
    }
  return true;
}

bool
qd_kriging_gather_candidates (const QdKrigingProblem *problem,
                              QdKrigingBlock patch,
                              QdKrigingCandidates *candidates)
{
  const Outline outline = trace_outline (problem, patch);
  bool has_candidates = has_plain_quadrants (problem, patch, &outline);

  for (uint32_t quadrant = 0; quadrant < qd_count_quadrants (problem->plan.is_3d) && has_candidates;
       quadrant++)
    has_candidates = gather (problem, &outline, quadrant, &candidates[quadrant]);
  return has_candidates;
}

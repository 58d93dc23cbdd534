/* The neighbours by quadrant of all cells in a block.
 *
 * The samples in the north-east quadrant of a patch's north-east corner are in that
 * quadrant of every cell in it. So that corner's neighbours bound how far any cell must look, and
 * each cell ranks only the few samples within the bound. */

#include "qd-kriging-dsp-private.h"
#include "qd-kriging-quadrants.h"

#define PATCH_SIDE 8
#define MAX_CANDIDATES 192
#define MAX_PATCH_DEGREES 1.0

/* For rounding, and for Andoyer's formula being no exact metric. */
#define SLACK 1.02

/* Rounding puts a sample on a patch's meridian east of some of its cells and west of others, so the
 * corners stand this far outside. */
#define MERIDIAN_MARGIN_DEGREES 1e-11

typedef struct
{
  QdKrigingPlace place;
  double least_key; /* for any cell of the patch */
  uint32_t sample;
} Candidate;

/* For one quadrant of a patch, the nearest first. */
typedef struct
{
  uint32_t n;
  Candidate items[MAX_CANDIDATES];
} Candidates;

static void
add_candidate (Candidates *candidates, Candidate candidate)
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

  qd_kriging_search_quadrant (plan, problem->nodes, problem->points, outline->corners[quadrant],
                              quadrant, QD_KRIGING_NO_SAMPLE, keys, found);
  for (uint32_t i = 0; i < plan->per_quadrant; i++)
    farthest = QD_MAX (farthest, found[i] == QD_KRIGING_NO_SAMPLE
                                     ? plan->max_key
                                     : qd_kriging_key (plan->lonlat, outline->centre,
                                                       qd_place_of (problem->samples[found[i]])));
  return (1 + 1e-9) * sqrt (farthest) + 2 * outline->radius;
}

/* Fails if they are too many. */
static bool
gather (const QdKrigingProblem *problem,
        const Outline *outline,
        uint32_t quadrant,
        Candidates *candidates)
{
  const uint32_t lonlat = problem->plan.lonlat;
  const QdKrigingPlace opposite = outline->corners[3 - quadrant];
  const double reach = find_reach (problem, outline, quadrant);
  uint32_t stack[QD_KRIGING_MAX_DEPTH + 1] = { 1 };

  candidates->n = 0;
  for (uint32_t depth = 1; depth > 0;)
    {
      const uint32_t number = stack[--depth];
      const QdKrigingNode *node = &problem->nodes[number];

      if (qd_least_key_in (lonlat, node, opposite, quadrant) < 0
          || qd_kriging_least_key (lonlat, node, outline->centre) > reach * reach)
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

          if (qd_quadrant_of (lonlat, opposite, place) != quadrant
              || (distance = sqrt (qd_kriging_key (lonlat, outline->centre, place))) > reach)
            continue;
          if (candidates->n == MAX_CANDIDATES)
            return false;
          distance = QD_MAX ((1 - 1e-9) * distance - outline->radius, 0);
          add_candidate (candidates, (Candidate){ place, distance * distance, point->sample });
        }
    }
  return true;
}

static void
rank (const QdKrigingPlan *plan,
      const Candidates *candidates,
      QdKrigingPlace place,
      uint32_t quadrant,
      QdKrigingSet *set)
{
  const uint32_t n = QD_CLAMP (plan->per_quadrant, 1, QD_KRIGING_MAX_PER_QUADRANT);
  double keys[QD_KRIGING_MAX_PER_QUADRANT];
  uint32_t found[QD_KRIGING_MAX_PER_QUADRANT];

  for (uint32_t i = 0; i < n; i++)
    {
      keys[i] = plan->max_key;
      found[i] = QD_KRIGING_NO_SAMPLE;
    }
  for (const Candidate *candidate = candidates->items;
       candidate < candidates->items + candidates->n && candidate->least_key <= keys[n - 1];
       candidate++)
    {
      if (qd_quadrant_of (plan->lonlat, place, candidate->place) == quadrant)
        qd_kriging_offer (qd_kriging_key (plan->lonlat, place, candidate->place), candidate->sample,
                          n, keys, found);
    }
  for (uint32_t i = 0; i < n; i++)
    if (found[i] != QD_KRIGING_NO_SAMPLE)
      set->samples[set->count++] = found[i];
}

static void
search_patch (const QdKrigingProblem *problem,
              QdKrigingBlock patch,
              QdKrigingSets *sets,
              QdSetTable *table,
              uint16_t *of_cell)
{
  const Outline outline = trace_outline (problem, patch);
  Candidates candidates[4];
  bool has_candidates = has_plain_quadrants (problem, patch, &outline);

  for (uint32_t quadrant = 0; quadrant < 4 && has_candidates; quadrant++)
    has_candidates = gather (problem, &outline, quadrant, &candidates[quadrant]);

  for (uint32_t y = 0; y < patch.height; y++)
    for (uint32_t x = 0; x < patch.width; x++)
      {
        const QdKrigingSample cell = qd_kriging_locate (
            problem->plan.lonlat, problem->columns[patch.column + x], problem->rows[patch.row + y]);
        QdKrigingSet *set = &sets->sets[sets->n_sets]; /* kept only if it is new */
        uint64_t hash = 0;

        set->count = 0;
        for (uint32_t quadrant = 0; quadrant < 4 && has_candidates; quadrant++)
          rank (&problem->plan, &candidates[quadrant], qd_place_of (cell), quadrant, set);
        if (!has_candidates)
          qd_kriging_find_neighbours (problem, cell, QD_KRIGING_NO_SAMPLE, set);
        for (uint32_t i = 0; i < set->count; i++)
          hash += qd_kriging_hash (set->samples[i]);
        of_cell[y * QD_KRIGING_BLOCK_SIDE + x] = qd_set_table_add (table, sets, hash);
      }
}

void
qd_kriging_find_quadrant_sets (const QdKrigingProblem *problem,
                               QdKrigingBlock block,
                               QdKrigingSets *sets)
{
  QdSetTable table = { 0 };

  sets->n_sets = 0;
  for (uint32_t y = 0; y < block.height; y += PATCH_SIDE)
    for (uint32_t x = 0; x < block.width; x += PATCH_SIDE)
      search_patch (problem,
                    (QdKrigingBlock){ block.column + x, block.row + y,
                                      QD_MIN (PATCH_SIDE, block.width - x),
                                      QD_MIN (PATCH_SIDE, block.height - y) },
                    sets, &table, &sets->of_cell[y * QD_KRIGING_BLOCK_SIDE + x]);
}

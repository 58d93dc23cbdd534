/* The neighbours by quadrant of all cells in a block. Each patch of it gathers candidates, which a
 * vector of cells ranks at once. */

#include "kriging/qd-kriging-candidates.h"
#include "kriging/qd-kriging-dsp-private.h"
#include "kriging/qd-kriging-rules.h"
#include "qd-kriging-ties.h"

#include <float.h>

#define PATCH_SIDE 8 /* whole vectors */

/* The candidates that were tried in one quadrant. */
typedef struct
{
  QdReal keys[QD_MAX_CANDIDATES], last;
  uint32_t samples[QD_MAX_CANDIDATES], n;
} Ranking;

/* Returns the hash of each cell's neighbours in @quadrant. */
static QdBits
rank (const QdKrigingPlan *plan,
      const QdKrigingCandidates *candidates,
      QdKrigingPlace cells,
      uint32_t quadrant,
      Ranking *ranking)
{
  const uint32_t wanted = QD_CLAMP (plan->per_quadrant, 1, QD_KRIGING_MAX_PER_QUADRANT);
  const uint32_t space = qd_kriging_space (plan);
  QdReal sorted[QD_KRIGING_MAX_PER_QUADRANT];
  QdBits hash = { 0 };
  uint32_t n = 0;

  /* An infinite key marks a sample in another quadrant. */
  for (uint32_t i = 0; i < wanted; i++)
    sorted[i] = qd_real (QD_MIN (plan->max_key, DBL_MAX));
  for (; n < candidates->n && qd_any (candidates->items[n].least_key <= sorted[wanted - 1]); n++)
    {
      const QdKrigingPoint *point = candidates->items[n].point;
      const QdKrigingPlace other =
          qd_place (point->position[0], point->position[1], point->position[2]);
      const QdMask is_inside = qd_has_in_quadrant (space, cells, other, quadrant);

      ranking->keys[n] =
          qd_select (is_inside, qd_kriging_key (space, cells, other), qd_real (INFINITY));
      ranking->samples[n] = point->sample;
      qd_insert_key (sorted, wanted, ranking->keys[n]);
    }
  ranking->n = n;
  ranking->last = sorted[wanted - 1];
  qd_break_ties (ranking->keys, ranking->samples, n, ranking->last, wanted);

  for (uint32_t i = 0; i < n; i++)
    hash += (QdBits) (ranking->keys[i] <= ranking->last) & qd_kriging_hash (ranking->samples[i]);
  return hash;
}

static void
list_neighbours (const Ranking *rankings, uint32_t n, uint32_t lane, QdKrigingSet *set)
{
  uint32_t count = 0;

  for (const Ranking *ranking = rankings; ranking < rankings + n; ranking++)
    for (uint32_t i = 0; i < ranking->n && count < QD_KRIGING_MAX_NEIGHBOURS; i++)
      {
        set->samples[count] = ranking->samples[i];
        count += ranking->keys[i][lane] <= ranking->last[lane];
      }
  set->count = count;
}

/* For up to a vector of @cells, in one row. */
static void
rank_cells (const QdKrigingProblem *problem,
            const QdKrigingCandidates *candidates,
            QdKrigingBlock cells,
            QdKrigingSets *sets,
            QdSetTable *table,
            uint16_t *of_cell)
{
  const uint32_t n_quadrants = qd_count_quadrants (problem->plan.is_3d);
  QdKrigingPlace places = qd_place (0, 0, 0);
  QdBits hashes = { 0 };
  Ranking rankings[QD_MAX_QUADRANTS];

  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    {
      const QdKrigingSample cell = qd_kriging_locate (
          problem->plan.lonlat, problem->columns[cells.column + QD_MIN (lane, cells.width - 1)],
          problem->rows[cells.row]);

      qd_place_set_lane (&places, lane, &cell);
    }
  for (uint32_t quadrant = 0; quadrant < n_quadrants; quadrant++)
    hashes += rank (&problem->plan, &candidates[quadrant], places, quadrant, &rankings[quadrant]);

  for (uint32_t lane = 0; lane < cells.width; lane++)
    {
      const uint32_t next = sets->n_sets;

      if ((of_cell[lane] = qd_set_table_add (table, sets, hashes[lane])) == next)
        list_neighbours (rankings, n_quadrants, lane, &sets->sets[next]);
    }
}

static void
search_patch (const QdKrigingProblem *problem,
              QdKrigingBlock patch,
              QdKrigingSets *sets,
              QdSetTable *table,
              uint16_t *of_cell)
{
  QdKrigingCandidates candidates[QD_MAX_QUADRANTS];
  const bool has_candidates = qd_kriging_gather_candidates (problem, patch, candidates);

  for (uint32_t y = 0; y < patch.height; y++)
    for (uint32_t x = 0; x < patch.width; x += QD_LANES)
      {
        const QdKrigingBlock cells = { patch.column + x, patch.row + y,
                                       QD_MIN (QD_LANES, patch.width - x), 1 };
        uint16_t *numbers = &of_cell[y * QD_KRIGING_BLOCK_SIDE + x];

        if (has_candidates)
          rank_cells (problem, candidates, cells, sets, table, numbers);
        else
          for (uint32_t i = 0; i < cells.width; i++)
            numbers[i] = qd_set_table_search (table, sets, problem, cells.column + i, cells.row);
      }
}

void
QD_AT_LEVEL (qd_kriging_find_quadrant_sets) (const QdKrigingProblem *problem,
                                             QdKrigingBlock block,
                                             QdKrigingSets *sets)
{
  QdSetTable table = { 0 };

  sets->n_sets = 0;
  for (uint32_t y = 0, height; y < block.height; y += height)
    {
      height = qd_kriging_count_level_rows (problem, block.row + y,
                                            block.row + QD_MIN (y + PATCH_SIDE, block.height));
      for (uint32_t x = 0; x < block.width; x += PATCH_SIDE)
        search_patch (problem,
                      (QdKrigingBlock){ block.column + x, block.row + y,
                                        QD_MIN (PATCH_SIDE, block.width - x), height },
                      sets, &table, &sets->of_cell[y * QD_KRIGING_BLOCK_SIDE + x]);
    }
}

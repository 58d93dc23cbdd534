/* Finds the neighbours of all cells in a block at once.
 *
 * Seen from the centre of a patch of cells, a sample that is nearer than the last neighbour by more
 * than the patch's diameter is a neighbour of every cell in it, and one that is farther by as much
 * is a neighbour of none. Each quartering of the patch settles more samples, and only the few that
 * stay in doubt are ranked cell by cell. */

#include "kriging/qd-kriging-dsp-private.h"
#include "kriging/qd-kriging-rules.h"
#include "qd-kriging-ties.h"

#include <string.h>

#define MAX_DOUBTFUL 1024
#define MAX_RANKED 64 /* the bits of a mask */
#define LEAF_CELLS 16
#define MAX_BISECTIONS 30

/* So many keys are picked out in one pass, in registers. */
#define PICKED_AT_ONCE 4

/* No degree is longer, with a margin for Andoyer's formula being no exact metric. */
#define MAX_KM_PER_DEGREE 114.0

/* Towards the antipode that formula depends on the direction of approach, by up to 34 km. */
#define ANTIPODAL_KM 14000.0
#define ANTIPODAL_SLACK_KM 40.0

typedef struct
{
  const QdKrigingProblem *problem;
  QdKrigingBlock block;
  QdKrigingSets *sets;
  uint32_t certain[QD_KRIGING_MAX_NEIGHBOURS + QD_LANES]; /* a stack that grows as patches shrink */
  QdSetTable table;
} Search;

/* What is known about the neighbours of a patch. */
typedef struct
{
  uint32_t n_certain, n_doubtful;
  uint64_t hash; /* of the certain ones */
  uint32_t *doubtful;
} Candidates;

typedef struct
{
  QdKrigingSample centre;
  double radius;
} Disc;

static Disc
enclose (const QdKrigingProblem *problem, QdKrigingBlock patch)
{
  const QdKrigingLine *west = &problem->columns[patch.column], *east = west + patch.width - 1;
  const QdKrigingLine *north = &problem->rows[patch.row], *south = north + patch.height - 1;
  const double x = (west->position + east->position) / 2,
               y = (north->position + south->position) / 2;
  QdKrigingSample centre = qd_kriging_place (problem->plan.lonlat, x, y);
  double dx = QD_MAX (x - west->position, east->position - x),
         dy = QD_MAX (y - south->position, north->position - y);

  if (problem->plan.lonlat)
    {
      dx *= MAX_KM_PER_DEGREE
            * (north->sine * south->sine < 0 ? 1 : QD_MAX (north->cosine, south->cosine));
      dy *= MAX_KM_PER_DEGREE;
    }
  else
    centre.z = north->sine;
  return (Disc){ centre, sqrt (dx * dx + dy * dy) };
}

/* How much a distance of about @distance from the centre can differ for a cell, rounding included.
 */
static double
leeway (const QdKrigingPlan *plan, const Disc *disc, double distance)
{
  const double plain = disc->radius + 1e-9 * (disc->radius + distance + plan->lonlat);

  return plan->lonlat && distance + 3 * plain > ANTIPODAL_KM ? plain + ANTIPODAL_SLACK_KM : plain;
}

/* The distances of a patch's doubtful samples from its centre, padded with NaN. */
typedef struct
{
  QdReal vectors[MAX_DOUBTFUL / QD_LANES];
  uint32_t n_vectors;
} Distances;

/* It also pads the list of samples. With @space a constant, a plane's z is never fetched. */
QD_FN void
measure (const QdKrigingProblem *problem,
         uint32_t space,
         const Disc *disc,
         const Candidates *known,
         Distances *distances)
{
  const size_t n = known->n_doubtful;

  distances->n_vectors = (n + QD_LANES - 1) / QD_LANES;
  for (size_t i = n; i % QD_LANES != 0; i++)
    known->doubtful[i] = known->doubtful[0];
  for (size_t i = 0; i < n; i += QD_LANES)
    {
      QdKrigingPlace places = qd_place (0, 0, 0);
      QdReal numbers = { 0 };

      QD_UNROLL
      for (uint32_t lane = 0; lane < QD_LANES; lane++)
        {
          qd_place_set_lane (&places, lane, &problem->samples[known->doubtful[i + lane]]);
          numbers[lane] = lane;
        }
      distances->vectors[i / QD_LANES] = qd_select (
          numbers < (double) (n - i),
          qd_sqrt (qd_kriging_key (space, qd_place_of (disc->centre), places)), qd_real (NAN));
    }
}

QD_FN uint32_t
count_up_to (const Distances *distances, double limit)
{
  QdMask counts = { 0 };
  uint32_t count = 0;

  for (uint32_t i = 0; i < distances->n_vectors; i++)
    counts -= distances->vectors[i] <= limit; /* a true comparison is −1 */
  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    count += counts[lane];
  return count;
}

/* The greatest distance up to @high, and the least above @low. */
QD_FN void
find_nearest_to (const Distances *distances, double high, double low, double *below, double *above)
{
  QdReal most = qd_real (0), least = qd_real (INFINITY);

  for (const QdReal *at = distances->vectors; at < distances->vectors + distances->n_vectors; at++)
    {
      most = qd_max (qd_keep_if (*at <= high, *at), most);
      least = qd_min (qd_select (*at > low, *at, qd_real (INFINITY)), least);
    }
  *below = 0;
  *above = INFINITY;
  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    {
      *below = QD_MAX (*below, most[lane]);
      *above = QD_MIN (*above, least[lane]);
    }
}

/* Bisects until the last of @wanted neighbours is parted from the first sample beyond them, or both
 * are known to within @precision. Neither is @last too low, nor @next too high. */
static void
find_border (const Distances *distances,
             uint32_t wanted,
             double precision,
             double *last,
             double *next)
{
  double low, high;

  find_nearest_to (distances, INFINITY, -1, &high, &low);
  low = count_up_to (distances, high) <= wanted ? high : low * (1 - 1e-9) - QD_TINY;
  for (int step = 0; step < MAX_BISECTIONS && high - low > precision; step++)
    {
      const double middle = (low + high) / 2;
      const uint32_t count = count_up_to (distances, middle);

      low = count <= wanted ? middle : low;
      high = count >= wanted ? middle : high;
    }
  find_nearest_to (distances, high, low, last, next);
}

/* Returns how many of a vector of @samples meet @condition. Those go to @list, which needs room for
 * them all. */
QD_FN uint32_t
copy_if (QdMask condition, const uint32_t *samples, uint32_t *list)
{
#ifdef __AVX512F__
  const __mmask8 mask = _mm512_movepi64_mask ((__m512i) condition);

  _mm256_storeu_si256 ((__m256i *) list, _mm256_maskz_compress_epi32 (
                                             mask, _mm256_loadu_si256 ((const __m256i *) samples)));
  return __builtin_popcount (mask);
#else
  uint32_t n = 0;

  QD_UNROLL
  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    {
      list[n] = samples[lane];
      n -= condition[lane];
    }
  return n;
#endif
}

/* Decides as many as it can of the samples that a larger patch left in doubt, and keeps the rest in
 * @doubtful. */
static Candidates
narrow (Search *search, QdKrigingBlock patch, const Candidates *outer, uint32_t *doubtful)
{
  const QdKrigingPlan *plan = &search->problem->plan;
  const Disc disc = enclose (search->problem, patch);
  const double radius = sqrt (plan->max_key);
  Candidates known = { outer->n_certain, 0, outer->hash, doubtful };
  Distances distances;
  double last, next, slack, inside, outside;

  if (outer->n_doubtful == 0 || outer->n_certain == plan->nmax)
    return known;

  if (plan->lonlat)
    measure (search->problem, QD_SPACE_GLOBE, &disc, outer, &distances);
  else if (plan->is_3d)
    measure (search->problem, QD_SPACE_SOLID, &disc, outer, &distances);
  else
    measure (search->problem, QD_SPACE_PLANE, &disc, outer, &distances);
  find_border (&distances, plan->nmax - outer->n_certain, disc.radius / 16, &last, &next);
  slack = leeway (plan, &disc, isinf (next) ? last : QD_MAX (last, next));
  inside = QD_MIN (next - slack, radius) - slack;
  outside = QD_MIN (last + slack, radius) + slack;

  for (size_t i = 0; i < distances.n_vectors; i++)
    {
      const QdReal distance = distances.vectors[i];
      const uint32_t *samples = outer->doubtful + i * QD_LANES;

      known.n_certain += copy_if (distance < inside, samples, search->certain + known.n_certain);
      known.n_doubtful += copy_if ((distance >= inside) & (distance <= outside), samples,
                                   doubtful + known.n_doubtful);
    }
  for (uint32_t i = outer->n_certain; i < known.n_certain; i++)
    known.hash += qd_kriging_hash (search->certain[i]);
  return known;
}

/* The number of the set made of the certain samples and the doubtful ones in @chosen. */
static uint16_t
find_set (Search *search, const Candidates *known, uint64_t chosen, uint64_t hash)
{
  const uint32_t next = search->sets->n_sets;
  const uint16_t number = qd_set_table_add (&search->table, search->sets, hash);
  QdKrigingSet *set = &search->sets->sets[number];

  if (number != next)
    return number;

  memcpy (set->samples, search->certain, known->n_certain * sizeof *set->samples);
  for (set->count = known->n_certain; chosen != 0; chosen &= chosen - 1)
    set->samples[set->count++] = known->doubtful[__builtin_ctzll (chosen)];
  return number;
}

static uint16_t *
set_of_cell (Search *search, uint32_t column, uint32_t row)
{
  return &search->sets->of_cell[(row - search->block.row) * QD_KRIGING_BLOCK_SIDE + column
                                - search->block.column];
}

/* The key of rank @wanted, from 1 to @n. Each pass picks out the least few, and keeps the rest. */
QD_FN QdReal
select_key (const QdReal *keys, uint32_t n, uint32_t wanted)
{
  QdReal rest[MAX_RANKED], picked[PICKED_AT_ONCE];

  for (uint32_t done = 0; done < wanted; done += PICKED_AT_ONCE, keys = rest)
    {
      QdReal least[PICKED_AT_ONCE];

      QD_UNROLL
      for (uint32_t j = 0; j < PICKED_AT_ONCE; j++)
        least[j] = qd_real (INFINITY);
      for (uint32_t i = done; i < n; i++)
        rest[i] = qd_insert_key (least, PICKED_AT_ONCE, keys[i]);
      QD_UNROLL
      for (uint32_t j = 0; j < PICKED_AT_ONCE; j++)
        picked[j] = least[j];
    }
  return picked[(wanted - 1) % PICKED_AT_ONCE];
}

/* For a vector of cells: a bit for each doubtful sample that is a neighbour, and the hash of the
 * whole set. @hashes are those of the doubtful samples. */
static void
rank_doubtful (const QdKrigingProblem *problem,
               const Candidates *known,
               const uint64_t *hashes,
               QdKrigingPlace cells,
               QdBits *chosen,
               QdBits *hash)
{
  const uint32_t n = known->n_doubtful, wanted = QD_MIN (problem->plan.nmax - known->n_certain, n);
  QdReal keys[MAX_RANKED], last;

  *chosen = (QdBits){ 0 };
  *hash = *chosen + known->hash;
  if (wanted == 0)
    return;

  for (uint32_t i = 0; i < n; i++)
    keys[i] = qd_kriging_key (qd_kriging_space (&problem->plan), cells,
                              qd_place_of (problem->samples[known->doubtful[i]]));
  last = qd_at_most (select_key (keys, n, wanted), problem->plan.max_key);
  qd_break_ties (keys, known->doubtful, n, last, wanted);

  for (uint32_t i = n; i-- > 0;)
    {
      const QdBits is_neighbour = (QdBits) (keys[i] <= last);

      *chosen += *chosen - is_neighbour;
      *hash += is_neighbour & hashes[i];
    }
}

static void
rank_patch (Search *search, QdKrigingBlock patch, const Candidates *known)
{
  const QdKrigingProblem *problem = search->problem;
  uint64_t hashes[MAX_RANKED];

  for (uint32_t i = 0; i < known->n_doubtful; i++)
    hashes[i] = qd_kriging_hash (known->doubtful[i]);
  for (uint32_t x = 0, y = 0; y < patch.height;)
    {
      uint16_t *targets[QD_LANES];
      QdKrigingPlace cells = qd_place (0, 0, 0);
      QdBits chosen, hash;
      uint32_t n = 0;

      for (; n < QD_LANES && y < patch.height; n++)
        {
          const QdKrigingSample cell =
              qd_kriging_locate (problem->plan.lonlat, problem->columns[patch.column + x],
                                 problem->rows[patch.row + y]);

          qd_place_set_lane (&cells, n, &cell);
          targets[n] = set_of_cell (search, patch.column + x, patch.row + y);
          if (++x == patch.width)
            {
              x = 0;
              y++;
            }
        }

      rank_doubtful (problem, known, hashes, cells, &chosen, &hash);
      for (uint32_t lane = 0; lane < n; lane++)
        *targets[lane] = find_set (search, known, chosen[lane], hash[lane]);
    }
}

static void
fill_patch (Search *search, QdKrigingBlock patch, const Candidates *known)
{
  const uint16_t set = find_set (search, known, 0, known->hash);

  for (uint32_t y = 0; y < patch.height; y++)
    for (uint32_t x = 0; x < patch.width; x++)
      *set_of_cell (search, patch.column + x, patch.row + y) = set;
}

/* Asks the index for every sample that could be a neighbour. Fails if they are too many. */
static bool
gather (const QdKrigingProblem *problem, QdKrigingBlock patch, Candidates *known)
{
  const Disc disc = enclose (problem, patch);
  QdKrigingSet nearest;
  const double last = sqrt (qd_kriging_find_nearest (problem, disc.centre, &nearest));
  const double slack = leeway (&problem->plan, &disc, last);
  const double reach = QD_MIN (last + slack, sqrt (problem->plan.max_key)) + slack;

  return qd_kriging_find_within (problem, disc.centre, reach * reach, MAX_DOUBTFUL, known->doubtful,
                                 &known->n_doubtful);
}

/* @outer is what a larger patch knew, or NULL if it had too many samples to know anything. */
static void
search_patch (Search *search, QdKrigingBlock patch, const Candidates *outer)
{
  const uint32_t left = (patch.width + 1) / 2, top = (patch.height + 1) / 2;
  uint32_t doubtful[MAX_DOUBTFUL];
  Candidates known = { .doubtful = doubtful };

  if (patch.width == 0 || patch.height == 0)
    return;

  if (outer == NULL && gather (search->problem, patch, &known))
    outer = &known;
  if (outer != NULL)
    {
      known = narrow (search, patch, outer, doubtful);
      outer = &known;
    }

  if (outer != NULL && known.n_doubtful == 0)
    fill_patch (search, patch, &known);
  else if (outer != NULL && known.n_doubtful <= MAX_RANKED
           && patch.width * patch.height <= LEAF_CELLS)
    rank_patch (search, patch, &known);
  else if (patch.width * patch.height
           == 1) /* with more samples at one distance than can be ranked */
    *set_of_cell (search, patch.column, patch.row) = qd_set_table_search (
        &search->table, search->sets, search->problem, patch.column, patch.row);
  else
    for (uint32_t i = 0; i < 4; i++)
      search_patch (search,
                    (QdKrigingBlock){ patch.column + i % 2 * left, patch.row + i / 2 * top,
                                      i % 2 ? patch.width - left : left,
                                      i / 2 ? patch.height - top : top },
                    outer);
}

void
QD_AT_LEVEL (qd_kriging_find_sets) (const QdKrigingProblem *problem,
                                    QdKrigingBlock block,
                                    QdKrigingSets *sets)
{
  Search search = { problem, block, sets };

  sets->n_sets = 0;
  for (uint32_t row = block.row, n; row < block.row + block.height; row += n)
    {
      n = qd_kriging_count_level_rows (problem, row, block.row + block.height);
      search_patch (&search, (QdKrigingBlock){ block.column, row, block.width, n }, NULL);
    }
}

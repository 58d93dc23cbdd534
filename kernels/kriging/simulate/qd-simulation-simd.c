/* Sums waves and correlations for a vector of places at a time, and multiplies the tiles of a grid.
 */

#include "qd-simulation-dsp.h"

#include "kriging/simd/qd-kriging-solver.h"
#include "qd-simulation-steps.h"

#define VECTORS 3 /* in a strip of places or of columns */
#define STRIP (VECTORS * QD_LANES)
#define ROWS (QD_LANES == 8 ? 8 : 4) /* whose sums stay in registers */
#define PANEL (2 * QD_LANES)         /* of rows, in the table */
#define STRIPS (QD_CPU_TILE_COLUMNS / 2 / STRIP)

/* Of a global system: the samples and the realisations that a vector of cells takes at a time. */
#define CORRELATED 96
#define LAYERS 8

typedef QdReal Strip[VECTORS];

/* In both, the first index is 0 for the cosines of the distances and 1 for their sines. */
typedef struct
{
  Strip sums[2][STRIPS][QD_TILE_ROWS];
  QdReal rows[2][QD_TILE_ROWS / PANEL][QD_TILE_WAVES][2];
} TileScratch;

_Static_assert(sizeof (TileScratch) == QD_TILE_SCRATCH_BYTES, "Tiles have whole strips");

QD_PLAIN_STEPS (QD_DEFINE_STEP)

/* As qd_cosine (), in their place. The polynomials run side by side, to hide their latency. */
QD_FN void
take_cosines (QdReal turns[2 * VECTORS])
{
  static const double terms[] = QD_COSINE_TERMS;
  QdReal squares[2 * VECTORS];

  QD_UNROLL
  for (int i = 0; i < 2 * VECTORS; i++)
    {
      squares[i] = QD_PART_TURN (turns[i]);
      squares[i] *= squares[i];
      turns[i] = qd_real (terms[0]);
    }
  QD_UNROLL
  for (int term = 1; term <= QD_COSINE_DEGREE; term++)
    {
      QD_UNROLL
      for (int i = 0; i < 2 * VECTORS; i++)
        turns[i] = turns[i] * squares[i] + terms[term];
    }
}

QD_FN void
set_position (QdKrigingPlace *places, uint32_t i, QdWavePoint at)
{
  qd_place_set_lane (&places[i / QD_LANES], i % QD_LANES, &(QdKrigingSample){ at.x, at.y, at.z });
}

static void
sum_strip (const QdSimulation *self, const QdKrigingPlace *places, uint32_t layer, Strip result)
{
  const QdWave *waves = self->waves + (size_t) layer * self->plan->n_waves;
  Strip sums = { 0 };

  for (const QdWave *wave = waves; wave < waves + self->plan->n_waves; wave++)
    {
      QdReal turns[2 * VECTORS];

      QD_UNROLL
      for (int v = 0; v < VECTORS; v++)
        {
          turns[v] = QD_WAVE_ALONG (*wave, places[v]);
          turns[VECTORS + v] = QD_WAVE_ACROSS (*wave, places[v]);
        }
      take_cosines (turns);
      QD_UNROLL
      for (int v = 0; v < VECTORS; v++)
        sums[v] += wave->amplitude * turns[v] * turns[VECTORS + v];
    }
  for (int v = 0; v < VECTORS; v++)
    result[v] = sums[v];
}

static void
observe (const QdSimulation *self, uint32_t first, uint32_t end, uint32_t n_layers, void *scratch)
{
  for (; first < end; first += STRIP)
    {
      const uint32_t n = QD_MIN (end - first, STRIP), *used = self->used + first;
      QdKrigingPlace places[VECTORS] = { 0 };
      Strip sums;

      for (uint32_t i = 0; i < n; i++)
        set_position (places, i, qd_wave_point (self->plan, &self->samples[used[i]]));
      for (uint32_t layer = 0; layer < n_layers; layer++)
        {
          sum_strip (self, places, layer, sums);
          for (uint32_t i = 0; i < n; i++)
            qd_put_observation (self, used[i], layer, sums[i / QD_LANES][i % QD_LANES]);
        }
    }
}

/* Whether any of @n cells is neither empty nor on a sample. */
static bool
is_uncertain (const QdSimulationPlace *cells, uint32_t n)
{
  while (n > 0 && !(cells[n - 1].deviation > 0))
    n--;
  return n > 0;
}

static void
sum (const QdSimulation *self, uint32_t first, uint32_t end, uint32_t n_layers, void *scratch)
{
  for (; first < end; first += STRIP)
    {
      const uint32_t n = QD_MIN (end - first, STRIP);
      QdKrigingPlace places[VECTORS] = { 0 };
      Strip sums = { 0 };

      for (uint32_t i = 0; i < n; i++)
        set_position (places, i, qd_wave_point (self->plan, &self->cells[first + i]));
      for (size_t layer = 0; layer < n_layers; layer++)
        {
          if (is_uncertain (self->cells + first, n))
            sum_strip (self, places, layer, sums);
          __builtin_memcpy (self->values + layer * self->pass.stride + first, sums,
                            n * sizeof (double));
        }
    }
}

/* Takes the products of @n correlations and their terms from a vector of cells. */
static void
subtract_terms (const QdSimulation *self,
                uint32_t cell,
                uint32_t first_term,
                const QdReal *correlations,
                size_t n)
{
  for (size_t layer = 0; layer < self->pass.count; layer += LAYERS)
    {
      const double *terms =
          self->terms + QD_TERM (self, layer / QD_BUNDLE, first_term) + layer % QD_BUNDLE;
      QdReal sums[LAYERS] = { 0 };

      for (size_t term = 0; term < n; term++)
        {
          QD_UNROLL
          for (size_t i = 0; i < LAYERS; i++)
            sums[i] += correlations[term] * terms[term * QD_BUNDLE + i];
        }
      QD_UNROLL
      for (size_t i = 0; i < LAYERS; i++)
        if (layer + i < self->pass.count)
          *(QdReal *) (self->values + (layer + i) * self->pass.stride + cell) -= sums[i];
    }
}

/* @first, like the stride, is a whole number of vectors. */
static void
correlate (const QdSimulation *self, uint32_t first, uint32_t end, uint32_t n_layers, void *scratch)
{
  const QdCovariance model = qd_covariance (&self->plan->kriging, self->tables);
  const uint32_t n_samples = self->plan->kriging.n_samples;
  QdKrigingPlace samples[CORRELATED];
  QdReal correlations[CORRELATED];

  for (uint32_t term = 0; term < n_samples; term += CORRELATED)
    {
      const uint32_t n = QD_MIN (n_samples - term, CORRELATED);

      for (uint32_t i = 0; i < n; i++)
        samples[i] = qd_simulation_place (&self->samples[term + i]);
      for (uint32_t cell = first; cell < end; cell += QD_LANES)
        {
          const QdSimulationPlace *cells = self->cells + cell;
          const uint32_t n_cells = QD_MIN (end - cell, QD_LANES);
          QdKrigingPlace places = qd_place (0, 0, 0);

          if (!is_uncertain (cells, n_cells))
            continue;
          for (uint32_t i = 0; i < n_cells; i++)
            set_position (&places, i, (QdWavePoint){ cells[i].x, cells[i].y, cells[i].z });
          QD_AT_LEVEL (qd_kriging_correlate) (&model, &places, false, samples, n, correlations);
          subtract_terms (self, cell, term, correlations, n);
        }
    }
}

static void
tabulate_rows (const QdWave *waves, const QdKrigingPlace *middles, uint32_t n, TileScratch *scratch)
{
  for (size_t panel = 0; panel * PANEL < n; panel++)
    for (uint32_t k = 0; k < QD_TILE_WAVES; k++)
      {
        QdReal turns[2 * VECTORS];

        QD_UNROLL
        for (int v = 0; v < 2; v++)
          {
            turns[v] = QD_WAVE_ALONG (waves[k], middles[2 * panel + v]);
            turns[2 + v] = turns[v] - 0.25;
            turns[4 + v] = QD_WAVE_ACROSS (waves[k], middles[2 * panel + v]);
          }
        take_cosines (turns);
        QD_UNROLL
        for (int i = 0; i < 4; i++)
          scratch->rows[i / 2][panel][k][i % 2] = waves[k].amplitude * turns[4 + i % 2] * turns[i];
      }
}

static void
tabulate_columns (const QdWaveTile *tile,
                  const QdWave *waves,
                  uint32_t first,
                  Strip columns[2][QD_TILE_WAVES])
{
  Strip distances = { 0 };

  for (uint32_t i = 0; i < STRIP; i++)
    distances[i / QD_LANES][i % QD_LANES] = qd_wave_tile_distance (tile, first + i);
  for (uint32_t k = 0; k < QD_TILE_WAVES; k++)
    {
      QdReal turns[2 * VECTORS];

      QD_UNROLL
      for (int v = 0; v < VECTORS; v++)
        {
          turns[v] = waves[k].along[0] * distances[v];
          turns[VECTORS + v] = turns[v] - 0.25;
        }
      take_cosines (turns);
      QD_UNROLL
      for (int i = 0; i < 2 * VECTORS; i++)
        columns[i / VECTORS][k][i % VECTORS] = turns[i];
    }
}

static void
multiply (const double *rows, const Strip *columns, Strip *totals)
{
  Strip sums[ROWS];

  QD_UNROLL
  for (int row = 0; row < ROWS; row++)
    for (int v = 0; v < VECTORS; v++)
      sums[row][v] = totals[row][v];
  for (int k = 0; k < QD_TILE_WAVES; k++)
    {
      QD_UNROLL
      for (int row = 0; row < ROWS; row++)
        for (int v = 0; v < VECTORS; v++)
          sums[row][v] += rows[k * PANEL + row] * columns[k][v];
    }
  QD_UNROLL
  for (int row = 0; row < ROWS; row++)
    for (int v = 0; v < VECTORS; v++)
      totals[row][v] = sums[row][v];
}

static void
sum_tile (const QdSimulation *self, const QdWaveTile *tile, TileScratch *scratch)
{
  QdKrigingPlace middles[QD_TILE_ROWS / QD_LANES] = { 0 };
  Strip columns[2][QD_TILE_WAVES];

  for (uint32_t row = 0; row < QD_TILE_ROWS; row++)
    set_position (middles, row, qd_wave_tile_middle (self, tile, row));
  __builtin_memset (scratch->sums, 0, sizeof scratch->sums);

  for (uint32_t first = 0; first < self->plan->n_waves; first += QD_TILE_WAVES)
    {
      tabulate_rows (tile->waves + first, middles, tile->n_rows, scratch);
      for (uint32_t strip = 0; 2 * strip * STRIP < tile->n_columns; strip++)
        {
          tabulate_columns (tile, tile->waves + first, strip * STRIP, columns);
          for (int part = 0; part < 2; part++)
            for (uint32_t row = 0; row < tile->n_rows; row += ROWS)
              multiply ((const double *) scratch->rows[part][row / PANEL] + row % PANEL,
                        columns[part], &scratch->sums[part][strip][row]);
        }
    }

  for (uint32_t row = 0; row < tile->n_rows; row++)
    for (uint32_t strip = 0; 2 * strip * STRIP < tile->n_columns; strip++)
      for (uint32_t i = 0; i < STRIP; i++)
        qd_wave_tile_put (self, tile, strip * STRIP + i, row,
                          ((const double *) scratch->sums[0][strip][row])[i],
                          ((const double *) scratch->sums[1][strip][row])[i]);
}

static void
sum_tiles (const QdSimulation *self, uint32_t first, uint32_t end, uint32_t n_layers, void *scratch)
{
  for (uint32_t number = first; number < end; number++)
    {
      const QdWaveTile tile = qd_wave_tile (self, number);

      sum_tile (self, &tile, scratch);
    }
}

const QdSimulationDsp QD_AT_LEVEL (qd_simulation_dsp) = { QD_SIMULATION_STEPS (QD_STEP_ENTRY)
                                                              QD_STEP_ENTRY (sum_tiles) };

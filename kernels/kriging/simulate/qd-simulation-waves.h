/* An unconditional field: a sum of random waves, and white noise. Each random number is a hash of
 * the seed, the realisation and a key, so no order of work can change it. */

#ifndef QD_SIMULATION_WAVES_H
#define QD_SIMULATION_WAVES_H

#include "kriging/qd-kriging-rules.h"
#include "qd-simulation-types.h"

#define QD_TURN 6.283185307179586

/* cos 2πt within 1e-12 for |t| <= ½, as a polynomial in t² with its highest power first. */
#define QD_COSINE_DEGREE 8
#define QD_COSINE_TERMS                                                                            \
  {                                                                                                \
    0.24376283982596855, -1.6968751444332508, 7.899160081955669, -26.42561655338114,               \
        60.24458622484861, -85.45681453483417, 64.9393939577687, -19.73920880157146,               \
        0.9999999999990643                                                                         \
  }

/* What is left after the nearest whole number. */
#define QD_PART_TURN(turns) ((turns) - ((turns) + 0x1.8p52 - 0x1.8p52))

/* SplitMix64's output number @counter from the state @key. */
QD_FN uint64_t
qd_random_bits (uint64_t key, uint64_t counter)
{
  uint64_t bits = key + (counter + 1) * 0x9E3779B97F4A7C15UL;

  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9UL;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBUL;
  return bits ^ (bits >> 31);
}

QD_FN uint64_t
qd_random_counter (const QdSimulationPass *pass, uint32_t realisation)
{
  return ((uint64_t) pass->seed << 32) + pass->first + realisation;
}

/* The upper half of @bits as a number between 0 and 1. */
QD_FN double
qd_random_fraction (uint64_t bits)
{
  return qd_bits_to_double (bits >> 32 << 20 | 0x3FF0000000080000UL) - 1;
}

#if defined(QD_LEVEL) || defined(__CUDACC__) || defined(__OPENCL_VERSION__)

QD_FN double
qd_cosine (double turns)
{
  const double terms[] = QD_COSINE_TERMS, rest = QD_PART_TURN (turns);
  double sum = terms[0];

  QD_UNROLL
  for (int i = 1; i <= QD_COSINE_DEGREE; i++)
    sum = qd_mul_add (sum, rest * rest, terms[i]);
  return sum;
}

/* Unlike the library's, this one vectorises: a power of two, and a series in what remains. */
QD_FN double
qd_logarithm (double x)
{
  const uint64_t root_half = 0x3FE6A09E667F3BCDUL,
                 bits = qd_double_to_bits (x) + (0x3FF0000000000000UL - root_half);
  const double power = qd_bits_to_double (bits >> 52 | 0x4330000000000000UL) - (0x1p52 + 1023),
               rest = qd_bits_to_double ((bits << 12 >> 12) + root_half),
               ratio = (rest - 1) / (rest + 1);
  double sum = 0;

  QD_UNROLL
  for (int i = 19; i > 0; i -= 2)
    sum = qd_mul_add (sum, ratio * ratio, 2.0 / i);
  return power * 0.6931471805599453 + ratio * sum;
}

#else
#define qd_cosine(turns) cos (QD_TURN *QD_PART_TURN (turns))
#define qd_logarithm(x) log (x)
#endif

/* By Box and Muller's method. */
QD_FN double
qd_random_score (uint64_t key, uint64_t counter)
{
  const uint64_t bits = qd_random_bits (key, counter);

  return sqrt (-2 * qd_logarithm (qd_random_fraction (bits)))
         * qd_cosine (qd_random_fraction (bits << 32));
}

/* From one band to the next, directions take irrational steps that spread them evenly. Each
 * realisation starts those anywhere, so over many every direction is equally likely. */
QD_FN QdWave
qd_wave_draw (QD_GLOBAL const QdSimulationPlan *plan, uint32_t number, uint64_t counter)
{
  QD_GLOBAL const double *axes = plan->axes[number / QD_SIMULATION_WAVES];
  const QdSpectralBand band = plan->bands[number];
  const uint64_t key = qd_random_bits (0, counter),
                 start = qd_random_bits (key, ~(uint64_t) (number / QD_SIMULATION_WAVES)),
                 phases = qd_random_bits (key, 2 * number);
  const double frequency =
      band.low + band.width * qd_random_fraction (qd_random_bits (key, 2 * number + 1));
  const double azimuth = qd_random_fraction (start + number * 0x9E3779B97F4A7C15UL) * QD_TURN / 4,
               rise = 2 * qd_random_fraction ((start << 32) + number * 0x6A09E667F3BCC909UL) - 1;
  const double flat = frequency * sqrt (1 - rise * rise), u = flat * cos (azimuth),
               v = flat * sin (azimuth), w = frequency * rise;
  const QdWave wave = { { u * axes[0], u * axes[1], u * axes[2] },
                        qd_random_fraction (phases),
                        { v * axes[4], v * axes[5] + w * axes[8] },
                        qd_random_fraction (phases << 32),
                        band.amplitude };

  return wave;
}

/* In the space that the waves run through. On the globe that is the place on the ellipsoid, in km
 * from its centre. */
typedef struct
{
  double x, y, z;
} QdWavePoint;

QD_FN QdWavePoint
qd_wave_point (QD_GLOBAL const QdSimulationPlan *plan, QD_GLOBAL const QdSimulationPlace *place)
{
  const double squash =
      plan->kriging.lonlat ? (1 - QD_WGS84_FLATTENING) * (1 - QD_WGS84_FLATTENING) : 1;
  const double scale =
      plan->kriging.lonlat ? QD_WGS84_RADIUS_KM / sqrt (1 - (1 - squash) * place->z * place->z) : 1;
  const QdWavePoint position = { place->x * scale - plan->origin[0],
                                 place->y * scale - plan->origin[1],
                                 place->z * scale * squash - plan->origin[2] };

  return position;
}

/* The turns of a wave's two factors. @at may hold vectors. */
#define QD_WAVE_ALONG(wave, at)                                                                    \
  qd_mul_add (                                                                                     \
      (at).x, (wave).along[0],                                                                     \
      qd_mul_add ((at).y, (wave).along[1], qd_mul_add ((at).z, (wave).along[2], (wave).phase)))
#define QD_WAVE_ACROSS(wave, at)                                                                   \
  qd_mul_add ((at).y, (wave).across[0], qd_mul_add ((at).z, (wave).across[1], (wave).shift))

QD_FN double
qd_sum_waves (const QdSimulation *self, QD_GLOBAL const QdSimulationPlace *place, uint32_t layer)
{
  const QdWavePoint at = qd_wave_point (self->plan, place);
  const uint32_t n = self->plan->n_waves;
  double sum = 0;

  for (uint32_t i = 0; i < n; i++)
    {
      const QdWave wave = self->waves[layer * n + i];
      const double along = QD_WAVE_ALONG (wave, at), across = QD_WAVE_ACROSS (wave, at);

      sum = qd_mul_add (wave.amplitude * qd_cosine (along), qd_cosine (across), sum);
    }
  return sum;
}

/* On a grid, a wave at a distance d east or west of a row's middle is a cos ωd ∓ b sin ωd. So the
 * sum over the waves is two products of a matrix of rows with one of distances, and each distance
 * serves two columns. That is done a tile at a time, for one realisation. */
typedef struct
{
  QD_GLOBAL const QdWave *waves;
  QD_GLOBAL double *values;
  uint32_t first_cell, n_columns, n_rows;
  double step;
} QdWaveTile;

QD_FN QdWaveTile
qd_wave_tile (const QdSimulation *self, uint32_t number)
{
  const uint32_t width = self->plan->width, side = self->pass.tile_columns,
                 per_row = (width + side - 1) / side;
  const uint32_t layer = number % self->pass.count,
                 column = number / self->pass.count % per_row * side,
                 row = number / self->pass.count / per_row * QD_TILE_ROWS;
  const QdWaveTile tile = { self->waves + layer * self->plan->n_waves,
                            self->values + layer * self->pass.stride + row * width + column,
                            row * width + column,
                            QD_MIN (side, width - column),
                            QD_MIN (QD_TILE_ROWS, self->pass.n_cells / width - row),
                            self->plan->step };

  return tile;
}

/* Of a @column in the western half, from the middle. */
QD_FN double
qd_wave_tile_distance (const QdWaveTile *tile, uint32_t column)
{
  return ((tile->n_columns - 1) * 0.5 - column) * tile->step;
}

QD_FN QdWavePoint
qd_wave_tile_middle (const QdSimulation *self, const QdWaveTile *tile, uint32_t row)
{
  QdWavePoint at = qd_wave_point (
      self->plan,
      &self->cells[tile->first_cell + QD_MIN (row, tile->n_rows - 1) * self->plan->width]);

  at.x += qd_wave_tile_distance (tile, 0);
  return at;
}

/* Sets a cell and its mirror image from the sums over the cosines and over the sines. */
QD_FN void
qd_wave_tile_put (const QdSimulation *self,
                  const QdWaveTile *tile,
                  uint32_t column,
                  uint32_t row,
                  double even,
                  double odd)
{
  if (2 * column < tile->n_columns && row < tile->n_rows)
    {
      tile->values[row * self->plan->width + tile->n_columns - 1 - column] = even - odd;
      tile->values[row * self->plan->width + column] = even + odd;
    }
}

#endif

/* The data that the host hands to the simulation kernels, laid out as in qd-kriging-types.h. */

#ifndef QD_SIMULATION_TYPES_H
#define QD_SIMULATION_TYPES_H

#include "kriging/qd-kriging-types.h"

/* Of each structure in each realisation. With fewer, a rough field shows hatching. */
#define QD_SIMULATION_WAVES 512

/* The realisations that are conditioned together, for one reading of a cell's weights. */
#define QD_BUNDLE 16

/* For its quantiles, a cell rounds each kriging error to one of 65,536 codes, which reach five of
 * its deviations to either side. It keeps the code of each realisation or, if there are too
 * many, in the same room a histogram of the codes. */
#define QD_CODES 65536
#define QD_CODES_PER_DEVIATION (QD_CODES / 10.0)
#define QD_CELL_CODES 256
#define QD_CODES_PER_BIN (QD_CODES / QD_CELL_CODES)
#define QD_SIMULATION_MAX_QUANTILES 9

#define QD_GUIDES 2048
#define QD_GUIDES_PER_SCORE 256

/* The most columns and rows of a tile of a grid. On a device a group of threads takes one. */
#define QD_TILE_ROWS 64
#define QD_CPU_TILE_COLUMNS 336
#define QD_DEVICE_TILE_COLUMNS 128
#define QD_TILE_GROUP 256

/* The part of a spectrum that one wave is drawn from, in turns for each range. */
typedef struct
{
  double low, width, amplitude;
} QdSpectralBand;

/* amplitude · cos 2π (along · (x, y, z) + phase) · cos 2π (across · (y, z) + shift), which is two
 * plane waves that mirror each other. */
typedef struct
{
  double along[3], phase, across[2], shift, amplitude;
} QdWave;

/* A sample, with the deviation of its error; or a cell, with what kriging gives there. A cell
 * without a deviation is empty or certain, and its mean is in the units of the table already. */
typedef struct
{
  double x, y, z;
  double mean, deviation;
  uint64_t key; /* of its white noise */
} QdSimulationPlace;

/* Of normal scores. The slope leads to the next knot, and is 0 at the last. */
typedef struct
{
  double score, measurement, slope;
} QdScoreKnot;

typedef struct
{
  /* Of each structure: the rows of an upper triangle that turns a step into ranges. */
  double axes[QD_KRIGING_MAX_STRUCTURES][9];
  QdSpectralBand bands[QD_KRIGING_MAX_STRUCTURES * QD_SIMULATION_WAVES];
  double origin[3];
  double white; /* the deviation of the noise: the nugget, and waves shorter than any band's */
  double log_offset;
  double step; /* from one column to the next */
  QdKrigingPlan kriging;
  uint32_t n_waves;
  uint32_t n_weights; /* of each cell: one for each neighbour or, if global, each drift term */
  uint32_t width;     /* the cells in a row */
  uint32_t is_log, n_knots;

  /* For equal steps of the score: the first of the @n_searched knots that hold its own. */
  uint32_t n_searched, guides[QD_GUIDES];
} QdSimulationPlan;

/* Some consecutive realisations on some whole rows. */
typedef struct
{
  double floor, threshold, probabilities[QD_SIMULATION_MAX_QUANTILES];
  uint32_t n_quantiles; /* 0 if no summary is made */
  uint32_t seed, first, count;
  uint32_t n_cells, stride; /* from one realisation's values to the next, or one summary's */
  uint32_t n_terms;         /* of a bundle: one for each sample, and for each drift term */
  uint32_t tile_columns;
  uint32_t n_realisations; /* in all the passes */
  uint32_t n_items;        /* of the step that a device is at */
} QdSimulationPass;

/* Of some cells in one realisation: those that are not empty, those above the threshold, and the
 * sum of their values. */
typedef struct
{
  double size, size_above, sum;
} QdTally;

/* The summaries of a cell. Until the last step the first three are sums. */
enum
{
  QD_SUMMARY_MEAN,
  QD_SUMMARY_VARIANCE,
  QD_SUMMARY_EXCEEDANCE,
  QD_SUMMARY_QUANTILE,
};

/* clang-format off */

/* The arrays of a pass. Those before the waves are its inputs. */
#define QD_SIMULATION_ARRAYS(X)                                                                    \
  X (const QdSimulationPlan, plan)                                                                 \
  X (const QdKrigingTables, tables)                                                                \
  X (const QdScoreKnot, knots)                                                                     \
  X (const double, panels)                                                                         \
  X (const QdSimulationPlace, samples)                                                             \
  X (const uint32_t, used) /* the samples that these cells are kriged from */                      \
  X (const QdSimulationPlace, cells)                                                               \
  X (const uint32_t, neighbours) /* the term that each weight multiplies */                        \
  X (const double, weights)                                                                        \
  X (QdWave, waves)                                                                                \
  X (double, terms) /* by bundle, then by sample, then by realisation; twice if global */          \
  X (double, values)                                                                               \
  X (uint16_t, codes)                                                                              \
  X (double, summaries)                                                                            \
  X (QdTally, tallies) /* by row, and then by realisation */

/* The steps of qd-simulation-steps.h: those that the SIMD file only compiles, and all of them. */
#define QD_PLAIN_STEPS(X)                                                                          \
  X (draw) X (project) X (solve) X (condition) X (transform) X (record) X (tally) X (finish)
#define QD_SIMULATION_STEPS(X) QD_PLAIN_STEPS (X) X (observe) X (sum) X (correlate)

/* clang-format on */

#define QD_ARRAY_FIELD(Type, name) QD_GLOBAL Type *name;

typedef struct
{
  QdSimulationPass pass;
  QD_SIMULATION_ARRAYS (QD_ARRAY_FIELD)
} QdSimulation;

#endif

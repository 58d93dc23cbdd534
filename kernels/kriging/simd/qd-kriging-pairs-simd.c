/* The pairs of a variogram: a vector of the part's own samples meets each later sample in turn. */

#include "kriging/qd-kriging-dsp-private.h"
#include "kriging/qd-kriging-pairs.h"

#include <string.h>

/* Short loops over a batch let the processor overlap their roots and divisions. */
#define BATCH 64

/* A vector's pairs are added so many vectors later, while the divider is busy with other roots. */
#define LAG 4

/* No distance on the ellipsoid is shorter than this times the chord on the unit sphere. */
#define LEAST_RADIUS_KM (0.99 * QD_WGS84_RADIUS_KM)

/* Each lane has bins of its own, so that no addition waits for the one before. The last bin takes
 * what does not count. */
typedef QdKrigingBinSums LaneBins[QD_KRIGING_MAX_BINS + 1][QD_LANES];

/* Where each lane's bin lies among those, in bytes. */
typedef int32_t Offsets __attribute__ ((vector_size (4 * QD_LANES)));

/* The pairs of a vector of rows with some later samples. */
typedef struct
{
  QdReal keys[BATCH], distances[BATCH], squares[BATCH];
  Offsets offsets[BATCH];
  uint32_t samples[BATCH], n;
} Batch;

/* As qd_kriging_bin (), but it multiplies instead of dividing unless a pair is next to an edge. */
QD_FN QdReal
find_bins (const QdKrigingPairPlan *plan,
           double per_width,
           QdKrigingPlace a,
           QdKrigingPlace b,
           QdReal distances)
{
  const double rounder = 0x1.8p52;
  const QdReal from_middle = distances * per_width - 0.5, bin = from_middle + rounder - rounder;

  if (qd_any (~((from_middle - bin) * (from_middle - bin) < 0.25 - 1e-9)))
    return qd_kriging_bin (plan, a, b, distances);
  return qd_select (plan->is_directed ? (distances <= plan->cutoff)
                                            & qd_kriging_has_direction (plan, a, b, distances)
                                      : distances <= plan->cutoff,
                    qd_at_most (bin, plan->n_bins - 1), qd_real (plan->n_bins));
}

/* The numbers come from memory, because taking vectors apart costs more than loading. */
QD_FN void
add_pairs (LaneBins bins, const Batch *batch, uint32_t k)
{
  const int32_t *offsets = (const int32_t *) &batch->offsets[k];
  const double *distances = (const double *) &batch->distances[k],
               *squares = (const double *) &batch->squares[k];

  QD_UNROLL
  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    {
      QdKrigingBinSums *sums = (QdKrigingBinSums *) ((char *) &bins[0][lane] + offsets[lane]);

      *sums = qd_kriging_add_sums (*sums, (QdKrigingBinSums){ 1, distances[lane], squares[lane] });
    }
}

/* Leaves out the samples from @start on that lie beyond the cutoff or the band for all @rows. */
QD_FN void
choose_near (const QdKrigingPairPlan *plan,
             QdKrigingPlace rows,
             const QdKrigingSample *samples,
             uint32_t start,
             Batch *batch)
{
  const uint32_t is_globe = plan->space == QD_SPACE_GLOBE,
                 straight = is_globe ? QD_SPACE_SOLID : plan->space;
  const double reach = (1 + 1e-9) * plan->cutoff / (is_globe ? LEAST_RADIUS_KM : 1);
  uint32_t n = 0;

  for (uint32_t j = start; j < QD_MIN (start + BATCH, plan->n_samples); j++)
    {
      const QdReal chords = qd_kriging_key (straight, rows, qd_place_of (samples[j]));
      const QdReal rise = rows.z - samples[j].z;

      batch->samples[n] = j;
      batch->keys[n] = chords;
      n += plan->space == QD_SPACE_SOLID
               ? qd_any ((chords <= reach * reach) & (rise * rise <= plan->band * plan->band))
               : qd_any (chords <= reach * reach);
    }
  for (uint32_t k = 0; k < n && is_globe; k++)
    batch->keys[k] = qd_globe_key (rows, qd_place_of (samples[batch->samples[k]]));
  batch->n = n;
}

static void
sum_rows (QdKrigingPairPlan plan, const QdKrigingSample *samples, uint32_t first, LaneBins bins)
{
  const double per_width = 1 / plan.width;
  QdKrigingPlace rows = qd_place (0, 0, 0);
  QdReal values = { 0 }, numbers = { 0 };
  Batch batch;

  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    {
      const QdKrigingSample *sample = &samples[QD_MIN (first + lane, plan.n_samples - 1)];

      qd_place_set_lane (&rows, lane, sample);
      values[lane] = sample->value;
      numbers[lane] = first + lane;
    }

  for (uint32_t start = first + 1; start < plan.n_samples; start += BATCH)
    {
      choose_near (&plan, rows, samples, start, &batch);
      for (uint32_t k = 0; k < batch.n; k++)
        {
          const uint32_t j = batch.samples[k];
          const QdReal distances = qd_sqrt (batch.keys[k]);
          QdReal bin = find_bins (&plan, per_width, rows, qd_place_of (samples[j]), distances);

          if (j < first + QD_LANES)
            bin = qd_select (numbers < (double) j, bin, qd_real (plan.n_bins));
          batch.distances[k] = distances;
          batch.squares[k] = (values - samples[j].value) * (values - samples[j].value);
          batch.offsets[k] = __builtin_convertvector(bin, Offsets) * (int) sizeof *bins;
          if (k >= LAG)
            add_pairs (bins, &batch, k - LAG);
        }
      for (uint32_t k = QD_MAX (batch.n, LAG) - LAG; k < batch.n; k++)
        add_pairs (bins, &batch, k);
    }
}

void
QD_AT_LEVEL (qd_kriging_sum_pairs) (const QdKrigingPairPlan *plan,
                                    const QdKrigingSample *samples,
                                    uint32_t part,
                                    QdKrigingBinSums *bins)
{
  LaneBins lane_bins;

  memset (lane_bins, 0, (plan->n_bins + 1) * sizeof *lane_bins);
  for (uint32_t row = 0; row < QD_KRIGING_PAIR_ROWS; row += QD_LANES)
    sum_rows (*plan, samples, part * QD_KRIGING_PAIR_ROWS + row, lane_bins);

  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    for (uint32_t bin = 0; bin < plan->n_bins; bin++)
      bins[bin] = qd_kriging_add_sums (bins[bin], lane_bins[bin][lane]);
}

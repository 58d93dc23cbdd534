/* The pairs of a variogram: a vector of the part's own samples meets each later sample in turn. */

#include "qd-kriging-dsp-private.h"
#include "qd-kriging-pairs.h"

/* Short loops over a batch let the processor overlap their roots and divisions. */
#define BATCH 32

/* Each lane has bins of its own, so that no addition waits for the one before. The last bin takes
 * what does not count. */
typedef QdKrigingBinSums LaneBins[QD_LANES][QD_KRIGING_MAX_BINS + 1];

QD_FN void
add_pairs (LaneBins bins, QdReal bin_numbers, QdReal distances, QdReal differences)
{
  const QdReal squares = differences * differences;

  QD_UNROLL
  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    {
      QdKrigingBinSums *sums = &bins[lane][(int) bin_numbers[lane]];

      *sums = qd_kriging_add_sums (*sums, (QdKrigingBinSums){ 1, distances[lane], squares[lane] });
    }
}

static void
sum_rows (const QdKrigingPairPlan *plan,
          const QdKrigingSample *samples,
          uint32_t first,
          LaneBins bins)
{
  QdKrigingPlace rows = qd_place (0, 0, 0);
  QdReal values = { 0 }, numbers = { 0 };

  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    {
      const QdKrigingSample *sample = &samples[QD_MIN (first + lane, plan->n_samples - 1)];

      qd_place_set_lane (&rows, lane, sample);
      values[lane] = sample->value;
      numbers[lane] = first + lane;
    }

  for (uint32_t start = first + 1; start < plan->n_samples; start += BATCH)
    {
      const uint32_t n = QD_MIN (BATCH, plan->n_samples - start);
      const QdKrigingSample *others = samples + start;
      QdReal distances[BATCH], bin_numbers[BATCH];

      for (uint32_t j = 0; j < n; j++)
        distances[j] = qd_kriging_key (plan->lonlat, rows, qd_place_of (others[j]));
      for (uint32_t j = 0; j < n; j++)
        {
          distances[j] = qd_sqrt (distances[j]);
          bin_numbers[j] =
              qd_select (numbers < (double) (start + j),
                         qd_kriging_bin (plan, rows, qd_place_of (others[j]), distances[j]),
                         qd_real (plan->n_bins));
        }
      for (uint32_t j = 0; j < n; j++)
        if (qd_any (bin_numbers[j] < (double) plan->n_bins))
          add_pairs (bins, bin_numbers[j], distances[j], values - others[j].value);
    }
}

void
QD_AT_LEVEL (qd_kriging_sum_pairs) (const QdKrigingPairPlan *plan,
                                    const QdKrigingSample *samples,
                                    uint32_t part,
                                    QdKrigingBinSums *bins)
{
  LaneBins lane_bins = { 0 };

  for (uint32_t row = 0; row < QD_KRIGING_PAIR_ROWS; row += QD_LANES)
    sum_rows (plan, samples, part * QD_KRIGING_PAIR_ROWS + row, lane_bins);

  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    for (uint32_t bin = 0; bin < plan->n_bins; bin++)
      bins[bin] = qd_kriging_add_sums (bins[bin], lane_bins[lane][bin]);
}

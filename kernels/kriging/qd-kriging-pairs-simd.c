/* The pairs of a variogram: a vector of the part's own samples meets each later sample in turn. */

#include "qd-kriging-dsp-private.h"
#include "qd-kriging-rules.h"

/* Each lane has bins of its own, so that no addition waits for the one before. The last bin takes
 * what does not count. */
typedef QdKrigingBinSums LaneBins[QD_LANES][QD_KRIGING_MAX_BINS + 1];

static void
sum_rows (const QdKrigingPairPlan *plan,
          const QdKrigingSample *samples,
          uint32_t first,
          LaneBins bins)
{
  QdPlace rows = qd_place (0, 0, 0);
  QdReal values = { 0 }, numbers = { 0 };

  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    {
      const QdKrigingSample *sample = &samples[QD_MIN (first + lane, plan->n_samples - 1)];

      qd_place_set_lane (&rows, lane, sample);
      values[lane] = sample->value;
      numbers[lane] = first + lane;
    }

  for (uint32_t j = first + 1; j < plan->n_samples; j++)
    {
      const QdPlace other = qd_place_of (samples[j]);
      const QdReal distance = qd_sqrt (qd_kriging_key (plan->lonlat, rows, other));
      const QdReal squares = (values - samples[j].value) * (values - samples[j].value);
      const QdReal bin =
          qd_select (numbers < (double) j, qd_kriging_bin (plan, rows, other, distance),
                     qd_real (plan->n_bins));

      if (!qd_any (bin < (double) plan->n_bins))
        continue;

      QD_UNROLL
      for (uint32_t lane = 0; lane < QD_LANES; lane++)
        {
          QdKrigingBinSums *sums = &bins[lane][(int) bin[lane]];

          *sums =
              qd_kriging_add_sums (*sums, (QdKrigingBinSums){ 1, distance[lane], squares[lane] });
        }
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

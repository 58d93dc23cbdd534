/* The pairs of a variogram: a vector of the part's own samples meets each later sample in turn. */

#include "qd-kriging-dsp-private.h"
#include "qd-kriging-pairs.h"

#include <string.h>

/* Short loops over a batch let the processor overlap their roots and divisions. */
#define BATCH 32

/* No distance on the ellipsoid is shorter than this times the chord on the unit sphere. */
#define LEAST_RADIUS_KM (0.99 * QD_WGS84_RADIUS_KM)

/* Each lane has bins of its own, so that no addition waits for the one before. The last bin takes
 * what does not count. */
typedef QdKrigingBinSums LaneBins[QD_KRIGING_MAX_BINS + 1][QD_LANES];

/* Where each lane's bin lies among those, in bytes. */
typedef int32_t Offsets __attribute__ ((vector_size (4 * QD_LANES)));

/* The squared chord, or the squared distance on a plane. */
QD_FN QdReal
measure_chord (uint32_t lonlat, QdKrigingPlace a, QdKrigingPlace b)
{
  return lonlat ? qd_kriging_key (0, a, b) + (a.z - b.z) * (a.z - b.z) : qd_kriging_key (0, a, b);
}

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
  return qd_select (plan->min_cosine > 0 ? (distances <= plan->cutoff)
                                               & qd_kriging_has_direction (plan, a, b, distances)
                                         : distances <= plan->cutoff,
                    qd_at_most (bin, plan->n_bins - 1), qd_real (plan->n_bins));
}

/* The numbers come from memory, because taking vectors apart costs more than loading. */
QD_FN void
add_pairs (LaneBins bins, const int32_t *offsets, const double *distances, const double *squares)
{
  QD_UNROLL
  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    {
      QdKrigingBinSums *sums = (QdKrigingBinSums *) ((char *) &bins[0][lane] + offsets[lane]);

      *sums = qd_kriging_add_sums (*sums, (QdKrigingBinSums){ 1, distances[lane], squares[lane] });
    }
}

static void
sum_rows (const QdKrigingPairPlan *shared_plan,
          const QdKrigingSample *samples,
          uint32_t first,
          LaneBins bins)
{
  /* A copy, which no addition to a bin can be taken to change. */
  const QdKrigingPairPlan own_plan = *shared_plan, *plan = &own_plan;
  const double reach = (1 + 1e-9) * plan->cutoff / (plan->lonlat ? LEAST_RADIUS_KM : 1);
  const double per_width = 1 / plan->width;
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
      uint32_t near[BATCH], n = 0;
      QdReal distances[BATCH], squares[BATCH];
      Offsets offsets[BATCH];

      for (uint32_t j = start; j < QD_MIN (start + BATCH, plan->n_samples); j++)
        {
          near[n] = j;
          distances[n] = measure_chord (plan->lonlat, rows, qd_place_of (samples[j]));
          n += qd_any (distances[n] <= reach * reach);
        }
      for (uint32_t k = 0; k < n && plan->lonlat; k++)
        distances[k] = qd_globe_key (rows, qd_place_of (samples[near[k]]));
      for (uint32_t k = 0; k < n; k++)
        {
          const QdKrigingSample *other = &samples[near[k]];
          QdReal bin;

          distances[k] = qd_sqrt (distances[k]);
          squares[k] = (values - other->value) * (values - other->value);
          bin = find_bins (plan, per_width, rows, qd_place_of (*other), distances[k]);
          if (near[k] < first + QD_LANES)
            bin = qd_select (numbers < (double) near[k], bin, qd_real (plan->n_bins));
          offsets[k] = __builtin_convertvector(bin, Offsets) * (int) sizeof *bins;
        }
      for (uint32_t k = 0; k < n; k++)
        add_pairs (bins, (const int32_t *) &offsets[k], (const double *) &distances[k],
                   (const double *) &squares[k]);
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
    sum_rows (plan, samples, part * QD_KRIGING_PAIR_ROWS + row, lane_bins);

  for (uint32_t lane = 0; lane < QD_LANES; lane++)
    for (uint32_t bin = 0; bin < plan->n_bins; bin++)
      bins[bin] = qd_kriging_add_sums (bins[bin], lane_bins[bin][lane]);
}

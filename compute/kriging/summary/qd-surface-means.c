#include "qd-surface-means.h"

#include "qd-chunks.h"

#define SUMMED_AT_ONCE 256

typedef struct
{
  long double prediction, variance, exceedance;
  gsize count;
} Sums;

/* Long sums are slow, so each run of cells is summed in double first. It is scaled by an exact
 * power of two, lest it overflow. */
static Sums
sum_chunk (const QdKrigingSurface *surface,
           const QdKrigingUnits *units,
           gboolean has_threshold,
           QdChunk chunk)
{
  Sums sums = { 0 };

  for (gsize first = chunk.first; first < chunk.end; first += SUMMED_AT_ONCE)
    {
      double prediction = 0, variance = 0, exceedance = 0;

      for (gsize cell = first; cell < MIN (first + SUMMED_AT_ONCE, chunk.end); cell++)
        if (!isnan (surface->prediction[cell]))
          {
            prediction += qd_kriging_surface_get (surface, units, QD_QUANTITY_PREDICTION, cell)
                          / SUMMED_AT_ONCE;
            variance += qd_kriging_surface_get (surface, units, QD_QUANTITY_VARIANCE, cell)
                        / SUMMED_AT_ONCE;
            if (has_threshold)
              exceedance += qd_kriging_surface_get (surface, units, QD_QUANTITY_EXCEEDANCE, cell);
            sums.count++;
          }
      sums.prediction += (long double) prediction * SUMMED_AT_ONCE;
      sums.variance += (long double) variance * SUMMED_AT_ONCE;
      sums.exceedance += exceedance;
    }
  return sums;
}

static Sums
sum_cells (const QdKrigingSurface *surface,
           const QdKrigingUnits *units,
           gboolean has_threshold,
           int threads)
{
  const QdChunks chunks = qd_chunks_cut (qd_kriging_grid_count_cells (&surface->grid), threads);
  Sums parts[QD_MAX_CHUNKS], sums = { 0 };

#pragma omp parallel for num_threads(chunks.threads)
  for (guint i = 0; i < chunks.n; i++)
    parts[i] = sum_chunk (surface, units, has_threshold, qd_chunks_get (chunks, i));
  for (const Sums *part = parts; part < parts + chunks.n; part++)
    sums = (Sums){ sums.prediction + part->prediction, sums.variance + part->variance,
                   sums.exceedance + part->exceedance, sums.count + part->count };
  return sums;
}

static double
get_mean (long double sum, gsize count)
{
  return count > 0 ? (double) (sum / count) : NAN;
}

QdSurfaceMeans
qd_surface_means_compute (const QdKrigingSurface *surface,
                          const QdKrigingUnits *units,
                          gboolean has_threshold,
                          int threads)
{
  const Sums sums = sum_cells (surface, units, has_threshold, threads);

  return (QdSurfaceMeans){ get_mean (sums.prediction, sums.count),
                           get_mean (sums.variance, sums.count),
                           has_threshold ? get_mean (sums.exceedance, sums.count) : NAN };
}

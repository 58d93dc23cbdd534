/* Only the northern half is summed, since the southern one is its mirror image. */

#include "qd-variogram-map.h"

#include "qd-kriging-lags.h"
#include "qd-kriging-programs.h"
#include "qd-kriging-rules.h"
#include "qd-variogram-samples.h"

#define PAIR_NS 1.0

typedef struct
{
  QdKrigingLagPlan plan;
  const QdKrigingSample *samples;
  guint64 stamp;
  QdKrigingLagSums *parts;
} Lags;

static void
project (QdKrigingSample *samples, guint n, const QdExtent *region)
{
  const QdKrigingLine x = qd_kriging_line (TRUE, (region->x_min + region->x_max) / 2),
                      y = qd_kriging_line (TRUE, (region->y_min + region->y_max) / 2);

  for (QdKrigingSample *s = samples; s < samples + n; s++)
    {
      const double out = s->x * x.cosine + s->y * x.sine, east = s->y * x.cosine - s->x * x.sine,
                   north = s->z * y.cosine - out * y.sine, sine = hypot (east, north);
      const double scale = QD_WGS84_RADIUS_KM * atan2 (sine, out * y.cosine + s->z * y.sine)
                           / MAX (sine, G_MINDOUBLE);

      *s = (QdKrigingSample){ scale * east, scale * north, 0, s->value };
    }
}

static int
compare_northings (gconstpointer a, gconstpointer b)
{
  const double first = ((const QdKrigingSample *) a)->y, second = ((const QdKrigingSample *) b)->y;

  return (first > second) - (first < second);
}

static void
sum_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const Lags *lags = data;

  for (gsize part = tile.first; part < tile.first + tile.count; part++)
    qd_kriging_sum_lags (&lags->plan, lags->samples, part, lags->parts + part * lags->plan.side);
}

static gboolean
sum_on_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  return qd_cpu_lane_loop (lane, &(QdLoop){ sum_tile, .tile_units = 4, .weight = 1 }, data, range,
                           error);
}

static gboolean
sum_on_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  const Lags *lags = data;
  const gsize size = range.count * lags->plan.side * sizeof *lags->parts;
  QdBuffer *samples = qd_queue_send (queue, QD_SLOT_PAIR_SAMPLES, lags->stamp, lags->samples,
                                     lags->plan.n_samples * sizeof *lags->samples);
  QdBuffer *parts = qd_queue_buffer (queue, QD_SLOT_PAIR_SUMS, size);

  qd_queue_launch (queue, "qd_kriging_map_lags",
                   &(QdLaunch){ { range.count, 1 }, { 32, 1 }, &qd_kriging_program },
                   QD_ARGS (QD_STRUCT (lags->plan), QD_BUF (samples), QD_U32 (range.first),
                            QD_U32 (range.count), QD_BUF (parts)));
  qd_queue_download (queue, parts, 0, lags->parts + range.first * lags->plan.side, size);
  return qd_queue_wait (queue, error);
}

/* The partial sums are added in order, so the result does not depend on how threads shared them. */
static QdVariogramMap *
add_parts (const Lags *lags)
{
  const int side = lags->plan.side, reach = side / 2, n = side * side;
  const gsize n_slices = lags->plan.n_slices;
  QdVariogramMap *map = g_atomic_rc_box_alloc0 (sizeof *map + n * sizeof *map->cells);

  *map = (QdVariogramMap){ lags->plan.width, side };
  for (gsize part = 0; part < (reach + 1) * n_slices; part++)
    for (int column = 0; column < side; column++)
      {
        const QdKrigingLagSums sums = lags->parts[part * side + column];
        const gsize cell = (reach - part / n_slices) * side + column;

        map->cells[cell].pairs += sums.pairs;
        map->cells[cell].gamma += sums.squares;
        map->cells[n - 1 - cell].pairs += sums.pairs;
        map->cells[n - 1 - cell].gamma += sums.squares;
      }
  for (int i = 0; i < n; i++)
    {
      const int east = i % side - reach, north = reach - i / side;
      QdLagCell *cell = &map->cells[i];

      *cell = (QdLagCell){ east * map->width, north * map->width, cell->pairs,
                           cell->pairs > 0 ? cell->gamma / (2 * cell->pairs) : NAN };
    }
  return map;
}

static QdVariogramMap *
compute (const QdSamples *samples, const QdVariogram *bins, QdJob *job, GError **error)
{
  const guint reach = floor (bins->cutoff / bins->width + 1e-9), side = 2 * reach + 1;
  guint n;
  g_autofree QdKrigingSample *selected =
      qd_variogram_select_samples (samples, bins->params.detrends, FALSE, &n);
  const guint n_slices = MIN (n, QD_LAG_PARTS / (reach + 1)), n_parts = (reach + 1) * n_slices;
  qd_automemory QdKrigingLagSums *parts = qd_job_alloc (job, n_parts, side * sizeof *parts, error);
  Lags lags = { { bins->width, n, n_slices, side }, selected, qd_stamp_new (), parts };
  const QdWork work = {
    .name = "variogram map",
    .n_units = n_parts,
    .grain = 32,
    .cpu_ns = PAIR_NS * n * n / 2,
    .bus_bytes = (double) n * sizeof *selected + (double) n_parts * side * sizeof *parts,
    .run_cpu = sum_on_cpu,
    .run_device = sum_on_device,
    .device_bytes = (double) n_parts * side * sizeof *parts,
    .needs_double = TRUE,
    .program = &qd_kriging_program,
  };

  if (samples->lonlat)
    project (selected, n, &samples->bulk);
  qsort (selected, n, sizeof *selected, compare_northings);
  return parts != NULL && qd_job_run (job, &work, &lags, error) ? add_parts (&lags) : NULL;
}

QdVariogramMap *
qd_variogram_map_new (const QdSamples *samples,
                      const QdBinParams *params,
                      QdJob *job,
                      GError **error)
{
  QdVariogram bins;

  return qd_variogram_choose_bins (&bins, samples, params, error)
             ? compute (samples, &bins, job, error)
             : NULL;
}

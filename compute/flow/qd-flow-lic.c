/* The picture is cut into bands of rows. Each is worked in a plane of its own, with a halo as wide
 * as the passes reach, so that bands need nothing from each other and any split gives the same
 * bits. */

#include "qd-flow-lic.h"

#include "qd-flow-dsp.h"

#define BAND_GRAIN 128
#define TILE_ROWS 4
#define ROW_SEED 0x9E3779B9

/* Standard deviations: of the noise as a streamline meets it, and of what is made of it. */
#define NOISE_SPREAD 49.0
#define TEXTURE_SPREAD 44.0
#define RIPPLE_SPREAD 3.0
#define WAVE_RMS 37.0

enum
{
  SLOT_NODES,
  SLOT_COLUMNS,
  SLOT_ROWS,
  SLOT_CELLS,
  SLOT_TEXELS,
  SLOT_PICTURE
};

typedef struct
{
  const QdFlowField *field;
  const QdFlowView *view;
  int second_steps; /* 0 with one pass */
  int reach;
  int margin;         /* columns repeated on either side of a view that circles the globe */
  QdFlowTap *columns; /* one for each column of a plane */
  guint32 *picture;
} Convolution;

typedef struct
{
  const Convolution *whole;
  QdFlowResampling resampling;
  QdFlowTap *rows;
  QdFlowPass passes[2];
  QdFlowRect sharpened;

  /* On the CPU only. */
  guint32 *cells, *texels, *target;
  const QdFlowPass *pass;
} Band;

/* Catmull-Rom weights around the fractional index @at. @pixel and @next seed the noise. */
static QdFlowTap
make_tap (const QdFlowAxis *axis, double at, guint32 pixel, guint32 next)
{
  const double t = at - floor (at), s = 1 - t;
  const double weights[4] = { -t * s * s / 2, 1 + t * t * (1.5 * t - 2.5),
                              1 + s * s * (1.5 * s - 2.5), -s * t * t / 2 };
  QdFlowTap tap = { .key = { qd_flow_hash (pixel), qd_flow_hash (next) } };

  for (int i = 0; i < 4 && !isnan (at); i++)
    {
      tap.index[i] = qd_flow_axis_fold (axis, (int) floor (at) - 1 + i);
      tap.weight[i] = weights[i];
    }
  return tap;
}

/* Noise is numbered from the equator and the prime meridian, so that it moves with a map that is
 * panned. The quarter keeps the usual extents away from a rounding edge. */
static gint64
count_pixels (double degrees, double span, int pixels)
{
  return fmod (floor (degrees / MAX (span, 1e-12) * pixels + 0.25), 0x1p32);
}

static gint64
wrap (gint64 x, int width)
{
  return (x % width + width) % width;
}

static QdFlowTap
make_column_tap (const Convolution *whole, int x)
{
  const QdFlowGrid *grid = whole->field->grid;
  const QdExtent *extent = &whole->view->extent;
  const int width = whole->view->size.width;
  const double at =
      qd_flow_grid_find_column (grid, qd_extent_column_centre (extent, wrap (x, width), width));
  const gint64 pixel = count_pixels (extent->x_min, qd_extent_width (extent), width) + x;

  return whole->margin > 0 ? make_tap (&grid->x, at, wrap (pixel, width), wrap (pixel + 1, width))
                           : make_tap (&grid->x, at, pixel, pixel + 1);
}

static QdFlowTap
make_row_tap (const Convolution *whole, int row)
{
  const QdFlowView *view = whole->view;
  const QdFlowGrid *grid = whole->field->grid;
  const double latitude = qd_extent_row_centre (&view->extent, row, view->size.height);
  const double aspect = qd_extent_height (&view->extent) / view->size.height * view->size.width
                        / qd_extent_width (&view->extent);
  const gint64 pixel =
      ROW_SEED + row
      - count_pixels (view->extent.y_max, qd_extent_height (&view->extent), view->size.height);
  QdFlowTap tap = make_tap (&grid->y, qd_flow_grid_find_row (grid, latitude), pixel, pixel + 1);

  tap.stretch = CLAMP (aspect / fabs (cos (latitude * QD_RADIANS_PER_DEGREE)), 1e-6, 1e6);
  return tap;
}

/* The shore value changes by about a half from one node to the next. */
static double
choose_shore_scale (const QdFlowGrid *grid, const QdFlowView *view)
{
  const double across = qd_extent_width (&grid->extent) / grid->x.count * view->size.width
                        / qd_extent_width (&view->extent);
  const double down = qd_extent_height (&grid->extent) / grid->y.count * view->size.height
                      / qd_extent_height (&view->extent);

  return 256 * CLAMP (sqrt (across * down) * 0.8, 1.5, 1e6);
}

/* @rect and @by pixels round it, short of the plane's border. */
static QdFlowRect
grow (QdFlowRect rect, int by, const QdFlowResampling *plane)
{
  const int x = MAX (rect.x - by, 1), y = MAX (rect.y - by, 1);

  return (QdFlowRect){ x, y, MIN (rect.x + rect.width + by, plane->width - 1) - x,
                       MIN (rect.y + rect.height + by, plane->height - 1) - y };
}

/* The contrast is stretched by what the noise is known to give, not by a histogram, so that it
 * holds still from one time step to the next. */
static QdFlowPass
make_pass (QdFlowRect rect, int stride, int steps, gboolean is_first)
{
  const double spread = NOISE_SPREAD * sqrt (QD_FLOW_MAX_WEIGHT * 2 / 3.0);

  return (QdFlowPass){
    .rect = rect,
    .stride = stride,
    .target_stride = rect.width,
    .steps = steps,
    .taper = (QD_FLOW_MAX_WEIGHT << 16) / (steps + 1),
    .is_first = is_first,
    .gain = is_first ? TEXTURE_SPREAD / spread : 0.9,
    .ripple_gain = RIPPLE_SPREAD / (spread * WAVE_RMS),
  };
}

static void
band_clear (Band *band)
{
  qd_memory_free (band->rows);
  qd_memory_free (band->cells);
  qd_memory_free (band->texels);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Band, band_clear)

static gboolean
band_init (Band *band, const Convolution *whole, QdRange range, GError **error)
{
  const QdFlowView *view = whole->view;
  const int top = MAX ((int) range.first - whole->reach, 0),
            bottom = MIN ((int) (range.first + range.count) + whole->reach, view->size.height);
  const int stride = view->size.width + 2 * whole->margin + 2, height = bottom - top + 2;
  const QdFlowRect wanted = { 1 + whole->margin, 1 + range.first - top, view->size.width,
                              range.count };

  band->whole = whole;
  band->resampling =
      (QdFlowResampling){ whole->field->grid->x.count, stride, height, 255 / view->top_speed,
                          choose_shore_scale (whole->field->grid, view) };

  if (view->passes == 1)
    band->passes[0] = make_pass (wanted, stride, view->steps, TRUE);
  else
    {
      const QdFlowRect first = grow (wanted, whole->second_steps + 1, &band->resampling);

      band->passes[0] = make_pass (first, stride, view->steps, TRUE);
      band->passes[0].target_offset = first.y * stride + first.x;
      band->passes[0].target_stride = stride;
      band->sharpened = grow (wanted, whole->second_steps, &band->resampling);
      band->passes[1] = make_pass (wanted, stride, whole->second_steps, FALSE);
    }

  band->rows = qd_memory_new (height * sizeof (QdFlowTap), NULL, error);
  if (band->rows == NULL)
    return FALSE;
  band->rows[0] = band->rows[height - 1] = (QdFlowTap){ 0 };
  for (int row = top; row < bottom; row++)
    band->rows[1 + row - top] = make_row_tap (whole, row);
  return TRUE;
}

static gsize
plane_bytes (const Band *band)
{
  return sizeof (guint32) * band->resampling.width * band->resampling.height;
}

static void
resample_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const Band *band = data;
  const gsize stride = band->resampling.width;

  for (gsize y = tile.first; y < tile.first + tile.count; y++)
    qd_flow_dsp (level)->resample_row (
        &band->resampling, band->whole->field->nodes, band->whole->columns, &band->rows[y],
        band->cells + y * stride, band->texels + y * stride, scratch);
}

static void
convolve_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const Band *band = data;

  for (gsize row = tile.first; row < tile.first + tile.count; row++)
    qd_flow_dsp (level)->convolve_row (band->pass, band->cells, band->texels, band->target, row);
}

static void
sharpen_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const Band *band = data;
  const gsize stride = band->resampling.width;

  for (gsize y = tile.first; y < tile.first + tile.count; y++)
    {
      const gsize at = y * stride + band->sharpened.x;

      qd_flow_dsp (level)->sharpen_row (band->cells + at, band->texels + at, stride,
                                        band->sharpened.width);
    }
}

static gboolean
convolve_on_cpu (Band *band, int pass, guint32 *target, QdCpuLane *lane, GError **error)
{
  const double weight =
      (double) band->passes[pass].steps / (band->whole->view->steps + band->whole->second_steps);

  band->pass = &band->passes[pass];
  band->target = target;
  return qd_cpu_lane_loop (lane, &(QdLoop){ convolve_tile, TILE_ROWS, .weight = weight }, band,
                           (QdRange){ 0, band->pass->rect.height }, error);
}

/* The short stages have no weight, so an estimate never cuts them and walkers always find a border.
 */
static gboolean
run_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  const Convolution *whole = data;
  const QdLoop resample = { resample_tile, TILE_ROWS,
                            whole->field->grid->x.count * sizeof (QdFlowNode) };
  guint32 *target = whole->picture + range.first * whole->view->size.width;
  g_auto (Band) band = { 0 };

  if (!band_init (&band, whole, range, error)
      || (band.cells = qd_memory_new (plane_bytes (&band), NULL, error)) == NULL
      || (band.texels = qd_memory_new (plane_bytes (&band), NULL, error)) == NULL
      || !qd_cpu_lane_loop (lane, &resample, &band, (QdRange){ 0, band.resampling.height }, error))
    return FALSE;

  if (whole->view->passes == 1)
    return convolve_on_cpu (&band, 0, target, lane, error);
  return convolve_on_cpu (&band, 0, band.texels, lane, error)
         && qd_cpu_lane_loop (lane, &(QdLoop){ sharpen_tile, 4 * TILE_ROWS }, &band,
                              (QdRange){ band.sharpened.y, band.sharpened.height }, error)
         && convolve_on_cpu (&band, 1, target, lane, error);
}

#define OVER(area) QD_LAUNCH_2D ((area).width, (area).height, 32, 8)

static gboolean
run_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  const Convolution *whole = data;
  const QdFlowField *field = whole->field;
  const gsize width = whole->view->size.width,
              picture_bytes = range.count * width * sizeof (guint32);
  QdBuffer *nodes, *columns, *rows, *cells, *texels, *picture;
  g_auto (Band) band = { 0 };

  if (!band_init (&band, whole, range, error))
    return FALSE;

  nodes = qd_queue_send (queue, SLOT_NODES, field->stamp, field->nodes,
                         sizeof (QdFlowNode) * field->grid->x.count * field->grid->y.count);
  columns = qd_queue_send (queue, SLOT_COLUMNS, 0, whole->columns,
                           band.resampling.width * sizeof (QdFlowTap));
  rows =
      qd_queue_send (queue, SLOT_ROWS, 0, band.rows, band.resampling.height * sizeof (QdFlowTap));
  cells = qd_queue_buffer (queue, SLOT_CELLS, plane_bytes (&band));
  texels = qd_queue_buffer (queue, SLOT_TEXELS, plane_bytes (&band));
  picture = qd_queue_buffer (queue, SLOT_PICTURE, picture_bytes);

  qd_queue_launch (queue, "qd_flow_resample", OVER (band.resampling),
                   QD_ARGS (QD_STRUCT (band.resampling), QD_BUF (nodes), QD_BUF (columns),
                            QD_BUF (rows), QD_BUF (cells), QD_BUF (texels)));
  for (int i = 0; i < whole->view->passes; i++)
    {
      QdBuffer *target = i + 1 < whole->view->passes ? texels : picture;

      if (i > 0)
        qd_queue_launch (queue, "qd_flow_sharpen", OVER (band.sharpened),
                         QD_ARGS (QD_STRUCT (band.sharpened), QD_U32 (band.resampling.width),
                                  QD_BUF (texels), QD_BUF (cells)));
      qd_queue_launch (
          queue, "qd_flow_convolve", OVER (band.passes[i].rect),
          QD_ARGS (QD_STRUCT (band.passes[i]), QD_BUF (cells), QD_BUF (texels), QD_BUF (target)));
    }
  qd_queue_download (queue, picture, 0, whole->picture + range.first * width, picture_bytes);
  return qd_queue_wait (queue, error);
}

guint32 *
qd_flow_convolve (const QdFlowField *field, const QdFlowView *view, QdJob *job, GError **error)
{
  const int second_steps = view->passes > 1 ? (view->steps + 1) / 2 : 0;
  const int reach = view->steps + (view->passes > 1 ? second_steps + 1 : 0);
  const gboolean wraps =
      field->grid->x.is_periodic && fabs (qd_extent_width (&view->extent) - 360) < 1e-6;
  const int margin = wraps ? reach : 0, stride = view->size.width + 2 * margin + 2;
  const double pixels = (double) view->size.width * view->size.height;
  const QdWork work = {
    .name = "flow",
    .n_units = view->size.height,
    .grain = BAND_GRAIN,
    .cpu_ns = pixels * (8 + 2.5 * (view->steps + second_steps)),
    .bus_bytes = pixels * sizeof (guint32)
                 + (double) sizeof (QdFlowNode) * field->grid->x.count * field->grid->y.count,
    .progress = 1,
    .may_estimate = TRUE,
    .run_cpu = run_cpu,
    .run_device = run_device,
  };
  qd_automemory QdFlowTap *columns = qd_job_alloc (job, stride, sizeof (QdFlowTap), error);
  qd_automemory guint32 *picture =
      columns != NULL ? qd_job_alloc (job, pixels, sizeof (guint32), error) : NULL;
  Convolution whole = { field, view, second_steps, reach, margin, columns, picture };

  if (picture == NULL)
    return NULL;

  columns[0] = columns[stride - 1] = (QdFlowTap){ 0 };
  for (int x = 1; x < stride - 1; x++)
    columns[x] = make_column_tap (&whole, x - 1 - margin);

  return qd_job_run (job, &work, &whole, error) ? g_steal_pointer (&picture) : NULL;
}

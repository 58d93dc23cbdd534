/* The picture is cut into bands of rows. Each is worked in a plane of its own, with a halo as wide
 * as the passes reach, so that bands need nothing from each other and any split gives the same
 * bits.
 *
 * The fast method shares sums between streamlines. A short pass leaves in every pixel the sum over
 * the next few along its line, and the long passes then leap from one such sum to the next. */

#include "qd-flow-lic.h"

#include "qd-flow-cells.h"
#include "qd-flow-shade.h"

#define BAND_GRAIN 128
#define TILE_ROWS 4
#define MAX_PASSES 3

/* A finished still comes back from a device in strips of about this many pixels, each while the
 * next is computed. */
#define STRIP_PIXELS 1000000

/* The second leap is no multiple of the first, and so evens out the grain that the first leaves. */
#define MAIN_LEAP QD_FLOW_BORDER
#define SECOND_LEAP 3

/* Standard deviations of the noise along a streamline, and those wanted of texture and ripple. */
#define NOISE_SIGMA 49.0
#define SHARED_NOISE_SIGMA 30.0
#define TEXTURE_SIGMA 44.0
#define RIPPLE_SIGMA 3.0
#define WAVE_RMS 37.0

const QdProgram qd_flow_program = { "flow" };

enum
{
  SLOT_NODES,
  SLOT_COLUMNS,
  SLOT_ROWS,
  SLOT_CELLS,
  SLOT_TEXELS,
  SLOT_PICTURE,
  SLOT_PALETTE,
  SLOT_TABLES,
  SLOT_MARKS,
  SLOT_SEEDS,
};

typedef struct
{
  const QdFlowField *field;
  const QdFlowView *view;
  QdFlowPass passes[MAX_PASSES]; /* not yet placed in a plane */
  int n_passes;
  int total_steps;
  int reach;
  int margin; /* columns repeated on either side of a view that circles the globe */
  QdFlowSphere sphere;
  gpointer columns; /* a tap for each column of a plane or else the index tables */
  gsize columns_bytes;
  QdFlowShading shading;
  const QdFlowPalette *palette;
  guint32 *picture;
} Convolution;

typedef struct
{
  const Convolution *whole;
  QdFlowPlane plane;
  QdFlowTap *rows;
  QdFlowPass passes[MAX_PASSES];
  QdFlowRect sharpened[MAX_PASSES]; /* before each pass but the first */

  /* On the CPU only. */
  int pass;
  guint32 *target;
} Band;

/* The window falls to nothing one pixel beyond @length. The contrast is stretched by what the noise
 * is known to give, not by a histogram, so that it holds still from one time step to the next. */
static QdFlowPass
make_pass (int length, int leap, gboolean is_main)
{
  const double sigma =
      (leap > 1 ? SHARED_NOISE_SIGMA : NOISE_SIGMA) * sqrt (QD_FLOW_MAX_WEIGHT * 2 / 3.0);

  return (QdFlowPass){
    .steps = length / leap,
    .leap = leap,
    .taper = (QD_FLOW_MAX_WEIGHT << 16) * leap / (length + 1),
    .is_main = is_main,
    .sharpness = is_main    ? 0
                 : leap > 1 ? 3
                            : 4,
    .gain = is_main ? TEXTURE_SIGMA / sigma : 0.9,
    .ripple_gain = RIPPLE_SIGMA / (sigma * WAVE_RMS),
  };
}

/* Short streaks have too few leaps to gain by them. */
static void
plan_passes (Convolution *whole)
{
  const QdFlowView *view = whole->view;
  const gboolean leaps = view->method == QD_FLOW_FAST && view->steps >= 3 * MAIN_LEAP;

  /* These windows, a leap apart, add up to an even weight. */
  if (leaps)
    whole->passes[whole->n_passes++] = (QdFlowPass){
      .steps = MAIN_LEAP / 2, .leap = 1, .taper = QD_FLOW_MAX_WEIGHT / 4 << 16, .gain = 1.25
    };
  whole->passes[whole->n_passes++] = make_pass (view->steps, leaps ? MAIN_LEAP : 1, TRUE);
  if (view->passes > 1)
    whole->passes[whole->n_passes++] =
        make_pass ((view->steps + 1) / 2, leaps ? SECOND_LEAP : 1, FALSE);

  for (int i = 0; i < whole->n_passes; i++)
    {
      whole->total_steps += whole->passes[i].steps;
      whole->reach += whole->passes[i].steps * whole->passes[i].leap + (i > 0);
    }
}

/* @rect and @by pixels round it, short of the plane's border. */
static QdFlowRect
grow (QdFlowRect rect, int by, const QdFlowResampling *plane)
{
  const int x = MAX (rect.x - by, QD_FLOW_BORDER), y = MAX (rect.y - by, QD_FLOW_BORDER);

  return (QdFlowRect){ x, y, MIN (rect.x + rect.width + by, plane->width - QD_FLOW_BORDER) - x,
                       MIN (rect.y + rect.height + by, plane->height - QD_FLOW_BORDER) - y };
}

/* The last pass makes @wanted, and each of the others what the next one reads. */
static void
place_passes (Band *band, QdFlowRect wanted)
{
  const QdFlowResampling *plane = &band->plane.resampling;

  for (int i = band->whole->n_passes - 1; i >= 0; i--)
    {
      const gboolean is_last = i == band->whole->n_passes - 1;
      QdFlowPass *pass = &band->passes[i];

      *pass = band->whole->passes[i];
      pass->rect = is_last ? wanted : grow (band->sharpened[i + 1], 1, plane);
      pass->stride = plane->width;
      pass->target_offset = is_last ? 0 : pass->rect.y * plane->width + pass->rect.x;
      pass->target_stride = is_last ? wanted.width : plane->width;
      band->sharpened[i] = grow (pass->rect, pass->steps * pass->leap, plane);
    }
}

static void
band_clear (Band *band)
{
  qd_memory_free (band->rows);
  qd_memory_free (band->plane.cells);
  qd_memory_free (band->plane.texels);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Band, band_clear)

static int
get_stride (const Convolution *whole)
{
  return whole->view->size.width + 2 * (whole->margin + QD_FLOW_BORDER);
}

/* @gpu is where the row taps are going, or NULL. */
static gboolean
band_init (Band *band, const Convolution *whole, QdRange range, QdDevice *gpu, GError **error)
{
  const QdFlowView *view = whole->view;
  const QdFlowCellIndex *cells = whole->field->grid->cells;
  const int top = MAX ((int) range.first - whole->reach, 0),
            bottom = MIN ((int) (range.first + range.count) + whole->reach, view->size.height);
  const QdSize size = { get_stride (whole), bottom - top + 2 * QD_FLOW_BORDER };

  band->whole = whole;
  band->plane = (QdFlowPlane){ qd_flow_view_get_resampling (view, whole->field->grid, size),
                               whole->field->raster.nodes, .columns = whole->columns,
                               .sphere = whole->sphere, .tables = whole->columns };
  band->plane.sphere.first_row += top;
  place_passes (band,
                (QdFlowRect){ QD_FLOW_BORDER + whole->margin, QD_FLOW_BORDER + range.first - top,
                              view->size.width, range.count });
  if (cells != NULL)
    {
      band->plane.run = (QdFlowRun){ cells->layout, cells->tables, band->plane.nodes,
                                     whole->field->triangle_marks, .hit.triangle = -1 };
      band->plane.sampling = qd_flow_view_get_sampling (view, whole->field->grid);
      band->plane.sampling.left = -whole->margin - QD_FLOW_BORDER;
      band->plane.sampling.top = top - QD_FLOW_BORDER;
    }
  if (cells != NULL || qd_projection_is_azimuthal (&view->projection))
    return TRUE;

  band->plane.rows = band->rows = qd_memory_new (size.height * sizeof (QdFlowTap), gpu, error);
  if (band->rows != NULL)
    qd_flow_fill_rows (view, whole->field->grid, (QdRange){ top, bottom - top }, band->rows);
  return band->rows != NULL;
}

static gsize
plane_bytes (const Band *band)
{
  return sizeof (guint32) * band->plane.resampling.width * band->plane.resampling.height;
}

static void
resample_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const Band *band = data;

  for (gsize y = tile.first; y < tile.first + tile.count; y++)
    if (band->plane.run.tables != NULL)
      qd_flow_dsp (level)->resample_cells_row (&band->plane, y);
    else if (qd_projection_is_azimuthal (&band->whole->view->projection))
      qd_flow_dsp (level)->resample_globe_row (&band->plane, y);
    else
      qd_flow_dsp (level)->resample_row (&band->plane, y, scratch);
}

static void
convolve_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const Band *band = data;
  const Convolution *whole = band->whole;
  const gsize width = whole->view->size.width;
  const gboolean is_last = band->pass == whole->n_passes - 1;

  for (gsize row = tile.first; row < tile.first + tile.count; row++)
    {
      qd_flow_dsp (level)->convolve_row (&band->plane, &band->passes[band->pass],
                                         is_last ? band->target : band->plane.texels, row);
      if (is_last && whole->view->is_shaded)
        qd_flow_dsp (level)->shade_row (&whole->shading, whole->palette->colors,
                                        band->target + row * width, band->target + row * width,
                                        width);
    }
}

static void
sharpen_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const Band *band = data;
  const QdFlowRect *rect = &band->sharpened[band->pass];
  const gsize stride = band->plane.resampling.width;

  for (gsize y = tile.first; y < tile.first + tile.count; y++)
    qd_flow_dsp (level)->sharpen_row (&band->plane, &band->passes[band->pass], y * stride + rect->x,
                                      y * stride + rect->x + rect->width);
}

static gboolean
run_pass_on_cpu (Band *band, QdCpuLane *lane, GError **error)
{
  const QdFlowRect *sharpened = &band->sharpened[band->pass];
  const QdFlowPass *pass = &band->passes[band->pass];
  const QdLoop convolve = { convolve_tile, TILE_ROWS,
                            .weight = (double) pass->steps / band->whole->total_steps };

  return (band->pass == 0
          || qd_cpu_lane_loop (lane, &(QdLoop){ sharpen_tile, 4 * TILE_ROWS }, band,
                               (QdRange){ sharpened->y, sharpened->height }, error))
         && qd_cpu_lane_loop (lane, &convolve, band, (QdRange){ 0, pass->rect.height }, error);
}

/* Resampling and sharpening have no weight, so a timing estimate never cuts them short. Walkers
 * rely on the border that resampling lays. */
static gboolean
run_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  const Convolution *whole = data;
  const QdLoop resample = { resample_tile, TILE_ROWS,
                            whole->field->grid->x.count * sizeof (QdFlowNode) };
  g_auto (Band) band = { .target = whole->picture + range.first * whole->view->size.width };

  if (!band_init (&band, whole, range, NULL, error)
      || (band.plane.cells = qd_memory_new (plane_bytes (&band), NULL, error)) == NULL
      || (band.plane.texels = qd_memory_new (plane_bytes (&band), NULL, error)) == NULL
      || !qd_cpu_lane_loop (lane, &resample, &band, (QdRange){ 0, band.plane.resampling.height },
                            error))
    return FALSE;

  for (; band.pass < whole->n_passes; band.pass++)
    if (!run_pass_on_cpu (&band, lane, error))
      return FALSE;
  return TRUE;
}

#define OVER(area) QD_LAUNCH_2D ((area).width, (area).height, 32, 8)

typedef struct
{
  QdQueue *queue;
  QdBuffer *nodes, *cells, *texels, *picture, *palette;
} Buffers;

static void
resample_on_device (const Band *band, const Buffers *on)
{
  const Convolution *whole = band->whole;
  const QdFlowPlane *plane = &band->plane;
  QdBuffer *columns =
      qd_queue_send (on->queue, SLOT_COLUMNS, 0, whole->columns, whole->columns_bytes);
  const gsize row_bytes = plane->resampling.height * sizeof (QdFlowTap);
  QdBuffer *rows =
      band->rows != NULL ? qd_queue_send (on->queue, SLOT_ROWS, 0, band->rows, row_bytes) : NULL;

  if (rows != NULL)
    qd_queue_launch (on->queue, "qd_flow_resample", OVER (plane->resampling),
                     QD_ARGS (QD_STRUCT (plane->resampling), QD_BUF (on->nodes), QD_BUF (columns),
                              QD_BUF (rows), QD_BUF (on->cells), QD_BUF (on->texels)));
  else
    qd_queue_launch (on->queue, "qd_flow_resample_globe", OVER (plane->resampling),
                     QD_ARGS (QD_STRUCT (plane->resampling), QD_STRUCT (plane->sphere),
                              QD_BUF (on->nodes), QD_BUF (columns), QD_BUF (on->cells),
                              QD_BUF (on->texels)));
}

/* Pictures need no faces of the tables, and the triangles' marks only for the values of faces. */
static void
resample_cells_on_device (const QdFlowField *field, const QdFlowPlane *plane, const Buffers *on)
{
  QdFlowCellIndex *cells = field->grid->cells;
  QdBuffer *tables = qd_queue_send (on->queue, SLOT_TABLES, cells->stamp,
                                    qd_flow_cells_pin (cells, qd_queue_get_device (on->queue)),
                                    cells->layout.faces * sizeof (QdFlowPoint));
  QdBuffer *marks = cells->layout.has_face_values
                        ? qd_queue_send (on->queue, SLOT_MARKS, field->stamp, field->triangle_marks,
                                         cells->n_triangles)
                        : tables;
  const QdSize blocks = { qd_div_up (plane->resampling.width, QD_FLOW_BLOCK),
                          plane->resampling.height };
  QdBuffer *seeds =
      qd_queue_buffer (on->queue, SLOT_SEEDS, sizeof (QdFlowSeed) * blocks.width * blocks.height);

  qd_queue_launch (on->queue, "qd_flow_seed_blocks",
                   QD_LAUNCH_2D (blocks.width, blocks.height, 1, 64),
                   QD_ARGS (QD_STRUCT (plane->resampling), QD_STRUCT (plane->sampling),
                            QD_BUF (tables), QD_BUF (seeds)));
  qd_queue_launch (on->queue, "qd_flow_resample_cells",
                   QD_LAUNCH_2D (plane->resampling.width, plane->resampling.height, 8, 8),
                   QD_ARGS (QD_STRUCT (plane->resampling), QD_STRUCT (plane->sampling),
                            QD_BUF (tables), QD_BUF (seeds), QD_BUF (on->nodes), QD_BUF (marks),
                            QD_BUF (on->cells), QD_BUF (on->texels)));
}

static void
convolve_on_device (const QdFlowPass *pass, const Buffers *on, QdBuffer *target)
{
  qd_queue_launch (
      on->queue, "qd_flow_convolve", OVER (pass->rect),
      QD_ARGS (QD_STRUCT (*pass), QD_BUF (on->cells), QD_BUF (on->texels), QD_BUF (target)));
}

/* The last pass over @count rows of the band from @first on, and their way back to the host. */
static void
finish_on_device (const Band *band, const Buffers *on, int first, int count)
{
  const Convolution *whole = band->whole;
  QdFlowPass pass = band->passes[whole->n_passes - 1];
  const gsize offset = (gsize) first * pass.rect.width, pixels = (gsize) count * pass.rect.width;

  pass.rect.y += first;
  pass.rect.height = count;
  pass.target_offset = offset;
  convolve_on_device (&pass, on, on->picture);
  if (on->palette != NULL)
    qd_queue_launch (on->queue, "qd_flow_shade", QD_LAUNCH_1D (pixels, 256),
                     QD_ARGS (QD_STRUCT (whole->shading), QD_BUF (on->palette),
                              QD_BUF (on->picture), QD_U32 (offset), QD_U32 (pixels)));
  qd_queue_download (on->queue, on->picture, offset * sizeof (guint32), band->target + offset,
                     pixels * sizeof (guint32));
}

static gboolean
run_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  const Convolution *whole = data;
  const QdFlowField *field = whole->field;
  QdDevice *device = qd_queue_get_device (queue),
           *gpu = qd_device_get_info (device)->is_gpu ? device : NULL;
  const gsize width = whole->view->size.width;
  const int n_strips = whole->view->is_shaded ? qd_div_up (range.count * width, STRIP_PIXELS) : 1;
  g_auto (Band) band = { .target = whole->picture + range.first * width };
  Buffers on = { queue };

  if (!band_init (&band, whole, range, gpu, error))
    return FALSE;

  on.cells = qd_queue_buffer (queue, SLOT_CELLS, plane_bytes (&band));
  on.texels = qd_queue_buffer (queue, SLOT_TEXELS, plane_bytes (&band));
  on.picture = qd_queue_buffer (queue, SLOT_PICTURE, range.count * width * sizeof (guint32));
  if (whole->view->is_shaded)
    on.palette = qd_queue_send (queue, SLOT_PALETTE, whole->palette->stamp, whole->palette->colors,
                                sizeof whole->palette->colors);

  on.nodes = qd_queue_send (queue, SLOT_NODES, field->stamp, field->raster.nodes,
                            sizeof (QdFlowNode) * qd_flow_lattice_count (&field->raster));
  if (qd_flow_grid_is_regular (field->grid))
    resample_on_device (&band, &on);
  else
    resample_cells_on_device (field, &band.plane, &on);
  for (int i = 1; i < whole->n_passes; i++)
    {
      convolve_on_device (&band.passes[i - 1], &on, on.texels);
      qd_queue_launch (queue, "qd_flow_sharpen", OVER (band.sharpened[i]),
                       QD_ARGS (QD_STRUCT (band.sharpened[i]), QD_U32 (band.passes[i].stride),
                                QD_U32 (band.passes[i].sharpness), QD_BUF (on.texels),
                                QD_BUF (on.cells)));
    }

  /* Streams are not ordered among themselves, so what the strips read must be complete. */
  if (n_strips > 1 && !qd_queue_wait (queue, error))
    return FALSE;
  for (int i = 0; i < n_strips; i++)
    {
      const int first = range.count * i / n_strips;

      qd_queue_use_stream (queue, i);
      finish_on_device (&band, &on, first, range.count * (i + 1) / n_strips - first);
    }
  return qd_queue_wait (queue, error);
}

static gboolean
prepare_columns (Convolution *whole, QdJob *job, GError **error)
{
  const QdFlowView *view = whole->view;
  const QdFlowGrid *grid = whole->field->grid;
  const gboolean is_azimuthal = qd_projection_is_azimuthal (&view->projection);

  whole->margin = qd_flow_view_wraps (view, grid) ? whole->reach : 0;
  if (!qd_flow_grid_is_regular (grid))
    return TRUE;

  if (is_azimuthal)
    whole->sphere = qd_flow_view_get_sphere (view, grid);
  whole->columns_bytes =
      is_azimuthal ? (whole->sphere.y.first + whole->sphere.y.intervals + 1) * sizeof (float)
                   : get_stride (whole) * sizeof (QdFlowTap);
  whole->columns = qd_job_alloc (job, whole->columns_bytes, 1, error);
  if (whole->columns == NULL)
    return FALSE;

  if (is_azimuthal)
    qd_flow_sphere_fill_tables (&whole->sphere, grid, whole->columns);
  else
    qd_flow_fill_columns (view, grid, whole->margin, whole->columns);
  return TRUE;
}

guint32 *
qd_flow_convolve (const QdFlowField *field, const QdFlowView *view, QdJob *job, GError **error)
{
  qd_automemory guint32 *picture =
      qd_job_alloc (job, (gsize) view->size.width * view->size.height, sizeof (guint32), error);
  Convolution whole = { field, view, .shading = qd_flow_get_shading (QD_FLOW_STILL),
                        .palette = qd_flow_get_palette (view->scale.colormap), .picture = picture };
  const double pixels = (double) view->size.width * view->size.height,
               tables = field->grid->cells != NULL ? field->grid->cells->bytes : 0;
  QdWork work = {
    .name = "flow",
    .n_units = view->size.height,
    .grain = BAND_GRAIN,
    .bus_bytes = pixels * sizeof (guint32)
                 + (double) sizeof (QdFlowNode) * qd_flow_lattice_count (&field->raster) + tables,
    .device_bytes = 3 * pixels * sizeof (guint32) + tables,
    .progress = 1,
    .may_estimate = TRUE,
    .run_cpu = run_cpu,
    .run_device = run_device,
  };
  gboolean done;

  plan_passes (&whole);
  work.cpu_ns =
      pixels
      * ((!qd_flow_grid_is_regular (field->grid) || qd_projection_is_azimuthal (&view->projection)
              ? 40
              : 8)
         + 2.5 * (whole.total_steps + whole.n_passes));
  done = picture != NULL && prepare_columns (&whole, job, error)
         && qd_job_run (job, &work, &whole, error);
  qd_memory_free (whole.columns);
  return done ? g_steal_pointer (&picture) : NULL;
}

gboolean
qd_flow_fill_picture (QdFlowPicture *picture, QdJob *job, GError **error)
{
  const QdFlowView *view = &picture->view;

  if (view->ftle_days != 0 && !view->is_grey && picture->ftle == NULL
      && (picture->ftle = qd_flow_ftle_new (picture->slice, view, job, error)) == NULL)
    return FALSE;
  picture->texels = qd_flow_convolve (picture->slice->field, view, job, error);
  if (picture->texels == NULL || picture->ftle == NULL)
    return picture->texels != NULL;

  if (picture->gaps == NULL
      && (picture->gaps = qd_try_alloc (view->size.width, view->size.height, error)) == NULL)
    return FALSE;
  qd_flow_ftle_colour (picture->ftle, view, qd_job_get_threads (job), picture->texels,
                       picture->gaps);
  picture->lowest = picture->ftle->lowest;
  picture->highest = picture->ftle->highest;
  return TRUE;
}

/* @ftle, which may be NULL, is known to be that of the view. */
static QdFlowPicture *
render (QdFlowSlice *slice, const QdFlowView *view, QdFlowFtle *ftle, QdJob *job, GError **error)
{
  g_autoptr (QdFlowPicture) picture = qd_flow_picture_new (slice, view, job, error);

  if (picture != NULL && ftle != NULL)
    picture->ftle = g_atomic_rc_box_acquire (ftle);
  if (picture != NULL && view->is_shaded)
    qd_flow_picture_prepare_backdrop (picture, qd_job_get_threads (job));
  if (picture == NULL || !qd_flow_fill_picture (picture, job, error)
      || (!view->is_shaded && !view->is_grey
          && !qd_flow_picture_add_backdrop (picture, qd_job_get_threads (job), error)))
    return NULL;
  return g_steal_pointer (&picture);
}

QdFlowPicture *
qd_flow_render (QdFlowSlice *slice, const QdFlowView *view, QdJob *job, GError **error)
{
  return render (slice, view, NULL, job, error);
}

/* The colours come from resampling, which the shortest streaks add next to nothing to. */
QdFlowPicture *
qd_flow_recolour (const QdFlowPicture *picture, const QdFlowView *view, QdJob *job, GError **error)
{
  const gsize n_texels = (gsize) view->size.width * view->size.height;
  QdFlowView flat = *view;
  QdFlowPicture *recoloured;

  flat.steps = flat.passes = 1;
  if ((recoloured = render (picture->slice, &flat, picture->ftle, job, error)) == NULL)
    return NULL;

  recoloured->view = *view;
  for (gsize i = 0; i < n_texels; i++)
    recoloured->texels[i] = (recoloured->texels[i] & 0xFFFF0000) | (picture->texels[i] & 0xFFFF);
  return recoloured;
}

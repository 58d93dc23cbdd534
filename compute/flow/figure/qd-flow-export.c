#include "qd-flow-export.h"

#include "qd-file.h"
#include "qd-flow-arrows.h"
#include "qd-flow-section-plot.h"
#include "qd-flow-shade.h"
#include "qd-gis.h"
#include "qd-paint-bands.h"

/* Lettering has its own size at about this width, and grows with the picture in halves. On a frame
 * below the least size it shrinks. */
#define LETTERING_WIDTH 1280
#define LEAST_FRAME ((QdSize){ 560, 360 })

#define CAPTION_MARGIN 12
#define PLOT_HEIGHT 270

typedef struct
{
  QdFlowFigure figure;
  QdFlowPicture picture; /* the figure's, which owns only its backdrop */
  cairo_surface_t *image;
  QdRect image_rect; /* in pixels */
  char *caption;     /* under the figure, or NULL */
  QdSize paper;      /* in pixels */
  double scale;      /* pixels to a unit of the drawing */
  QdRect room;       /* that the legend leaves for the map */
  double caption_y;
  gboolean has_arrows; /* a moving texture shows the way itself */
} Page;

static void
page_clear (Page *page)
{
  g_free (page->caption);
  g_clear_pointer (&page->picture.backdrop, qd_backdrop_unref);
  g_clear_pointer (&page->image, cairo_surface_destroy);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Page, page_clear)

/* Black where there is no water. */
static guint8
get_grey (guint32 texel)
{
  return QD_FLOW_COVER (texel) >= 128 ? QD_FLOW_TEXTURE (texel) : 0;
}

static cairo_surface_t *
make_image (const QdFlowPicture *picture, double phase, int threads, GError **error)
{
  const QdSize size = picture->view.size;
  cairo_surface_t *image = qd_flow_image_new (size, error);
  guint32 *pixels;

  if (image == NULL)
    return NULL;

  pixels = qd_surface_row (image, 0);
  if (picture->view.is_grey)
    {
#pragma omp parallel for num_threads(threads)
      for (gsize i = 0; i < (gsize) size.width * size.height; i++)
        pixels[i] = 0xFF000000u | get_grey (picture->texels[i]) * 0x010101;
    }
  else
    qd_flow_shade_on_threads (picture, phase, qd_theme_get (FALSE), threads, pixels);
  cairo_surface_mark_dirty (image);
  return image;
}

static double
choose_lettering (QdSize size)
{
  const double width = MAX (size.width, 1.4 * sqrt ((double) size.width * size.height));

  return MAX (round (2 * width / LETTERING_WIDTH) / 2, 1);
}

static QdRect
draw_caption (cairo_t *cr, const Page *page)
{
  return qd_paint_paragraph (cr, page->caption, QD_TEXT_SMALL, page->room.x, page->caption_y,
                             page->paper.width / page->scale - page->room.x - CAPTION_MARGIN);
}

/* The caption is the same for the whole series, so every frame of a film has the same size. */
static gboolean
measure_caption (Page *page, const QdFlowSeries *series, double *height, GError **error)
{
  char **own = page->figure.params->overlay.notes;
  g_auto (GStrv) conventions =
      own != NULL ? g_strdupv (own) : qd_flow_notes_format (series->metadata->notes);
  g_autoptr (QdSurface) scratch = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, 1, 1);
  cairo_t *cr = cairo_create (scratch);

  cairo_scale (cr, page->scale, page->scale);
  if (conventions[0] != NULL)
    {
      page->caption = g_strjoinv (" ", conventions);
      *height = ceil (draw_caption (cr, page).height) + CAPTION_MARGIN - 4;
    }
  return qd_paint_finish (cr, error);
}

/* The paper is the figure's frame, or else it is cut to fit round a @map of so many pixels. */
static gboolean
lay_out (Page *page, const QdFlowSeries *series, QdSize map, GError **error)
{
  const QdSize frame = page->figure.params->frame_size;
  const QdRect trial = { 0, 0, LETTERING_WIDTH, LETTERING_WIDTH },
               inner = qd_viewport_get_room (&trial);
  GStrv sections = page->figure.params->sections;
  const double beside = trial.width - inner.width;
  double below = trial.height - inner.height - inner.y, caption = 0;

  page->room = inner;
  page->scale = choose_lettering (frame.width > 0 ? frame : map);
  if (frame.width > 0)
    page->scale = MIN (page->scale, MIN ((double) frame.width / LEAST_FRAME.width,
                                         (double) frame.height / LEAST_FRAME.height));
  page->room.width = frame.width > 0 ? frame.width / page->scale - beside
                                     : MAX (map.width / page->scale, QD_FLOW_LEAST_ROOM.width);
  page->paper.width = lround ((page->room.width + beside) * page->scale);
  below += sections != NULL ? PLOT_HEIGHT * g_strv_length (sections) : 0;
  if (page->room.width < QD_FLOW_KEY_ROW.width)
    below += QD_FLOW_KEY_ROW.height;
  if (!measure_caption (page, series, &caption, error))
    return FALSE;

  page->room.height = frame.width > 0 ? frame.height / page->scale - inner.y - below - caption
                                      : MAX (map.height / page->scale, QD_FLOW_LEAST_ROOM.height);
  page->caption_y = inner.y + page->room.height + below - 4;
  page->paper.height = lround ((page->caption_y + 4 + caption) * page->scale);
  return page->room.height >= 40
         || qd_fail (error, QD_ERROR_USAGE,
                     _ ("A frame of %d × %d pixels has no room for a map above its caption."),
                     frame.width, frame.height);
}

/* The map grows no further than round the globe. */
gboolean
qd_flow_fit_frame (const QdFlowSlice *slice,
                   const QdFlowFigureParams *params,
                   QdFlowViewParams *view,
                   QdJob *job,
                   GError **error)
{
  g_auto (Page) page = { { .params = params } };
  QdFlowView grown;

  if (params->frame_size.width == 0)
    return TRUE;
  view->size = params->frame_size;
  if (view->texture_only || view->keeps_extent)
    return TRUE;
  if (!lay_out (&page, slice->series, view->size, error))
    return FALSE;

  view->size = (QdSize){ page.room.width * page.scale, page.room.height * page.scale };
  if (!qd_flow_choose_region (&grown, slice->series->grid, view, job, error))
    return FALSE;
  if (!qd_projection_is_azimuthal (&grown.projection))
    view->size.width = ceil (view->size.width * MIN (360 / qd_extent_width (&grown.extent), 1));
  return TRUE;
}

/* A map that has grown to fill its size is cut off at the poles, between two of its @rows. */
static void
crop_to_poles (QdViewport *viewport, int rows)
{
  QdView *view = &viewport->view;
  const QdExtent earth =
      qd_projection_project_extent (viewport->projection.kind, (QdExtent){ 0, -90, 0, 90 });
  const double row = qd_extent_height (&view->extent) / rows,
               north = row * MAX (round ((view->extent.y_max - earth.y_max) / row), 0),
               south = row * MAX (round ((earth.y_min - view->extent.y_min) / row), 0);
  const QdExtent kept = { view->extent.x_min, view->extent.y_min + south, view->extent.x_max,
                          view->extent.y_max - north };

  if (north + south > 0 && qd_extent_height (&kept) > row / 2)
    *view = (QdView){ qd_view_to_rect (view, &kept), kept, view->x_kind, view->y_kind };
}

/* @page starts zeroed but for its figure's picture and parameters. The map keeps its own pixels. */
static gboolean
prepare_page (Page *page, double phase, int threads, GError **error)
{
  QdFlowPicture *picture = &page->picture;
  const QdSize size = page->figure.picture->view.size;
  QdRect *frame = &page->figure.viewport.view.frame;

  *picture = *page->figure.picture;
  picture->backdrop = NULL;
  page->figure.picture = picture;
  if (!picture->view.is_grey && !qd_flow_picture_add_backdrop (picture, threads, error))
    return FALSE;

  page->image = make_image (picture, phase, threads, error);
  page->paper = size;
  page->scale = 1;
  page->figure.viewport = qd_flow_view_get_viewport (&picture->view);
  page->image_rect = *frame;
  page->has_arrows = isnan (phase) && !page->figure.params->no_arrows;
  if (page->image == NULL || picture->view.is_grey)
    return page->image != NULL;
  if (!lay_out (page, picture->slice->series, size, error))
    return FALSE;

  *frame = qd_rect_centre (&page->room, size.width / page->scale, size.height / page->scale);
  page->image_rect.x = round (frame->x * page->scale);
  page->image_rect.y = round (frame->y * page->scale);
  frame->x = page->image_rect.x / page->scale;
  frame->y = page->image_rect.y / page->scale;
  if (!qd_projection_is_azimuthal (&picture->view.projection))
    crop_to_poles (&page->figure.viewport, size.height);

  /* The caption keeps close to a map that is lower than its room. */
  page->caption_y -= MAX (floor (page->room.y + page->room.height - frame->y - frame->height), 0);
  return TRUE;
}

static void
draw_page (cairo_t *cr, const QdRect *paper, const QdTheme *theme, gpointer data)
{
  const Page *page = data;
  const GPtrArray *sections = page->figure.picture->sections;
  const QdRect area = { 0, 0, paper->width / page->scale, paper->height / page->scale };

  qd_paint_large_image (cr, page->image, &page->image_rect, CAIRO_FILTER_NEAREST);
  if (page->figure.picture->view.is_grey)
    return;

  cairo_scale (cr, page->scale, page->scale);
  if (page->has_arrows)
    qd_flow_draw_arrows (cr, &page->figure.viewport, page->figure.picture);
  qd_flow_figure_draw (&page->figure, cr, &area, theme);
  for (guint i = 0; sections != NULL && i < sections->len; i++)
    qd_flow_section_draw_plot (
        sections->pdata[i], page->figure.params->units, FALSE, cr,
        &(QdRect){ 0, round (page->caption_y - PLOT_HEIGHT * (sections->len - i)), area.width,
                   PLOT_HEIGHT },
        theme);
  if (page->caption != NULL)
    {
      qd_paint_set_color (cr, theme->dim_text);
      draw_caption (cr, page);
    }
}

/* Viewers expect longitudes about zero. */
static QdExtent
bring_near_zero (QdExtent extent)
{
  const double shift = qd_longitude_from (extent.x_min, -180) - extent.x_min;

  return (QdExtent){ extent.x_min + shift, extent.y_min, extent.x_max + shift, extent.y_max };
}

/* The picture without its backdrop, clear where the grid does not reach. */
static cairo_surface_t *
cut_out (const QdFlowPicture *picture, int threads, GError **error)
{
  const QdFlowView *view = &picture->view;
  const QdViewport viewport = qd_flow_view_get_viewport (view);
  const QdFlowPicture bare = { picture->slice, *view, picture->gaps, picture->texels };
  g_autoptr (QdSurface) whole = make_image (&bare, QD_FLOW_STILL, threads, error);
  g_autoptr (QdSurface) cut =
      whole != NULL ? qd_surface_new (view->size.width, view->size.height, error) : NULL;
  cairo_t *cr;

  if (cut == NULL)
    return NULL;

  for (gsize i = 0; view->is_mesh && i < (gsize) view->size.width * view->size.height; i++)
    if (QD_FLOW_COVER (picture->texels[i]) < 128)
      qd_surface_row (whole, 0)[i] = 0;

  cr = cairo_create (cut);
  cairo_set_antialias (cr, CAIRO_ANTIALIAS_NONE);
  if (qd_viewport_is_globe (&viewport))
    {
      qd_viewport_trace_disc (&viewport, cr, 0);
      cairo_clip (cr);
    }
  qd_flow_trace_grid (&viewport, cr, picture->slice->series->grid);
  cairo_set_source_surface (cr, whole, 0, 0);
  cairo_fill (cr);
  cairo_surface_flush (cut);
  return qd_paint_finish (cr, error) ? g_steal_pointer (&cut) : NULL;
}

/* What a figure would say round the picture. */
static char *
describe_picture (const QdFlowPicture *picture, const QdFlowFigureParams *params)
{
  QD_PLAIN_LOCALE_SCOPE;
  const QdFlowSlice *slice = picture->slice;
  g_auto (GStrv) conventions = qd_flow_notes_format (slice->series->metadata->notes);
  g_autofree char *title = qd_flow_describe_title (slice, params),
                  *subtitle = qd_flow_describe_subtitle (slice, params),
                  *caption = g_strjoinv (" ", conventions);

  return g_strchomp (
      g_strdup_printf ("%s%s%s. %s", title, *subtitle != '\0' ? " · " : "", subtitle, caption));
}

/* Returns the coordinate system, or NULL for a flat grid, which has none. */
static char *
place_geotiff (const QdFlowPicture *picture, QdExtent *extent)
{
  const QdGround *ground = &picture->slice->series->grid->ground;
  const QdViewport viewport = qd_flow_view_get_viewport (&picture->view);

  *extent = qd_flow_get_coordinates (ground, qd_viewport_get_plane (&viewport).extent);
  if (ground->is_flat)
    return NULL;
  if (!qd_projection_is_azimuthal (&viewport.projection))
    *extent = bring_near_zero (*extent);
  return viewport.projection.kind == QD_PROJECTION_MAP
             ? g_strdup (QD_GIS_LONLAT)
             : qd_projection_describe_crs (&viewport.projection, extent);
}

static gboolean
save_geotiff (const QdFlowPicture *picture,
              const QdFlowFigureParams *params,
              const char *path,
              int threads,
              GError **error)
{
  const QdFlowView *view = &picture->view;
  const gsize n = (gsize) view->size.width * view->size.height;
  g_autofree guint8 *grey = view->is_grey ? qd_try_alloc (n, 1, error) : NULL;
  g_autofree char *crs = NULL;
  g_autoptr (QdSurface) image = view->is_grey ? NULL : cut_out (picture, threads, error);
  g_autofree char *description = describe_picture (picture, params);
  QdGisBand band = { 0 };
  QdGisRaster raster = { view->size, .type = grey != NULL ? QD_GIS_GREY : QD_GIS_ARGB32,
                         .n_bands = 1, .bands = &band, .description = description };

  if (grey == NULL && image == NULL)
    return FALSE;
  for (gsize i = 0; grey != NULL && i < n; i++)
    grey[i] = get_grey (picture->texels[i]);

  raster.crs = crs = place_geotiff (picture, &raster.extent);
  band.cells = grey != NULL ? grey : cairo_image_surface_get_data (image);
  return qd_gis_write_geotiff (&raster, path, error);
}

gboolean
qd_flow_save_picture (const QdFlowPicture *picture,
                      const QdFlowFigureParams *params,
                      const char *path,
                      QdJob *job,
                      GError **error)
{
  g_auto (Page) page = { { picture, params } };
  const int threads = job != NULL ? qd_job_get_threads (job) : 1;

  if (qd_file_has_extension (path, ".tif .tiff"))
    return save_geotiff (picture, params, path, threads, error);
  return prepare_page (&page, QD_FLOW_STILL, threads, error)
         && qd_figure_save (path, page.paper, 1, draw_page, &page, job, error);
}

cairo_surface_t *
qd_flow_draw_frame (const QdFlowPicture *picture,
                    const QdFlowFigureParams *params,
                    double phase,
                    GError **error)
{
  g_auto (Page) page = { { picture, params } };
  g_autoptr (QdSurface) frame = prepare_page (&page, phase, 1, error)
                                    ? qd_surface_new (page.paper.width, page.paper.height, error)
                                    : NULL;
  cairo_t *cr;

  if (frame == NULL)
    return NULL;

  cr = cairo_create (frame);
  draw_page (cr, &(QdRect){ 0, 0, page.paper.width, page.paper.height }, qd_theme_get (FALSE),
             &page);
  cairo_surface_flush (frame);
  return qd_paint_finish (cr, error) ? g_steal_pointer (&frame) : NULL;
}

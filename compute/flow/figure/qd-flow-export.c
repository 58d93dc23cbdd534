/* Single pictures. */

#include "qd-flow-export.h"

#include "qd-file.h"
#include "qd-flow-figure.h"
#include "qd-flow-gaps.h"
#include "qd-flow-shade.h"
#include "qd-gis.h"

/* Each time a map is this much wider, its lettering is drawn one size up. */
#define LETTERING_WIDTH 1280

#define CAPTION_MARGIN 12

typedef struct
{
  QdFlowFigure figure;
  GArray *marks;
  cairo_surface_t *image;
  char *caption; /* under the figure, or NULL */
  double caption_y;
  QdSize paper;
  int scale;
  gboolean is_bare; /* the image is all there is */
} Sheet;

static void
sheet_clear (Sheet *sheet)
{
  g_free (sheet->caption);
  g_clear_pointer (&sheet->marks, g_array_unref);
  g_clear_pointer (&sheet->image, cairo_surface_destroy);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sheet, sheet_clear)

/* Black where there is no water. */
static guint8
get_grey (guint32 texel)
{
  return QD_FLOW_COVER (texel) >= 128 ? QD_FLOW_TEXTURE (texel) : 0;
}

static cairo_surface_t *
make_image (const QdFlowResult *result, gboolean is_grey, double phase, GError **error)
{
  const QdSize size = result->view.size;
  cairo_surface_t *image;

  if (result->view.is_shaded)
    return cairo_image_surface_create_for_data ((guint8 *) result->picture, CAIRO_FORMAT_ARGB32,
                                                size.width, size.height, 4 * size.width);

  image = qd_surface_new (size.width, size.height, error);
  if (image == NULL)
    return NULL;

  if (is_grey)
    for (guint32 i = 0, *pixels = qd_surface_row (image, 0); i < (guint32) size.width * size.height;
         i++)
      pixels[i] = 0xFF000000u | get_grey (result->picture[i]) * 0x010101;
  else
    {
      qd_flow_shade (&result->view, result->picture, phase, qd_theme_get (FALSE),
                     qd_surface_row (image, 0));
      qd_flow_shade_gaps (&result->view, result->picture, result->gaps, phase, qd_theme_get (FALSE),
                          qd_surface_row (image, 0));
    }
  cairo_surface_mark_dirty (image);
  return image;
}

/* The map keeps its own pixels, and the paper is cut to fit round it. */
static void
lay_out (Sheet *sheet, const QdFlowView *view, const QdFlowGrid *grid)
{
  const QdRect trial = { 0, 0, LETTERING_WIDTH, LETTERING_WIDTH };
  QdFlowStage *stage = &sheet->figure.stage;
  QdRect *frame = &stage->view.frame;
  QdMap map = qd_flow_get_map (grid);

  map.bounds = QD_EXTENT_ALL;
  *stage = qd_flow_view_is_globe (view) ? qd_flow_stage_lay_out_globe (&view->globe, &trial)
                                        : (QdFlowStage){ qd_map_lay_out (&map, &trial) };

  sheet->scale = MAX (view->size.width / LETTERING_WIDTH, 1);
  sheet->paper =
      (QdSize){ trial.width - frame->width + qd_div_up (view->size.width, sheet->scale),
                trial.height - frame->height + qd_div_up (view->size.height, sheet->scale) };
  frame->width = (double) view->size.width / sheet->scale;
  frame->height = (double) view->size.height / sheet->scale;
  stage->view.extent = view->extent;
}

static QdRect
draw_caption (cairo_t *cr, const Sheet *sheet)
{
  const double x = sheet->figure.stage.view.frame.x;

  return qd_paint_paragraph (cr, sheet->caption, QD_TEXT_SMALL, x, sheet->caption_y,
                             sheet->paper.width - x - CAPTION_MARGIN);
}

/* It is the series' own, so every frame of a film has the same size. */
static void
add_caption (Sheet *sheet, GStrv conventions)
{
  g_autoptr (QdSurface) scrap = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, 1, 1);
  cairo_t *cr = cairo_create (scrap);

  sheet->caption = g_strjoinv (" ", conventions);
  sheet->caption_y = sheet->paper.height - 4;
  sheet->paper.height += ceil (draw_caption (cr, sheet).height) + CAPTION_MARGIN - 4;
  cairo_destroy (cr);
}

static gboolean
sheet_init (Sheet *sheet,
            const QdFlowResult *result,
            const QdFlowParams *params,
            double phase,
            GError **error)
{
  *sheet = (Sheet){ .image = make_image (result, params->texture_only, phase, error),
                    .paper = result->view.size,
                    .scale = 1,
                    .is_bare = params->texture_only };
  if (sheet->image == NULL || !qd_paint_check_room (error))
    return FALSE;

  if (!sheet->is_bare)
    {
      g_auto (GStrv) conventions = qd_flow_series_list_conventions (result->slice->series);

      sheet->marks = qd_flow_marks_new (result->slice->field, params);
      sheet->figure = (QdFlowFigure){ result, .units = params->units, .marks = sheet->marks };
      lay_out (sheet, &result->view, result->slice->series->grid);
      if (conventions[0] != NULL)
        add_caption (sheet, conventions);
    }
  return TRUE;
}

static void
draw_sheet (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const Sheet *sheet = data;

  qd_paint_image (cr, sheet->image, sheet->is_bare ? area : &sheet->figure.stage.view.frame,
                  CAIRO_FILTER_NEAREST);
  if (!sheet->is_bare)
    qd_flow_draw_figure (cr, area, theme, &sheet->figure);
  if (sheet->caption != NULL)
    {
      qd_paint_set_color (cr, theme->dim_text);
      draw_caption (cr, sheet);
    }
}

/* Viewers expect longitudes about zero. */
static QdExtent
bring_near_zero (QdExtent extent)
{
  const double shift = extent.x_min >= -180 && extent.x_min < 180
                           ? 0
                           : qd_longitude_from (extent.x_min, -180) - extent.x_min;

  return (QdExtent){ extent.x_min + shift, extent.y_min, extent.x_max + shift, extent.y_max };
}

/* The picture, clear where the grid does not reach. */
static cairo_surface_t *
cut_out (const QdFlowResult *result, GError **error)
{
  const QdFlowView *view = &result->view;
  const QdFlowStage stage = { { { 0, 0, view->size.width, view->size.height }, view->extent },
                              view->globe };
  g_autoptr (QdSurface) whole = make_image (result, FALSE, QD_FLOW_STILL, error);
  g_autoptr (QdSurface) cut =
      whole != NULL ? qd_surface_new (view->size.width, view->size.height, error) : NULL;
  cairo_t *cr;

  if (cut == NULL)
    return NULL;

  cr = cairo_create (cut);
  cairo_set_antialias (cr, CAIRO_ANTIALIAS_NONE);
  if (qd_flow_stage_is_globe (&stage))
    {
      qd_flow_stage_trace_disc (&stage, cr, 0);
      cairo_clip (cr);
    }
  qd_flow_stage_trace_grid (&stage, cr, result->slice->series->grid);
  cairo_set_source_surface (cr, whole, 0, 0);
  cairo_fill (cr);
  cairo_surface_flush (cut);
  return qd_paint_finish (cr, error) ? g_steal_pointer (&cut) : NULL;
}

/* What a figure would say round the picture. */
static char *
describe_picture (const QdFlowResult *result)
{
  QD_PLAIN_LOCALE_SCOPE;
  const QdFlowSlice *slice = result->slice;
  g_auto (GStrv) conventions = qd_flow_series_list_conventions (slice->series);
  g_autofree char *title = qd_flow_describe_title (slice),
                  *subtitle = qd_flow_describe_subtitle (slice);
  GString *text = g_string_new (title);

  g_string_append_printf (text, "%s%s.", *subtitle != '\0' ? " · " : "", subtitle);
  for (guint i = 0; conventions[i] != NULL; i++)
    g_string_append_printf (text, " %s", conventions[i]);
  return g_string_free (text, FALSE);
}

/* A globe is in the orthographic projection of the sphere. */
static gboolean
save_geotiff (const QdFlowResult *result,
              const QdFlowParams *params,
              const char *path,
              GError **error)
{
  const QdFlowView *view = &result->view;
  const gsize n = (gsize) view->size.width * view->size.height;
  g_autofree guint8 *grey = params->texture_only ? qd_try_alloc (n, 1, error) : NULL;
  g_autoptr (GString) crs = g_string_new (QD_GIS_LONLAT);
  g_autoptr (QdSurface) image = params->texture_only ? NULL : cut_out (result, error);
  g_autofree char *description = describe_picture (result);
  QdGisRaster raster = { view->size, bring_near_zero (view->extent),
                         .type = grey != NULL ? QD_GIS_GREY : QD_GIS_ARGB32, .n_bands = 1,
                         .description = description };

  if (grey == NULL && image == NULL)
    return FALSE;
  for (gsize i = 0; grey != NULL && i < n; i++)
    grey[i] = get_grey (result->picture[i]);

  if (qd_flow_view_is_globe (view))
    {
      const double half = 1000 * QD_FLOW_EARTH_RADIUS_KM / view->globe.zoom
                          / MIN (view->size.width, view->size.height);

      raster.extent = (QdExtent){ -half * view->size.width, -half * view->size.height,
                                  half * view->size.width, half * view->size.height };
      g_string_printf (crs, "+proj=ortho +R=%d +lon_0=", (int) (1000 * QD_FLOW_EARTH_RADIUS_KM));
      qd_text_append_double (crs, remainder (view->globe.centre.longitude, 360));
      qd_text_append_double (g_string_append (crs, " +lat_0="), view->globe.centre.latitude);
    }
  raster.crs = crs->str;
  raster.bands[0].cells = grey != NULL ? grey : cairo_image_surface_get_data (image);
  return qd_gis_write_geotiff (&raster, path, error);
}

gboolean
qd_flow_save_picture (const QdFlowResult *result,
                      const QdFlowParams *params,
                      const char *path,
                      GError **error)
{
  g_auto (Sheet) sheet = { 0 };

  if (qd_file_has_extension (path, ".tif .tiff"))
    return save_geotiff (result, params, path, error);
  return sheet_init (&sheet, result, params, QD_FLOW_STILL, error)
         && qd_figure_save (path, sheet.paper, sheet.scale, draw_sheet, &sheet, error);
}

cairo_surface_t *
qd_flow_draw_frame (const QdFlowResult *result,
                    const QdFlowParams *params,
                    double phase,
                    GError **error)
{
  g_auto (Sheet) sheet = { 0 };
  g_autoptr (QdSurface) frame = sheet_init (&sheet, result, params, phase, error)
                                    ? qd_surface_new (sheet.paper.width * sheet.scale,
                                                      sheet.paper.height * sheet.scale, error)
                                    : NULL;
  cairo_t *cr;

  if (frame == NULL)
    return NULL;

  cairo_surface_set_device_scale (frame, sheet.scale, sheet.scale);
  cr = cairo_create (frame);
  draw_sheet (cr, &(QdRect){ 0, 0, sheet.paper.width, sheet.paper.height }, qd_theme_get (FALSE),
              &sheet);
  cairo_surface_flush (frame);
  return qd_paint_finish (cr, error) ? g_steal_pointer (&frame) : NULL;
}

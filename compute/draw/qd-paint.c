#include "qd-paint.h"

#include "qd-alloc.h"
#include "qd-extent.h"
#include "qd-memory-cap.h"

#include <pango/pangocairo.h>

#define NO_PADDING ((QdSize){ 0, 0 })
#define BADGE_PADDING ((QdSize){ 10, 4 })

/* An SVG or a PDF takes a copy of an image, converts it and encodes it. */
#define EMBEDDED_COPIES 4

static const cairo_user_data_key_t failure_key;

const QdTheme *
qd_theme_get (gboolean dark)
{
  static const QdTheme light_theme = {
    .background = QD_RGB (0xFFFFFF),
    .text = QD_RGB (0x24262B),
    .dim_text = QD_RGB (0x666A73),
    .grid = { 0, 0, 0, 0.07 },
    .frame = { 0, 0, 0, 0.22 },
    .no_data = QD_RGB (0xEEF0F3),
    .warning = QD_RGB (0xC88400),
    .danger = QD_RGB (0xC8202B),
    .series = { QD_RGB (0x1C6FC9), QD_RGB (0xD9730D), QD_RGB (0x11926B), QD_RGB (0xB0519B),
                QD_RGB (0x3BA3D0), QD_RGB (0x7A6A58) },
  };
  static const QdTheme dark_theme = {
    .is_dark = TRUE,
    .background = QD_RGB (0x1E1E1E),
    .text = QD_RGB (0xF0F1F3),
    .dim_text = QD_RGB (0xA3A7AF),
    .grid = { 1, 1, 1, 0.08 },
    .frame = { 1, 1, 1, 0.22 },
    .no_data = QD_RGB (0x2A2C30),
    .warning = QD_RGB (0xF5C04A),
    .danger = QD_RGB (0xFF6F68),
    .series = { QD_RGB (0x66A8F5), QD_RGB (0xF7A446), QD_RGB (0x47CFA0), QD_RGB (0xE08FCF),
                QD_RGB (0x8FDCF7), QD_RGB (0xC4B39C) },
  };

  return dark ? &dark_theme : &light_theme;
}

void
qd_paint_set_color (cairo_t *cr, QdColor color)
{
  cairo_set_source_rgba (cr, color.red, color.green, color.blue, color.alpha);
}

void
qd_paint_fill (cairo_t *cr, const QdRect *rect, QdColor color)
{
  qd_paint_set_color (cr, color);
  cairo_rectangle (cr, rect->x, rect->y, rect->width, rect->height);
  cairo_fill (cr);
}

void
qd_paint_clip (cairo_t *cr, const QdRect *rect)
{
  cairo_rectangle (cr, rect->x, rect->y, rect->width, rect->height);
  cairo_clip (cr);
}

void
qd_paint_rounded_path (cairo_t *cr, const QdRect *rect, double radius)
{
  const double r = MIN (radius, MIN (rect->width, rect->height) / 2);
  const double left = rect->x + r, right = rect->x + rect->width - r;
  const double top = rect->y + r, bottom = rect->y + rect->height - r;

  cairo_new_sub_path (cr);
  cairo_arc (cr, right, top, r, -G_PI_2, 0);
  cairo_arc (cr, right, bottom, r, 0, G_PI_2);
  cairo_arc (cr, left, bottom, r, G_PI_2, G_PI);
  cairo_arc (cr, left, top, r, G_PI, 3 * G_PI_2);
  cairo_close_path (cr);
}

void
qd_paint_hairline (cairo_t *cr, double x0, double y0, double x1, double y1, QdColor color)
{
  const QdRect line = { floor (MIN (x0, x1)), floor (MIN (y0, y1)), MAX (round (fabs (x1 - x0)), 1),
                        MAX (round (fabs (y1 - y0)), 1) };

  qd_paint_fill (cr, &line, color);
}

void
qd_paint_outline (cairo_t *cr, const QdRect *rect, QdColor color)
{
  qd_paint_set_color (cr, color);
  cairo_set_line_width (cr, 1);
  cairo_rectangle (cr, round (rect->x) - 0.5, round (rect->y) - 0.5, round (rect->width) + 1,
                   round (rect->height) + 1);
  cairo_stroke (cr);
}

void
qd_paint_stroke_with_halo (cairo_t *cr, double width, QdColor color, QdColor halo)
{
  cairo_save (cr);
  qd_paint_set_color (cr, halo);
  cairo_set_line_width (cr, width + 1.5);
  cairo_stroke_preserve (cr);
  qd_paint_set_color (cr, color);
  cairo_set_line_width (cr, width);
  cairo_stroke (cr);
  cairo_restore (cr);
}

void
qd_paint_keep_failure (cairo_t *cr, GError *failure)
{
  cairo_set_user_data (cr, &failure_key, failure, (cairo_destroy_func_t) g_error_free);
}

static gpointer
look_for_font (gpointer context)
{
  g_autoptr (PangoFontDescription) sans = pango_font_description_from_string ("Sans 12px");
  g_autoptr (GObject) font = (GObject *) pango_context_load_font (context, sans);

  return GINT_TO_POINTER (font != NULL);
}

static PangoLayout *
create_layout (cairo_t *cr, GError **error)
{
  static GOnce has_font = G_ONCE_INIT;
  g_autoptr (PangoLayout) layout = NULL;
  cairo_font_options_t *options;
  PangoContext *context;

  /* Any text may need another font, while the threads that looked for earlier ones still run. */
  if (!qd_paint_check_room (error))
    return NULL;

  /* Figures are saved and scaled, where coloured subpixel edges would show. */
  layout = pango_cairo_create_layout (cr);
  context = pango_layout_get_context (layout);
  options = cairo_font_options_create ();
  cairo_font_options_set_antialias (options, CAIRO_ANTIALIAS_GRAY);
  pango_cairo_context_set_font_options (context, options);
  cairo_font_options_destroy (options);

  /* Pango would look the fonts up again for each scale and angle. Letters that are spaced for
   * whole pixels stay even only at a whole scale. */
  if (fmod (pango_matrix_get_font_scale_factor (pango_context_get_matrix (context)), 1) == 0)
    pango_context_set_matrix (context, NULL);

  /* Pango would draw an empty box for each letter. */
  if (g_once (&has_font, look_for_font, context) == NULL)
    return qd_fail_null (
        error, QD_ERROR_OUTPUT,
        _ ("No font is installed, so the figure cannot be labelled. Install one, such as Cantarell (fonts-cantarell)."));
  return g_steal_pointer (&layout);
}

/* NULL if text cannot be drawn, and @cr then keeps the reason. */
static PangoLayout *
lay_out (cairo_t *cr, const char *text, QdTextStyle style, double max_width)
{
  static const char *const fonts[] = {
    [QD_TEXT_SMALL] = "Cantarell, Sans 12px",         [QD_TEXT_BODY] = "Cantarell, Sans 13px",
    [QD_TEXT_STRONG] = "Cantarell, Sans Bold 13px",   [QD_TEXT_TITLE] = "Cantarell, Sans Bold 16px",
    [QD_TEXT_HEADLINE] = "Cantarell, Sans Bold 21px",
  };
  g_autoptr (PangoFontDescription) font = pango_font_description_from_string (fonts[style]);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GError *failure = NULL;
  PangoLayout *layout = create_layout (cr, &failure);

  if (layout == NULL)
    {
      qd_paint_keep_failure (cr, failure);
      return NULL;
    }

  /* Digits of one width keep changing numbers from jittering. */
  pango_attr_list_insert (attributes, pango_attr_font_features_new ("tnum"));
  pango_layout_set_attributes (layout, attributes);
  pango_layout_set_font_description (layout, font);
  pango_layout_set_text (layout, valid, -1);
  if (max_width > 0)
    {
      pango_layout_set_single_paragraph_mode (layout, TRUE);
      pango_layout_set_width (layout, max_width * PANGO_SCALE);
      pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
    }
  return layout;
}

/* The box of @layout with @padding round it, aligned as for qd_paint_text (). */
static QdRect
align (PangoLayout *layout, double x, double y, double x_align, double y_align, QdSize padding)
{
  int width = 0, height = 0;

  if (layout != NULL)
    pango_layout_get_pixel_size (layout, &width, &height);
  width += 2 * padding.width;
  height += 2 * padding.height;
  return (QdRect){ round (x - x_align * width), round (y - y_align * height), width, height };
}

static void
show (cairo_t *cr, PangoLayout *layout, double x, double y)
{
  cairo_move_to (cr, x, y);
  if (layout != NULL)
    pango_cairo_show_layout (cr, layout);
  cairo_new_path (cr);
}

QdRect
qd_paint_text_within (cairo_t *cr,
                      const char *text,
                      QdTextStyle style,
                      double x,
                      double y,
                      double x_align,
                      double y_align,
                      double max_width)
{
  g_autoptr (PangoLayout) layout = lay_out (cr, text, style, max_width);
  const QdRect box = align (layout, x, y, x_align, y_align, NO_PADDING);

  show (cr, layout, box.x, box.y);
  return box;
}

QdRect
qd_paint_text (cairo_t *cr,
               const char *text,
               QdTextStyle style,
               double x,
               double y,
               double x_align,
               double y_align)
{
  return qd_paint_text_within (cr, text, style, x, y, x_align, y_align, 0);
}

QdRect
qd_paint_paragraph (cairo_t *cr,
                    const char *text,
                    QdTextStyle style,
                    double x,
                    double y,
                    double width)
{
  g_autoptr (PangoLayout) layout = lay_out (cr, text, style, 0);

  if (layout != NULL)
    pango_layout_set_width (layout, width * PANGO_SCALE);
  show (cr, layout, round (x), round (y));
  return align (layout, x, y, 0, 0, NO_PADDING);
}

cairo_path_t *
qd_paint_copy_text_path (cairo_t *cr, const char *text, QdTextStyle style)
{
  g_autoptr (PangoLayout) layout = lay_out (cr, text, style, 0);
  const QdRect box = align (layout, 0, 0, 0.5, 0.5, NO_PADDING);
  cairo_path_t *path;

  cairo_move_to (cr, box.x, box.y);
  if (layout != NULL)
    pango_cairo_layout_path (cr, layout);
  path = cairo_copy_path (cr);
  cairo_new_path (cr);
  return path;
}

double
qd_paint_measure_text (cairo_t *cr, const char *text, QdTextStyle style)
{
  g_autoptr (PangoLayout) layout = lay_out (cr, text, style, 0);

  return align (layout, 0, 0, 0, 0, NO_PADDING).width;
}

void
qd_paint_text_upright (cairo_t *cr,
                       const char *text,
                       QdTextStyle style,
                       double x,
                       double y,
                       double max_length)
{
  cairo_save (cr);
  cairo_translate (cr, round (x), round (y));
  cairo_rotate (cr, -G_PI_2);
  qd_paint_text_within (cr, text, style, 0, 0, 0.5, 0.5, max_length);
  cairo_restore (cr);
}

QdRect
qd_paint_badge (cairo_t *cr, const char *text, double x, double y, double x_align, double y_align)
{
  g_autoptr (PangoLayout) layout = lay_out (cr, text, QD_TEXT_BODY, 0);
  const QdRect plate = align (layout, x, y, x_align, y_align, BADGE_PADDING);

  qd_paint_rounded_path (cr, &plate, 8);
  cairo_set_source_rgba (cr, 0.07, 0.08, 0.1, 0.76);
  cairo_fill (cr);
  cairo_set_source_rgb (cr, 1, 1, 1);
  show (cr, layout, plate.x + BADGE_PADDING.width, plate.y + BADGE_PADDING.height);
  return plate;
}

/* cairo's SVG writer crashes if memory runs out. */
static gboolean
has_room_to_embed (cairo_t *cr, cairo_surface_t *image)
{
  const cairo_surface_type_t type = cairo_surface_get_type (cairo_get_target (cr));
  const gsize bytes =
      (gsize) cairo_image_surface_get_stride (image) * cairo_image_surface_get_height (image);
  GError *failure = NULL;

  if ((type != CAIRO_SURFACE_TYPE_SVG && type != CAIRO_SURFACE_TYPE_PDF)
      || qd_memory_cap_check (EMBEDDED_COPIES * bytes, QD_PAINT_FONT_THREADS, &failure))
    return TRUE;
  qd_paint_keep_failure (cr, failure);
  return FALSE;
}

gboolean
qd_paint_check_room (GError **error)
{
  return qd_memory_cap_check (0, QD_PAINT_FONT_THREADS, error);
}

gboolean
qd_paint_check_status (cairo_status_t status, GError **error)
{
  /* An SVG embeds images as PNG. A failed write has a status of its own, so that too is memory. */
  if (status == CAIRO_STATUS_NO_MEMORY || status == CAIRO_STATUS_PNG_ERROR)
    return qd_fail (error, QD_ERROR_MEMORY, _ ("There is not enough memory to draw the figure."));
  return status == CAIRO_STATUS_SUCCESS
         || qd_fail (error, QD_ERROR_OUTPUT, _ ("The figure could not be drawn: %s."),
                     cairo_status_to_string (status));
}

gboolean
qd_paint_finish (cairo_t *cr, GError **error)
{
  const GError *failure = cairo_get_user_data (cr, &failure_key);
  const gboolean done = failure == NULL && qd_paint_check_status (cairo_status (cr), error);

  if (failure != NULL)
    g_propagate_error (error, g_error_copy (failure));
  cairo_destroy (cr);
  return done;
}

void
qd_paint_image (cairo_t *cr, cairo_surface_t *image, const QdRect *rect, cairo_filter_t filter)
{
  if (!(rect->width > 1e-3 && rect->height > 1e-3) || !has_room_to_embed (cr, image))
    return;

  cairo_save (cr);
  qd_paint_clip (cr, rect);
  cairo_translate (cr, rect->x, rect->y);
  cairo_scale (cr, rect->width / cairo_image_surface_get_width (image),
               rect->height / cairo_image_surface_get_height (image));
  cairo_set_source_surface (cr, image, 0, 0);
  cairo_pattern_set_filter (cairo_get_source (cr), filter);
  cairo_pattern_set_extend (cairo_get_source (cr), CAIRO_EXTEND_PAD);
  cairo_paint (cr);
  cairo_restore (cr);
}

cairo_surface_t *
qd_surface_new (int width, int height, GError **error)
{
  g_autoptr (QdSurface) surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, width, height);

  if (cairo_surface_status (surface) == CAIRO_STATUS_NO_MEMORY || !qd_paint_check_room (NULL))
    return qd_fail_null (error, QD_ERROR_MEMORY,
                         _ ("There is not enough memory to draw a picture of %d × %d pixels."),
                         width, height);
  if (cairo_surface_status (surface) != CAIRO_STATUS_SUCCESS)
    return qd_fail_null (error, QD_ERROR_MEMORY,
                         _ ("A picture of %d × %d pixels is too large to draw."), width, height);
  qd_ask_for_huge_pages (cairo_image_surface_get_data (surface),
                         (gsize) cairo_image_surface_get_stride (surface) * height);
  return g_steal_pointer (&surface);
}

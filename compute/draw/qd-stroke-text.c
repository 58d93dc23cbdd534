#include "qd-stroke-text.h"

#include <pango/pangocairo.h>

#define MAX_LENGTH 400
#define LINE_HEIGHT 1.4

static gpointer
look_for_font (gpointer unused)
{
  PangoFontMap *map = pango_cairo_font_map_get_default ();
  PangoContext *context = pango_font_map_create_context (map);
  g_autoptr (PangoFontDescription) sans = pango_font_description_from_string ("Sans 12px");
  g_autoptr (GObject) font = (GObject *) pango_font_map_load_font (map, context, sans);

  g_object_unref (context);
  return GINT_TO_POINTER (font != NULL);
}

gboolean
qd_machine_has_fonts (void)
{
  static GOnce once = G_ONCE_INIT;

  return GPOINTER_TO_INT (g_once (&once, look_for_font, NULL));
}

static char *
to_ascii (const char *utf8)
{
  static const char *const stand_ins[][2] = {
    { "°", "" }, { "·", "-" }, { "µ", "u" }, { "−", "-" }
  };
  g_autoptr (GString) text = g_string_new (utf8);

  for (guint i = 0; i < G_N_ELEMENTS (stand_ins); i++)
    g_string_replace (text, stand_ins[i][0], stand_ins[i][1], 0);
  return g_str_to_ascii (text->str, "C");
}

static void
select_font (cairo_t *cr, double size)
{
  cairo_select_font_face (cr, "@cairo:", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size (cr, size);
}

QdStrokeText *
qd_stroke_text_new (cairo_t *cr, const char *utf8, double size, double max_width)
{
  g_autofree char *ascii = to_ascii (utf8);
  gsize length = MIN (strlen (ascii), MAX_LENGTH);
  QdStrokeText *text = g_malloc0 (sizeof *text + length + 1);
  cairo_text_extents_t extents;

  memcpy (text->ascii, ascii, length);
  cairo_save (cr);
  select_font (cr, size);
  cairo_text_extents (cr, text->ascii, &extents);
  while (max_width > 0 && extents.x_advance > max_width && length > 0)
    {
      text->ascii[--length] = '\0';
      cairo_text_extents (cr, text->ascii, &extents);
    }
  cairo_restore (cr);

  text->size = size;
  text->width = ceil (extents.x_advance);
  text->height = ceil (LINE_HEIGHT * size);
  return text;
}

void
qd_stroke_text_show (const QdStrokeText *text, cairo_t *cr, double x, double y)
{
  cairo_save (cr);
  select_font (cr, text->size);
  cairo_move_to (cr, x, y + text->size);
  cairo_show_text (cr, text->ascii);
  cairo_new_path (cr);
  cairo_restore (cr);
}

#include "qd-fonts.h"

#include "qd-memory-cap.h"
#include "qd-paint.h"

#include <pango/pangocairo.h>

/* Returns the font map, of which each thread has its own. */
static gpointer
load (gpointer data)
{
  g_autoptr (QdSurface) scratch = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, 1, 1);
  cairo_t *cr = cairo_create (scratch);

  qd_paint_measure_text (cr, "0123456789", QD_TEXT_SMALL);
  qd_paint_measure_text (cr, "0", QD_TEXT_BODY);
  qd_paint_measure_text (cr, "0", QD_TEXT_TITLE);
  cairo_destroy (cr);
  return g_object_ref (pango_cairo_font_map_get_default ());
}

QdFonts *
qd_fonts_start_loading (void)
{
  return qd_memory_is_capped () ? NULL : (QdFonts *) g_thread_try_new ("fonts", load, NULL, NULL);
}

void
qd_fonts_finish_loading (QdFonts *fonts)
{
  g_autoptr (GObject) map = g_thread_join ((GThread *) fonts);

  pango_cairo_font_map_set_default (PANGO_CAIRO_FONT_MAP (map));
}

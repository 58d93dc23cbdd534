#include "qd-snapshot.h"

#define TO_GRAPHENE(rect) (&GRAPHENE_RECT_INIT ((rect).x, (rect).y, (rect).width, (rect).height))

GdkTexture *
qd_texture_new_take (cairo_surface_t *surface)
{
  g_autoptr (GBytes) bytes = NULL;
  gsize stride, height;

  if (surface == NULL)
    return NULL;

  cairo_surface_flush (surface);
  stride = cairo_image_surface_get_stride (surface);
  height = cairo_image_surface_get_height (surface);
  bytes = g_bytes_new_with_free_func (cairo_image_surface_get_data (surface), stride * height,
                                      (GDestroyNotify) cairo_surface_destroy, surface);
  return gdk_memory_texture_new (cairo_image_surface_get_width (surface), height,
                                 GDK_MEMORY_DEFAULT, bytes, stride);
}

void
qd_snapshot_append_texture (GtkSnapshot *snapshot, GdkTexture *texture, QdRect place)
{
  /* Far beyond this, renderers run out of precision. */
  if (texture != NULL && MAX (place.width, place.height) < 30000)
    gtk_snapshot_append_texture (snapshot, texture, TO_GRAPHENE (place));
}

void
qd_snapshot_append_color (GtkSnapshot *snapshot, QdColor color, QdRect place)
{
  gtk_snapshot_append_color (
      snapshot, &(GdkRGBA){ color.red, color.green, color.blue, color.alpha }, TO_GRAPHENE (place));
}

cairo_t *
qd_snapshot_append_cairo (GtkSnapshot *snapshot, QdRect bounds)
{
  return gtk_snapshot_append_cairo (snapshot, TO_GRAPHENE (bounds));
}

void
qd_snapshot_push_clip (GtkSnapshot *snapshot, QdRect bounds)
{
  gtk_snapshot_push_clip (snapshot, TO_GRAPHENE (bounds));
}

#include "qd-snapshot.h"

#define TO_GRAPHENE(rect) (&GRAPHENE_RECT_INIT ((rect).x, (rect).y, (rect).width, (rect).height))

gboolean
qd_widget_is_drawn_by_cairo (gpointer widget)
{
  return GSK_IS_CAIRO_RENDERER (gtk_native_get_renderer (gtk_widget_get_native (widget)));
}

GdkTexture *
qd_texture_new_take (cairo_surface_t *surface)
{
  g_autoptr (GBytes) bytes = NULL;
  GdkTexture *texture;
  gsize stride, height;

  if (surface == NULL)
    return NULL;

  cairo_surface_flush (surface);
  cairo_surface_set_device_scale (surface, 1, 1);
  stride = cairo_image_surface_get_stride (surface);
  height = cairo_image_surface_get_height (surface);
  bytes = g_bytes_new_with_free_func (cairo_image_surface_get_data (surface), stride * height,
                                      (GDestroyNotify) cairo_surface_destroy, surface);
  texture = gdk_memory_texture_new (cairo_image_surface_get_width (surface), height,
                                    GDK_MEMORY_DEFAULT, bytes, stride);
  g_object_set_data (G_OBJECT (texture), "surface", surface);
  return texture;
}

static GskRenderNode *
new_cairo_node (cairo_surface_t *surface, const graphene_rect_t *place)
{
  static const cairo_user_data_key_t source_key;
  GskRenderNode *node = gsk_cairo_node_new (place);
  cairo_t *cr = gsk_cairo_node_get_draw_context (node);

  /* The node would otherwise take a copy of a surface that goes before it. */
  cairo_surface_set_user_data (cairo_get_target (cr), &source_key,
                               cairo_surface_reference (surface),
                               (cairo_destroy_func_t) cairo_surface_destroy);
  cairo_translate (cr, place->origin.x, place->origin.y);
  cairo_scale (cr, (double) place->size.width / cairo_image_surface_get_width (surface),
               (double) place->size.height / cairo_image_surface_get_height (surface));
  cairo_set_source_surface (cr, surface, 0, 0);
  cairo_pattern_set_extend (cairo_get_source (cr), CAIRO_EXTEND_PAD);
  cairo_paint (cr);
  cairo_destroy (cr);
  return node;
}

/* GTK's cairo renderer converts all of every texture for every frame, even if only a slider has
 * moved. Of a cairo node it reads just the part that has changed, as long as it is the same node.
 */
static void
append_as_cairo (GtkSnapshot *snapshot, GObject *texture, const graphene_rect_t *place)
{
  GskRenderNode *node = g_object_get_data (texture, "node");
  graphene_rect_t bounds;

  if (node != NULL)
    gsk_render_node_get_bounds (node, &bounds);
  if (node == NULL || !graphene_rect_equal (&bounds, place))
    {
      node = new_cairo_node (g_object_get_data (texture, "surface"), place);
      g_object_set_data_full (texture, "node", node, (GDestroyNotify) gsk_render_node_unref);
    }
  gtk_snapshot_append_node (snapshot, node);
}

void
qd_snapshot_append_texture (GtkSnapshot *snapshot,
                            gpointer widget,
                            GdkTexture *texture,
                            QdRect place)
{
  /* Far beyond this, renderers run out of precision. */
  if (texture == NULL || !(MAX (place.width, place.height) < 30000)
      || MIN (place.width, place.height) <= 0)
    return;

  if (qd_widget_is_drawn_by_cairo (widget))
    append_as_cairo (snapshot, G_OBJECT (texture), TO_GRAPHENE (place));
  else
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

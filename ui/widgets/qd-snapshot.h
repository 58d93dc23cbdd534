/* GtkSnapshot in the terms of compute/draw. */

#pragma once

#include <gtk/gtk.h>

#include "qd-paint.h"

/* Whether GTK draws @widget's window without the GPU. */
gboolean qd_widget_is_drawn_by_cairo (gpointer widget);

/* Takes over @surface. Returns NULL for NULL. */
GdkTexture *qd_texture_new_take (cairo_surface_t *surface);

/* In the snapshot of @widget. Does nothing without a @texture. */
void qd_snapshot_append_texture (GtkSnapshot *snapshot,
                                 gpointer widget,
                                 GdkTexture *texture,
                                 QdRect place);

void qd_snapshot_append_color (GtkSnapshot *snapshot, QdColor color, QdRect place);
cairo_t *qd_snapshot_append_cairo (GtkSnapshot *snapshot, QdRect bounds);
void qd_snapshot_push_clip (GtkSnapshot *snapshot, QdRect bounds);

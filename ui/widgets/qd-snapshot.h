/* GtkSnapshot in the terms of compute/draw. */

#pragma once

#include <gtk/gtk.h>

#include "qd-paint.h"

/* Takes over @surface. Returns NULL for NULL. */
GdkTexture *qd_texture_new_take (cairo_surface_t *surface);

/* Does nothing without a @texture. */
void qd_snapshot_append_texture (GtkSnapshot *snapshot, GdkTexture *texture, QdRect place);

void qd_snapshot_append_color (GtkSnapshot *snapshot, QdColor color, QdRect place);
cairo_t *qd_snapshot_append_cairo (GtkSnapshot *snapshot, QdRect bounds);
void qd_snapshot_push_clip (GtkSnapshot *snapshot, QdRect bounds);

/* The one canvas: the wheel zooms at the pointer, a drag pans, the arrow keys, + and - do the same,
 * 0, Home or a double click fits, and the value under the pointer is shown.
 *
 * Given a QdMap it keeps the camera itself. Without one it passes the gestures on. */

#pragma once

#include <adwaita.h>

#include "qd-camera.h"
#include "qd-magnifier.h"
#include "qd-snapshot.h"

#define QD_TYPE_CANVAS (qd_canvas_get_type ())
G_DECLARE_FINAL_TYPE (QdCanvas, qd_canvas, QD, CANVAS, GtkWidget)

/* Only draw is required. Positions are in the canvas's logical pixels. */
typedef struct
{
  /* The background is already painted. The picture is kept until qd_canvas_redraw (). */
  void (*draw) (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data);

  /* Plain text for the read-out, or NULL. With a map it is asked only inside the frame. */
  char *(*describe) (double x, double y, gpointer data);

  /* The size changed or, with a map, the camera. */
  void (*view_changed) (gpointer data);

  /* Without a map. @factor is above 1 for zooming in. */
  void (*zoom) (double factor, double x, double y, gpointer data);
  void (*pan) (double dx, double dy, gpointer data);
  void (*fit) (gpointer data);
  QdRect (*get_frame) (const QdRect *area, gpointer data); /* that the read-out stands in */

  /* Something that can be dragged: its cursor's name where it is, otherwise NULL. A drag from there
   * goes to drag_handle, if there is one, and does not pan. */
  const char *(*find_handle) (double x, double y, gpointer data);
  void (*drag_handle) (double x, double y, gpointer data);

  /* For a picture that draws a cursor at qd_canvas_get_pointer (): it is redrawn whenever the
   * pointer moves, and the read-out stands under the cursor. */
  gboolean follows_pointer;

  /* A single click that did not become a drag. */
  void (*click) (double x, double y, gpointer data);

  /* For something that moves at display rate: it is asked for at every gtk_widget_queue_draw (),
   * and lies under what draw makes, which then starts out clear. */
  void (*underlay) (GtkSnapshot *snapshot, const QdRect *area, const QdTheme *theme, gpointer data);

  /* The same over what draw makes, which keeps its background. */
  void (*overlay) (GtkSnapshot *snapshot, gpointer data);

  /* What draw makes depends on the map's frame, and not on what the camera shows in it. */
  gboolean ignores_camera;
} QdCanvasDelegate;

/* A canvas from a template needs this before it is shown. */
void qd_canvas_set_delegate (QdCanvas *self, const QdCanvasDelegate *delegate, gpointer data);

/* @label is for screen readers. */
QdCanvas *qd_canvas_new (const char *label, const QdCanvasDelegate *delegate, gpointer data);

void qd_canvas_redraw (QdCanvas *self);

/* Asks again for the underlay, the overlay and the read-out, and keeps what draw made. */
void qd_canvas_refresh (QdCanvas *self);

/* What the delegate is given to draw in. */
QdRect qd_canvas_get_area (QdCanvas *self);

/* Keeps the camera; qd_canvas_fit () resets it. NULL takes the map away. */
void qd_canvas_set_map (QdCanvas *self, const QdMap *map);
void qd_canvas_fit (QdCanvas *self);

/* The same, but a camera that the user has moved goes on showing the same region. */
void qd_canvas_replace_map (QdCanvas *self, const QdMap *map);

/* Takes the map and the camera of @leader. */
void qd_canvas_follow (QdCanvas *self, QdCanvas *leader);

/* Pans to a place on the map, unless it is in view. */
void qd_canvas_reveal (QdCanvas *self, double x, double y);

QdCamera qd_canvas_get_camera (QdCanvas *self);
void qd_canvas_set_camera (QdCanvas *self, QdCamera camera);

/* Acts on +, - and 0, and returns whether @key is one of them. */
gboolean qd_canvas_zoom_by_key (QdCanvas *self, guint key);

/* NULL until the canvas has a map and a size. */
const QdView *qd_canvas_get_view (QdCanvas *self);

gboolean qd_canvas_get_pointer (QdCanvas *self, double *x, double *y);

/* The theme that goes with the window's style. */
const QdTheme *qd_canvas_get_theme (void);

/* The screen's pixels in the map's frame, and where a texture of that size covers just those. */
QdSize qd_canvas_get_frame_size (QdCanvas *self);
QdRect qd_canvas_place_frame (QdCanvas *self);

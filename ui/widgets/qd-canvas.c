#include "qd-canvas.h"

#define WHEEL_ZOOM 1.25
#define KEY_ZOOM 1.5
#define KEY_PAN 60
#define READOUT_MARGIN 10
#define CLICK_SLACK 3
#define CLICK_DELAY_MS 220

struct _QdCanvas
{
  GtkWidget parent_instance;

  const QdCanvasDelegate *delegate;
  gpointer data;
  GtkWidget *readout;
  GdkTexture *picture; /* NULL when it must be drawn again */

  gboolean has_map, has_view;
  QdMap map;
  QdCamera camera;
  QdView view;
  gboolean is_allocating, is_change_pending; /* the delegate has yet to hear of a changed view */

  gboolean has_pointer;
  double pointer_x, pointer_y;
  gboolean drags_handle;
  double dragged_x, dragged_y;
  guint click_id;
  double click_x, click_y;
  QdSize size;
};

G_DEFINE_FINAL_TYPE (QdCanvas, qd_canvas, GTK_TYPE_WIDGET)

const QdTheme *
qd_canvas_get_theme (void)
{
  return qd_theme_get (adw_style_manager_get_dark (adw_style_manager_get_default ()));
}

QdRect
qd_canvas_get_area (QdCanvas *self)
{
  return (QdRect){ 0, 0, gtk_widget_get_width (GTK_WIDGET (self)),
                   gtk_widget_get_height (GTK_WIDGET (self)) };
}

static void
update_readout (QdCanvas *self)
{
  const gboolean is_inside =
      self->has_pointer
      && (!self->has_map
          || (self->has_view
              && qd_rect_contains (&self->view.frame, self->pointer_x, self->pointer_y)));
  g_autofree char *text =
      is_inside && self->delegate->describe != NULL
          ? self->delegate->describe (self->pointer_x, self->pointer_y, self->data)
          : NULL;

  if (text != NULL && !g_str_equal (text, gtk_label_get_text (GTK_LABEL (self->readout))))
    gtk_label_set_text (GTK_LABEL (self->readout), text);
  gtk_widget_set_visible (self->readout, text != NULL);
}

static void
drop_picture (QdCanvas *self)
{
  g_clear_object (&self->picture);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
qd_canvas_redraw (QdCanvas *self)
{
  drop_picture (self);
  update_readout (self);
}

void
qd_canvas_refresh (QdCanvas *self)
{
  gtk_widget_queue_draw (GTK_WIDGET (self));
  update_readout (self);
}

static void
report_view_change (QdCanvas *self)
{
  if (!self->is_change_pending)
    return;

  self->is_change_pending = FALSE;
  self->delegate->view_changed (self->data);
}

/* A delegate changes settings, and so other widgets, which GTK would lose track of in the middle of
 * an allocation. It then hears at the end of the layout, which is still before the drawing. */
static void
queue_view_change (QdCanvas *self)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (GTK_WIDGET (self));

  self->is_change_pending = self->delegate->view_changed != NULL;
  if (!self->is_allocating)
    report_view_change (self);
  else if (clock != NULL)
    gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_LAYOUT);
}

static void
update_view (QdCanvas *self)
{
  const QdRect area = qd_canvas_get_area (self);
  QdView old = self->view;

  self->has_view = self->has_map && area.width > 0 && area.height > 0;
  if (!self->has_view)
    return;

  self->view = qd_camera_lay_out (&self->camera, &self->map, &area);
  if (qd_view_equal (&old, &self->view))
    return;

  old.extent = self->view.extent;
  if (self->delegate->ignores_camera && qd_view_equal (&old, &self->view))
    gtk_widget_queue_draw (GTK_WIDGET (self));
  else
    drop_picture (self);
  queue_view_change (self);
}

void
qd_canvas_set_map (QdCanvas *self, const QdMap *map)
{
  self->has_map = map != NULL;
  if (map != NULL)
    self->map = *map;
  else
    self->view = (QdView){ 0 };
  update_view (self);
}

void
qd_canvas_replace_map (QdCanvas *self, const QdMap *map)
{
  const QdRect area = qd_canvas_get_area (self);
  const QdExtent *from = &self->map.extent, *to = &map->extent;

  if (self->has_view && self->camera.zoom != 1)
    {
      self->camera.x += (from->x_min + from->x_max - to->x_min - to->x_max) / 2;
      self->camera.y += (from->y_min + from->y_max - to->y_min - to->y_max) / 2;
      self->camera.zoom *=
          qd_map_get_scale (&self->map, &area, from) / qd_map_get_scale (map, &area, to);
    }
  qd_canvas_set_map (self, map);
}

void
qd_canvas_follow (QdCanvas *self, QdCanvas *leader)
{
  self->camera = leader->camera;
  qd_canvas_set_map (self, leader->has_map ? &leader->map : NULL);
}

void
qd_canvas_reveal (QdCanvas *self, double x, double y)
{
  const QdExtent *whole = &self->map.extent;

  if (!self->has_view
      || qd_rect_contains (&self->view.frame, qd_view_to_x (&self->view, x),
                           qd_view_to_y (&self->view, y)))
    return;
  self->camera.x = x - (whole->x_min + whole->x_max) / 2;
  self->camera.y = y - (whole->y_min + whole->y_max) / 2;
  update_view (self);
}

void
qd_canvas_fit (QdCanvas *self)
{
  self->camera = QD_CAMERA_FITTED;
  self->view = (QdView){ 0 }; /* so that the delegate hears of it even if nothing moved */
  update_view (self);
  if (self->delegate->fit != NULL)
    self->delegate->fit (self->data);
}

QdCamera
qd_canvas_get_camera (QdCanvas *self)
{
  return self->camera;
}

void
qd_canvas_set_camera (QdCanvas *self, QdCamera camera)
{
  self->camera = camera;
  update_view (self);
}

static void
pan (QdCanvas *self, double dx, double dy)
{
  if (self->has_view)
    {
      self->camera.x -= dx * qd_extent_width (&self->view.extent) / self->view.frame.width;
      self->camera.y += dy * qd_extent_height (&self->view.extent) / self->view.frame.height;
      update_view (self);
    }
  else if (self->delegate->pan != NULL)
    self->delegate->pan (dx, dy, self->data);
}

static void
zoom (QdCanvas *self, double factor, double x, double y)
{
  const QdRect area = qd_canvas_get_area (self);
  QdView zoomed;

  if (!self->has_view)
    {
      if (self->delegate->zoom != NULL)
        self->delegate->zoom (factor, x, y, self->data);
      return;
    }

  /* Keep the point under the pointer where it is. */
  self->camera.zoom *= factor;
  zoomed = qd_camera_lay_out (&self->camera, &self->map, &area);
  self->camera.x += qd_view_from_x (&self->view, x) - qd_view_from_x (&zoomed, x);
  self->camera.y += qd_view_from_y (&self->view, y) - qd_view_from_y (&zoomed, y);
  update_view (self);
}

const QdView *
qd_canvas_get_view (QdCanvas *self)
{
  return self->has_view ? &self->view : NULL;
}

QdSize
qd_canvas_get_frame_size (QdCanvas *self)
{
  const double density = qd_get_pixel_density (GTK_WIDGET (self));

  return (QdSize){ self->view.frame.width * density, self->view.frame.height * density };
}

QdRect
qd_canvas_place_frame (QdCanvas *self)
{
  const double density = qd_get_pixel_density (GTK_WIDGET (self));
  const QdSize size = qd_canvas_get_frame_size (self);

  return (QdRect){ round (self->view.frame.x * density) / density,
                   round (self->view.frame.y * density) / density, size.width / density,
                   size.height / density };
}

gboolean
qd_canvas_get_pointer (QdCanvas *self, double *x, double *y)
{
  *x = self->pointer_x;
  *y = self->pointer_y;
  return self->has_pointer;
}

static const char *
find_handle (QdCanvas *self, double x, double y)
{
  return self->delegate->find_handle != NULL ? self->delegate->find_handle (x, y, self->data)
                                             : NULL;
}

static void
pointer_changed (QdCanvas *self)
{
  if (self->delegate->follows_pointer)
    {
      drop_picture (self);
      gtk_widget_queue_allocate (GTK_WIDGET (self));
    }
  update_readout (self);
}

static void
on_motion (QdCanvas *self, double x, double y)
{
  if (self->has_pointer && x == self->pointer_x && y == self->pointer_y)
    return;

  self->has_pointer = TRUE;
  self->pointer_x = x;
  self->pointer_y = y;
  if (!self->drags_handle)
    gtk_widget_set_cursor_from_name (GTK_WIDGET (self), find_handle (self, x, y));
  pointer_changed (self);
}

static void
on_leave (QdCanvas *self)
{
  self->has_pointer = FALSE;
  pointer_changed (self);
}

static gboolean
on_scroll (QdCanvas *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  const double clicks =
      gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL ? dy : dy / 25;

  if (!self->has_view && self->delegate->zoom == NULL)
    return GDK_EVENT_PROPAGATE;
  zoom (self, pow (WHEEL_ZOOM, -clicks), self->pointer_x, self->pointer_y);
  return GDK_EVENT_STOP;
}

static void
on_drag_begin (QdCanvas *self, double x, double y)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
  self->drags_handle = find_handle (self, x, y) != NULL;
  self->dragged_x = self->dragged_y = 0;
}

static void
on_drag_update (QdCanvas *self, double dx, double dy, GtkGestureDrag *gesture)
{
  double x = 0, y = 0;

  gtk_gesture_drag_get_start_point (gesture, &x, &y);
  if (!self->drags_handle)
    pan (self, dx - self->dragged_x, dy - self->dragged_y);
  else if (self->delegate->drag_handle != NULL)
    self->delegate->drag_handle (x + dx, y + dy, self->data);
  self->dragged_x = dx;
  self->dragged_y = dy;
}

static void
on_drag_end (QdCanvas *self)
{
  self->drags_handle = FALSE;
}

static void
deliver_click (gpointer data)
{
  QdCanvas *self = data;

  self->click_id = 0;
  self->delegate->click (self->click_x, self->click_y, self->data);
}

/* A click waits a moment, in case it is the first half of a double one. */
static void
on_release (QdCanvas *self, int n_presses, double x, double y)
{
  if (n_presses != 1 || self->delegate->click == NULL
      || hypot (self->dragged_x, self->dragged_y) > CLICK_SLACK)
    return;

  self->click_x = x;
  self->click_y = y;
  self->click_id = g_timeout_add_once (CLICK_DELAY_MS, deliver_click, self);
}

static void
on_press (QdCanvas *self, int n_presses)
{
  g_clear_handle_id (&self->click_id, g_source_remove);
  if (n_presses == 2)
    qd_canvas_fit (self);
}

gboolean
qd_canvas_zoom_by_key (QdCanvas *self, guint key)
{
  const QdRect area = qd_canvas_get_area (self);

  if (key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_KP_Add)
    zoom (self, KEY_ZOOM, area.width / 2, area.height / 2);
  else if (key == GDK_KEY_minus || key == GDK_KEY_KP_Subtract)
    zoom (self, 1 / KEY_ZOOM, area.width / 2, area.height / 2);
  else if (key == GDK_KEY_0 || key == GDK_KEY_KP_0)
    qd_canvas_fit (self);
  else
    return FALSE;
  return TRUE;
}

static gboolean
on_key (QdCanvas *self, guint key, guint code, GdkModifierType modifiers)
{
  if (modifiers & GDK_ALT_MASK)
    return GDK_EVENT_PROPAGATE;

  if (key == GDK_KEY_Home)
    qd_canvas_fit (self);
  else if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    pan (self, key == GDK_KEY_Left ? KEY_PAN : -KEY_PAN, 0);
  else if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    pan (self, 0, key == GDK_KEY_Up ? KEY_PAN : -KEY_PAN);
  else
    return qd_canvas_zoom_by_key (self, key);
  return GDK_EVENT_STOP;
}

/* A texture rather than a cairo node, which would be replayed whenever the read-out changes. */
static GdkTexture *
draw_picture (QdCanvas *self, const QdRect *area)
{
  const double density = qd_get_pixel_density (GTK_WIDGET (self));
  const int width = ceil (area->width * density), height = ceil (area->height * density);
  const QdTheme *theme = qd_canvas_get_theme ();
  cairo_surface_t *surface = qd_surface_new (width, height, NULL);
  cairo_t *cr;

  if (surface == NULL)
    return NULL;

  cairo_surface_set_device_scale (surface, density, density);
  cr = cairo_create (surface);
  if (self->delegate->underlay == NULL)
    qd_paint_fill (cr, area, theme->background);
  self->delegate->draw (cr, area, theme, self->data);
  cairo_destroy (cr);
  return qd_texture_new_take (surface);
}

static void
qd_canvas_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  QdCanvas *self = QD_CANVAS (widget);
  const QdRect area = qd_canvas_get_area (self);
  const double density = qd_get_pixel_density (widget);

  if (area.width < 1 || area.height < 1)
    return;

  if (self->picture == NULL)
    self->picture = draw_picture (self, &area);
  if (self->delegate->underlay != NULL)
    self->delegate->underlay (snapshot, &area, qd_canvas_get_theme (), self->data);
  qd_snapshot_append_texture (snapshot, self, self->picture,
                              (QdRect){ 0, 0, ceil (area.width * density) / density,
                                        ceil (area.height * density) / density });
  if (self->delegate->overlay != NULL)
    self->delegate->overlay (snapshot, self->data);
  gtk_widget_snapshot_child (widget, self->readout, snapshot);
}

static void
qd_canvas_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  QdCanvas *self = QD_CANVAS (widget);
  const double density = qd_get_pixel_density (widget);
  GtkRequisition size;
  GtkAllocation place;
  QdRect frame;

  if (self->picture != NULL
      && (gdk_texture_get_width (self->picture) != ceil (width * density)
          || gdk_texture_get_height (self->picture) != ceil (height * density)))
    g_clear_object (&self->picture);
  self->is_allocating = TRUE;
  update_view (self);
  if (!self->has_map && (width != self->size.width || height != self->size.height))
    queue_view_change (self);
  self->is_allocating = FALSE;
  self->size = (QdSize){ width, height };

  if (!gtk_widget_get_visible (self->readout))
    return;
  frame = self->has_view ? self->view.frame : qd_canvas_get_area (self);
  if (!self->has_view && self->delegate->get_frame != NULL)
    frame = self->delegate->get_frame (&frame, self->data);
  gtk_widget_get_preferred_size (self->readout, NULL, &size);
  place = (GtkAllocation){ frame.x + READOUT_MARGIN,
                           frame.y + frame.height - READOUT_MARGIN - size.height, size.width,
                           size.height };
  if (self->delegate->follows_pointer)
    {
      place.x = self->pointer_x - size.width / 2.0;
      place.y = height - size.height - 1;
    }
  place.x = MAX (MIN (place.x, width - size.width), 0);
  gtk_widget_size_allocate (self->readout, &place, -1);
}

static void
qd_canvas_realize (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (qd_canvas_parent_class)->realize (widget);

  g_signal_connect_object (gtk_widget_get_frame_clock (widget), "layout",
                           G_CALLBACK (report_view_change), widget,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

static void
qd_canvas_unrealize (GtkWidget *widget)
{
  g_signal_handlers_disconnect_by_func (gtk_widget_get_frame_clock (widget), report_view_change,
                                        widget);

  GTK_WIDGET_CLASS (qd_canvas_parent_class)->unrealize (widget);
}

void
qd_canvas_set_delegate (QdCanvas *self, const QdCanvasDelegate *delegate, gpointer data)
{
  self->delegate = delegate;
  self->data = data;
}

QdCanvas *
qd_canvas_new (const char *label, const QdCanvasDelegate *delegate, gpointer data)
{
  QdCanvas *self = g_object_new (QD_TYPE_CANVAS, NULL);

  qd_canvas_set_delegate (self, delegate, data);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
  return self;
}

static void
qd_canvas_dispose (GObject *object)
{
  QdCanvas *self = QD_CANVAS (object);

  g_clear_handle_id (&self->click_id, g_source_remove);
  g_clear_pointer (&self->readout, gtk_widget_unparent);
  g_clear_object (&self->picture);

  G_OBJECT_CLASS (qd_canvas_parent_class)->dispose (object);
}

static void
qd_canvas_class_init (QdCanvasClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = qd_canvas_dispose;
  widget_class->realize = qd_canvas_realize;
  widget_class->unrealize = qd_canvas_unrealize;
  widget_class->snapshot = qd_canvas_snapshot;
  widget_class->size_allocate = qd_canvas_size_allocate;
  gtk_widget_class_set_css_name (widget_class, "canvas");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static gpointer
listen (QdCanvas *self, gpointer controller, const char *signal, GCallback callback)
{
  g_signal_connect_swapped (controller, signal, callback, self);
  if (gtk_event_controller_get_widget (controller) == NULL)
    gtk_widget_add_controller (GTK_WIDGET (self), controller);
  return controller;
}

static void
qd_canvas_init (QdCanvas *self)
{
  gpointer motion =
      listen (self, gtk_event_controller_motion_new (), "motion", G_CALLBACK (on_motion));
  gpointer drag = listen (self, gtk_gesture_drag_new (), "drag-begin", G_CALLBACK (on_drag_begin));
  gpointer click = listen (self, gtk_gesture_click_new (), "pressed", G_CALLBACK (on_press));

  listen (self, motion, "enter", G_CALLBACK (on_motion));
  listen (self, motion, "leave", G_CALLBACK (on_leave));
  listen (self, drag, "drag-update", G_CALLBACK (on_drag_update));
  listen (self, drag, "drag-end", G_CALLBACK (on_drag_end));
  listen (self, click, "released", G_CALLBACK (on_release));
  listen (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL), "scroll",
          G_CALLBACK (on_scroll));
  listen (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key));

  self->camera = QD_CAMERA_FITTED;
  self->readout = g_object_new (GTK_TYPE_LABEL, "visible", FALSE, "can-target", FALSE, NULL);
  gtk_widget_add_css_class (self->readout, "readout");
  gtk_widget_set_parent (self->readout, GTK_WIDGET (self));
  g_object_set (self, "focusable", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);

  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (drop_picture), NULL);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (drop_picture), self, G_CONNECT_SWAPPED);
}

#include "qd-magnifier.h"

#define MAGNIFICATION 1.5

struct _QdMagnifier
{
  AdwBin parent_instance;

  double scale;
};

G_DEFINE_FINAL_TYPE (QdMagnifier, qd_magnifier, ADW_TYPE_BIN)

double
qd_get_pixel_density (GtkWidget *widget)
{
  GtkWidget *magnifier = gtk_widget_get_ancestor (widget, QD_TYPE_MAGNIFIER);

  return gtk_widget_get_scale_factor (widget)
         * (magnifier != NULL ? QD_MAGNIFIER (magnifier)->scale : 1);
}

static void
follow_window (QdMagnifier *self)
{
  GtkWidget *window = GTK_WIDGET (gtk_widget_get_root (GTK_WIDGET (self)));

  self->scale = gtk_widget_has_css_class (window, "presenting") ? MAGNIFICATION : 1;
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

static void
qd_magnifier_root (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (qd_magnifier_parent_class)->root (widget);

  g_signal_connect_swapped (gtk_widget_get_root (widget), "notify::css-classes",
                            G_CALLBACK (follow_window), widget);
  follow_window (QD_MAGNIFIER (widget));
}

static void
qd_magnifier_unroot (GtkWidget *widget)
{
  g_signal_handlers_disconnect_by_func (gtk_widget_get_root (widget), follow_window, widget);

  GTK_WIDGET_CLASS (qd_magnifier_parent_class)->unroot (widget);
}

static void
measure (GtkWidget *widget,
         GtkOrientation orientation,
         int for_size,
         int *minimum,
         int *natural,
         int *minimum_baseline,
         int *natural_baseline)
{
  QdMagnifier *self = QD_MAGNIFIER (widget);

  gtk_widget_measure (gtk_widget_get_first_child (widget), orientation, -1, minimum, natural, NULL,
                      NULL);
  *minimum = ceil (*minimum * self->scale);
  *natural = ceil (*natural * self->scale);
}

static void
allocate (GtkWidget *widget, int width, int height, int baseline)
{
  QdMagnifier *self = QD_MAGNIFIER (widget);

  gtk_widget_allocate (
      gtk_widget_get_first_child (widget), ceil (width / self->scale), ceil (height / self->scale),
      -1, self->scale != 1 ? gsk_transform_scale (NULL, self->scale, self->scale) : NULL);
}

static void
qd_magnifier_class_init (QdMagnifierClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->root = qd_magnifier_root;
  widget_class->unroot = qd_magnifier_unroot;
  gtk_widget_class_set_css_name (widget_class, "picture-magnifier");
}

static void
qd_magnifier_init (QdMagnifier *self)
{
  self->scale = 1;
  gtk_widget_set_layout_manager (GTK_WIDGET (self),
                                 gtk_custom_layout_new (NULL, measure, allocate));
  g_object_set (self, "hexpand", TRUE, "vexpand", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
}

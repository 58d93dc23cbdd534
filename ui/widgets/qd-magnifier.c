#include "qd-magnifier.h"

#define MAGNIFICATION 1.5

struct _QdMagnifier
{
  AdwBin parent_instance;
};

G_DEFINE_FINAL_TYPE (QdMagnifier, qd_magnifier, ADW_TYPE_BIN)

static double
get_scale (GtkWidget *magnifier)
{
  GtkWidget *window = GTK_WIDGET (gtk_widget_get_root (magnifier));

  return window != NULL && gtk_widget_has_css_class (window, "presenting") ? MAGNIFICATION : 1;
}

double
qd_get_pixel_density (GtkWidget *widget)
{
  GtkWidget *magnifier = gtk_widget_get_ancestor (widget, QD_TYPE_MAGNIFIER);

  return gtk_widget_get_scale_factor (widget) * (magnifier != NULL ? get_scale (magnifier) : 1);
}

static void
qd_magnifier_root (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (qd_magnifier_parent_class)->root (widget);

  g_signal_connect_object (gtk_widget_get_root (widget), "notify::css-classes",
                           G_CALLBACK (gtk_widget_queue_resize), widget, G_CONNECT_SWAPPED);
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
  gtk_widget_measure (gtk_widget_get_first_child (widget), orientation, -1, minimum, natural, NULL,
                      NULL);
  *minimum = ceil (*minimum * get_scale (widget));
  *natural = ceil (*natural * get_scale (widget));
}

static void
allocate (GtkWidget *widget, int width, int height, int baseline)
{
  const double scale = get_scale (widget);

  gtk_widget_allocate (gtk_widget_get_first_child (widget), ceil (width / scale),
                       ceil (height / scale), -1,
                       scale != 1 ? gsk_transform_scale (NULL, scale, scale) : NULL);
}

static void
qd_magnifier_class_init (QdMagnifierClass *klass)
{
  GTK_WIDGET_CLASS (klass)->root = qd_magnifier_root;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "picture-magnifier");
}

static void
qd_magnifier_init (QdMagnifier *self)
{
  gtk_widget_set_layout_manager (GTK_WIDGET (self),
                                 gtk_custom_layout_new (NULL, measure, allocate));
  g_object_set (self, "hexpand", TRUE, "vexpand", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
}

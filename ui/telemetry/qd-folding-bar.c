#include "qd-folding-bar.h"

typedef struct
{
  GtkRequisition first, second;
} Sizes;

static Sizes
measure_groups (GtkWidget *bar)
{
  Sizes sizes;

  gtk_widget_get_preferred_size (gtk_widget_get_first_child (bar), &sizes.first, NULL);
  gtk_widget_get_preferred_size (gtk_widget_get_last_child (bar), &sizes.second, NULL);
  return sizes;
}

static GtkSizeRequestMode
get_request_mode (GtkWidget *bar)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
measure (GtkWidget *bar,
         GtkOrientation orientation,
         int for_size,
         int *minimum,
         int *natural,
         int *minimum_baseline,
         int *natural_baseline)
{
  const Sizes sizes = measure_groups (bar);
  const int one_line = sizes.first.width + sizes.second.width;

  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    {
      *minimum = MAX (sizes.first.width, sizes.second.width);
      *natural = one_line;
    }
  else if (for_size >= 0 && for_size < one_line)
    *minimum = *natural = sizes.first.height + sizes.second.height;
  else
    *minimum = *natural = MAX (sizes.first.height, sizes.second.height);
}

static void
allocate (GtkWidget *bar, int width, int height, int baseline)
{
  const Sizes sizes = measure_groups (bar);
  const gboolean is_folded = width < sizes.first.width + sizes.second.width;
  GtkAllocation first = { 0, 0, width - sizes.second.width, height };
  GtkAllocation second = { first.width, 0, sizes.second.width, height };

  if (is_folded)
    {
      first.width = width;
      first.height = second.y = sizes.first.height;
      second.height = sizes.second.height;
    }
  gtk_widget_size_allocate (gtk_widget_get_first_child (bar), &first, -1);
  gtk_widget_size_allocate (gtk_widget_get_last_child (bar), &second, -1);
}

void
qd_folding_bar_set_layout (GtkWidget *bar)
{
  gtk_widget_set_layout_manager (bar, gtk_custom_layout_new (get_request_mode, measure, allocate));
}

#include "qd-filter-row.h"

#include "qd-image-model.h"
#include "qd-model-view.h"
#include "qd-row.h"

struct _QdFilterRow
{
  GtkListBoxRow parent_instance;

  GtkDropDown *kind;
  GtkLabel *size_label;
  GtkRange *size; /* from 0 to 1, with most of its length for the small sizes */
};

G_DEFINE_FINAL_TYPE (QdFilterRow, qd_filter_row, GTK_TYPE_LIST_BOX_ROW)

static double
size_at (QdFilterKind kind, double position)
{
  if (kind == QD_FILTER_MEDIAN)
    return 2 * round (3 * pow (QD_MAX_MEDIAN_SIZE / 3.0, position) / 2 - 0.5) + 1;
  return round (10 * QD_MIN_SIGMA * pow (QD_MAX_SIGMA / QD_MIN_SIGMA, position)) / 10;
}

static double
position_of (const QdFilter *filter)
{
  const double least = size_at (filter->kind, 0);

  return log (filter->size / least) / log (size_at (filter->kind, 1) / least);
}

static void
on_edited (QdFilterRow *self)
{
  const guint kind = gtk_drop_down_get_selected (self->kind);
  QdModel *model = qd_widget_get_model (self);
  QdFilterChain chain;
  QdFilter *filter;

  /* A drop-down loses its selection as it is destroyed. */
  if (model == NULL || kind == GTK_INVALID_LIST_POSITION)
    return;
  chain = qd_image_model_get_chain (model);
  filter = &chain.filters[gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (self))];
  *filter =
      (QdFilter){ kind, kind == filter->kind ? size_at (kind, gtk_range_get_value (self->size))
                                             : qd_filter_kinds[kind].default_size };
  qd_image_model_set_chain (model, &chain);
}

static void
remove_filter (GtkWidget *row, const char *action, GVariant *parameter)
{
  QdFilterChain chain = qd_image_model_get_chain (qd_widget_get_model (row));

  chain.length--;
  for (guint i = gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (row)); i < chain.length; i++)
    chain.filters[i] = chain.filters[i + 1];
  qd_image_model_set_chain (qd_widget_get_model (row), &chain);
}

void
qd_filter_row_update (QdFilterRow *self)
{
  const QdFilterChain chain = qd_image_model_get_chain (qd_widget_get_model (self));
  const guint index = gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (self));
  const QdFilter *filter = &chain.filters[index];
  const gboolean has_size = index < chain.length && qd_filter_kinds[filter->kind].default_size > 0;
  g_autofree char *size = filter->kind == QD_FILTER_MEDIAN
                              ? g_strdup_printf ("%g × %g", filter->size, filter->size)
                              : g_strdup_printf ("σ %.1f", filter->size);

  g_signal_handlers_block_by_func (self->kind, on_edited, self);
  g_signal_handlers_block_by_func (self->size, on_edited, self);
  gtk_widget_set_visible (GTK_WIDGET (self), index < chain.length);
  gtk_drop_down_set_selected (self->kind, filter->kind);
  gtk_label_set_text (self->size_label, has_size ? size : "");
  gtk_widget_set_visible (GTK_WIDGET (self->size), has_size);
  if (has_size && size_at (filter->kind, gtk_range_get_value (self->size)) != filter->size)
    gtk_range_set_value (self->size, position_of (filter));
  g_signal_handlers_unblock_by_func (self->kind, on_edited, self);
  g_signal_handlers_unblock_by_func (self->size, on_edited, self);
}

static void
qd_filter_row_class_init (QdFilterRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_install_action (widget_class, "filter.remove", NULL, remove_filter);
  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-filter-row.ui");
  gtk_widget_class_bind_template_child (widget_class, QdFilterRow, kind);
  gtk_widget_class_bind_template_child (widget_class, QdFilterRow, size_label);
  gtk_widget_class_bind_template_child (widget_class, QdFilterRow, size);
  gtk_widget_class_bind_template_callback (widget_class, on_edited);
}

static void
qd_filter_row_init (QdFilterRow *self)
{
  const char *labels[QD_N_FILTER_KINDS + 1] = { NULL };

  for (QdFilterKind kind = 0; kind < QD_N_FILTER_KINDS; kind++)
    labels[kind] = _ (qd_filter_kinds[kind].label);
  gtk_widget_init_template (GTK_WIDGET (self));
  qd_drop_down_shorten (self->kind);
  qd_drop_down_set_texts (self->kind, labels);
  gtk_range_set_range (self->size, 0, 1);
  gtk_range_set_increments (self->size, 0.02, 0.1);
}

/* The editor of a filter chain. All its rows exist from the start, and those past the chain's end
 * are hidden, so that a slider is never replaced under the pointer. */

#include "qd-image-widgets.h"

#define MAX_ROWS 6

typedef struct _Rows Rows;

typedef struct
{
  Rows *rows;
  GtkWidget *row;
  GtkDropDown *kind;
  GtkLabel *size_label;
  GtkRange *size; /* from 0 to 1, with most of its length for the small sizes */
} Row;

struct _Rows
{
  QdModel *model;
  QdFilterChain chain;
  Row row[MAX_ROWS];
  GtkWidget *add;
  gboolean is_updating;
};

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

static QdFilter
usual_filter (QdFilterKind kind)
{
  return (QdFilter){ kind, kind == QD_FILTER_MEDIAN ? 3 : 1.5 };
}

static void
store (Rows *rows)
{
  g_autoptr (GString) ops = g_string_new (NULL);

  for (guint i = 0; i < rows->chain.length; i++)
    {
      g_autofree char *op = qd_filter_format (&rows->chain.filters[i]);

      g_string_append_printf (ops, "%s%s", i > 0 ? " " : "", op);
    }
  qd_model_set_param (rows->model, "op", ops->len > 0 ? ops->str : NULL, NULL);
}

static QdFilter *
get_filter (Row *row)
{
  return &row->rows->chain.filters[row - row->rows->row];
}

static void
on_kind (Row *row)
{
  if (row->rows->is_updating)
    return;
  *get_filter (row) = usual_filter (gtk_drop_down_get_selected (row->kind));
  store (row->rows);
}

static void
on_size (Row *row)
{
  if (row->rows->is_updating)
    return;
  get_filter (row)->size = size_at (get_filter (row)->kind, gtk_range_get_value (row->size));
  store (row->rows);
}

static void
on_remove (Row *row)
{
  QdFilterChain *chain = &row->rows->chain;
  QdFilter *filter = get_filter (row);

  chain->length--;
  memmove (filter, filter + 1, (chain->filters + chain->length - filter) * sizeof *filter);
  store (row->rows);
}

static void
on_add (Rows *rows)
{
  rows->chain.filters[rows->chain.length] =
      usual_filter (rows->chain.length == 0 ? QD_FILTER_MEDIAN : QD_FILTER_SHARPEN);
  rows->chain.length++;
  store (rows);
}

static void
show_filter (Row *row, const QdFilter *filter)
{
  const gboolean has_size = filter->kind == QD_FILTER_MEDIAN || filter->kind == QD_FILTER_GAUSSIAN;
  g_autofree char *size = filter->kind == QD_FILTER_MEDIAN
                              ? g_strdup_printf ("%g × %g", filter->size, filter->size)
                              : g_strdup_printf ("σ %.1f", filter->size);

  gtk_drop_down_set_selected (row->kind, filter->kind);
  gtk_label_set_text (row->size_label, has_size ? size : "");
  gtk_widget_set_visible (GTK_WIDGET (row->size), has_size);
  if (has_size && size_at (filter->kind, gtk_range_get_value (row->size)) != filter->size)
    gtk_range_set_value (row->size, position_of (filter));
}

static void
update (GObject *group)
{
  Rows *rows = g_object_get_data (group, "rows");
  const QdImageParams *params = qd_model_get_params (rows->model);

  qd_filter_chain_parse (&rows->chain, (const char *const *) params->filter.ops, NULL);
  rows->is_updating = TRUE;
  for (guint i = 0; i < MAX_ROWS; i++)
    {
      gtk_widget_set_visible (rows->row[i].row, i < rows->chain.length);
      if (i < rows->chain.length)
        show_filter (&rows->row[i], &rows->chain.filters[i]);
    }
  gtk_widget_set_visible (rows->add, rows->chain.length < MAX_ROWS);
  rows->is_updating = FALSE;
}

static GtkWidget *
plain_row_new (GtkWidget *child)
{
  return g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", child, "activatable", FALSE, "selectable",
                       FALSE, "focusable", FALSE, "css-classes",
                       (const char *[]){ "control", "filter", NULL }, NULL);
}

static void
name_control (gpointer widget, const char *name, const char *label)
{
  gtk_widget_set_name (widget, name);
  gtk_accessible_update_property (widget, GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
}

static void
build_row (Row *row)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0),
            *line = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);
  GtkWidget *remove =
      g_object_new (GTK_TYPE_BUTTON, "icon-name", "window-close-symbolic", "tooltip-text",
                    _ ("Remove this filter"), "valign", GTK_ALIGN_CENTER, "css-classes",
                    (const char *[]){ "flat", "circular", NULL }, NULL);
  const char *kinds[QD_N_FILTER_KINDS + 1] = { NULL };

  for (QdFilterKind kind = 0; kind < QD_N_FILTER_KINDS; kind++)
    kinds[kind] = _ (qd_filter_kinds[kind].label);
  row->kind = GTK_DROP_DOWN (qd_drop_down_new (kinds));
  row->size_label = g_object_new (GTK_TYPE_LABEL, "hexpand", TRUE, "xalign", 1.0, "css-classes",
                                  (const char *[]){ "numeric", NULL }, NULL);
  row->size =
      g_object_new (GTK_TYPE_SCALE, "adjustment", gtk_adjustment_new (0, 0, 1, 0.02, 0.1, 0), NULL);
  name_control (row->kind, "op", _ ("Filter"));
  name_control (row->size, "size", _ ("Size of the filter"));
  name_control (remove, "remove", _ ("Remove this filter"));
  g_signal_connect_swapped (row->kind, "notify::selected", G_CALLBACK (on_kind), row);
  g_signal_connect_swapped (row->size, "value-changed", G_CALLBACK (on_size), row);
  g_signal_connect_swapped (remove, "clicked", G_CALLBACK (on_remove), row);

  gtk_box_append (GTK_BOX (line), GTK_WIDGET (row->kind));
  gtk_box_append (GTK_BOX (line), GTK_WIDGET (row->size_label));
  gtk_box_append (GTK_BOX (line), remove);
  gtk_box_append (GTK_BOX (box), line);
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (row->size));
  row->row = plain_row_new (box);
}

/* Drop-downs announce that they lose their selection as they go. */
static void
on_destroy (Rows *rows)
{
  rows->is_updating = TRUE;
}

void
qd_filter_rows_attach (GtkListBox *group, QdModel *model)
{
  Rows *rows = g_new0 (Rows, 1);
  GtkWidget *add =
      g_object_new (GTK_TYPE_BUTTON, "name", "add", "child",
                    g_object_new (ADW_TYPE_BUTTON_CONTENT, "icon-name", "list-add-symbolic",
                                  "label", _ ("Add a Filter"), "halign", GTK_ALIGN_CENTER, NULL),
                    "css-classes", (const char *[]){ "flat", NULL }, NULL);

  rows->model = model;
  g_object_set_data_full (G_OBJECT (group), "rows", rows, g_free);
  for (Row *row = rows->row; row < rows->row + MAX_ROWS; row++)
    {
      row->rows = rows;
      build_row (row);
      gtk_list_box_append (group, row->row);
    }
  rows->add = plain_row_new (add);
  gtk_list_box_append (group, rows->add);

  g_signal_connect_swapped (add, "clicked", G_CALLBACK (on_add), rows);
  g_signal_connect_swapped (group, "unrealize", G_CALLBACK (on_destroy), rows);
  g_signal_connect_object (model, "params-changed", G_CALLBACK (update), group, G_CONNECT_SWAPPED);
  update (G_OBJECT (group));
}

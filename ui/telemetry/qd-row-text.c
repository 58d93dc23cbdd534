#include "qd-row-text.h"

#define GAP 8
#define DIM 0.6

struct _QdRowText
{
  GtkWidget parent_instance;
  void (*fill) (gpointer data, QdRowContent *content);
  gpointer data;
  int title_lines;
};

G_DEFINE_FINAL_TYPE (QdRowText, qd_row_text, GTK_TYPE_WIDGET)

static void
content_clear (QdRowContent *content)
{
  g_free (content->title);
  g_free (content->value);
  g_free (content->note);
  g_free (content->detail);
  g_free (content->tooltip);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdRowContent, content_clear)

static int
get_line_height (GtkWidget *widget)
{
  PangoContext *context = gtk_widget_get_pango_context (widget);
  const PangoFontDescription *font = pango_context_get_font_description (context);
  const double dpi = pango_font_description_get_size_is_absolute (font)
                         ? 72
                         : MAX (pango_cairo_context_get_resolution (context), 96);

  return ceil (1.25 * pango_font_description_get_size (font) / PANGO_SCALE * dpi / 72);
}

static void
qd_row_text_measure (GtkWidget *widget,
                     GtkOrientation orientation,
                     int for_size,
                     int *minimum,
                     int *natural,
                     int *minimum_baseline,
                     int *natural_baseline)
{
  *minimum = *natural = orientation == GTK_ORIENTATION_VERTICAL
                            ? (QD_ROW_TEXT (widget)->title_lines + 1) * get_line_height (widget)
                            : 0;
}

static PangoLayout *
lay_out (GtkWidget *widget, const char *text, int width, gboolean is_strong)
{
  PangoLayout *layout = gtk_widget_create_pango_layout (widget, text);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  pango_attr_list_insert (attributes, is_strong ? pango_attr_weight_new (PANGO_WEIGHT_BOLD)
                                                : pango_attr_font_features_new ("tnum"));
  pango_layout_set_attributes (layout, attributes);
  pango_layout_set_single_paragraph_mode (layout, TRUE);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_MIDDLE);
  pango_layout_set_width (layout, MAX (width, 1) * PANGO_SCALE);
  return layout;
}

static void
draw_layout (GtkSnapshot *snapshot, PangoLayout *layout, int x, int y, const GdkRGBA *color)
{
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (x, y));
  gtk_snapshot_append_layout (snapshot, layout, color);
  gtk_snapshot_restore (snapshot);
}

/* Draws @text at the right, in at most @share of the width. Returns the width that is left. */
static int
draw_right (GtkWidget *widget,
            GtkSnapshot *snapshot,
            const char *text,
            double share,
            int y,
            const GdkRGBA *color)
{
  const int width = gtk_widget_get_width (widget);
  g_autoptr (PangoLayout) layout =
      text != NULL ? lay_out (widget, text, share * width, FALSE) : NULL;
  int used;

  if (layout == NULL)
    return width;
  pango_layout_get_pixel_size (layout, &used, NULL);
  draw_layout (snapshot, layout, width - used, y, color);
  return width - used - GAP;
}

static void
qd_row_text_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  const QdRowText *self = QD_ROW_TEXT (widget);
  GtkStyleContext *style = gtk_widget_get_style_context (widget);
  g_auto (QdRowContent) content = { 0 };
  g_autoptr (PangoLayout) title = NULL;
  g_autoptr (PangoLayout) note = NULL;
  const int line = get_line_height (widget);
  GdkRGBA color, value_color;
  int y;

  self->fill (self->data, &content);
  gtk_style_context_get_color (style, &color);
  value_color = color;
  if (content.alarm != QD_ALARM_NONE)
    gtk_style_context_lookup_color (
        style, content.alarm >= QD_ALARM_DISTRESS ? "error_color" : "warning_color", &value_color);
  title = lay_out (widget, content.title,
                   draw_right (widget, snapshot, content.value, 0.55, 0, &value_color), TRUE);
  pango_layout_set_wrap (title, PANGO_WRAP_WORD_CHAR);
  pango_layout_set_height (title, -self->title_lines);
  y = (self->title_lines - pango_layout_get_line_count (title)) * line / 2;
  draw_layout (snapshot, title, 0, y, &color);

  y += pango_layout_get_line_count (title) * line;
  color.alpha *= DIM;
  note = lay_out (widget, content.note,
                  draw_right (widget, snapshot, content.detail, 0.74, y, &color), FALSE);
  draw_layout (snapshot, note, 0, y, &color);
}

static gboolean
qd_row_text_query_tooltip (GtkWidget *widget,
                           int x,
                           int y,
                           gboolean by_keyboard,
                           GtkTooltip *tooltip)
{
  g_auto (QdRowContent) content = { 0 };

  QD_ROW_TEXT (widget)->fill (QD_ROW_TEXT (widget)->data, &content);
  gtk_tooltip_set_text (tooltip, content.tooltip);
  return content.tooltip != NULL;
}

GtkWidget *
qd_row_text_new (void (*fill) (gpointer data, QdRowContent *content), gpointer data)
{
  QdRowText *self = g_object_new (QD_TYPE_ROW_TEXT, "hexpand", TRUE, "has-tooltip", TRUE, NULL);

  self->fill = fill;
  self->data = data;
  return GTK_WIDGET (self);
}

void
qd_row_text_reset (GtkWidget *row, const char *accessible_label, int title_lines)
{
  if (title_lines != QD_ROW_TEXT (row)->title_lines)
    gtk_widget_queue_resize (row);
  QD_ROW_TEXT (row)->title_lines = title_lines;
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  accessible_label, -1);
  gtk_widget_queue_draw (row);
}

static void
qd_row_text_class_init (QdRowTextClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->measure = qd_row_text_measure;
  widget_class->snapshot = qd_row_text_snapshot;
  widget_class->query_tooltip = qd_row_text_query_tooltip;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_LABEL);
}

static void
qd_row_text_init (QdRowText *self)
{
  self->title_lines = 1;
  gtk_widget_add_css_class (GTK_WIDGET (self), "caption");
}

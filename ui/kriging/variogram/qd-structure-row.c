#include "qd-structure-row.h"

#include "qd-kriging-curve.h"
#include "qd-model-view.h"

/* In the order of a structure's text. */
typedef enum
{
  PSILL,
  RANGE,
  ANGLE,
  DIP,
  TILT,
  RATIO,
  VERTICAL_RATIO,
  N_FIELDS,
} Field;

static const struct
{
  const char *name, *label, *help;
  int column, row, width;
  gboolean needs_3d;
} fields[N_FIELDS] = {
  { "structure-psill", N_ ("Partial sill"), NULL, 0, 0, 3 },
  { "structure-range", N_ ("Range"), N_ ("Along the long axis"), 3, 0, 3 },
  { "azimuth", N_ ("Long axis (°)"), N_ ("Clockwise from north"), 0, 1, 3 },
  { "axis-dip", N_ ("Dip (°)"), N_ ("How far the long axis points upwards"), 0, 2, 2, TRUE },
  { "axis-tilt", N_ ("Tilt (°)"), N_ ("How far the other axes are turned round the long one"), 2, 2,
    2, TRUE },
  { "ratio", N_ ("Ratio across"),
    N_ ("The range across the long axis, over that along it. 1 turns the anisotropy off."), 3, 1,
    3 },
  { "vertical-ratio", N_ ("Vertical ratio"),
    N_ ("The range along the third axis, over the long one"), 4, 2, 2, TRUE },
};

struct _QdStructureRow
{
  QdRow parent_instance;

  guint index;
  GtkDropDown *shape;
  GtkWidget *entries[N_FIELDS];
  GtkWidget *edited; /* the entry with typing that is not stored yet */
  gboolean is_3d, is_nested, is_updating;
};

G_DEFINE_FINAL_TYPE (QdStructureRow, qd_structure_row, QD_TYPE_ROW)

static const char *
get_text (QdStructureRow *self, Field field)
{
  return gtk_editable_get_text (GTK_EDITABLE (self->entries[field]));
}

/* Its numbers are given together or not at all. Clearing one leaves them to the fit, but in three
 * dimensions a range needs them. */
static gboolean
gives_anisotropy (QdStructureRow *self, GtkWidget *edited)
{
  gboolean has_number = self->is_3d && *get_text (self, RANGE) != '\0';

  for (Field field = ANGLE; field < N_FIELDS; field++)
    if (*get_text (self, field) != '\0')
      has_number = TRUE;
    else if (self->entries[field] == edited)
      return FALSE;
  return has_number;
}

/* From the field @first on, each after a comma. */
static char *
join_fields (QdStructureRow *self, Field first, GtkWidget *edited)
{
  const Field end = gives_anisotropy (self, edited) ? N_FIELDS : ANGLE;
  GString *text = g_string_new (NULL);

  for (Field field = first; field < end; field++)
    if (self->is_3d || !fields[field].needs_3d)
      {
        const char *fitted = gtk_entry_get_placeholder_text (GTK_ENTRY (self->entries[field]));
        g_autofree char *number = g_strdup (
            *get_text (self, field) != '\0' || field < ANGLE ? get_text (self, field) : fitted);

        g_string_append_printf (text, ",%s", g_strdelimit (number, ",", '.'));
      }
  return g_string_free (text, FALSE);
}

static void
store (QdStructureRow *self)
{
  QdModel *model = qd_widget_get_model (self);
  GtkWidget *edited = g_steal_pointer (&self->edited);
  g_autofree char *numbers = join_fields (self, self->is_nested ? PSILL : ANGLE, edited);
  g_autofree char *text =
      g_strconcat (qd_kriging_shapes[gtk_drop_down_get_selected (self->shape)].name, numbers, NULL);
  g_autoptr (GError) error = NULL;
  QdStructure structure;
  guint n_anisotropy;

  if (!self->is_nested)
    qd_model_set_param (model, "anisotropy", *numbers != '\0' ? numbers + 1 : NULL, &error);
  else if (qd_structure_parse (&structure, &n_anisotropy, text, &error))
    qd_kriging_model_set_structure (model, self->index, text);

  if (error != NULL)
    qd_model_set_error (model, error->message);
  qd_structure_row_update (self, model);
}

static void
on_shape (QdStructureRow *self)
{
  if (!self->is_updating)
    store (self);
}

static void
on_typing (QdStructureRow *self, GtkWidget *entry)
{
  if (!self->is_updating)
    self->edited = entry;
}

static void
on_typed (QdStructureRow *self)
{
  if (!self->is_updating && self->edited != NULL && gtk_widget_get_root (GTK_WIDGET (self)) != NULL)
    store (self);
}

static void
remove_structure (GtkWidget *widget, const char *action, GVariant *parameter)
{
  qd_kriging_model_set_structure (qd_widget_get_model (widget), QD_STRUCTURE_ROW (widget)->index,
                                  NULL);
}

static void
show_field (QdStructureRow *self, Field field, double given, double fitted)
{
  GtkWidget *entry = self->entries[field];
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  gtk_widget_set_visible (gtk_widget_get_parent (entry),
                          (self->is_3d || !fields[field].needs_3d)
                              && (self->is_nested || field >= ANGLE));
  gtk_entry_set_placeholder_text (
      GTK_ENTRY (entry), g_ascii_formatd (text, sizeof text, "%.10g", qd_round_dragged (fitted)));
  g_ascii_formatd (text, sizeof text, "%.10g", given);
  if (entry != self->edited && !g_str_equal (get_text (self, field), isnan (given) ? "" : text))
    gtk_editable_set_text (GTK_EDITABLE (entry), isnan (given) ? "" : text);
}

static void
show_fields (QdStructureRow *self, QdStructure given, guint n_anisotropy, QdStructure fitted)
{
  const double numbers[2][N_FIELDS] = {
    { given.psill, given.range, given.anisotropy.angle, given.anisotropy.dip, given.anisotropy.tilt,
      given.anisotropy.ratio, given.anisotropy.vertical_ratio },
    { fitted.psill, fitted.range, fitted.anisotropy.angle, fitted.anisotropy.dip,
      fitted.anisotropy.tilt, fitted.anisotropy.ratio, fitted.anisotropy.vertical_ratio },
  };

  self->is_updating = TRUE;
  gtk_drop_down_set_selected (self->shape, given.shape);
  for (Field field = 0; field < N_FIELDS; field++)
    show_field (self, field, field < ANGLE || n_anisotropy > 0 ? numbers[0][field] : NAN,
                numbers[1][field]);
  self->is_updating = FALSE;
}

void
qd_structure_row_update (QdStructureRow *self, QdModel *model)
{
  const QdVariogramModelParams *params =
      &((const QdKrigingParams *) qd_model_get_params (model))->model;
  const QdVariogramFit *fit = qd_kriging_model_get_fit (model);
  const guint n = params->structures != NULL ? g_strv_length (params->structures) : 1;
  g_autofree char *title = g_strdup_printf (_ ("Structure %u"), self->index + 1);
  guint n_anisotropy = params->anisotropy.n;
  QdStructure given = { .psill = NAN,
                        .range = NAN,
                        .anisotropy =
                            qd_anisotropy_from_numbers (params->anisotropy.values, n_anisotropy) };

  self->is_nested = params->structures != NULL;
  g_object_set (self, "visible", fit != NULL && self->index < n, "title",
                self->is_nested ? title : _ ("Anisotropy"), NULL);
  if (fit == NULL || self->index >= n)
    return;

  self->is_3d = fit->samples->is_3d;
  gtk_widget_set_visible (gtk_widget_get_parent (GTK_WIDGET (self->shape)), self->is_nested);
  if (params->structures != NULL)
    qd_structure_parse (&given, &n_anisotropy, params->structures[self->index], NULL);
  show_fields (self, given, n_anisotropy,
               fit->model.structures[MIN (self->index, fit->model.n_structures - 1)]);
}

static void
set_label (gpointer widget, const char *label)
{
  gtk_accessible_update_property (widget, GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
}

static GtkWidget *
build_field (QdStructureRow *self, Field field)
{
  GtkWidget *box =
      g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "tooltip-text",
                    fields[field].help != NULL ? _ (fields[field].help) : NULL, NULL);
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "name", fields[field].name, "width-chars", 4,
                                   "max-width-chars", 4, NULL);
  GtkEventController *focus = gtk_event_controller_focus_new ();

  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_LABEL, "label", _ (fields[field].label), "xalign", 0.0,
                                "ellipsize", PANGO_ELLIPSIZE_END, NULL));
  gtk_box_append (GTK_BOX (box), self->entries[field] = entry);
  set_label (entry, _ (fields[field].label));
  g_signal_connect_swapped (entry, "changed", G_CALLBACK (on_typing), self);
  g_signal_connect_swapped (entry, "activate", G_CALLBACK (on_typed), self);
  g_signal_connect_swapped (focus, "leave", G_CALLBACK (on_typed), self);
  gtk_widget_add_controller (entry, focus);
  return box;
}

static GtkWidget *
build_heading (QdStructureRow *self)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "name", "remove-structure", "icon-name",
                    "window-close-symbolic", "tooltip-text", _ ("Remove this structure"),
                    "action-name", "structure.remove", "has-frame", FALSE, NULL);
  const char *shapes[QD_N_SHAPES + 1] = { NULL };

  for (guint i = 0; i < QD_N_SHAPES; i++)
    shapes[i] = _ (qd_kriging_shapes[i].label);
  self->shape = GTK_DROP_DOWN (gtk_drop_down_new_from_strings (shapes));
  g_signal_connect_swapped (self->shape, "notify::selected", G_CALLBACK (on_shape), self);
  set_label (self->shape, _ ("Shape"));
  set_label (button, _ ("Remove this structure"));
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->shape));
  gtk_box_append (GTK_BOX (box), button);
  return box;
}

static void
qd_structure_row_dispose (GObject *object)
{
  /* An entry that loses the focus as it goes must not store anything. */
  QD_STRUCTURE_ROW (object)->is_updating = TRUE;
  G_OBJECT_CLASS (qd_structure_row_parent_class)->dispose (object);
}

static void
qd_structure_row_class_init (QdStructureRowClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = qd_structure_row_dispose;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "structure.remove", NULL,
                                   remove_structure);
}

static void
qd_structure_row_init (QdStructureRow *self)
{
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "column-homogeneous", TRUE, "column-spacing", 6,
                                "row-spacing", 4, NULL);

  for (Field field = 0; field < N_FIELDS; field++)
    gtk_grid_attach (grid, build_field (self, field), fields[field].column, fields[field].row,
                     fields[field].width, 1);
  qd_row_set_editor (QD_ROW (self), build_heading (self));
  gtk_box_append (GTK_BOX (gtk_list_box_row_get_child (GTK_LIST_BOX_ROW (self))),
                  GTK_WIDGET (grid));
  gtk_widget_add_css_class (GTK_WIDGET (self), "structure");
}

QdStructureRow *
qd_structure_row_new (guint index)
{
  QdStructureRow *self =
      g_object_new (QD_TYPE_STRUCTURE_ROW, "name", index == 0 ? "anisotropy" : "structure", NULL);

  self->index = index;
  return self;
}

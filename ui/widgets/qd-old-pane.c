#include "qd-pane.h"

#include "qd-group.h"

static QdPane *describing[16];

static char *
describe (const QdScene *scene)
{
  QdPane **pane = describing;

  while (*pane == NULL || qd_model_get_scene (qd_pane_get_model (*pane)) != scene)
    pane++;
  return QD_PANE_GET_CLASS (*pane)->describe (*pane, scene);
}

static void
add_files (QdModel *model, const char *const *paths)
{
  QdPane *pane = g_object_get_data (G_OBJECT (model), "old-pane");

  QD_PANE_GET_CLASS (pane)->open (pane, paths);
}

static void
class_init (gpointer data, gpointer pane_class)
{
  const QdPaneClass *pane = pane_class;
  QdModelClass *klass = data;

  qd_model_class_set_workload (klass, pane->workload, NULL);
  if (pane->presenter != NULL)
    klass->presenter = *pane->presenter;
  if (pane->open != NULL)
    klass->add_files = add_files;
  klass->describe = describe;
  klass->camera_settings = pane->camera_settings;
  g_signal_new ("scene-changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_BOOLEAN);
  g_signal_new ("params-changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
  g_signal_new ("state-changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
}

static void
on_notify (QdModel *model, GParamSpec *property, QdPane *pane)
{
  QdScene *scene = qd_model_get_scene (model);

  if (g_str_equal (property->name, "scene"))
    {
      QD_PANE_GET_CLASS (pane)->scene_changed (pane, scene, scene->is_new_file);
      g_signal_emit_by_name (model, "scene-changed", scene->is_new_file);
    }
  else if (g_str_equal (property->name, "settings"))
    {
      if (QD_PANE_GET_CLASS (pane)->params_changed != NULL)
        QD_PANE_GET_CLASS (pane)->params_changed (pane);
      g_signal_emit_by_name (model, "params-changed");
    }
  else if (g_str_equal (property->name, "busy"))
    g_signal_emit_by_name (model, "state-changed");
}

static void
on_first_opening (QdModel *model, GParamSpec *property, QdPane *pane)
{
  if (qd_model_get_scene (model) == NULL)
    g_object_notify (G_OBJECT (model), "settings");
}

void
qd_old_pane_add_model (QdPane *self)
{
  g_autofree char *name = g_strconcat (G_OBJECT_TYPE_NAME (self), "OldModel", NULL);
  g_autoptr (GObject) model = NULL;
  QdPane **slot = describing;

  if (QD_PANE_GET_CLASS (self)->workload == NULL)
    return;
  if (g_type_from_name (name) == 0)
    g_type_register_static (QD_TYPE_MODEL, name,
                            &(GTypeInfo){ sizeof (QdModelClass), .class_init = class_init,
                                          .class_data = QD_PANE_GET_CLASS (self),
                                          .instance_size = sizeof (QdModel) },
                            0);
  model = g_object_new (g_type_from_name (name), NULL);
  g_object_set_data (model, "old-pane", self);
  g_object_set (self, "model", model, NULL);
  g_signal_connect (model, "notify", G_CALLBACK (on_notify), self);
  g_signal_connect (model, "notify::busy", G_CALLBACK (on_first_opening), self);
  while (*slot != NULL)
    slot++;
  g_set_weak_pointer (slot, self);
}

static void
add (QdPane *self, gpointer child, const char *type)
{
  GTK_BUILDABLE_GET_IFACE (self)->add_child (GTK_BUILDABLE (self), NULL, child, type);
}

void
qd_pane_set_content (QdPane *self, GtkWidget *content)
{
  add (self, content, "content");
}

GtkListBox *
qd_pane_add_group (QdPane *self, const char *title, gboolean is_folded)
{
  static const char *const keys[][2] = { { "Columns", "layer" },
                                         { "Rows", "where" },
                                         { "Appearance", "hull" },
                                         { "Advanced", "cutoff" },
                                         { "Stretch and Export", "black" },
                                         { "Variables", "u" },
                                         { "Link Settings", "input" },
                                         { "Packet Settings", "apid" } };
  GtkWidget *row = gtk_list_box_row_new (), *list;
  const char *key = NULL;
  QdGroup *group;

  for (guint i = 0; is_folded && i < G_N_ELEMENTS (keys); i++)
    if (g_str_equal (_ (keys[i][0]), title))
      key = keys[i][1];
  group = g_object_new (QD_TYPE_GROUP, "title", title, "fold-key", key, NULL);
  qd_group_add (group, row);
  list = gtk_widget_get_parent (row);
  gtk_list_box_remove (GTK_LIST_BOX (list), row);
  add (self, group, "sidebar");
  return GTK_LIST_BOX (list);
}

QdControl *
qd_pane_add_control (QdPane *self, GtkListBox *group, const char *name)
{
  QdControl *control = g_object_new (QD_TYPE_CONTROL, "name", name, NULL);

  g_object_set_data (G_OBJECT (control), "old-model", qd_pane_get_model (self));
  gtk_list_box_append (group, GTK_WIDGET (control));
  return control;
}

void
qd_pane_add_card (QdPane *self, const char *title, GtkWidget *widget)
{
  QdGroup *group = g_object_new (QD_TYPE_GROUP, "title", title, NULL);

  qd_group_add (group, widget);
  add (self, group, "sidebar");
}

#define ROW(self)                                                                                  \
  g_object_get_data (G_OBJECT (self), "old-model"), gtk_widget_get_name (GTK_WIDGET (self))

void
qd_control_set_options (QdControl *self, const char *const *options)
{
  int numbers[8] = { 0 };
  const gboolean is_int = qd_model_find_param (ROW (self))->type == QD_PARAM_INT;

  for (guint i = 0; is_int && options[i] != NULL; i++)
    numbers[i] = g_ascii_strtoll (options[i], NULL, 10);
  if (options[0] != NULL || qd_model_find_param (ROW (self))->type != QD_PARAM_LIST)
    qd_model_set_options (ROW (self), options, is_int ? numbers : NULL);
}

void
qd_control_set_range (QdControl *self, double min, double max)
{
  qd_model_set_range (ROW (self), min, max);
}

void
qd_control_set_automatic (QdControl *self, const char *text)
{
  const QdParamTable *table = qd_model_get_hint (ROW (self))->table;
  gpointer params = qd_params_new (table);

  qd_model_copy_automatic (
      ROW (self),
      text != NULL && qd_param_parse (qd_model_find_param (ROW (self)), params, text, NULL) ? params
                                                                                            : NULL);
  qd_params_free (table, params);
}

void
qd_control_set_automatic_number (QdControl *self, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  qd_control_set_automatic (self, isnan (value) ? NULL : g_ascii_dtostr (text, sizeof text, value));
}

GtkWidget *
qd_row_new (const char *label, GtkWidget *widget)
{
  return g_object_new (QD_TYPE_ROW, "title", label, "editor", widget, NULL);
}

GtkWidget *
qd_drop_down_new (const char *const *texts)
{
  GtkWidget *drop_down = gtk_drop_down_new_from_strings (texts);

  qd_drop_down_shorten (GTK_DROP_DOWN (drop_down));
  return drop_down;
}

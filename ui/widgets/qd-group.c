#include "qd-group.h"

#include "qd-control.h"
#include "qd-model-view.h"

enum
{
  PROP_TITLE = 1,
  PROP_FOLD_KEY,
};

struct _QdGroup
{
  GtkBox parent_instance;

  GtkWidget *heading;
  AdwBin *body;
};

static void buildable_init (GtkBuildableIface *buildable);

G_DEFINE_FINAL_TYPE_WITH_CODE (QdGroup,
                               qd_group,
                               GTK_TYPE_BOX,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_BUILDABLE, buildable_init))

void
qd_group_add (QdGroup *self, GtkWidget *child)
{
  if (!GTK_IS_LIST_BOX_ROW (child))
    {
      g_object_set (self->body, "child", child, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
      gtk_widget_add_css_class (GTK_WIDGET (self->body), "card");
      return;
    }
  if (adw_bin_get_child (self->body) == NULL)
    adw_bin_set_child (self->body,
                       g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE,
                                     "css-classes", (const char *[]){ "boxed-list", NULL }, NULL));
  gtk_list_box_append (GTK_LIST_BOX (adw_bin_get_child (self->body)), child);
}

const char *
qd_expander_get_fold_key (GtkExpander *expander)
{
  return g_object_get_data (G_OBJECT (expander), "fold-key");
}

static void
add_child (GtkBuildable *buildable, GtkBuilder *builder, GObject *child, const char *type)
{
  qd_group_add (QD_GROUP (buildable), GTK_WIDGET (child));
}

static void
add_setting (GtkBuildableParseContext *context,
             const char *tag,
             const char **names,
             const char **values,
             gpointer self,
             GError **error)
{
  const char *name, *style;
  GtkWidget *control;

  if (!g_markup_collect_attributes (tag, names, values, error, G_MARKUP_COLLECT_STRING, "name",
                                    &name, G_MARKUP_COLLECT_STRING | G_MARKUP_COLLECT_OPTIONAL,
                                    "class", &style, G_MARKUP_COLLECT_INVALID))
    return;

  control = g_object_new (QD_TYPE_CONTROL, "name", name, NULL);
  if (style != NULL)
    gtk_widget_add_css_class (control, style);
  qd_group_add (self, control);
}

static gboolean
start_tag (GtkBuildable *buildable,
           GtkBuilder *builder,
           GObject *child,
           const char *tag,
           GtkBuildableParser *parser,
           gpointer *data)
{
  const GtkBuildableIface *parent =
      g_type_interface_peek_parent (GTK_BUILDABLE_GET_IFACE (buildable));

  if (!g_str_equal (tag, "setting"))
    return parent->custom_tag_start (buildable, builder, child, tag, parser, data);
  *parser = (GtkBuildableParser){ add_setting };
  *data = buildable;
  return TRUE;
}

static void
buildable_init (GtkBuildableIface *buildable)
{
  buildable->add_child = add_child;
  buildable->custom_tag_start = start_tag;
}

static void
qd_group_set_property (GObject *object, guint id, const GValue *value, GParamSpec *property)
{
  QdGroup *self = QD_GROUP (object);
  const char *text = g_value_get_string (value);

  if (id == PROP_TITLE)
    {
      g_object_set (self->heading, "label", text, "visible", text != NULL, NULL);
      gtk_widget_set_margin_top (GTK_WIDGET (self->body), text != NULL ? 6 : 0);
    }
  else if (text != NULL)
    {
      GObject *expander = g_object_new (GTK_TYPE_EXPANDER, "label-widget", self->heading, "child",
                                        self->body, NULL);

      g_object_set_data_full (expander, "fold-key", g_strdup (text), g_free);
      gtk_box_append (GTK_BOX (self), GTK_WIDGET (expander));
    }
  else
    {
      gtk_box_append (GTK_BOX (self), self->heading);
      gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->body));
    }
}

/* The wheel scrolls the sidebar, and changes no slider and no spin button. */
static void
pass_wheel_on (GtkWidget *body)
{
  g_autoptr (GSList) controls = g_slist_concat (qd_widget_list_all (body, GTK_TYPE_SCALE),
                                                qd_widget_list_all (body, GTK_TYPE_SPIN_BUTTON));

  for (const GSList *control = controls; control != NULL; control = control->next)
    {
      g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (control->data);

      for (guint i = 0; i < g_list_model_get_n_items (controllers); i++)
        {
          g_autoptr (GtkEventController) controller = g_list_model_get_item (controllers, i);

          if (GTK_IS_EVENT_CONTROLLER_SCROLL (controller))
            gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_NONE);
        }
    }
}

static void
qd_group_class_init (QdGroupClass *klass)
{
  const GParamFlags flags = G_PARAM_WRITABLE | G_PARAM_CONSTRUCT_ONLY;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = qd_group_set_property;
  g_object_class_install_property (object_class, PROP_TITLE,
                                   g_param_spec_string ("title", NULL, NULL, NULL, flags));
  g_object_class_install_property (object_class, PROP_FOLD_KEY,
                                   g_param_spec_string ("fold-key", NULL, NULL, NULL, flags));
}

static void
qd_group_init (QdGroup *self)
{
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
  self->heading = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, NULL);
  self->body = ADW_BIN (adw_bin_new ());
  gtk_widget_add_css_class (self->heading, "section-title");
  g_signal_connect (self->body, "map", G_CALLBACK (pass_wheel_on), NULL);
}

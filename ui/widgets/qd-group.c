#include "qd-group.h"

#include "qd-control.h"
#include "qd-routing.h"

enum
{
  PROP_TITLE = 1,
  PROP_FOLD_KEY,
};

struct _QdGroup
{
  AdwBin parent_instance;

  char *fold_key;
  GtkWidget *heading;
  AdwBin *body;
};

static void buildable_init (GtkBuildableIface *buildable);

G_DEFINE_FINAL_TYPE_WITH_CODE (QdGroup,
                               qd_group,
                               ADW_TYPE_BIN,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_BUILDABLE, buildable_init))

void
qd_group_add (QdGroup *self, GtkWidget *child)
{
  qd_pass_escape_on (child);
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
qd_group_get_fold_key (QdGroup *self)
{
  return self->fold_key;
}

GtkExpander *
qd_group_get_expander (QdGroup *self)
{
  return self->fold_key != NULL ? GTK_EXPANDER (adw_bin_get_child (ADW_BIN (self))) : NULL;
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
  const char *name;

  if (g_markup_collect_attributes (tag, names, values, error, G_MARKUP_COLLECT_STRING, "name",
                                   &name, G_MARKUP_COLLECT_INVALID))
    qd_group_add (self, g_object_new (QD_TYPE_CONTROL, "name", name, NULL));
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

  if (id == PROP_FOLD_KEY)
    self->fold_key = g_value_dup_string (value);
  else
    g_object_set (self->heading, "label", g_value_get_string (value), "visible",
                  g_value_get_string (value) != NULL, NULL);
}

static void
qd_group_constructed (GObject *object)
{
  QdGroup *self = QD_GROUP (object);
  GtkWidget *section;

  G_OBJECT_CLASS (qd_group_parent_class)->constructed (object);

  if (self->fold_key != NULL)
    section =
        g_object_new (GTK_TYPE_EXPANDER, "label-widget", self->heading, "child", self->body, NULL);
  else
    {
      section = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
      gtk_box_append (GTK_BOX (section), self->heading);
      gtk_box_append (GTK_BOX (section), GTK_WIDGET (self->body));
    }
  adw_bin_set_child (ADW_BIN (self), section);
}

static void
qd_group_finalize (GObject *object)
{
  g_free (QD_GROUP (object)->fold_key);

  G_OBJECT_CLASS (qd_group_parent_class)->finalize (object);
}

static void
qd_group_class_init (QdGroupClass *klass)
{
  const GParamFlags flags = G_PARAM_WRITABLE | G_PARAM_CONSTRUCT_ONLY;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = qd_group_set_property;
  object_class->constructed = qd_group_constructed;
  object_class->finalize = qd_group_finalize;
  g_object_class_install_property (object_class, PROP_TITLE,
                                   g_param_spec_string ("title", NULL, NULL, NULL, flags));
  g_object_class_install_property (object_class, PROP_FOLD_KEY,
                                   g_param_spec_string ("fold-key", NULL, NULL, NULL, flags));
}

static void
qd_group_init (QdGroup *self)
{
  self->heading = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, NULL);
  self->body = g_object_new (ADW_TYPE_BIN, "margin-top", 6, NULL);
  gtk_widget_add_css_class (self->heading, "section-title");
  g_signal_connect (self->body, "map", G_CALLBACK (qd_pass_wheel_on), NULL);
}

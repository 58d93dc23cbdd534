#include "qd-model-view.h"

#include "qd-text.h"

typedef struct
{
  const char *property;
  void (*callback) (QdModelView *self);
  gulong handler;
} Watch;

typedef struct
{
  QdModel *model;
  GArray *watches;
} QdModelViewPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (QdModelView, qd_model_view, ADW_TYPE_BIN)

#define PRIVATE(self)                                                                              \
  ((QdModelViewPrivate *) qd_model_view_get_instance_private (QD_MODEL_VIEW (self)))

gpointer
qd_widget_get_model (gpointer widget)
{
  while (widget != NULL && !(QD_IS_MODEL_VIEW (widget) && PRIVATE (widget)->model != NULL))
    widget = gtk_widget_get_parent (widget);
  return widget != NULL ? PRIVATE (widget)->model : NULL;
}

GSList *
qd_widget_list_all (gpointer root, GType type)
{
  GSList *found = NULL;

  for (GtkWidget *child = gtk_widget_get_last_child (root); child != NULL;
       child = gtk_widget_get_prev_sibling (child))
    found = g_slist_concat (qd_widget_list_all (child, type), found);
  return G_TYPE_CHECK_INSTANCE_TYPE (root, type) ? g_slist_prepend (found, root) : found;
}

void
qd_model_view_watch (gpointer self, const char *property, GCallback callback)
{
  const Watch watch = { property, (void (*) (QdModelView *)) callback };

  g_array_append_val (PRIVATE (self)->watches, watch);
}

static void
qd_model_view_root (GtkWidget *widget)
{
  QdModelViewPrivate *priv = PRIVATE (widget);

  GTK_WIDGET_CLASS (qd_model_view_parent_class)->root (widget);

  if (priv->model == NULL)
    g_object_set (widget, "model", qd_widget_get_model (widget), NULL);
  for (guint i = 0; i < priv->watches->len; i++)
    {
      Watch *watch = &g_array_index (priv->watches, Watch, i);
      g_autofree char *signal = g_strconcat ("notify::", watch->property, NULL);

      watch->handler =
          g_signal_connect_swapped (priv->model, signal, G_CALLBACK (watch->callback), widget);
      if (!qd_text_is_one_of (watch->property, "scene shown")
          || qd_model_get_scene (priv->model) != NULL)
        watch->callback (QD_MODEL_VIEW (widget));
    }
}

static void
qd_model_view_unroot (GtkWidget *widget)
{
  QdModelViewPrivate *priv = PRIVATE (widget);

  for (guint i = 0; i < priv->watches->len; i++)
    g_clear_signal_handler (&g_array_index (priv->watches, Watch, i).handler, priv->model);

  GTK_WIDGET_CLASS (qd_model_view_parent_class)->unroot (widget);
}

static void
qd_model_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *property)
{
  g_value_set_object (value, PRIVATE (object)->model);
}

static void
qd_model_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *property)
{
  g_set_object (&PRIVATE (object)->model, g_value_get_object (value));
}

static void
qd_model_view_finalize (GObject *object)
{
  g_clear_object (&PRIVATE (object)->model);
  g_array_unref (PRIVATE (object)->watches);

  G_OBJECT_CLASS (qd_model_view_parent_class)->finalize (object);
}

static void
qd_model_view_class_init (QdModelViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = qd_model_view_get_property;
  object_class->set_property = qd_model_view_set_property;
  object_class->finalize = qd_model_view_finalize;
  GTK_WIDGET_CLASS (klass)->root = qd_model_view_root;
  GTK_WIDGET_CLASS (klass)->unroot = qd_model_view_unroot;
  g_object_class_install_property (
      object_class, 1, g_param_spec_object ("model", NULL, NULL, QD_TYPE_MODEL, G_PARAM_READWRITE));
}

static void
qd_model_view_init (QdModelView *self)
{
  PRIVATE (self)->watches = g_array_new (FALSE, FALSE, sizeof (Watch));
}

#include "qd-search-model.h"

#include "qd-hints.h"
#include "qd-search.h"

struct _QdSearchModel
{
  QdModel parent_instance;

  guint n_matches;
};

static void list_model_init (GListModelInterface *list);

G_DEFINE_FINAL_TYPE_WITH_CODE (QdSearchModel,
                               qd_search_model,
                               QD_TYPE_MODEL,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static GType
get_item_type (GListModel *list)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *list)
{
  return QD_SEARCH_MODEL (list)->n_matches;
}

static gpointer
get_item (GListModel *list, guint position)
{
  return position < get_n_items (list) ? g_object_new (G_TYPE_OBJECT, NULL) : NULL;
}

static void
list_model_init (GListModelInterface *list)
{
  list->get_item_type = get_item_type;
  list->get_n_items = get_n_items;
  list->get_item = get_item;
}

static char *
describe (const QdScene *scene)
{
  const QdDocument *document = scene->source;
  g_autofree char *size = g_format_size (document->size);

  return g_strdup_printf ("%s, %s", size, document->charset.label);
}

static const char *
choose_format (gconstpointer result)
{
  return ".csv";
}

static void
on_scene (QdSearchModel *self)
{
  const QdSearchResult *result = qd_model_get_scene (QD_MODEL (self))->result;
  const guint n_removed = self->n_matches;

  self->n_matches = result->matches->len;
  g_list_model_items_changed (G_LIST_MODEL (self), 0, n_removed, self->n_matches);
  qd_model_set_automatic (QD_MODEL (self), "encoding", result->document->charset.label, NULL);
}

static void
qd_search_model_class_init (QdSearchModelClass *klass)
{
  qd_model_class_set_workload (QD_MODEL_CLASS (klass), &qd_search_workload, NULL);
  QD_MODEL_CLASS (klass)->describe = describe;
  QD_MODEL_CLASS (klass)->presenter.choose_format = choose_format;
}

static void
qd_search_model_init (QdSearchModel *self)
{
  g_object_set (self, "resident", TRUE, "pattern", QD_SEARCH_RARE_WORD, NULL);
  g_signal_connect (self, "notify::scene", G_CALLBACK (on_scene), NULL);
}

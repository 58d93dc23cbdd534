/* The cache of layouts: a tree of the questions that their walks asked. */

#include "qd-memory-guard.h"
#include "qd-layout-walk.h"

/* The caches start afresh when their layouts have this many fields, counting each layout and
 * each node as a few more. */
#define MAX_CACHED_FIELDS (1 << 20)
#define LAYOUT_OVERHEAD_FIELDS 16
#define NODE_OVERHEAD_FIELDS 4
#define BYTES_PER_FIELD 384

/* Packets with the same key that give the same answers have the same layout. */
typedef struct
{
  QdLayout *layout; /* in a leaf */
  QdQuestion question;
  GHashTable *children; /* by answer */
} Node;

typedef struct
{
  guint key;
  Node *root;
} Recent;

struct _QdResolver
{
  const QdDictionary *dictionary;
  QdLastValues *memory;
  GHashTable *roots; /* by key: the primary header without its sequence control */
  GPtrArray *nodes;  /* owns them, since the tree can be too deep to free by recursion */
  gsize n_cached_fields, max_cached_fields;
  QdLayout *stand_in; /* for every new layout, once memory has run short */
  Recent recent[QD_N_APIDS];
};

static void
node_free (gpointer data)
{
  Node *node = data;

  g_clear_pointer (&node->layout, qd_layout_unref);
  g_clear_pointer (&node->children, g_hash_table_unref);
  g_free (node);
}

static Node *
get_node (QdResolver *resolver, GHashTable *nodes, guint key)
{
  Node *node = g_hash_table_lookup (nodes, GUINT_TO_POINTER (key));

  if (node == NULL)
    {
      g_hash_table_insert (nodes, GUINT_TO_POINTER (key), node = g_new0 (Node, 1));
      g_ptr_array_add (resolver->nodes, node);
      resolver->n_cached_fields += NODE_OVERHEAD_FIELDS;
    }
  return node;
}

static QdLayout *
learn_layout (QdResolver *resolver, Recent *recent, const guint8 *packet)
{
  g_autoptr (GArray) questions = g_array_new (FALSE, FALSE, sizeof (QdQuestion));
  QdLayout *layout = qd_layout_build (resolver->dictionary, resolver->memory, packet, questions);
  Node *node = recent->root = get_node (resolver, resolver->roots, recent->key);

  if (layout->lacks_memory
      || !qd_headroom_take (BYTES_PER_FIELD
                            * ((gsize) layout->ops->len + layout->fields->len + questions->len
                               + LAYOUT_OVERHEAD_FIELDS)))
    resolver->stand_in = qd_layout_new_withheld (layout->apid);
  resolver->n_cached_fields += layout->fields->len + LAYOUT_OVERHEAD_FIELDS;
  for (guint i = 0; i < questions->len; i++)
    {
      node->question = g_array_index (questions, QdQuestion, i);
      if (node->children == NULL)
        node->children = g_hash_table_new (NULL, NULL);
      node = get_node (resolver, node->children, node->question.answer);
    }
  return node->layout = layout;
}

G_GNUC_NO_INLINE static QdLayout *
search (QdResolver *resolver, Recent *recent, guint key, const guint8 *packet)
{
  const Node *node;

  if (key != recent->key || recent->root == NULL)
    *recent = (Recent){ key, g_hash_table_lookup (resolver->roots, GUINT_TO_POINTER (key)) };
  for (node = recent->root; node != NULL && node->layout == NULL;)
    node = g_hash_table_lookup (
        node->children, GUINT_TO_POINTER ((guint) qd_question_answer (
                            &node->question, packet, resolver->dictionary, resolver->memory)));
  if (node != NULL)
    return node->layout;
  return resolver->stand_in != NULL ? resolver->stand_in : learn_layout (resolver, recent, packet);
}

QdLayout *
qd_resolver_find_layout (QdResolver *resolver, const guint8 *packet)
{
  const guint key = qd_read_be16 (packet) << 16 | qd_read_be16 (packet + 4);
  Recent *recent = &resolver->recent[qd_packet_get_apid (packet)];

  if (key == recent->key && recent->root != NULL && recent->root->layout != NULL)
    return recent->root->layout;
  return search (resolver, recent, key, packet);
}

gboolean
qd_resolver_lacks_memory (const QdResolver *resolver)
{
  return resolver->stand_in != NULL;
}

void
qd_resolver_trim (QdResolver *resolver)
{
  if (resolver->n_cached_fields <= resolver->max_cached_fields)
    return;
  g_hash_table_remove_all (resolver->roots);
  g_ptr_array_set_size (resolver->nodes, 0);
  memset (resolver->recent, 0, sizeof resolver->recent);
  resolver->n_cached_fields = 0;
}

QdResolver *
qd_resolver_new (const QdDictionary *dictionary, QdLastValues *memory, guint n_sharing)
{
  QdResolver *resolver = g_new0 (QdResolver, 1);

  resolver->dictionary = dictionary;
  resolver->memory = memory;
  resolver->max_cached_fields = MAX_CACHED_FIELDS / n_sharing;
  resolver->roots = g_hash_table_new (NULL, NULL);
  resolver->nodes = g_ptr_array_new_with_free_func (node_free);
  return resolver;
}

void
qd_resolver_free (QdResolver *resolver)
{
  g_hash_table_unref (resolver->roots);
  g_ptr_array_unref (resolver->nodes);
  g_clear_pointer (&resolver->stand_in, qd_layout_unref);
  g_free (resolver);
}

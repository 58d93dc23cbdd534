#include "qd-layout-cache.h"

#include "qd-memory-guard.h"

/* The caches start afresh when their layouts have this many fields, counting each layout and
 * each node as a few more. */
#define MAX_CACHED_FIELDS (1 << 20)
#define LAYOUT_OVERHEAD_FIELDS 16
#define NODE_OVERHEAD_FIELDS 4
#define BYTES_PER_FIELD 384

/* Packets with the same key that give the same results have the same layout. */
typedef struct
{
  QdLayout *layout; /* in a leaf */
  QdPacketTest test;
  GHashTable *children; /* by result */
} Node;

typedef struct
{
  guint key;
  Node *root;
} Recent;

struct _QdLayoutCache
{
  QdLayoutContext context;
  GHashTable *roots; /* by key: the primary header without its sequence control */
  GPtrArray *nodes;  /* owns them, since the tree can be too deep to free by recursion */
  gsize n_cached_fields, max_cached_fields;
  QdLayout *placeholder; /* for every new layout, once memory has run short */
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
get_node (QdLayoutCache *cache, GHashTable *nodes, guint key)
{
  Node *node = g_hash_table_lookup (nodes, GUINT_TO_POINTER (key));

  if (node == NULL)
    {
      g_hash_table_insert (nodes, GUINT_TO_POINTER (key), node = g_new0 (Node, 1));
      g_ptr_array_add (cache->nodes, node);
      cache->n_cached_fields += NODE_OVERHEAD_FIELDS;
    }
  return node;
}

static QdLayout *
build_and_cache (QdLayoutCache *cache, Recent *recent, const guint8 *packet)
{
  g_autoptr (GArray) tests = g_array_new (FALSE, FALSE, sizeof (QdPacketTest));
  QdLayout *layout = qd_layout_build (&cache->context, packet, tests);
  Node *node = recent->root = get_node (cache, cache->roots, recent->key);

  if (layout->lacks_memory
      || !qd_memory_guard_charge (BYTES_PER_FIELD
                                      * ((gsize) layout->ops->len + layout->fields->len + tests->len
                                         + LAYOUT_OVERHEAD_FIELDS),
                                  NULL))
    cache->placeholder = qd_layout_new (layout->apid, QD_WITHHELD_QUIETLY);
  cache->n_cached_fields += layout->fields->len + LAYOUT_OVERHEAD_FIELDS;
  for (guint i = 0; i < tests->len; i++)
    {
      node->test = g_array_index (tests, QdPacketTest, i);
      if (node->children == NULL)
        node->children = g_hash_table_new (NULL, NULL);
      node = get_node (cache, node->children, node->test.result);
    }
  return node->layout = layout;
}

G_GNUC_NO_INLINE static QdLayout *
search (QdLayoutCache *cache, Recent *recent, guint key, const guint8 *packet)
{
  const Node *node;

  if (key != recent->key || recent->root == NULL)
    *recent = (Recent){ key, g_hash_table_lookup (cache->roots, GUINT_TO_POINTER (key)) };
  for (node = recent->root; node != NULL && node->layout == NULL;)
    node = g_hash_table_lookup (node->children, GUINT_TO_POINTER ((guint) qd_packet_test_evaluate (
                                                    &node->test, packet, &cache->context)));
  if (node != NULL)
    return node->layout;
  return cache->placeholder != NULL ? cache->placeholder : build_and_cache (cache, recent, packet);
}

QdLayout *
qd_layout_cache_find (QdLayoutCache *cache, const guint8 *packet)
{
  const guint key = qd_read_be16 (packet) << 16 | qd_read_be16 (packet + 4);
  Recent *recent = &cache->recent[qd_packet_get_apid (packet)];

  if (key == recent->key && recent->root != NULL && recent->root->layout != NULL)
    return recent->root->layout;
  return search (cache, recent, key, packet);
}

gboolean
qd_layout_cache_lacks_memory (const QdLayoutCache *cache)
{
  return cache->placeholder != NULL;
}

void
qd_layout_cache_trim (QdLayoutCache *cache)
{
  if (cache->n_cached_fields <= cache->max_cached_fields)
    return;
  g_hash_table_remove_all (cache->roots);
  g_ptr_array_set_size (cache->nodes, 0);
  memset (cache->recent, 0, sizeof cache->recent);
  cache->n_cached_fields = 0;
}

QdLayoutCache *
qd_layout_cache_new (QdLayoutContext context, guint n_sharing)
{
  QdLayoutCache *cache = g_new0 (QdLayoutCache, 1);

  cache->context = context;
  cache->max_cached_fields = MAX_CACHED_FIELDS / n_sharing;
  cache->roots = g_hash_table_new (NULL, NULL);
  cache->nodes = g_ptr_array_new_with_free_func (node_free);
  return cache;
}

void
qd_layout_cache_free (QdLayoutCache *cache)
{
  g_hash_table_unref (cache->roots);
  g_ptr_array_unref (cache->nodes);
  g_clear_pointer (&cache->placeholder, qd_layout_unref);
  g_free (cache);
}

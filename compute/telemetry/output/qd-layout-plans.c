#include "qd-layout-plans.h"

#include "qd-memory-guard.h"

#include <omp.h>

/* A thread whose plans outgrow this starts afresh. */
#define MAX_BYTES (2 << 20)
#define BYTES_BESIDE_ITEMS 128

typedef struct
{
  GHashTable *by_id;
  gsize size;
} Cache;

struct _QdLayoutPlans
{
  QdPlanFunc make_plan;
  gconstpointer data;
  guint item_size;
  int threads;
  Cache *caches;
};

QdLayoutPlans *
qd_layout_plans_new (QdPlanFunc make_plan, gconstpointer data, guint item_size, int threads)
{
  const QdLayoutPlans plans = { make_plan, data, item_size, threads, g_new0 (Cache, threads) };

  for (int i = 0; i < threads; i++)
    plans.caches[i].by_id =
        g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  return g_memdup2 (&plans, sizeof plans);
}

void
qd_layout_plans_free (QdLayoutPlans *plans)
{
  for (int i = 0; i < plans->threads; i++)
    g_hash_table_unref (plans->caches[i].by_id);
  g_free (plans->caches);
  g_free (plans);
}

const GArray *
qd_layout_plans_get (QdLayoutPlans *plans, const QdLayout *layout)
{
  Cache *cache = &plans->caches[omp_get_thread_num ()];
  GArray *plan = g_hash_table_lookup (cache->by_id, GSIZE_TO_POINTER (layout->id));

  if (plan != NULL)
    return plan;
  if (cache->size > MAX_BYTES)
    {
      g_hash_table_remove_all (cache->by_id);
      cache->size = 0;
    }
  /* Three items a field, in an array that doubles. */
  if (!qd_memory_guard_charge ((gsize) 6 * layout->fields->len * plans->item_size, NULL))
    return NULL;

  plan = g_array_new (FALSE, FALSE, plans->item_size);
  plans->make_plan (plans->data, layout, plan);
  g_hash_table_insert (cache->by_id, GSIZE_TO_POINTER (layout->id), plan);
  cache->size += (gsize) plan->len * plans->item_size + BYTES_BESIDE_ITEMS;
  return plan;
}

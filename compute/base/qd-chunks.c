#include "qd-chunks.h"

#include <stdatomic.h>

#define MIN_CHUNK_ITEMS 8192
#define MIN_CHUNK_BYTES (128 << 10)

/* Most searches end at once, so the first step is taken before other threads are woken. */
#define SEARCH_STEP 512

/* So many slots of a hash table are fetched from memory at once. */
#define FETCH_AHEAD 16

#define GOLDEN_RATIO_BITS 0x9E3779B97F4A7C15U

/* All threads or one, because OpenMP ends threads when a team shrinks. */
QdChunks
qd_chunks_cut (gsize n_items, int threads)
{
  const guint n = CLAMP (n_items / MIN_CHUNK_ITEMS, 1, QD_MAX_CHUNKS);

  return (QdChunks){ n_items, n, n > 1 ? threads : 1 };
}

guint
qd_chunks_cut_lines (const char *text, gsize size, int threads, gsize cuts[QD_MAX_CHUNKS + 1])
{
  const gsize least = threads > 1 ? MAX (qd_div_up (size, QD_MAX_CHUNKS), MIN_CHUNK_BYTES) : size;
  guint n = 0;

  cuts[0] = 0;
  do
    {
      const gsize from = cuts[n] + least;
      const char *line_end = from < size ? memchr (text + from, '\n', size - from) : NULL;

      cuts[++n] = line_end != NULL ? (gsize) (line_end + 1 - text) : size;
    }
  while (cuts[n] < size);
  return n;
}

gsize
qd_find_first (gsize first,
               gsize end,
               int threads,
               gboolean (*test) (gconstpointer data, gsize item),
               gconstpointer data)
{
  atomic_size_t next = MIN (first + SEARCH_STEP, end), found = end;

  for (gsize item = first; item < next; item++)
    if (test (data, item))
      return item;

#pragma omp parallel num_threads(qd_chunks_cut(end - first, threads).threads)
  for (gsize start; (start = atomic_fetch_add (&next, SEARCH_STEP)) < found;)
    for (gsize item = start; item < MIN (start + SEARCH_STEP, end); item++)
      if (test (data, item))
        {
          for (gsize held = found; item < held;)
            atomic_compare_exchange_weak (&found, &held, item);
          break;
        }
  return found;
}

/* A hash table that all threads fill at once. A slot holds 0, or one more than the first item so
 * far of some group. */
typedef struct
{
  QdEquality equality;
  gconstpointer data;
  atomic_uint *slots;
  gsize n_slots;
} Groups;

static guint
find_home (const Groups *groups, guint item)
{
  const guint64 hash = groups->equality.hash (groups->data, item);

  return ((hash ^ hash >> 32) * GOLDEN_RATIO_BITS >> 32) * groups->n_slots >> 32;
}

/* Returns the slot of the item's group, which is @slot or a later one. */
static guint
join_group (const Groups *groups, guint item, guint slot)
{
  for (;; slot = slot + 1 < groups->n_slots ? slot + 1 : 0)
    {
      guint held = groups->slots[slot];

      if (held == 0 && atomic_compare_exchange_strong (&groups->slots[slot], &held, item + 1))
        return slot;
      if (groups->equality.equal (groups->data, item, held - 1))
        {
          while (item + 1 < held
                 && !atomic_compare_exchange_weak (&groups->slots[slot], &held, item + 1))
            continue;
          return slot;
        }
    }
}

guint
qd_find_repeats (guint n, int threads, QdEquality equality, gconstpointer data, guint *firsts)
{
  g_autofree atomic_uint *slots = g_new (atomic_uint, 2 * (gsize) n);
  const Groups groups = { equality, data, slots, 2 * (gsize) n };
  guint n_repeats = 0;

  threads = qd_chunks_cut (n, threads).threads;
#pragma omp parallel for num_threads(threads)
  for (gsize item = 0; item < n; item++)
    {
      atomic_init (&slots[2 * item], 0);
      atomic_init (&slots[2 * item + 1], 0);
      firsts[item] = find_home (&groups, item);
    }

#pragma omp parallel for num_threads(threads)
  for (guint start = 0; start < n; start += FETCH_AHEAD)
    {
      const guint end = MIN (start + FETCH_AHEAD, n);

      for (guint item = start; item < end; item++)
        __builtin_prefetch (&slots[firsts[item]], 1);
      for (guint item = start; item < end; item++)
        firsts[item] = join_group (&groups, item, firsts[item]);
    }

#pragma omp parallel for num_threads(threads) reduction(+ : n_repeats)
  for (guint item = 0; item < n; item++)
    {
      firsts[item] = slots[firsts[item]] - 1;
      n_repeats += firsts[item] != item;
    }
  return n_repeats;
}

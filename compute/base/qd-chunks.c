#include "qd-chunks.h"

#include <stdatomic.h>

#define MIN_CHUNK_ITEMS 2048
#define MIN_CHUNK_BYTES (128 << 10)

/* On a busy machine, each pass that is shared can wait some milliseconds for a thread. */
#define MIN_SHARED_ITEMS 12000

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

  return (QdChunks){ n_items, n, n_items >= MIN_SHARED_ITEMS ? threads : 1 };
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

/* A hash table that all threads fill at once. The low bits of a slot hold one more than the first
 * item so far of some group, and the rest of its bits come from the hash. An empty slot is 0. */
typedef struct
{
  QdEquality equality;
  gconstpointer data;
  atomic_uint *slots;
  gsize n_slots;
  guint item_bits, item_mask;
} Groups;

static guint
hash_item (const Groups *groups, guint item)
{
  const guint64 hash = groups->equality.hash (groups->data, item);

  return (hash ^ hash >> 32) * GOLDEN_RATIO_BITS >> 32;
}

static guint
find_home (const Groups *groups, guint hash)
{
  return (guint64) hash * groups->n_slots >> 32;
}

/* Returns the slot of the item's group. */
static guint
join_group (const Groups *groups, guint item, guint hash)
{
  const guint own = hash << groups->item_bits | (item + 1);

  for (guint slot = find_home (groups, hash);; slot = slot + 1 < groups->n_slots ? slot + 1 : 0)
    {
      guint held = groups->slots[slot];

      if (held == 0 && atomic_compare_exchange_strong (&groups->slots[slot], &held, own))
        return slot;
      if ((held ^ own) <= groups->item_mask
          && groups->equality.equal (groups->data, item, (held & groups->item_mask) - 1))
        {
          while (own < held && !atomic_compare_exchange_weak (&groups->slots[slot], &held, own))
            continue;
          return slot;
        }
    }
}

/* Until the end, @firsts hold first the hashes and then the slots. */
guint
qd_find_repeats (guint n, int threads, QdEquality equality, gconstpointer data, guint *firsts)
{
  g_autofree atomic_uint *slots = g_new (atomic_uint, 2 * (gsize) n);
  const guint bits = g_bit_storage (n);
  const Groups groups = { equality, data, slots, 2 * (gsize) n, bits, (1U << bits) - 1 };
  guint n_repeats = 0;

  threads = qd_chunks_cut (n, threads).threads;
#pragma omp parallel for num_threads(threads)
  for (gsize item = 0; item < n; item++)
    {
      atomic_init (&slots[2 * item], 0);
      atomic_init (&slots[2 * item + 1], 0);
      firsts[item] = hash_item (&groups, item);
    }

#pragma omp parallel for num_threads(threads)
  for (guint start = 0; start < n; start += FETCH_AHEAD)
    {
      const guint end = MIN (start + FETCH_AHEAD, n);

      for (guint item = start; item < end; item++)
        __builtin_prefetch (&slots[find_home (&groups, firsts[item])], 1);
      for (guint item = start; item < end; item++)
        firsts[item] = join_group (&groups, item, firsts[item]);
    }

#pragma omp parallel for num_threads(threads) reduction(+ : n_repeats)
  for (guint item = 0; item < n; item++)
    {
      firsts[item] = (slots[firsts[item]] & groups.item_mask) - 1;
      n_repeats += firsts[item] != item;
    }
  return n_repeats;
}

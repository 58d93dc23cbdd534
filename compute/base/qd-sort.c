/* A radix sort from the highest bit in which the values differ. It compares next to nothing, so no
 * branch is mispredicted, and the buckets of its first round can go to different threads. */

#include "qd-sort.h"

#include "qd-chunks.h"

#define MAX_INSERTED 32
#define MAX_BUCKET_BITS 10
#define MAX_BUCKETS (1 << MAX_BUCKET_BITS)

typedef guint Counts[MAX_BUCKETS];

/* The keys from @low to @high, in buckets of 2^shift. */
typedef struct
{
  guint64 low, high;
  guint shift, n_buckets;
} Keys;

/* An integer that orders as @value does. */
static guint64
get_key (double value)
{
  guint64 bits;

  memcpy (&bits, &value, sizeof bits);
  return bits ^ (-(bits >> 63) | (guint64) 1 << 63);
}

static Keys
find_keys (const double *values, QdChunk chunk)
{
  Keys keys = { G_MAXUINT64, 0 };

  for (gsize i = chunk.first; i < chunk.end; i++)
    {
      keys.low = MIN (keys.low, get_key (values[i]));
      keys.high = MAX (keys.high, get_key (values[i]));
    }
  return keys;
}

static Keys
choose_buckets (Keys keys, gsize n)
{
  const guint bits = MIN (g_bit_storage (n), MAX_BUCKET_BITS);

  while ((keys.high - keys.low) >> keys.shift >> bits > 0)
    keys.shift++;
  keys.n_buckets = ((keys.high - keys.low) >> keys.shift) + 1;
  return keys;
}

static void
count_values (const double *values, QdChunk chunk, Keys keys, guint *counts)
{
  memset (counts, 0, keys.n_buckets * sizeof *counts);
  for (gsize i = chunk.first; i < chunk.end; i++)
    counts[(get_key (values[i]) - keys.low) >> keys.shift]++;
}

/* Turns each chunk's counts into where its values go. */
static void
place_buckets (Counts *counts, guint n_chunks, Keys keys)
{
  for (guint bucket = 0, next = 0; bucket < keys.n_buckets; bucket++)
    for (guint chunk = 0; chunk < n_chunks; chunk++)
      {
        const guint count = counts[chunk][bucket];

        counts[chunk][bucket] = next;
        next += count;
      }
}

static void
move_values (const double *values, QdChunk chunk, Keys keys, guint *next, double *to)
{
  for (gsize i = chunk.first; i < chunk.end; i++)
    to[next[(get_key (values[i]) - keys.low) >> keys.shift]++] = values[i];
}

/* An insertion sort. @to may be @from. */
static void
insert_values (const double *from, double *to, gsize n)
{
  for (gsize i = 0; i < n; i++)
    {
      const double value = from[i];
      gsize place = i;

      for (; place > 0 && to[place - 1] > value; place--)
        to[place] = to[place - 1];
      to[place] = value;
    }
}

/* Large buckets are sorted in the same way, and one insertion sort finishes all the small ones. */
static void
sort_alone (double *values, double *spare, gsize n)
{
  const QdChunk all = { 0, n };
  Counts ends;
  Keys keys;

  if (n <= MAX_INSERTED)
    {
      insert_values (values, values, n);
      return;
    }
  keys = choose_buckets (find_keys (values, all), n);
  if (keys.low == keys.high)
    return;

  count_values (values, all, keys, ends);
  place_buckets (&ends, 1, keys);
  move_values (values, all, keys, ends, spare);
  for (guint bucket = 0, first = 0; bucket < keys.n_buckets; first = ends[bucket++])
    if (ends[bucket] - first > MAX_INSERTED)
      sort_alone (spare + first, values + first, ends[bucket] - first);
  insert_values (spare, values, n);
}

void
qd_sort_doubles (double *values, gsize n)
{
  g_autofree double *spare = g_new (double, n);

  sort_alone (values, spare, n);
}

/* The first round, with a chunk for each thread. It leaves the buckets in @spare, and returns their
 * keys and, in the last of @counts, their ends. */
static Keys
fill_buckets (const double *values, double *spare, QdChunks chunks, Counts *counts)
{
  Keys keys[QD_MAX_CHUNKS], all = { G_MAXUINT64, 0 };

#pragma omp parallel for num_threads(chunks.threads)
  for (guint i = 0; i < chunks.n; i++)
    keys[i] = find_keys (values, qd_chunks_get (chunks, i));
  for (guint i = 0; i < chunks.n; i++)
    all = (Keys){ MIN (all.low, keys[i].low), MAX (all.high, keys[i].high) };
  all = choose_buckets (all, chunks.n_items);

#pragma omp parallel for num_threads(chunks.threads)
  for (guint i = 0; i < chunks.n; i++)
    count_values (values, qd_chunks_get (chunks, i), all, counts[i]);
  place_buckets (counts, chunks.n, all);
#pragma omp parallel for num_threads(chunks.threads)
  for (guint i = 0; i < chunks.n; i++)
    move_values (values, qd_chunks_get (chunks, i), all, counts[i], spare);
  return all;
}

/* A bucket of more than @share values would hold up the other threads, so all work on it. */
static void
sort_together (double *values, double *spare, gsize n, gsize share, int threads)
{
  const QdChunks chunks = { n, MIN (threads, QD_MAX_CHUNKS), threads };
  g_autofree Counts *counts = g_new (Counts, chunks.n);
  const Keys keys = fill_buckets (values, spare, chunks, counts);
  const guint *ends = counts[chunks.n - 1];

  if (keys.low == keys.high)
    return;

  for (guint bucket = 0, first = 0; bucket < keys.n_buckets; first = ends[bucket++])
    if (ends[bucket] - first > share)
      sort_together (spare + first, values + first, ends[bucket] - first, share, threads);

#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (guint bucket = 0; bucket < keys.n_buckets; bucket++)
    {
      const guint first = bucket > 0 ? ends[bucket - 1] : 0, count = ends[bucket] - first;

      if (count <= share)
        sort_alone (spare + first, values + first, count);
      memcpy (values + first, spare + first, count * sizeof *values);
    }
}

void
qd_sort_many_doubles (double *values, double *spare, gsize n, int threads)
{
  if (qd_chunks_cut (n, threads).threads > 1)
    sort_together (values, spare, n, n / threads, threads);
  else
    sort_alone (values, spare, n);
}

/* Hoare's selection. The pivots are scattered, so that no common order of the values is slow. */
double
qd_quantile (double *values, gsize n, double fraction)
{
  const gssize wanted = lround (fraction * (n - 1));
  guint64 scatter = 0;

  for (gssize first = 0, last = n - 1; first < last;)
    {
      const double pivot =
          values[first + ((scatter += 0x9E3779B97F4A7C15) >> 16) % (last - first + 1)];
      gssize low = first, high = last;

      while (low <= high)
        if (values[low] < pivot)
          low++;
        else if (values[high] > pivot)
          high--;
        else
          {
            const double swapped = values[low];

            values[low++] = values[high];
            values[high--] = swapped;
          }
      first = high < wanted ? low : first;
      last = wanted < low ? high : last;
    }
  return values[wanted];
}

/* Passes over many small items, such as a table's rows, on many threads. */

#pragma once

#include "qd-base.h"

#define QD_MAX_CHUNKS 128

/* Items cut into runs. The cuts do not depend on the threads, so neither does a result that is
 * made of a part for each chunk. */
typedef struct
{
  gsize n_items;
  guint n;
  int threads; /* 1 if the items are too few to share */
} QdChunks;

typedef struct
{
  gsize first, end;
} QdChunk;

QdChunks qd_chunks_cut (gsize n_items, int threads);

static inline QdChunk
qd_chunks_get (QdChunks chunks, guint number)
{
  return (QdChunk){ chunks.n_items * number / chunks.n, chunks.n_items * (number + 1) / chunks.n };
}

/* Cuts @text into chunks of whole lines, and returns their number. Chunk i runs from @cuts[i] to
 * @cuts[i + 1]. One thread gets one chunk. */
guint
qd_chunks_cut_lines (const char *text, gsize size, int threads, gsize cuts[QD_MAX_CHUNKS + 1]);

/* The first item from @first on that passes @test, or @end. Later items may be tested too. */
gsize qd_find_first (gsize first,
                     gsize end,
                     int threads,
                     gboolean (*test) (gconstpointer data, gsize item),
                     gconstpointer data);

typedef struct
{
  guint64 (*hash) (gconstpointer data, guint item);
  gboolean (*equal) (gconstpointer data, guint item, guint other);
} QdEquality;

/* Sets each of @firsts to the first of the @n items that equals it, and returns how many repeat an
 * earlier one. It takes 8 bytes an item meanwhile. */
guint
qd_find_repeats (guint n, int threads, QdEquality equality, gconstpointer data, guint *firsts);

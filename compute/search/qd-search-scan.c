/* A document goes by in chunks. The lanes count each block's matches and line feeds; then this
 * thread walks the counts, and looks again only into the blocks whose matches it must tell apart.
 */

#include "qd-search-dsp.h"
#include "qd-search.h"

#define CHUNK_BLOCKS 2048
#define TILE_BLOCKS 64
#define PIECE_BLOCKS 256 /* copied to a device at a time */
#define STREAMS 3
#define PAIR_SAMPLE_BYTES 16384
#define MAX_PARTNERS 12
#define MAX_RESIDENT_BYTES ((gsize) 3 << 30)

enum
{
  SLOT_TEXT, /* these three for each stream */
  SLOT_PATTERN = SLOT_TEXT + STREAMS,
  SLOT_COUNTS = SLOT_PATTERN + STREAMS,
  SLOT_RESIDENT = SLOT_COUNTS + STREAMS,
};

const QdProgram qd_search_program = { "search" };

typedef struct
{
  const QdSearchParams *params;
  QdSearchResult *result;
  const QdDocument *document;
  const guint8 *pattern;
  QdSearchPlan plan;
  gboolean is_resident;
  gboolean counts_are_final; /* every place with the pattern's bytes is a match */

  gsize first_block; /* of the chunk */
  QdSearchCounts *counts;

  QdPlace place;
  gsize next_free; /* the end of the last match */
} Scan;

static gboolean
can_overlap_itself (const guint8 *pattern, gsize length, guint unit)
{
  for (gsize shift = unit; shift < length; shift += unit)
    if (memcmp (pattern, pattern + shift, length - shift) == 0)
      return TRUE;
  return FALSE;
}

/* How often the start of the document has two of the pattern's bytes at their distance. */
static guint
count_pairs (const QdDocument *document, const guint8 *pattern, guint one, guint other)
{
  const gsize sample =
      MIN ((document->size - MIN (document->size, MAX (one, other))) / 1024, PAIR_SAMPLE_BYTES);
  guint count = 0;

#pragma omp simd reduction(+ : count)
  for (gsize i = 0; i < sample; i++)
    count +=
        (document->data[i + one] == pattern[one]) & (document->data[i + other] == pattern[other]);
  return count;
}

/* The rarest byte, and as its partner the one that is seen with it least: rare letters keep
 * company. */
static QdSearchPlan
make_plan (const QdDocument *document, const guint8 *pattern, gsize length)
{
  QdSearchPlan plan = { length, qd_document_get_unit (document),
                        document->charset.kind == QD_CHARSET_UTF16BE ? '\n' << 8 : '\n' };
  const guint *frequencies = document->frequencies;
  guint64 least = G_MAXUINT64;

  for (guint i = 0; i < length; i++)
    if (frequencies[pattern[i]] < frequencies[pattern[plan.rare[0]]])
      plan.rare[0] = i;
  for (guint i = 0; i < length; i += 1 + length / MAX_PARTNERS)
    {
      const guint64 score = (guint64) count_pairs (document, pattern, plan.rare[0], i) << 32
                            | frequencies[pattern[i]];

      if (i != plan.rare[0] && score < least)
        {
          least = score;
          plan.rare[1] = i;
        }
    }
  return plan;
}

static gsize
get_offset (const Scan *scan, gsize block)
{
  return MIN ((scan->first_block + block) * QD_SEARCH_BLOCK, scan->document->size);
}

static QdSearchCounts
scan_block (const Scan *scan, QdCpuLevel level, gsize block, guint16 *starts)
{
  const gsize offset = get_offset (scan, block);

  return qd_search_dsp (level)->scan (scan->plan, scan->pattern, scan->document->data + offset,
                                      scan->document->size - offset, starts);
}

static void
scan_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const Scan *scan = data;
  const gsize offset = get_offset (scan, tile.first);

  qd_search_dsp (level)->count (scan->plan, scan->pattern, scan->document->data + offset,
                                scan->document->size - offset, tile.count,
                                scan->counts + tile.first);
}

static gboolean
run_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  return qd_cpu_lane_loop (lane, &(QdLoop){ scan_tile, TILE_BLOCKS, 0, 1 }, data, range, error);
}

/* @text has @size bytes, and the blocks to scan from its block @first on. */
static void
queue_scan (const Scan *scan,
            QdQueue *queue,
            QdBuffer *text,
            gsize size,
            gsize first,
            QdRange blocks,
            guint stream)
{
  QdBuffer *pattern =
      qd_queue_send (queue, SLOT_PATTERN + stream, 0, scan->pattern, scan->plan.length);
  QdBuffer *counts =
      qd_queue_buffer (queue, SLOT_COUNTS + stream, blocks.count * sizeof (QdSearchCounts));

  qd_queue_launch (queue, "qd_search_scan",
                   QD_LAUNCH_1D (blocks.count * QD_SEARCH_GROUP, QD_SEARCH_GROUP),
                   QD_ARGS (QD_BUF (text), QD_U32 (size), QD_U32 (first), QD_BUF (pattern),
                            QD_STRUCT (scan->plan), QD_BUF (counts)));
  qd_queue_download (queue, counts, 0, scan->counts + blocks.first,
                     blocks.count * sizeof (QdSearchCounts));
}

static gboolean
run_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  const Scan *scan = data;
  const QdDocument *document = scan->document;

  if (scan->is_resident
      && document->size < qd_device_get_info (qd_queue_get_device (queue))->memory_bytes / 4)
    {
      queue_scan (
          scan, queue,
          qd_queue_send (queue, SLOT_RESIDENT, document->stamp, document->data, document->size),
          document->size, range.first, range, 0);
      return qd_queue_wait (queue, error);
    }

  for (gsize done = 0; done < range.count; done += PIECE_BLOCKS)
    {
      const QdRange piece = { range.first + done, MIN (PIECE_BLOCKS, range.count - done) };
      const guint stream = done / PIECE_BLOCKS % STREAMS;
      const gsize offset = get_offset (scan, piece.first);
      const gsize size =
          MIN (document->size - offset, piece.count * QD_SEARCH_BLOCK + scan->plan.length + 8);

      qd_queue_use_stream (queue, stream);
      queue_scan (scan, queue,
                  qd_queue_send (queue, SLOT_TEXT + stream, 0, document->data + offset, size), size,
                  0, piece, stream);
    }
  return qd_queue_wait (queue, error);
}

static gboolean
wants_places (const Scan *scan)
{
  return !scan->params->count_only
         && (scan->params->found != NULL || scan->result->matches->len < QD_MAX_LISTED_MATCHES);
}

/* Whether a match in multi-byte text starts on a character is known only by reading up to it. */
static gboolean
needs_places (const Scan *scan)
{
  return wants_places (scan) || scan->document->charset.kind == QD_CHARSET_MULTI_BYTE;
}

/* Brings the place to the start of @block, or a character further. */
static void
skip_to_block (Scan *scan, gsize block)
{
  const gsize next = qd_div_up (scan->place.offset, QD_SEARCH_BLOCK) - scan->first_block;
  gsize line_feeds = 0;

  qd_document_advance (scan->document, &scan->place, get_offset (scan, MIN (next, block)));
  for (gsize skipped = next; skipped < block; skipped++)
    line_feeds += scan->counts[skipped].line_feeds;
  qd_document_skip (scan->document, &scan->place, get_offset (scan, block), line_feeds);
}

static void
take_match (Scan *scan, gsize offset)
{
  if (offset < scan->next_free)
    return;
  if (needs_places (scan))
    {
      qd_document_advance (scan->document, &scan->place, offset);
      if (scan->place.offset != offset)
        return;
    }

  scan->next_free = offset + scan->plan.length;
  scan->result->count++;
  if (wants_places (scan) && scan->params->found != NULL)
    scan->params->found (scan->result, &scan->place, scan->params->found_data);
  else if (wants_places (scan))
    g_array_append_val (scan->result->matches, scan->place);
}

static gboolean
collect (Scan *scan, gsize n_blocks, QdJob *job, GError **error)
{
  guint16 starts[QD_SEARCH_BLOCK];

  for (gsize block = 0; block < n_blocks; block++)
    if (scan->counts_are_final && !needs_places (scan))
      scan->result->count += scan->counts[block].matches;
    else if (scan->counts[block].matches > 0)
      {
        const guint n = scan_block (scan, qd_job_get_cpu_level (job), block, starts).matches;

        if (qd_job_check_cancelled (job, error))
          return FALSE;
        if (needs_places (scan))
          skip_to_block (scan, block);
        for (guint i = 0; i < n; i++)
          take_match (scan, get_offset (scan, block) + starts[i]);
      }

  if (needs_places (scan) && get_offset (scan, n_blocks) < scan->document->size)
    skip_to_block (scan, n_blocks);
  return TRUE;
}

gboolean
qd_search_scan (QdSearchResult *result,
                GBytes *pattern,
                const QdSearchParams *params,
                QdJob *job,
                GError **error)
{
  const QdDocument *document = result->document;
  const gboolean is_resident = params->is_resident && document->size <= MAX_RESIDENT_BYTES;
  const gsize n_blocks = qd_div_up (document->size, QD_SEARCH_BLOCK),
              chunk = is_resident ? MAX (n_blocks, 1) : CHUNK_BLOCKS;
  qd_automemory QdSearchCounts *counts = qd_job_alloc (job, chunk, sizeof *counts, error);
  Scan scan = { params,
                result,
                document,
                g_bytes_get_data (pattern, &result->pattern_bytes),
                .is_resident = is_resident,
                .counts = counts,
                .place = { document->start, 1, 1 },
                .next_free = document->start };

  if (counts == NULL)
    return FALSE;

  scan.plan = make_plan (document, scan.pattern, result->pattern_bytes);
  scan.counts_are_final =
      !can_overlap_itself (scan.pattern, scan.plan.length, scan.plan.unit)
      && (document->start == 0
          || memcmp (scan.pattern, document->data, MIN (document->start, scan.plan.length)) != 0);

  for (; scan.first_block < n_blocks; scan.first_block += chunk)
    {
      const gsize count = MIN (chunk, n_blocks - scan.first_block),
                  bytes = get_offset (&scan, count) - get_offset (&scan, 0);
      const QdWork work = {
        .name = is_resident ? "resident search" : "search",
        .n_units = count,
        .grain = 1,
        .cpu_ns = 0.08 * bytes,
        .bus_bytes = is_resident           ? 0
                     : document->is_mapped ? 3 * bytes
                                           : bytes, /* a mapping is not pinned */
        .progress = (double) count / n_blocks,
        .run_cpu = run_cpu,
        .run_device = run_device,
      };

      if (!qd_job_run (job, &work, &scan, error) || !collect (&scan, count, job, error))
        return FALSE;
      if (!is_resident)
        qd_document_forget (document, get_offset (&scan, 0), bytes);
    }
  return TRUE;
}

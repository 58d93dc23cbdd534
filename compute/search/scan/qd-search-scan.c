/* A document is scanned in chunks of blocks, in two steps. First the lanes count each block's
 * matches and line feeds. Then this thread goes through the counts, and scans a block again only if
 * it needs the positions of its matches. A file that is not in memory is read in both steps. */

#include "qd-search-scan.h"

#include "qd-mapping.h"
#include "qd-search-dsp.h"

#define CHUNK_BLOCKS 2048
#define TILE_BLOCKS 64
#define READ_BLOCKS 16   /* read from a file at a time */
#define PIECE_BLOCKS 256 /* copied to a device at a time */
#define STREAMS 3
#define PAIR_SAMPLE_BYTES 16384
#define MAX_PARTNERS 12
/* A kernel reads this far beyond its blocks. */
#define OVERLAP_BYTES (2 * QD_MAX_PATTERN_BYTES + 8)
#define EXCERPT_BYTES (READ_BLOCKS * QD_SEARCH_BLOCK + OVERLAP_BYTES + 2 * QD_EXCERPT_MARGIN)
#define QUOTE_CHUNK_BYTES (16 << 10)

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
  const QdSearchQuery *query;
  QdSearchResult *result;
  const QdDocument *document;
  const guint8 *text; /* all of it, or NULL where the file is read as the scan goes */
  const guint8 *pattern;
  QdSearchPlan plan;
  gboolean is_resident;
  gboolean counts_are_final; /* every place with the pattern's bytes is a match */

  gsize first_block; /* of the chunk */
  QdSearchCounts *counts;
  QdMapping mapping; /* of the CPU's range */

  QdExcerpt excerpt;
  guint8 *excerpt_buffer;    /* without a text */
  guint64 line;              /* at the start of the block that is being collected */
  QdTextPosition last_break; /* the start of the last block before it that has line feeds */
  guint n_last_breaks;       /* how many those are */
  QdTextPosition position;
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
  const guint8 *head = g_bytes_get_data (document->head, NULL);
  guint count = 0;

#pragma omp simd reduction(+ : count)
  for (gsize i = 0; i < sample; i++)
    count += (head[i + one] == pattern[one]) & (head[i + other] == pattern[other]);
  return count;
}

/* The kernels test two bytes of the pattern first: the rarest, and the one that occurs with it
 * least often. The two rarest would be a poor pair, as rare letters tend to occur together. */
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

/* The bytes that a kernel needs for @blocks. */
static gsize
measure_blocks (const Scan *scan, QdRange blocks)
{
  return MIN (scan->document->size - get_offset (scan, blocks.first),
              blocks.count * QD_SEARCH_BLOCK + scan->plan.length + 8);
}

typedef struct
{
  const Scan *scan;
  QdCpuLevel level;
  QdRange blocks;
} Tile;

static void
count_tile (const guint8 *text, gpointer data)
{
  const Tile *tile = data;
  const Scan *scan = tile->scan;

  qd_search_dsp (tile->level)
      ->count (scan->plan, scan->pattern, text, measure_blocks (scan, tile->blocks),
               tile->blocks.count, scan->counts + tile->blocks.first);
}

static void
scan_tile (gpointer data, QdCpuLevel level, QdRange blocks, gpointer scratch)
{
  const Scan *scan = data;
  const gsize offset = get_offset (scan, blocks.first), size = measure_blocks (scan, blocks);
  QdInput *input = scan->document->input;
  Tile tile = { scan, level, blocks };

  if (scan->text != NULL)
    count_tile (scan->text + offset, &tile);
  else if (!qd_mapping_visit (&scan->mapping, offset, count_tile, &tile)
           && qd_input_read (input, offset, scratch, size))
    count_tile (scratch, &tile);
}

/* Copying a file out of the system's cache would take longer than scanning it. */
static gboolean
run_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  Scan *scan = data;
  QdLoop loop = { scan_tile, TILE_BLOCKS, 0, 1 };
  gboolean done;

  if (scan->text == NULL)
    {
      scan->mapping =
          qd_mapping_open (qd_input_get_descriptor (scan->document->input),
                           get_offset (scan, range.first), measure_blocks (scan, range));
      loop.scratch_bytes = TILE_BLOCKS * QD_SEARCH_BLOCK + OVERLAP_BYTES;
    }
  done = qd_cpu_lane_loop (lane, &loop, data, range, error);
  qd_mapping_clear (&scan->mapping);
  return done;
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
  const gsize room = qd_queue_get_room (queue), first = get_offset (scan, range.first);
  /* One block's room is for the overlap, the pattern and the counts. */
  const gsize piece_blocks = CLAMP (room / STREAMS / QD_SEARCH_BLOCK, 2, PIECE_BLOCKS + 1) - 1;
  qd_automemory guint8 *staging = NULL;
  gsize n_staged = 0;

  if (scan->is_resident && document->size + range.count * sizeof (QdSearchCounts) <= room)
    {
      queue_scan (scan, queue,
                  qd_queue_send (queue, SLOT_RESIDENT, document->stamp, scan->text, document->size),
                  document->size, range.first, range, 0);
      return qd_queue_wait (queue, error);
    }

  if (scan->text == NULL
      && (staging =
              qd_memory_new (measure_blocks (scan, range), qd_queue_get_device (queue), error))
             == NULL)
    return FALSE;
  for (gsize done = 0; done < range.count; done += piece_blocks)
    {
      const QdRange piece = { range.first + done, MIN (piece_blocks, range.count - done) };
      const guint stream = done / piece_blocks % STREAMS;
      const gsize start = done * QD_SEARCH_BLOCK, size = measure_blocks (scan, piece);
      const guint8 *text = staging != NULL ? staging : scan->text + first;

      if (staging != NULL
          && !qd_input_read (document->input, first + n_staged, staging + n_staged,
                             start + size - n_staged))
        break;
      n_staged = start + size;
      qd_queue_use_stream (queue, stream);
      queue_scan (scan, queue, qd_queue_send (queue, SLOT_TEXT + stream, 0, text + start, size),
                  size, 0, piece, stream);
    }
  return qd_queue_wait (queue, error);
}

static gboolean
wants_positions (const Scan *scan)
{
  return !scan->query->count_only
         && (scan->query->found != NULL || scan->result->matches->len < QD_MAX_LISTED_MATCHES);
}

/* Whether a match in multi-byte text starts on a character is known only by reading up to it. */
static gboolean
needs_positions (const Scan *scan)
{
  return wants_positions (scan) || scan->document->charset.kind == QD_CHARSET_MULTI_BYTE;
}

/* Reads the bytes from @from to @to into the excerpt, and on to @wanted if there is room. */
static gboolean
load_excerpt (Scan *scan, gsize from, gsize to, gsize wanted, GError **error)
{
  const QdDocument *document = scan->document;
  const gsize start = from - MIN (from, QD_EXCERPT_MARGIN),
              after = scan->plan.length + QD_EXCERPT_MARGIN;
  QdExcerpt *excerpt = &scan->excerpt;

  if (excerpt->start <= start && MIN (to + after, document->size) <= excerpt->end)
    return TRUE;
  *excerpt = (QdExcerpt){ document, scan->excerpt_buffer, start,
                          MIN (MIN (wanted + after, start + EXCERPT_BYTES), document->size) };
  qd_input_read (document->input, start, scan->excerpt_buffer, excerpt->end - start);
  return qd_document_check (document, error);
}

/* Brings the position to @offset, the start of a block, or a character further. Only the last line
 * before it has to be read. */
static gboolean
skip_to_block (Scan *scan, gsize offset, gsize wanted, QdJob *job, GError **error)
{
  QdTextPosition *position = &scan->position;

  if (scan->last_break.offset > position->offset)
    {
      const gsize end = scan->last_break.offset + QD_SEARCH_BLOCK;

      *position = scan->last_break;
      if (!load_excerpt (scan, position->offset, end, wanted, error))
        return FALSE;
      qd_excerpt_skip (&scan->excerpt, position, end, scan->n_last_breaks);
    }
  while (position->offset < offset)
    {
      const gsize end = MIN (offset, position->offset + (gsize) READ_BLOCKS * QD_SEARCH_BLOCK);

      if (qd_job_check_cancelled (job, error)
          || !load_excerpt (scan, position->offset, end, wanted, error))
        return FALSE;
      qd_excerpt_advance (&scan->excerpt, position, end);
    }
  return TRUE;
}

static void
list_match (Scan *scan)
{
  QdSearchResult *result = scan->result;
  QdQuote quote = qd_excerpt_quote (&scan->excerpt, scan->position.offset, scan->plan.length);

  quote.before = g_string_chunk_insert_len (result->quoted_bytes, quote.before, quote.n_before);
  quote.after = g_string_chunk_insert_len (result->quoted_bytes, quote.after, quote.n_after);
  g_array_append_val (result->matches, scan->position);
  g_array_append_val (result->quotes, quote);
}

static void
take_match (Scan *scan, gsize offset)
{
  if (offset < scan->next_free)
    return;
  if (needs_positions (scan))
    {
      qd_excerpt_advance (&scan->excerpt, &scan->position, offset);
      if (scan->position.offset != offset)
        return;
    }

  scan->next_free = offset + scan->plan.length;
  scan->result->count++;
  if (wants_positions (scan) && scan->query->found != NULL)
    scan->query->found (&(QdSearchHit){ scan->result, scan->position, &scan->excerpt },
                        scan->query->found_data);
  else if (wants_positions (scan))
    list_match (scan);
}

static gboolean
collect_block (Scan *scan, gsize block, gsize n_blocks, QdJob *job, GError **error)
{
  const gsize offset = get_offset (scan, block);
  gsize next = block + 1;
  guint16 starts[QD_SEARCH_BLOCK];
  guint n;

  /* Blocks with matches that lie close together are read at once. */
  for (gsize later = next; later < MIN (n_blocks, block + READ_BLOCKS); later++)
    next = scan->counts[later].matches > 0 && later <= next + 1 ? later + 1 : next;
  if (qd_job_check_cancelled (job, error)
      || (needs_positions (scan)
          && !skip_to_block (scan, offset, get_offset (scan, next), job, error))
      || !load_excerpt (scan, offset, get_offset (scan, block + 1), get_offset (scan, next), error))
    return FALSE;

  n = qd_search_dsp (qd_job_get_cpu_level (job))
          ->scan (scan->plan, scan->pattern, qd_excerpt_at (&scan->excerpt, offset),
                  scan->excerpt.end - offset, starts)
          .matches;
  for (guint i = 0; i < n; i++)
    take_match (scan, offset + starts[i]);
  return TRUE;
}

static gboolean
collect (Scan *scan, gsize n_blocks, QdJob *job, GError **error)
{
  gsize block = 0;

  while (block < n_blocks && (!scan->counts_are_final || needs_positions (scan)))
    {
      guint64 line = scan->line;

      if (scan->counts[block].matches > 0 && !collect_block (scan, block, n_blocks, job, error))
        return FALSE;
      do
        line += scan->counts[block++].line_feeds;
      while (block < n_blocks && scan->counts[block].matches == 0);

      if (line > scan->line)
        {
          gsize last = block - 1;

          while (scan->counts[last].line_feeds == 0)
            last--;
          scan->n_last_breaks = scan->counts[last].line_feeds;
          scan->last_break =
              (QdTextPosition){ get_offset (scan, last), line - scan->n_last_breaks };
          scan->line = line;
        }
    }
  for (; block < n_blocks; block++)
    scan->result->count += scan->counts[block].matches;
  return TRUE;
}

static gboolean
scan_chunks (Scan *scan, gsize chunk, QdJob *job, GError **error)
{
  const gsize n_blocks = qd_div_up (scan->document->size, QD_SEARCH_BLOCK);

  for (; scan->first_block < n_blocks; scan->first_block += chunk)
    {
      const gsize count = MIN (chunk, n_blocks - scan->first_block),
                  bytes = get_offset (scan, count) - get_offset (scan, 0);
      const QdWork work = {
        .name = scan->is_resident ? "resident search" : "search",
        .n_units = count,
        .grain = 1,
        .cpu_ns = 0.08 * bytes,
        .bus_bytes = scan->is_resident    ? 0
                     : scan->text == NULL ? 3 * bytes /* one thread has to read them first */
                                          : bytes,
        .progress = (double) count / n_blocks,
        .run_cpu = run_cpu,
        .run_device = run_device,
      };

      if (!qd_job_run (job, &work, scan, error)
          || (scan->text == NULL && !qd_document_check (scan->document, error))
          || !collect (scan, count, job, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
find_matches (QdSearchResult *result,
              const char *pattern,
              const QdSearchQuery *query,
              QdJob *job,
              GError **error)
{
  const QdDocument *document = result->document;
  const guint8 *text = document->text != NULL ? g_bytes_get_data (document->text, NULL) : NULL;
  qd_automemory QdSearchCounts *counts = NULL;
  qd_automemory guint8 *excerpt_buffer = NULL;
  Scan scan = { query,
                result,
                document,
                text,
                .pattern = (const guint8 *) pattern,
                .is_resident =
                    text != NULL && query->is_resident && document->size <= QD_MAX_RESIDENT_BYTES,
                .excerpt = { document, text, 0, text != NULL ? document->size : 0 },
                .line = 1,
                .position = { document->start, 1, 1 },
                .next_free = document->start };
  const gsize chunk = scan.is_resident ? qd_div_up (document->size, QD_SEARCH_BLOCK) : CHUNK_BLOCKS;

  if (document->size == 0 || result->pattern_bytes == 0)
    return TRUE;
  if ((scan.counts = counts = qd_job_alloc (job, chunk, sizeof *counts, error)) == NULL)
    return FALSE;
  if (text == NULL
      && (scan.excerpt_buffer = excerpt_buffer = qd_memory_new (EXCERPT_BYTES, NULL, error))
             == NULL)
    return FALSE;

  scan.plan = make_plan (document, scan.pattern, result->pattern_bytes);
  scan.counts_are_final = !can_overlap_itself (scan.pattern, scan.plan.length, scan.plan.unit)
                          && (document->start == 0
                              || memcmp (scan.pattern, g_bytes_get_data (document->head, NULL),
                                         MIN (document->start, scan.plan.length))
                                     != 0);
  return scan_chunks (&scan, chunk, job, error);
}

QdSearchResult *
qd_search_scan (QdDocument *document, const QdSearchQuery *query, QdJob *job, GError **error)
{
  g_autoptr (QdSearchResult) result = g_atomic_rc_box_new (QdSearchResult);
  g_autofree char *pattern = NULL;

  *result = (QdSearchResult){ g_atomic_rc_box_acquire (document),
                              g_strdup (query->pattern != NULL ? query->pattern : ""),
                              .matches = g_array_new (FALSE, FALSE, sizeof (QdTextPosition)),
                              .quotes = g_array_new (FALSE, FALSE, sizeof (QdQuote)),
                              .quoted_bytes = g_string_chunk_new (QUOTE_CHUNK_BYTES) };
  if (strlen (result->pattern) > QD_MAX_PATTERN_BYTES)
    return qd_fail_null (error, QD_ERROR_USAGE, _ ("A pattern can be at most %d bytes long."),
                         QD_MAX_PATTERN_BYTES);

  if (!qd_document_check (document, error))
    return NULL;

  pattern = g_convert (result->pattern, -1, document->charset.iconv_name, "UTF-8", NULL,
                       &result->pattern_bytes, NULL);
  if (pattern == NULL)
    qd_job_warn (job, _ ("The pattern has a character that %s text cannot hold."),
                 document->charset.label);
  else if (!find_matches (result, pattern, query, job, error))
    return NULL;

  if (result->count == 0 && *result->pattern != '\0' && !qd_document_starts_validly (document))
    qd_job_warn (job, _ ("The file is not text in UTF-8. Name its encoding, and search again."));
  return g_steal_pointer (&result);
}

static void
result_clear (gpointer data)
{
  QdSearchResult *result = data;

  qd_document_unref (result->document);
  g_free (result->pattern);
  g_array_unref (result->matches);
  g_array_unref (result->quotes);
  g_string_chunk_free (result->quoted_bytes);
}

void
qd_search_result_unref (QdSearchResult *result)
{
  g_atomic_rc_box_release_full (result, result_clear);
}

char *
qd_search_hit_format (const QdSearchHit *hit, const char *open, const char *close)
{
  const QdSearchResult *result = hit->so_far;
  const QdQuote quote =
      qd_excerpt_quote (hit->excerpt, hit->position.offset, result->pattern_bytes);
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;

  qd_quote_decode (&quote, result->document, &before, &after);
  return g_strconcat (before, open, result->pattern, close, after, NULL);
}

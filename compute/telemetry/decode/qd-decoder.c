#include "qd-decoder.h"

#include "qd-extraction.h"
#include "qd-memory-guard.h"
#include "qd-sequencer.h"

#include <omp.h>

#define USUAL_STEP_BYTES (4 << 20)
/* A batch and its values should fit a core's own cache. */
#define BATCH_BYTES (64 << 10)
#define MAX_VALUES_AT_ONCE (8 << 20)
/* The sequencer gives each packet a run of its own, and perhaps inputs, so steps are shorter. */
#define MAX_SEQUENCED_STEP_BYTES (1 << 20)
#define PLANNING_NS_PER_BYTE 0.2

/* Up to this offset batches stay short, so that a short capture is still spread over the threads.
 * From there on, a batch is a section of the file. */
#define FIRST_SECTION_OFFSET (16 << 20)
#define SECTIONS_PER_STEP 32
#define MAX_STEP_BYTES (16 << 20)
/* A long step has about this many runs at most, or eight times as many packets, to bound memory. */
#define MAX_STEP_RUNS 65536

typedef struct
{
  QdDecodeCounts total; /* without those of the link */
  QdApidCounts apids[QD_N_APIDS];
} PacketCounts;

struct _QdDecoderState
{
  QdDownlinkState downlink;
  QdSequencerState *sequencer;
  PacketCounts counts;
};

struct _QdDecoder
{
  const QdDecodeRules *rules;
  QdJob *job;
  GDestroyNotify free_result;
  QdDownlink *downlink;
  QdSequencer *sequencer; /* NULL unless the rules ask for one */
  QdExtractor *extractor;
  QdBatchPlanner **planners; /* for each thread, made at first use */
  PacketCounts counts;
  GError *error;

  gsize usual_step_bytes;
  gboolean allows_long_steps;
  gsize section_bytes; /* of the file, that make a batch; 0 near its start */

  QdJobBuffer bytes;
  GArray *batches; /* the step's, and spare ones */
  guint n_batches, n_extracted, n_taken;
};

static QdPacketBatch *
get_batch (const QdDecoder *decoder, guint index)
{
  return &g_array_index (decoder->batches, QdPacketBatch, index);
}

QdDecoder *
qd_decoder_new (const QdDecodeRules *rules, gsize step_bytes, QdBatchVisitor visitor, QdJob *job)
{
  QdDecoder *decoder = g_new0 (QdDecoder, 1);

  if (qd_job_set_up (job, &qd_telemetry_program, &decoder->error))
    qd_memory_guard_check (0, &decoder->error);
  decoder->job = job;
  decoder->free_result = visitor.free_result;
  decoder->rules = rules;
  step_bytes = step_bytes > 0 ? step_bytes : USUAL_STEP_BYTES;
  if (rules->needs_sequencer)
    {
      decoder->sequencer = qd_sequencer_new (rules, &decoder->counts.total, job);
      step_bytes = MIN (step_bytes, MAX_SEQUENCED_STEP_BYTES);
    }
  decoder->usual_step_bytes = step_bytes;
  decoder->downlink = qd_downlink_new (&rules->link, step_bytes, job);
  decoder->extractor = qd_extractor_new (rules->capture->dictionary, &visitor, job);
  decoder->planners = g_new0 (QdBatchPlanner *, qd_job_get_threads (job));
  decoder->batches = g_array_new (FALSE, TRUE, sizeof (QdPacketBatch));
  return decoder;
}

void
qd_decoder_free (QdDecoder *decoder)
{
  for (guint i = 0; i < decoder->batches->len; i++)
    {
      g_clear_pointer (&get_batch (decoder, i)->result, decoder->free_result);
      qd_packet_batch_clear (get_batch (decoder, i));
    }
  for (int i = 0; i < qd_job_get_threads (decoder->job); i++)
    g_clear_pointer (&decoder->planners[i], qd_batch_planner_free);
  g_free (decoder->planners);
  g_array_unref (decoder->batches);
  qd_memory_free (decoder->bytes.memory);
  qd_extractor_free (decoder->extractor);
  g_clear_pointer (&decoder->sequencer, qd_sequencer_free);
  qd_downlink_free (decoder->downlink);
  g_clear_error (&decoder->error);
  g_free (decoder);
}

void
qd_decoder_allow_long_steps (QdDecoder *decoder)
{
  decoder->allows_long_steps = TRUE;
}

void
qd_decoder_read_ahead (QdDecoder *decoder)
{
  qd_downlink_read_ahead (decoder->downlink);
}

/* Cuts the runs into batches, the same way whatever the threads, so that sums round alike. Returns
 * their bytes. */
static gsize
cut_batches (QdDecoder *decoder, const QdSequencedStep *step, gboolean is_in_place)
{
  const gsize section = decoder->section_bytes;
  QdPacketBatch *batch = NULL;
  gsize total = 0, total_before = 0;
  guint64 section_end = 0;

  for (guint i = 0; i < step->runs->len; i++)
    {
      QdPacketRun *run = &g_array_index (step->runs, QdPacketRun, i);

      if (batch == NULL
          || (section > 0 ? run->file_offset >= section_end : total - total_before >= BATCH_BYTES))
        {
          if (batch != NULL && is_in_place)
            batch->n_bytes = run->bytes - batch->bytes;
          g_array_set_size (decoder->batches, MAX (decoder->batches->len, decoder->n_batches + 1));
          batch = get_batch (decoder, decoder->n_batches++);
          batch->rules = decoder->rules;
          batch->runs = run;
          batch->sequenced =
              step->packets != NULL ? (QdSequencedPacket *) step->packets->data + i : NULL;
          batch->n_runs = 0;
          batch->bytes = (guint8 *) run->bytes;
          total_before = total;
          section_end = section > 0 ? (run->file_offset / section + 1) * section : 0;
        }
      run->batch_offset = is_in_place ? (gsize) (run->bytes - batch->bytes) : total - total_before;
      batch->n_runs++;
      batch->n_bytes = run->batch_offset + run->size;
      total += run->size;
    }
  return total;
}

/* For runs that do not lie one after another. */
static gboolean
make_room_for_copies (QdDecoder *decoder, gsize n_bytes, GError **error)
{
  gsize offset = 0;

  if (!qd_job_buffer_reserve (&decoder->bytes, n_bytes + QD_PACKET_SLACK, decoder->job, error))
    return FALSE;
  for (guint i = 0; i < decoder->n_batches; offset += get_batch (decoder, i++)->n_bytes)
    get_batch (decoder, i)->bytes = (guint8 *) decoder->bytes.memory + offset;
  memset ((guint8 *) decoder->bytes.memory + n_bytes, 0, QD_PACKET_SLACK);
  return TRUE;
}

static void
plan_batch (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  QdDecoder *decoder = data;
  QdBatchPlanner **planner = &decoder->planners[omp_get_thread_num ()];

  if (*planner == NULL)
    *planner = qd_batch_planner_new (
        (QdLayoutContext){ decoder->rules->capture->dictionary, decoder->rules->parts },
        qd_job_get_threads (decoder->job));
  qd_packet_batch_plan (get_batch (decoder, tile.first), *planner);
}

static int
compare_jumps (gconstpointer a, gconstpointer b)
{
  return (int) ((const QdSequenceJump *) a)->packet - (int) ((const QdSequenceJump *) b)->packet;
}

/* Joins the batch's counts to those before it. */
static void
count_batch (PacketCounts *counts, QdPacketBatch *batch)
{
  const guint n_inner_jumps = batch->jumps->len;

  for (const QdApidTally *tally = batch->tallies; tally < batch->tallies + batch->n_tallies;
       tally++)
    {
      const QdApidCounts *apid = &counts->apids[tally->apid];
      const guint skipped = (tally->first_sequence - apid->last_sequence - 1) & QD_SEQUENCE_MASK;

      if (apid->packets > 0 && skipped > 0)
        g_array_append_val (batch->jumps,
                            ((QdSequenceJump){ tally->first_packet, tally->apid, 1, skipped }));
    }
  if (batch->jumps->len > n_inner_jumps)
    g_array_sort (batch->jumps, compare_jumps);
  for (guint i = 0; i < batch->jumps->len; i++)
    {
      const QdSequenceJump *jump = &g_array_index (batch->jumps, QdSequenceJump, i);
      QdApidCounts *apid = &counts->apids[jump->apid];

      /* Some missions do not count in ones. If most packets jump, a jump is no gap. */
      batch->packets[jump->packet].follows_gap =
          ++apid->sequence_jumps * 2 < apid->packets + jump->ordinal;
    }
  for (const QdApidTally *tally = batch->tallies; tally < batch->tallies + batch->n_tallies;
       tally++)
    {
      counts->apids[tally->apid].packets += tally->n_packets;
      counts->apids[tally->apid].last_sequence = tally->last_sequence;
    }
  for (const QdLayoutUse *use = batch->uses; use < batch->uses + batch->n_uses; use++)
    if (use->layout->withheld == QD_WITHHELD_FOR_CRC)
      counts->total.crc_failed_packets += use->n_packets;
    else if (use->layout->withheld == QD_WITHHELD_AS_SPLICED)
      counts->total.spliced_packets += use->n_packets;
  batch->first_index = counts->total.packets;
  counts->total.packets += batch->n_packets;
  counts->total.packet_bytes += batch->packet_bytes;
  counts->total.idle_packets += batch->n_idle_packets;
}

static gboolean
check_batches (const QdDecoder *decoder, GError **error)
{
  for (guint i = 0; i < decoder->n_batches; i++)
    if (get_batch (decoder, i)->lacks_memory)
      return qd_memory_guard_fail (error);
  return TRUE;
}

/* Cuts @step into batches, and plans and counts them. The packets of a packet file stay where they
 * were read. */
static gboolean
plan_step (QdDecoder *decoder, const QdSequencedStep *step, GError **error)
{
  const gboolean is_in_place =
      decoder->rules->link.settings->input == QD_INPUT_PACKETS && !step->has_copies;
  const gsize n_bytes = cut_batches (decoder, step, is_in_place);

  if ((!is_in_place && !make_room_for_copies (decoder, n_bytes, error))
      || !qd_memory_guard_charge (n_bytes, error)
      || !qd_host_loop_run (&(QdLoop){ plan_batch, 1 }, decoder->n_batches,
                            PLANNING_NS_PER_BYTE * n_bytes, decoder, decoder->job, error)
      || !check_batches (decoder, error))
    return FALSE;
  for (guint i = 0; i < decoder->n_batches; i++)
    count_batch (&decoder->counts, get_batch (decoder, i));
  return TRUE;
}

/* The longest step that there is memory for, if its packets are like those of the last. The packets
 * in frames are copied, and a longer step would push them out of the cache. */
static gsize
find_longest_step (const QdDecoder *decoder, gsize last_bytes, gsize n_runs)
{
  gsize step_bytes =
      decoder->rules->link.settings->input == QD_INPUT_PACKETS ? MAX_STEP_BYTES : USUAL_STEP_BYTES;
  gsize n_packets = 0;

  for (guint i = 0; i < decoder->n_batches; i++)
    n_packets += get_batch (decoder, i)->n_packets;
  while (step_bytes > decoder->usual_step_bytes
         && MAX (n_runs, n_packets / 8) * step_bytes > MAX_STEP_RUNS * last_bytes)
    step_bytes /= 2;
  return step_bytes;
}

/* A packet file has the same sections whatever its steps, which can therefore suit the lanes: the
 * CPU needs only two sections for each thread. */
static void
resize_steps (QdDecoder *decoder, gsize step_bytes)
{
  const gsize threads = qd_job_get_threads (decoder->job);

  if (decoder->section_bytes == 0)
    decoder->section_bytes = MAX (step_bytes / SECTIONS_PER_STEP, QD_READ_TILE_BYTES);
  while (decoder->rules->link.settings->input == QD_INPUT_PACKETS
         && qd_job_get_device (decoder->job, 0) == NULL && step_bytes > decoder->usual_step_bytes
         && step_bytes / 2 >= 2 * threads * decoder->section_bytes)
    step_bytes /= 2;
  qd_downlink_resize_steps (decoder->downlink, step_bytes, decoder->section_bytes);
}

const QdDownlinkStep *
qd_decoder_step (QdDecoder *decoder)
{
  const QdDownlinkState *link = qd_decoder_get_link_state (decoder);
  const guint64 start = link->step_start;
  QdDownlinkStep *step;
  QdSequencedStep packets;

  decoder->n_batches = decoder->n_extracted = decoder->n_taken = 0;
  if (decoder->error != NULL || link->progress == 1
      || (step = qd_downlink_step (decoder->downlink, &decoder->error)) == NULL)
    return NULL;
  packets = (QdSequencedStep){ step->runs, .n_arrivals = step->runs->len };
  if ((decoder->sequencer != NULL
       && !qd_sequencer_run (decoder->sequencer, step, link->progress == 1, &packets,
                             &decoder->error))
      || !plan_step (decoder, &packets, &decoder->error))
    return NULL;
  if (decoder->allows_long_steps && link->step_start >= FIRST_SECTION_OFFSET)
    resize_steps (decoder,
                  find_longest_step (decoder, link->step_start - start, packets.n_arrivals));
  qd_job_set_progress (decoder->job, link->progress);
  return step;
}

QdPacketBatch *
qd_decoder_peek_batches (QdDecoder *decoder, guint *n_batches)
{
  *n_batches = decoder->n_batches;
  return (QdPacketBatch *) decoder->batches->data;
}

static gboolean
extract_more (QdDecoder *decoder, GError **error)
{
  const guint first = decoder->n_extracted;
  gsize n_values = 0;

  /* Results grow with the values, so those of a step that has very many are not all kept. */
  for (guint i = 0; i < first; i++)
    g_clear_pointer (&get_batch (decoder, i)->result, decoder->free_result);
  while (decoder->n_extracted < decoder->n_batches && n_values < MAX_VALUES_AT_ONCE)
    n_values += get_batch (decoder, decoder->n_extracted++)->n_values;
  return qd_extractor_run (decoder->extractor, get_batch (decoder, first),
                           decoder->n_extracted - first, error)
         && check_batches (decoder, error);
}

const QdPacketBatch *
qd_decoder_next_batch (QdDecoder *decoder)
{
  while (decoder->error == NULL && decoder->n_taken < decoder->n_batches)
    {
      if (decoder->n_taken == decoder->n_extracted && !extract_more (decoder, &decoder->error))
        return NULL;
      if (get_batch (decoder, decoder->n_taken++)->n_packets > 0)
        return get_batch (decoder, decoder->n_taken - 1);
    }
  return NULL;
}

gboolean
qd_decoder_check (const QdDecoder *decoder, GError **error)
{
  if (decoder->error != NULL)
    g_propagate_error (error, g_error_copy (decoder->error));
  return decoder->error == NULL;
}

double
qd_decoder_get_progress (const QdDecoder *decoder)
{
  return qd_decoder_get_link_state (decoder)->progress;
}

const QdDownlinkState *
qd_decoder_get_link_state (const QdDecoder *decoder)
{
  return qd_downlink_get_state (decoder->downlink);
}

QdDecodeCounts
qd_decoder_get_counts (const QdDecoder *decoder)
{
  QdDecodeCounts counts = decoder->counts.total;

  counts.link = qd_downlink_get_counts (decoder->downlink);
  return counts;
}

const QdApidCounts *
qd_decoder_get_apids (const QdDecoder *decoder)
{
  return decoder->counts.apids;
}

QdDecoderState *
qd_decoder_save (const QdDecoder *decoder)
{
  QdDecoderState *state = g_new (QdDecoderState, 1);

  qd_downlink_save (decoder->downlink, &state->downlink);
  state->sequencer = decoder->sequencer != NULL ? qd_sequencer_save (decoder->sequencer) : NULL;
  state->counts = decoder->counts;
  return state;
}

void
qd_decoder_restore (QdDecoder *decoder, const QdDecoderState *state)
{
  qd_downlink_restore (decoder->downlink, state != NULL ? &state->downlink : NULL);
  if (decoder->sequencer != NULL)
    qd_sequencer_restore (decoder->sequencer, state != NULL ? state->sequencer : NULL);
  if (state != NULL)
    decoder->counts = state->counts;
  else
    memset (&decoder->counts, 0, sizeof decoder->counts);
  decoder->n_batches = decoder->n_extracted = decoder->n_taken = 0;
}

gsize
qd_decoder_measure_state (const QdDecoder *decoder)
{
  const QdDownlinkState *link = qd_decoder_get_link_state (decoder);
  gsize size = sizeof (QdDecoderState)
               + (decoder->sequencer != NULL ? qd_sequencer_measure_state (decoder->sequencer) : 0);

  for (guint i = 0; i < QD_N_CHANNELS; i++)
    size += link->reassembler.channels[i].n_pending + qd_frame_sorter_get_size (link->sorters[i]);
  return size;
}

void
qd_decoder_state_free (QdDecoderState *state)
{
  qd_downlink_state_clear (&state->downlink);
  g_clear_pointer (&state->sequencer, qd_sequencer_state_free);
  g_free (state);
}

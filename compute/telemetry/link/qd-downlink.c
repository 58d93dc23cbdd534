#include "qd-downlink-private.h"

#include "qd-channel-coding.h"
#include "qd-frame-check.h"
#include "qd-memory-guard.h"

#define FRAMES_PER_TILE 64
/* In a file of packets, a run ends after this many bytes so that the runs can be shared out. */
#define RUN_BYTES 8192
/* Short frames take far more memory than their bytes. */
#define MAX_STEP_FRAMES 32768
#define MIN_BYTES_PER_FRAME 128
/* A frame can give a few runs and faults. */
#define BOOKKEEPING_PER_FRAME (sizeof (FrameInfo) + 2 * sizeof (QdPacketRun) + 2 * sizeof (QdFault))
#define CORRECTION_NS_PER_BYTE 50

static void
add_run (gpointer data, const guint8 *packets, gsize size)
{
  QdDownlink *downlink = data;
  const gboolean is_in_frame = (guintptr) packets - (guintptr) downlink->frames
                               < (gsize) downlink->positions->len * downlink->format.stride;
  QdPacketRun run = downlink->origin;

  run.bytes = is_in_frame ? packets : memcpy (downlink->joined + downlink->n_joined, packets, size);
  run.size = size;
  run.spans_frames = packets == downlink->state.reassembler.channels[run.channel].pending;
  run.n_gaps = downlink->state.reassembler.counts[run.channel].gaps;
  downlink->n_joined += is_in_frame ? 0 : size;
  g_array_append_val (downlink->step.runs, run);
}

/* Gives a state that was copied by value its own memory. */
static void
unshare_state (QdDownlinkState *state, gboolean in_use)
{
  qd_reassembler_unshare (&state->reassembler, in_use);
  for (guint i = 0; i < QD_N_CHANNELS; i++)
    state->sorters[i] = g_memdup2 (state->sorters[i], qd_frame_sorter_get_size (state->sorters[i]));
}

void
qd_downlink_state_clear (QdDownlinkState *state)
{
  qd_reassembler_clear (&state->reassembler);
  for (guint i = 0; i < QD_N_CHANNELS; i++)
    g_clear_pointer (&state->sorters[i], g_free);
}

void
qd_downlink_save (const QdDownlink *downlink, QdDownlinkState *state)
{
  *state = downlink->state;
  unshare_state (state, FALSE);
}

void
qd_downlink_restore (QdDownlink *downlink, const QdDownlinkState *state)
{
  QdReassembler *reassembler = &downlink->state.reassembler;
  const int file_header = downlink->link->file_header;

  qd_downlink_state_clear (&downlink->state);
  downlink->state = state != NULL
                        ? *state
                        : (QdDownlinkState){ .sync.n_bits = downlink->window.file_size * 8,
                                             .packet_file.position = file_header,
                                             .packet_file.end_of_last = file_header,
                                             .counts.skipped_bytes = file_header };
  unshare_state (&downlink->state, TRUE);
  downlink->state.packet_file.link = downlink->link;
  downlink->state.packet_file.window = &downlink->window;
  downlink->state.packet_file.chains = memset (downlink->chains, 0, sizeof downlink->chains);
  downlink->state.packet_file.prefix = downlink->link->packet_prefix;
  reassembler->frame_type = downlink->link->frame_type;
  reassembler->take_packets = add_run;
  reassembler->encapsulated = downlink->step.encapsulated;
  reassembler->data = downlink;
}

/* Frames on whole bytes at even distances can stay where they were read. Returns that distance, or
 * 0. */
static gsize
find_even_stride (const GArray *positions, const QdLink *link)
{
  const QdFramePosition *first = (const QdFramePosition *) positions->data;
  const gsize stride =
      qd_link_get_coded_length (link) + (link->input == QD_INPUT_CADU ? QD_SYNC_MARKER_BYTES : 0);

  for (gsize i = 0; i < positions->len; i++)
    if (first[i].bit_offset != (first->bit_offset / 8 + i * stride) * 8)
      return 0;
  return stride;
}

/* Makes room for the packets that @n_read frames, and the held ones, can complete. */
static gboolean
reserve_joined (QdDownlink *downlink, gsize n_read, GError **error)
{
  const gsize n =
      n_read + (gsize) QD_MAX_HELD_FRAMES * __builtin_popcountll (downlink->rules->held_channels);
  const gsize most =
      n * downlink->link->frame_length + MIN (n, QD_N_CHANNELS) * QD_MAX_PACKET_BYTES;

  if (most > downlink->max_joined)
    {
      g_free (downlink->joined);
      downlink->joined = g_try_malloc (most + most / 8);
      downlink->max_joined = downlink->joined != NULL ? most + most / 8 : 0;
    }
  return most <= downlink->max_joined || qd_memory_guard_fail (error);
}

static gboolean
place_frames (QdDownlink *downlink, GError **error)
{
  const QdLink *link = downlink->link;
  const gsize n = downlink->positions->len,
              even_stride = find_even_stride (downlink->positions, link);

  downlink->format.stride = even_stride > 0 ? even_stride : qd_link_get_format (link).stride;
  if (!qd_job_buffer_reserve (&downlink->header_room, n * sizeof (QdFrameHeader), downlink->job,
                              error)
      || (even_stride == 0
          && !qd_job_buffer_reserve (&downlink->copies, n * downlink->format.stride, downlink->job,
                                     error)))
    return FALSE;
  /* Encapsulation packets are copied. */
  if (!reserve_joined (downlink, n, error)
      || !qd_memory_guard_grow (&downlink->granted,
                                n * (BOOKKEEPING_PER_FRAME + link->frame_length), error))
    return FALSE;
  g_array_set_size (downlink->infos, n);
  downlink->headers = downlink->header_room.memory;
  downlink->frames =
      even_stride == 0
          ? downlink->copies.memory
          : downlink->window.bytes
                + (g_array_index (downlink->positions, QdFramePosition, 0).bit_offset / 8
                   - downlink->window.start);
  return TRUE;
}

QdDownlink *
qd_downlink_new (const QdLinkRules *rules, gsize step_bytes, QdJob *job)
{
  QdDownlink *downlink = g_new0 (QdDownlink, 1);

  downlink->window = (QdByteWindow){ rules->input, qd_input_get_size (rules->input) };
  downlink->link = rules->settings;
  downlink->rules = rules;
  downlink->job = job;
  downlink->step_bytes = step_bytes;
  downlink->format = qd_link_get_format (rules->settings);
  downlink->positions = g_array_new (FALSE, FALSE, sizeof (QdFramePosition));
  downlink->infos = g_array_new (FALSE, FALSE, sizeof (FrameInfo));
  downlink->step = (QdDownlinkStep){ g_array_new (FALSE, FALSE, sizeof (QdPacketRun)),
                                     g_array_new (FALSE, FALSE, sizeof (QdFault)),
                                     g_byte_array_new (), g_byte_array_new () };
  qd_downlink_restore (downlink, NULL);
  return downlink;
}

void
qd_downlink_free (QdDownlink *downlink)
{
  qd_downlink_state_clear (&downlink->state);
  g_array_unref (downlink->positions);
  g_array_unref (downlink->step.runs);
  g_array_unref (downlink->step.faults);
  g_byte_array_unref (downlink->step.encapsulated);
  g_byte_array_unref (downlink->step.telecommands);
  g_array_unref (downlink->infos);
  g_free (downlink->joined);
  qd_byte_window_clear (&downlink->window);
  qd_memory_free (downlink->copies.memory);
  qd_memory_free (downlink->header_room.memory);
  g_free (downlink);
}

void
qd_downlink_resize_steps (QdDownlink *downlink, gsize step_bytes, gsize section_bytes)
{
  const gboolean has_long_runs = downlink->link->input == QD_INPUT_PACKETS && section_bytes > 0;

  downlink->step_bytes = step_bytes;
  downlink->section_bytes = section_bytes;
  downlink->window.inspect = has_long_runs ? qd_packet_file_find_chain : NULL;
  downlink->window.data = &downlink->state.packet_file;
}

static guint64
get_step_limit (const QdDownlink *downlink)
{
  return (downlink->state.step_start / downlink->step_bytes + 1) * downlink->step_bytes;
}

/* What the next step has to read. It is empty if nothing more starts before the step's limit. */
static QdRange
get_step_range (const QdDownlink *downlink)
{
  const QdDownlinkState *state = &downlink->state;
  const QdSync *sync = &state->sync;
  const QdLink *link = downlink->link;
  const guint64 limit = get_step_limit (downlink), end = MIN (limit, downlink->window.file_size);
  const guint64 start = (sync->is_locked ? sync->last.bit_offset : sync->position) / 8;

  if (link->input == QD_INPUT_PACKETS ? state->packet_file.position >= end
                                      : sync->position >= end * 8)
    return (QdRange){ 0 };
  if (link->input == QD_INPUT_PACKETS)
    return (QdRange){ state->step_start,
                      limit + qd_packet_file_get_margin (link) - state->step_start };
  return (QdRange){ start, limit + qd_link_get_coded_length (link)
                               + (gsize) 2 * QD_SYNC_MARKER_BYTES - start };
}

void
qd_downlink_read_ahead (QdDownlink *downlink)
{
  const QdRange range = get_step_range (downlink);

  if (range.count > 0 && downlink->state.progress < 1)
    qd_byte_window_read_ahead (&downlink->window, range, downlink->job);
}

static gboolean
find_runs (QdDownlink *downlink, guint64 limit, gsize run_bytes, GError **error)
{
  const QdLink *link = downlink->link;
  QdPacketFile *file = &downlink->state.packet_file;
  const QdByteWindow *window = &downlink->window;

  for (;;)
    {
      const guint64 expected = file->end_of_last;
      /* Each run has one time. */
      const gsize size = qd_packet_file_next (file, limit, link->bit_rate > 0 ? 1 : run_bytes);
      const guint64 start = file->position - size;

      if (size == 0)
        return TRUE;
      if (!qd_memory_guard_grow (
              &downlink->granted,
              downlink->step.runs->len * (sizeof (QdPacketRun) + sizeof (QdFault)), error))
        return FALSE;
      if (start > expected)
        add_fault (downlink, QD_EVENT_SKIPPED, 0, start - expected, expected);
      downlink->state.counts.skipped_bytes += start - expected;
      g_array_append_val (downlink->step.runs,
                          ((QdPacketRun){ NULL, window->bytes + (start - window->start), 0, size,
                                          start, time_by_offset (link, start) }));
    }
}

static gboolean
find_packets (QdDownlink *downlink, guint64 limit, GError **error)
{
  const gsize section = downlink->section_bytes;

  if (section == 0 && !find_runs (downlink, limit, RUN_BYTES, error))
    return FALSE;
  for (guint64 start = downlink->state.step_start; section > 0 && start < limit; start += section)
    if (!find_runs (downlink, start + section, section, error))
      return FALSE;
  /* Headers beyond the window were read from the file itself. */
  return qd_input_check (downlink->window.input, error);
}

static void
unpack_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const QdDownlink *downlink = data;

  for (gsize i = tile.first; i < tile.first + tile.count; i++)
    qd_link_unpack_frame (downlink->link, &downlink->state.sync,
                          g_array_index (downlink->positions, QdFramePosition, i),
                          get_frame (downlink, i));
}

static void
link_frames (const QdDownlink *downlink, gsize previous, gsize index)
{
  const QdFrame before = describe_frame (downlink, previous),
                frame = describe_frame (downlink, index);
  FrameInfo *info = get_info (downlink, index);

  if ((info->lead = qd_frame_find_lead (downlink->link->frame_type, &before, &frame)) == NULL)
    return;
  info->lead_size = before.bytes + before.header.zone_end - info->lead;
  get_info (downlink, previous)->is_continued = TRUE;
}

static void
correct_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const QdDownlink *downlink = data;
  const QdLink *link = downlink->link;
  gsize last_in_channel[QD_N_CHANNELS] = { 0 }; /* plus 1 */

  for (gsize i = tile.first; i < tile.first + tile.count; i++)
    {
      guint8 *frame = get_frame (downlink, i);
      QdFrameHeader *header = &downlink->headers[i];
      const int corrected = qd_link_correct_frame (link, frame, header->dirty_codewords);

      if (corrected > 0 || link->has_fhec)
        *header = qd_frame_parse (
            frame, downlink->format,
            link->has_fecf ? qd_telemetry_dsp (level)->crc (frame, link->frame_length) : 0);
      qd_frame_complete_header (header, frame, &downlink->format, downlink->rules->channels);
      *get_info (downlink, i) =
          (FrameInfo){ corrected, qd_frame_measure_packets (frame, header),
                       .time = qd_link_read_frame_time (link, frame, header) };
      if (corrected < 0 || header->fails_crc || !qd_link_owns_frame (link, header)
          || qd_has_channel (downlink->rules->sorted_channels, header->channel))
        continue;
      if (last_in_channel[header->channel] > 0)
        link_frames (downlink, last_in_channel[header->channel] - 1, i);
      last_in_channel[header->channel] = i + 1;
    }
}

static gboolean
check_frames (QdDownlink *downlink, GError **error)
{
  const gsize n = downlink->positions->len, stride = downlink->format.stride;
  QdJob *job = downlink->job;
  gboolean is_changed = downlink->frames == downlink->copies.memory
                        || downlink->link->randomizer != QD_RANDOMIZER_NONE;
  gsize n_dirty = 0;

  for (gsize i = 0; i < n; i++)
    is_changed |= g_array_index (downlink->positions, QdFramePosition, i).is_inverted;
  if ((is_changed
       && !qd_host_loop_run (&(QdLoop){ unpack_tile, FRAMES_PER_TILE }, n, 0.1 * n * stride,
                             downlink, job, error))
      || !qd_frame_work_run (&(QdFrameWork){ downlink->format, downlink->frames, n,
                                             downlink->headers,
                                             qd_link_get_parities (downlink->link) },
                             job, error))
    return FALSE;
  for (gsize i = 0; i < n && downlink->format.rs_interleave > 0; i++)
    n_dirty += downlink->headers[i].dirty_codewords != 0;
  return qd_host_loop_run (&(QdLoop){ correct_tile, FRAMES_PER_TILE }, n,
                           stride * (0.15 * n + CORRECTION_NS_PER_BYTE * n_dirty), downlink, job,
                           error);
}

/* Frames can overlap, since a marker is looked for inside a frame that lost its lock. So there can
 * be many more than the step has room for, and then it ends early, at a lower @limit. */
static gboolean
find_frames (QdDownlink *downlink, guint64 *limit, GError **error)
{
  const QdLink *link = downlink->link;
  QdSync *sync = &downlink->state.sync;
  const guint64 expected = sync->end_of_last;
  const gsize max_frames = MIN (2 * (downlink->step_bytes / qd_link_get_coded_length (link) + 1),
                                MAX (MAX_STEP_FRAMES, downlink->step_bytes / MIN_BYTES_PER_FRAME));
  QdFramePosition position;

  sync->bytes = downlink->window.bytes;
  sync->origin = downlink->window.start;
  g_array_set_size (downlink->positions, 0);
  if (!qd_memory_guard_check (0, error))
    return FALSE;
  while (qd_sync_next (sync, link, *limit * 8, &position))
    if (g_array_append_val (downlink->positions, position)->len == max_frames)
      *limit = MIN (*limit, sync->position / 8);
  if (downlink->positions->len > 0
      && (!place_frames (downlink, error) || !check_frames (downlink, error)))
    return FALSE;
  qd_downlink_demultiplex (downlink, expected);
  return TRUE;
}

QdDownlinkStep *
qd_downlink_step (QdDownlink *downlink, GError **error)
{
  QdDownlinkState *state = &downlink->state;
  const gboolean has_frames = downlink->link->input != QD_INPUT_PACKETS;
  const guint64 size = downlink->window.file_size;
  const QdRange range = get_step_range (downlink);
  guint64 limit = get_step_limit (downlink);

  g_array_set_size (downlink->step.runs, 0);
  g_array_set_size (downlink->step.faults, 0);
  g_byte_array_set_size (downlink->step.encapsulated, 0);
  g_byte_array_set_size (downlink->step.telecommands, 0);
  downlink->n_joined = 0;
  if (!reserve_joined (downlink, 0, error) || qd_job_check_cancelled (downlink->job, error))
    return NULL;
  if (range.count > 0
      && (!qd_byte_window_move (&downlink->window, range, downlink->job, error)
          || !(has_frames ? find_frames (downlink, &limit, error)
                          : find_packets (downlink, limit, error))))
    return NULL;

  state->step_start = MIN (limit, size);
  state->progress = (double) state->step_start / size;
  if (limit >= size)
    {
      downlink->origin.file_offset = state->sync.end_of_last / 8;
      qd_downlink_release_frames (downlink, TRUE);
      state->counts.trailing_bytes = has_frames ? (size * 8 - state->sync.end_of_last) / 8
                                                : size - state->packet_file.end_of_last;
    }
  /* The last frame has its trailer too. */
  if (state->counts.trailing_bytes <= (guint64) downlink->link->frame_gap)
    {
      state->counts.skipped_bytes += state->counts.trailing_bytes;
      state->counts.trailing_bytes = 0;
    }
  if (state->counts.trailing_bytes > 0)
    add_fault (downlink, QD_EVENT_TRAILING, 0, state->counts.trailing_bytes,
               size - state->counts.trailing_bytes);
  return &downlink->step;
}

const QdDownlinkState *
qd_downlink_get_state (const QdDownlink *downlink)
{
  return &downlink->state;
}

QdLinkCounts
qd_downlink_get_counts (const QdDownlink *downlink)
{
  const QdReassembler *reassembler = &downlink->state.reassembler;
  QdLinkCounts counts = downlink->state.counts;

  counts.sync_losses = downlink->state.sync.n_losses;
  counts.discarded_packets = reassembler->discarded_packets;
  counts.encapsulation_packets = reassembler->encapsulation_packets;
  memcpy (counts.channels, reassembler->counts, sizeof counts.channels);
  for (guint i = 0; i < QD_N_CHANNELS; i++)
    {
      counts.gaps += reassembler->counts[i].gaps;
      counts.missing_frames += reassembler->counts[i].missing_frames;
    }
  return counts;
}

/* Virtual channel demultiplexing, the serial part of a step: each checked frame is rejected, or
 * goes to its channel's reassembler, through a sorter where the channel needs one. */

#include "qd-downlink-private.h"

#include "qd-channel-coding.h"

static void
reassemble (QdDownlink *downlink, const QdFrame *frame, QdArrival arrival)
{
  const guint channel = frame->header.channel;
  const guint64 offset = downlink->origin.file_offset;
  QdReassembler *reassembler = &downlink->state.reassembler;
  QdChannelCounts *counts = &reassembler->counts[channel];
  const guint64 gaps = counts->gaps, missing = counts->missing_frames,
                discarded = reassembler->discarded_packets;

  downlink->origin.frame_time = frame->time;
  downlink->origin.channel = channel;
  counts->rs_corrected_frames += frame->was_corrected;
  qd_reassembler_add_frame (reassembler, frame, arrival);
  if (counts->gaps > gaps)
    g_array_append_val (downlink->step.faults,
                        ((QdFault){ QD_EVENT_GAP, channel, counts->missing_frames - missing, offset,
                                    reassembler->frame_type == QD_FRAME_TM }));
  else if (counts->gaps < gaps)
    add_fault (downlink, QD_EVENT_WRONG_COUNT, channel, 1, offset);
  else if (reassembler->discarded_packets > discarded)
    add_fault (downlink, QD_EVENT_BROKEN_PACKET, channel, 1, offset);
}

static void
continue_channel (QdDownlink *downlink, const QdFrame *frame, const FrameInfo *info)
{
  const QdFrameHeader *header = &frame->header;
  QdReassembler *reassembler = &downlink->state.reassembler;
  QdChannelCounts *counts = &reassembler->counts[header->channel];
  const guint64 discarded = reassembler->discarded_packets;
  const QdPacketRun run = { info->lead,
                            frame->bytes + header->zone_start,
                            info->lead_size,
                            info->lead_size + header->first_header + info->whole_bytes,
                            downlink->origin.file_offset,
                            frame->time,
                            .n_gaps = counts->gaps,
                            .channel = header->channel,
                            .spans_frames = info->lead_size > 0 };

  downlink->origin.frame_time = frame->time;
  downlink->origin.channel = header->channel;
  counts->rs_corrected_frames += frame->was_corrected;
  g_array_append_vals (downlink->step.runs, &run, run.size > 0);
  qd_reassembler_skip_frame (reassembler, frame, info->is_continued);
  if (reassembler->discarded_packets > discarded)
    add_fault (downlink, QD_EVENT_BROKEN_PACKET, header->channel, 1, run.file_offset);
}

/* A frame that was held gets the offset of the one that released it, so that offsets only rise. */
static void
take_sorted_frame (gpointer data, const QdFrame *frame, QdArrival arrival)
{
  QdDownlink *downlink = data;
  const gboolean is_duplicate = arrival >= QD_ARRIVAL_DUPLICATE;

  if (arrival == QD_ARRIVAL_DUPLICATE_AHEAD)
    downlink->state.reassembler.channels[frame->header.channel].furthest_count =
        frame->header.count;
  if (is_duplicate)
    {
      downlink->state.counts.duplicate_frames++;
      add_fault (downlink, QD_EVENT_DUPLICATE_FRAMES, frame->header.channel, 1,
                 downlink->origin.file_offset);
    }
  if (!is_duplicate || downlink->rules->keeps_duplicates)
    reassemble (downlink, frame, arrival);
}

static QdSorting
get_sorting (QdDownlink *downlink)
{
  return (QdSorting){ downlink->link, downlink->state.counts.frames_read, take_sorted_frame,
                      downlink };
}

static void
sort_frame (QdDownlink *downlink, QdFrame *frame)
{
  const guint channel = frame->header.channel;
  const guint max_held =
      qd_has_channel (downlink->rules->held_channels, channel) * QD_MAX_HELD_FRAMES;
  const QdSorting sorting = get_sorting (downlink);
  QdDownlinkState *state = &downlink->state;

  if (state->sorters[channel] == NULL)
    state->sorters[channel] = g_malloc0 (sizeof (QdFrameSorter) + max_held * sizeof (QdHeldFrame));
  state->sorters[channel]->max_held = max_held;
  if (!qd_frame_sorter_add (state->sorters[channel], &sorting, frame))
    return;
  state->counts.reordered_frames++;
  add_fault (downlink, QD_EVENT_REORDERED_FRAMES, channel, 1, downlink->origin.file_offset);
}

void
qd_downlink_release_frames (QdDownlink *downlink, gboolean all)
{
  const QdSorting sorting = get_sorting (downlink);

  for (guint64 rest = downlink->rules->held_channels; rest != 0; rest &= rest - 1)
    if (downlink->state.sorters[__builtin_ctzll (rest)] != NULL)
      qd_frame_sorter_release (downlink->state.sorters[__builtin_ctzll (rest)], &sorting, all);
}

static void
accept_frame (QdDownlink *downlink, gsize index)
{
  const FrameInfo *info = get_info (downlink, index);
  QdFrame frame = describe_frame (downlink, index);

  if (downlink->link->frame_time == QD_FRAME_TIME_NONE)
    frame.time = time_by_offset (downlink->link, downlink->origin.file_offset);
  if (info->lead != NULL)
    continue_channel (downlink, &frame, info);
  else if (qd_has_channel (downlink->rules->sorted_channels, frame.header.channel))
    sort_frame (downlink, &frame);
  else
    reassemble (downlink, &frame, QD_ARRIVAL_IN_TURN);
}

static void
reject (QdDownlink *downlink, QdEventKind reason, guint64 *count)
{
  (*count)++;
  add_fault (downlink, reason, 0, 1, downlink->origin.file_offset);
}

static void
validate_frame (QdDownlink *downlink, gsize index)
{
  const QdLink *link = downlink->link;
  const QdFrameHeader *header = &downlink->headers[index];
  const int corrected = get_info (downlink, index)->corrected;
  QdLinkCounts *counts = &downlink->state.counts;
  QdChannelCounts *channel = &downlink->state.reassembler.counts[header->channel];

  counts->frames_read++;
  counts->rs_corrected_symbols += MAX (corrected, 0);
  counts->rs_corrected_frames += corrected > 0;
  channel->rejected_frames += qd_link_owns_frame (link, header) && channel->frames > 0
                              && (corrected < 0 || header->fails_crc);
  if (corrected == QD_FRAME_UNCORRECTABLE)
    reject (downlink, QD_EVENT_RS_FAILED, &counts->rs_failed_frames);
  else if (corrected == QD_FRAME_HEADER_UNCORRECTABLE)
    reject (downlink, QD_EVENT_FHEC_FAILED, &counts->fhec_failed_frames);
  else if (header->fails_crc)
    reject (downlink, QD_EVENT_CRC_FAILED, &counts->crc_failed_frames);
  else if (!qd_link_owns_frame (link, header))
    reject (downlink, QD_EVENT_FOREIGN, &counts->foreign_frames);
  else
    accept_frame (downlink, index);
}

void
qd_downlink_demultiplex (QdDownlink *downlink, guint64 expected)
{
  const QdLink *link = downlink->link;
  const guint marker_bits = link->input == QD_INPUT_CADU ? 8 * QD_SYNC_MARKER_BYTES : 0;

  for (gsize i = 0; i < downlink->positions->len; i++)
    {
      const guint64 start =
          g_array_index (downlink->positions, QdFramePosition, i).bit_offset - marker_bits;
      const guint64 skipped = start > expected ? (start - expected) / 8 : 0;

      if (start != expected + (guint64) link->frame_gap * 8 && expected > 0)
        add_fault (downlink, QD_EVENT_SYNC_LOST, 0, skipped, MIN (start, expected) / 8);
      downlink->state.counts.skipped_bytes += skipped;
      downlink->origin.file_offset = start / 8;
      validate_frame (downlink, i);
      if (downlink->rules->held_channels != 0)
        qd_downlink_release_frames (downlink, FALSE);
      expected = start + marker_bits + 8 * qd_link_get_coded_length (link);
    }
}

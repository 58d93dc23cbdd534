#include "qd-reassembler.h"

#define AOS_IDLE_CHANNEL 63

/* An encapsulation idle packet of one byte, which may fill out a zone of space packets. */
#define FILL_BYTE 0xE0

static void
fall_out_of_step (QdReassembler *reassembler, QdChannel *channel)
{
  reassembler->discarded_packets += channel->n_pending > 0;
  channel->n_pending = 0;
  channel->is_in_step = FALSE;
}

static void
follow_count (QdReassembler *reassembler, const QdFrameHeader *header)
{
  QdChannelCounts *counts = &reassembler->counts[header->channel];
  QdChannel *channel = &reassembler->channels[header->channel];
  const guint32 mask = reassembler->frame_type == QD_FRAME_TM ? 0xFF : 0xFFFFFF;
  const guint32 missing = (header->count - channel->last_count - 1) & mask;

  if (counts->frames > 1 && missing > 0)
    {
      counts->gaps++;
      counts->missing_frames += missing;
      fall_out_of_step (reassembler, channel);
    }
  channel->last_count = header->count;
}

static void
append (QdChannel *channel, const guint8 *bytes, gsize size)
{
  if (channel->pending == NULL)
    channel->pending = g_malloc (QD_MAX_PACKET_BYTES + QD_MAX_FRAME_BYTES);
  memcpy (channel->pending + channel->n_pending, bytes, size);
  channel->n_pending += size;
}

/* Emits the pending packet if it is whole. Bytes beyond its end leave the channel out of step. */
static void
continue_packet (QdReassembler *reassembler, QdChannel *channel, const guint8 *bytes, gsize size)
{
  gsize length;

  append (channel, bytes, size);
  if (channel->n_pending < QD_PACKET_HEADER_BYTES)
    return;

  length = qd_packet_get_length (channel->pending);
  if (channel->n_pending >= length)
    {
      reassembler->take_packet (reassembler->data, channel->pending, length);
      channel->is_in_step = channel->n_pending == length;
      channel->n_pending = 0;
    }
}

/* Deals with the @size bytes before a first header pointer, which is trusted over any length. */
static void
finish_packet (QdReassembler *reassembler, QdChannel *channel, const guint8 *bytes, gsize size)
{
  if (!channel->is_in_step)
    return;

  if (channel->n_pending > 0)
    continue_packet (reassembler, channel, bytes, size);
  else if (size > 0)
    channel->is_in_step = FALSE;

  if (channel->is_in_step && channel->n_pending == 0)
    reassembler->pointers_confirmed++;
  else
    reassembler->pointers_contradicted++;
  fall_out_of_step (reassembler, channel);
}

static void
start_packets (QdReassembler *reassembler,
               QdChannel *channel,
               const guint8 *next,
               const guint8 *end)
{
  while (next < end)
    {
      const gsize left = end - next;

      if (*next == FILL_BYTE)
        next++;
      else if (!qd_packet_has_version_one (next))
        {
          reassembler->discarded_packets++;
          reassembler->pointers_contradicted++;
          return;
        }
      else if (left < QD_PACKET_HEADER_BYTES || left < qd_packet_get_length (next))
        {
          append (channel, next, left);
          break;
        }
      else
        {
          reassembler->take_packet (reassembler->data, next, qd_packet_get_length (next));
          next += qd_packet_get_length (next);
        }
    }
  channel->is_in_step = TRUE;
}

void
qd_reassembler_add_frame (QdReassembler *reassembler,
                          const guint8 *frame,
                          const QdFrameHeader *header)
{
  QdChannel *channel = &reassembler->channels[header->channel];
  const guint8 *zone = frame + header->zone_start;
  const gsize size = header->zone_end - header->zone_start;

  reassembler->counts[header->channel].frames++;
  if (header->channel == AOS_IDLE_CHANNEL)
    return;
  follow_count (reassembler, header);

  if (header->first_header == QD_POINTER_IDLE)
    return;
  if (header->first_header == QD_POINTER_NONE)
    {
      if (channel->n_pending > 0)
        continue_packet (reassembler, channel, zone, size);
    }
  else if (header->first_header >= size)
    {
      reassembler->pointers_contradicted++;
      fall_out_of_step (reassembler, channel);
    }
  else
    {
      finish_packet (reassembler, channel, zone, header->first_header);
      start_packets (reassembler, channel, zone + header->first_header, zone + size);
    }
}

void
qd_reassembler_clear (QdReassembler *reassembler)
{
  for (guint i = 0; i < QD_N_CHANNELS; i++)
    g_clear_pointer (&reassembler->channels[i].pending, g_free);
}

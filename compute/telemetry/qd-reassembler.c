#include "qd-reassembler.h"

#define AOS_IDLE_CHANNEL 63

#define ENCAPSULATION_VERSION 7
#define PENDING_CAPACITY (QD_MAX_PACKET_BYTES + QD_MAX_FRAME_BYTES)
#define LENGTH_UNKNOWN G_MAXSIZE

/* The length of the space or encapsulation packet that starts with these @size bytes; 0 if it is
 * none that can be held. */
static gsize
measure_packet (const guint8 *packet, gsize size)
{
  const gsize header = 1 << (packet[0] & 3);
  gsize length;

  if (qd_packet_has_version_one (packet))
    return size < QD_PACKET_HEADER_BYTES ? LENGTH_UNKNOWN : qd_packet_get_length (packet);
  if (packet[0] >> 5 != ENCAPSULATION_VERSION)
    return 0;
  /* Only an idle packet can do without a length. */
  if (header == 1)
    return (packet[0] & 0x1C) == 0;
  if (size < header)
    return LENGTH_UNKNOWN;
  length = qd_field_read_bits (packet + header / 2, 0, 4 * header);
  return length >= header && length <= QD_MAX_PACKET_BYTES ? length : 0;
}

static void
emit (QdReassembler *reassembler, const guint8 *packet, gsize length)
{
  if (qd_packet_has_version_one (packet))
    reassembler->take_packets (reassembler->data, packet, length);
  else if ((packet[0] & 0x1C) != 0)
    {
      reassembler->encapsulation_packets++;
      reassembler->encapsulation_bytes += length;
      if (reassembler->take_encapsulated != NULL)
        reassembler->take_encapsulated (reassembler->data, packet, length);
    }
}

guint
qd_frame_pass_packets (const guint8 *frame, const QdFrameHeader *header)
{
  const guint first = header->zone_start + header->first_header;
  guint next = first;

  while (next + QD_PACKET_HEADER_BYTES < header->zone_end
         && qd_packet_has_version_one (frame + next)
         && next + qd_packet_get_length (frame + next) <= header->zone_end)
    next += qd_packet_get_length (frame + next);
  return next - first;
}

static void
fall_out_of_step (QdReassembler *reassembler, QdChannel *channel)
{
  reassembler->discarded_packets += channel->n_pending > 0;
  channel->n_pending = 0;
  channel->is_in_step = FALSE;
}

static guint32
count_missing (QdFrameType type, guint32 last_count, guint32 count)
{
  return (count - last_count - 1) & (type == QD_FRAME_TM ? 0xFF : 0xFFFFFF);
}

static void
follow_count (QdReassembler *reassembler, const QdFrameHeader *header)
{
  QdChannelCounts *counts = &reassembler->counts[header->channel];
  QdChannel *channel = &reassembler->channels[header->channel];
  const guint32 missing =
      count_missing (reassembler->frame_type, channel->last_count, header->count);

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
    channel->pending = g_malloc (PENDING_CAPACITY);
  memcpy (channel->pending + channel->n_pending, bytes, size);
  channel->n_pending += size;
}

/* Emits the pending packet if it is whole. Bytes beyond its end leave the channel out of step. */
static void
continue_packet (QdReassembler *reassembler, QdChannel *channel, const guint8 *bytes, gsize size)
{
  gsize length;

  append (channel, bytes, size);
  length = measure_packet (channel->pending, channel->n_pending);
  if (length == 0)
    fall_out_of_step (reassembler, channel);
  else if (channel->n_pending >= length)
    {
      emit (reassembler, channel->pending, length);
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
      const gsize left = end - next, length = measure_packet (next, left);

      if (length == 0)
        {
          reassembler->discarded_packets++;
          reassembler->pointers_contradicted++;
          channel->is_in_step = FALSE;
          return;
        }
      if (left < length)
        {
          append (channel, next, left);
          break;
        }
      emit (reassembler, next, length);
      next += length;
    }
  channel->is_in_step = TRUE;
}

void
qd_reassembler_add_frame (QdReassembler *reassembler,
                          const guint8 *frame,
                          const QdFrameHeader *header,
                          guint whole_bytes)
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
      if (whole_bytes > 0)
        reassembler->take_packets (reassembler->data, zone + header->first_header, whole_bytes);
      start_packets (reassembler, channel, zone + header->first_header + whole_bytes, zone + size);
    }
}

static gboolean
has_first_header (const QdFrameHeader *header)
{
  return header->first_header < MIN (header->zone_end - header->zone_start, QD_POINTER_IDLE);
}

gboolean
qd_frame_continues (QdFrameType type,
                    const QdFrameHeader *previous,
                    const guint8 *rest,
                    gsize n_rest,
                    const guint8 *frame,
                    const QdFrameHeader *header)
{
  guint8 start[QD_PACKET_HEADER_BYTES];

  if (header->channel == AOS_IDLE_CHANNEL || !has_first_header (previous)
      || !has_first_header (header) || count_missing (type, previous->count, header->count) > 0)
    return FALSE;
  if (n_rest == 0 || n_rest + header->first_header <= sizeof start)
    return n_rest + header->first_header == 0;
  for (gsize i = 0; i < sizeof start; i++)
    start[i] = i < n_rest ? rest[i] : frame[header->zone_start + i - n_rest];
  return qd_packet_has_version_one (start)
         && qd_packet_get_length (start) == n_rest + header->first_header;
}

void
qd_reassembler_skip_frame (QdReassembler *reassembler,
                           const guint8 *frame,
                           const QdFrameHeader *header,
                           guint whole_bytes)
{
  QdChannel *channel = &reassembler->channels[header->channel];

  reassembler->counts[header->channel].frames++;
  reassembler->pointers_confirmed++;
  channel->last_count = header->count;
  channel->n_pending = 0;
  if (frame != NULL)
    start_packets (reassembler, channel,
                   frame + header->zone_start + header->first_header + whole_bytes,
                   frame + header->zone_end);
}

void
qd_reassembler_unshare (QdReassembler *reassembler, gboolean in_use)
{
  for (QdChannel *channel = reassembler->channels; channel < reassembler->channels + QD_N_CHANNELS;
       channel++)
    channel->pending = channel->n_pending == 0
                           ? NULL
                           : memcpy (g_malloc (in_use ? PENDING_CAPACITY : channel->n_pending),
                                     channel->pending, channel->n_pending);
}

void
qd_reassembler_clear (QdReassembler *reassembler)
{
  for (guint i = 0; i < QD_N_CHANNELS; i++)
    g_clear_pointer (&reassembler->channels[i].pending, g_free);
}

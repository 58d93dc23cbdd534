#include "qd-reassembler.h"

#define AOS_IDLE_CHANNEL 63

#define ENCAPSULATION_VERSION 7
#define FIRST_WORD_OF_VERSION_TWO 0x20000000U
#define PENDING_CAPACITY (QD_MAX_PACKET_BYTES + QD_MAX_FRAME_BYTES)
#define LENGTH_UNKNOWN G_MAXSIZE
#define MIN_FILL_BYTES 7

/* The length of the space or encapsulation packet that starts with these @size bytes; 0 if it is
 * none that can be held. */
static gsize
measure_packet (const guint8 *packet, gsize size)
{
  const gsize header = 1 << (packet[0] & 3);
  gsize length;

  if (qd_packet_has_version_one (packet))
    return size < QD_PACKET_HEADER_BYTES   ? LENGTH_UNKNOWN
           : qd_packet_is_padding (packet) ? 0
                                           : qd_packet_get_length (packet);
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
      if (reassembler->encapsulated != NULL)
        g_byte_array_append (reassembler->encapsulated, packet, length);
    }
}

static guint32
read_first_word (const guint8 *packet)
{
  guint32 word;

  memcpy (&word, packet, sizeof word);
  return GUINT32_FROM_BE (word);
}

guint
qd_frame_measure_packets (const guint8 *frame, const QdFrameHeader *header)
{
  const guint first = header->zone_start + header->first_header;
  const gsize end = header->zone_end;
  gsize next = first;

  /* One comparison finds another version, and the zeros that may be padding. */
  while (next + QD_PACKET_HEADER_BYTES < end
         && read_first_word (frame + next) - 1 < FIRST_WORD_OF_VERSION_TWO - 1
         && next + qd_packet_get_length (frame + next) <= end)
    next += qd_packet_get_length (frame + next);
  return next - first;
}

static void
lose_synchronization (QdReassembler *reassembler, QdChannel *channel)
{
  reassembler->discarded_packets += channel->n_pending > 0;
  channel->n_pending = 0;
  channel->is_synchronized = FALSE;
}

static guint32
count_missing (QdFrameType type, guint32 last_count, guint32 count)
{
  return (count - last_count - 1) & qd_frame_type_get_count_mask (type);
}

static void
follow_master_count (QdReassembler *reassembler, const QdFrameHeader *header)
{
  const guint master = header->count >> 8, missing = (master + 1 - reassembler->next_master) & 0xFF;

  if (reassembler->next_master > 0 && missing < 0x80)
    {
      reassembler->master_missing += missing;
      reassembler->master_unclaimed += missing;
    }
  reassembler->next_master = master + 2;
}

/* For a channel whose count never moves: any frame that the master count misses may be its own. */
static void
follow_stuck_count (QdReassembler *reassembler, QdChannel *channel, QdChannelCounts *counts)
{
  if (channel->master_missing != reassembler->master_missing)
    lose_synchronization (reassembler, channel);
  counts->gaps += reassembler->master_unclaimed > 0;
  counts->missing_frames += reassembler->master_unclaimed;
  reassembler->master_unclaimed = 0;
}

/* An AOS count that goes back was reset, and misses nothing. That of TM is too short to tell. */
static void
note_jump (QdReassembler *reassembler, QdChannel *channel, QdChannelCounts *counts, guint32 count)
{
  const QdFrameType type = reassembler->frame_type;
  const guint32 mask = qd_frame_type_get_count_mask (type),
                missing = count_missing (type, channel->furthest_count, count);

  if (channel->has_just_jumped && count_missing (type, channel->count_before_jump, count) == 1)
    {
      counts->gaps--;
      counts->missing_frames -= MIN (channel->missing_at_jump, counts->missing_frames);
      channel->has_just_jumped = FALSE;
      return;
    }
  channel->steps_ahead += missing <= mask / 2;
  channel->steps_back += missing > mask / 2;
  channel->has_just_jumped = TRUE;
  channel->count_before_jump = channel->furthest_count;
  channel->missing_at_jump = type == QD_FRAME_TM || missing <= mask / 2 ? missing : 0;
  counts->gaps++;
  counts->missing_frames += channel->missing_at_jump;
  reassembler->master_unclaimed = 0;
}

static void
follow_count (QdReassembler *reassembler, const QdFrameHeader *header, QdArrival arrival)
{
  const QdFrameType type = reassembler->frame_type;
  QdChannelCounts *counts = &reassembler->counts[header->channel];
  QdChannel *channel = &reassembler->channels[header->channel];
  const guint32 skipped = count_missing (type, channel->last_count, header->count);
  const gboolean is_first = counts->frames == 1;
  const gboolean is_stuck = !is_first && arrival == QD_ARRIVAL_IN_TURN
                            && skipped == qd_frame_type_get_count_mask (type)
                            && qd_count_is_stuck (++channel->repeats, counts->frames - 1);

  if (skipped > 0 && !is_stuck)
    lose_synchronization (reassembler, channel);
  channel->last_count = header->count;
  counts->missing_frames -= arrival == QD_ARRIVAL_LATE && counts->missing_frames > 0;
  if (arrival != QD_ARRIVAL_IN_TURN)
    return;

  if (is_stuck)
    follow_stuck_count (reassembler, channel, counts);
  else if (!is_first && count_missing (type, channel->furthest_count, header->count) > 0)
    note_jump (reassembler, channel, counts, header->count);
  else
    channel->has_just_jumped = FALSE;
  channel->furthest_count = header->count;
  channel->master_missing = reassembler->master_missing;
}

static void
append (QdChannel *channel, const guint8 *bytes, gsize size)
{
  if (channel->pending == NULL)
    channel->pending = g_malloc (PENDING_CAPACITY);
  memcpy (channel->pending + channel->n_pending, bytes, size);
  channel->n_pending += size;
}

static gboolean
is_uniform (const guint8 *bytes, gsize size)
{
  return memcmp (bytes, bytes + 1, size - 1) == 0;
}

/* Some spacecraft start each packet in a new frame, and fill the last with one byte. A few bytes
 * could as well be the packet's own, pushed out by an OCF or a CRC that was taken for data. */
static gboolean
ends_in_fill (const QdChannel *channel, gsize length)
{
  return length > 0 && channel->n_pending - length >= MIN_FILL_BYTES
         && is_uniform (channel->pending + length, channel->n_pending - length);
}

/* No packet starts in these bytes, so one that ends before they do contradicts the frame. */
static void
continue_packet (QdReassembler *reassembler,
                 QdChannel *channel,
                 const guint8 *bytes,
                 gsize size,
                 gboolean is_whole_zone)
{
  gsize length;

  append (channel, bytes, size);
  length = measure_packet (channel->pending, channel->n_pending);
  if (length < channel->n_pending && !(is_whole_zone && ends_in_fill (channel, length)))
    lose_synchronization (reassembler, channel);
  else if (length <= channel->n_pending)
    {
      emit (reassembler, channel->pending, length);
      channel->n_pending = 0;
    }
}

/* Deals with the @size bytes before a first header pointer, which is trusted over any length. */
static void
finish_packet (QdReassembler *reassembler, QdChannel *channel, const guint8 *bytes, gsize size)
{
  if (!channel->is_synchronized)
    return;

  if (channel->n_pending > 0)
    continue_packet (reassembler, channel, bytes, size, FALSE);
  else if (size > 0)
    channel->is_synchronized = FALSE;

  if (channel->is_synchronized && channel->n_pending == 0)
    channel->pointers_confirmed++;
  else
    channel->pointers_contradicted++;
  lose_synchronization (reassembler, channel);
}

/* What follows the whole packets of @frame. */
static const guint8 *
get_rest (const QdFrame *frame)
{
  return frame->bytes + frame->header.zone_start + frame->header.first_header + frame->whole_bytes;
}

static void
start_packets (QdReassembler *reassembler, const QdFrame *frame)
{
  QdChannel *channel = &reassembler->channels[frame->header.channel];
  const guint8 *next = get_rest (frame), *end = frame->bytes + frame->header.zone_end;

  while (next < end)
    {
      const gsize left = end - next, length = measure_packet (next, left);

      if (length == 0)
        {
          const gboolean is_fill =
              is_uniform (next, left) && (*next == 0 || left >= MIN_FILL_BYTES);

          reassembler->discarded_packets += !is_fill;
          channel->pointers_contradicted += !is_fill;
          channel->is_synchronized = FALSE;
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
  channel->is_synchronized = TRUE;
}

void
qd_reassembler_add_frame (QdReassembler *reassembler, const QdFrame *frame, QdArrival arrival)
{
  const QdFrameHeader *header = &frame->header;
  QdChannel *channel = &reassembler->channels[header->channel];
  const guint8 *zone = frame->bytes + header->zone_start;
  const gsize size = header->zone_end - header->zone_start;

  reassembler->counts[header->channel].frames++;
  if (header->channel == AOS_IDLE_CHANNEL)
    return;
  if (reassembler->frame_type == QD_FRAME_TM && arrival == QD_ARRIVAL_IN_TURN)
    follow_master_count (reassembler, header);
  follow_count (reassembler, header, arrival);

  if (header->first_header == QD_POINTER_IDLE)
    return;
  if (header->first_header == QD_POINTER_NONE)
    {
      if (channel->n_pending > 0)
        continue_packet (reassembler, channel, zone, size, TRUE);
    }
  else if (header->first_header >= size)
    {
      channel->pointers_contradicted++;
      lose_synchronization (reassembler, channel);
    }
  else
    {
      finish_packet (reassembler, channel, zone, header->first_header);
      if (frame->whole_bytes > 0)
        reassembler->take_packets (reassembler->data, zone + header->first_header,
                                   frame->whole_bytes);
      start_packets (reassembler, frame);
    }
}

static gboolean
has_first_header (const QdFrameHeader *header)
{
  return header->first_header < MIN (header->zone_end - header->zone_start, QD_POINTER_IDLE);
}

const guint8 *
qd_frame_find_lead (QdFrameType type, const QdFrame *previous, const QdFrame *frame)
{
  const QdFrameHeader *header = &frame->header;
  guint8 start[QD_PACKET_HEADER_BYTES];
  const guint8 *rest;
  gsize n_rest;

  if (header->channel == AOS_IDLE_CHANNEL || !has_first_header (&previous->header)
      || !has_first_header (header)
      || count_missing (type, previous->header.count, header->count) > 0)
    return NULL;
  rest = get_rest (previous);
  n_rest = previous->bytes + previous->header.zone_end - rest;
  if (n_rest == 0 || n_rest + header->first_header <= sizeof start)
    return n_rest + header->first_header == 0 ? rest : NULL;
  for (gsize i = 0; i < sizeof start; i++)
    start[i] = i < n_rest ? rest[i] : frame->bytes[header->zone_start + i - n_rest];
  if (!qd_packet_has_version_one (start) || qd_packet_is_padding (start))
    return NULL;
  return qd_packet_get_length (start) == n_rest + header->first_header ? rest : NULL;
}

void
qd_reassembler_skip_frame (QdReassembler *reassembler, const QdFrame *frame, gboolean is_lead)
{
  const QdFrameHeader *header = &frame->header;
  QdChannel *channel = &reassembler->channels[header->channel];

  reassembler->counts[header->channel].frames++;
  channel->pointers_confirmed++;
  if (reassembler->frame_type == QD_FRAME_TM)
    follow_master_count (reassembler, header);
  channel->last_count = channel->furthest_count = header->count;
  channel->has_just_jumped = FALSE;
  channel->n_pending = 0;
  if (!is_lead)
    start_packets (reassembler, frame);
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

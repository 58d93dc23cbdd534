/* Nothing marks where a packet starts, so a packet is trusted when another starts where it ends.
 * After damage the search goes on to a header of a known APID that leads to more. */

#include "qd-packet-file.h"

/* Random bytes look like a header once in eight tries, but seldom like one of a known APID. */
#define HEADERS_FOR_NEW_APID 6
#define HEADERS_FOR_KNOWN_APID 2

gsize
qd_packet_file_get_margin (const QdLink *link)
{
  return QD_MAX_PACKET_BYTES + 2 * ((gsize) link->packet_prefix + QD_PACKET_HEADER_BYTES);
}

static gboolean
is_known (const QdPacketFile *file, const guint8 *header)
{
  const guint id = qd_read_be16 (header);

  return qd_packet_has_version_one (header) && (file->known_ids[id / 64] >> id % 64 & 1);
}

/* Whether a header could start at @offset. */
static gboolean
read_header (const QdPacketFile *file, guint64 offset, guint8 *header)
{
  const QdByteWindow *window = file->window;

  offset += file->prefix;
  if (offset + QD_PACKET_HEADER_BYTES <= window->end)
    memcpy (header, window->bytes + (offset - window->start), QD_PACKET_HEADER_BYTES);
  else if (offset + QD_PACKET_HEADER_BYTES > window->file_size
           || !qd_input_read (window->input, offset, header, QD_PACKET_HEADER_BYTES))
    return FALSE;
  return qd_packet_has_version_one (header) && !qd_packet_is_padding (header);
}

/* Whether packets follow one another from @offset, for long enough or to the end of the file. */
static gboolean
starts_chain (const QdPacketFile *file, guint64 offset)
{
  guint8 header[QD_PACKET_HEADER_BYTES];

  for (guint n = 0, n_known = 0; n < HEADERS_FOR_NEW_APID && n_known < HEADERS_FOR_KNOWN_APID; n++)
    {
      if (offset == file->window->file_size)
        break;
      if (!read_header (file, offset, header))
        return FALSE;
      n_known += is_known (file, header);
      offset += file->prefix + qd_packet_get_length (header);
    }
  return TRUE;
}

/* The first place from @offset on where packets resume, or @limit. */
static guint64
search (const QdPacketFile *file, guint64 offset, guint64 limit)
{
  const QdByteWindow *window = file->window;
  guint8 header[QD_PACKET_HEADER_BYTES], next[QD_PACKET_HEADER_BYTES];

  for (; offset < limit && offset + file->prefix + QD_PACKET_HEADER_BYTES < window->end; offset++)
    if (read_header (file, offset, header)
        && (is_known (file, header) || file->end_of_last == (guint64) file->link->file_header))
      {
        const guint64 end = offset + file->prefix + qd_packet_get_length (header);

        /* Before the first packet no APID is known, so two in sequence must do. */
        if (starts_chain (file, offset)
            && (is_known (file, header)
                || (read_header (file, end, next) && qd_read_be16 (next) == qd_read_be16 (header)
                    && qd_packet_get_sequence (next) == qd_packet_get_sequence (header) + 1)))
          return offset;
      }
  return limit;
}

/* For a packet that no known one follows. It is whole unless packets resume inside it. */
static gboolean
is_whole (const QdPacketFile *file, const guint8 *header, guint64 offset, guint64 end)
{
  const gboolean is_likely =
      is_known (file, header) || qd_packet_get_grouping (header) == QD_GROUPING_WHOLE;

  return end <= file->window->file_size
         && (starts_chain (file, end) || (is_likely && search (file, offset + 1, end) == end));
}

static gboolean
skip_packet (QdPacketFile *file)
{
  guint8 header[QD_PACKET_HEADER_BYTES], next[QD_PACKET_HEADER_BYTES];
  guint64 end;
  guint id;

  if (!read_header (file, file->position, header))
    return FALSE;
  id = qd_read_be16 (header);
  end = file->position + file->prefix + qd_packet_get_length (header);
  if (!(read_header (file, end, next) && is_known (file, next))
      && !is_whole (file, header, file->position, end))
    return FALSE;
  file->known_ids[id / 64] |= (guint64) 1 << id % 64;
  file->position = file->end_of_last = end;
  return TRUE;
}

/* The usual case, which needs no look outside the window: packets of known APIDs. */
static void
skip_known_packets (QdPacketFile *file, guint64 limit)
{
  const QdByteWindow *window = file->window;
  const guint8 *first = window->bytes + (file->position - window->start) + file->prefix,
               *packet = first;
  const guint8 *end = first + (limit - file->position);

  if (limit + qd_packet_file_get_margin (file->link) > window->end)
    end -= MIN (limit - file->position, qd_packet_file_get_margin (file->link));
  while (packet < end && is_known (file, packet))
    {
      const guint8 *next = packet + file->prefix + qd_packet_get_length (packet);

      /* With an identifier of 0 it could be padding. */
      if (!is_known (file, next) || qd_read_be16 (next) == 0 || qd_read_be16 (packet) == 0)
        break;
      __builtin_prefetch (next + 1024);
      packet = next;
    }
  if (packet > first)
    file->end_of_last = file->position += packet - first;
}

gsize
qd_packet_file_next (QdPacketFile *file, guint64 limit, gsize enough)
{
  limit = MIN (limit, file->window->file_size);
  while (file->position < limit)
    {
      const guint64 start = file->is_lost ? search (file, file->position, limit) : file->position;
      const guint64 stop = MIN (limit, start + enough);

      file->position = start;
      while (file->position < stop && skip_packet (file))
        if (file->position < stop)
          skip_known_packets (file, stop);
      file->is_lost = file->position == start;
      if (!file->is_lost)
        return file->position - start;
      file->position += start < limit;
    }
  return 0;
}

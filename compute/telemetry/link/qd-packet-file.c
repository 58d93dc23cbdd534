/* Nothing marks where a packet starts, so a packet is trusted when another starts where it ends.
 * After damage the search goes on to a header of a known APID that leads to more. */

#include "qd-packet-file.h"

/* Random bytes look like a header once in eight tries, but seldom like one of a known APID. */
#define HEADERS_FOR_NEW_APID 6
#define HEADERS_FOR_KNOWN_APID 2
/* Packets that are longer than this are few enough for the serial search. */
#define CHAIN_SEARCH_BYTES 4096
#define MIN_CHAIN_PACKETS 4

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

/* With an identifier of 0 it could be padding. */
static gboolean
is_surely_known (const QdPacketFile *file, const guint8 *header)
{
  return is_known (file, header) && qd_read_be16 (header) != 0;
}

static QdPacketChain *
get_chain (const QdPacketFile *file, guint64 offset)
{
  return &file->chains[offset / QD_READ_TILE_BYTES % QD_N_PACKET_CHAINS];
}

void
qd_packet_file_find_chain (gpointer data, QdRange tile, const guint8 *bytes)
{
  const QdPacketFile *file = data;
  const gsize prefix = file->prefix,
              end = tile.count - MIN (tile.count, prefix + QD_PACKET_HEADER_BYTES);

  for (gsize first = 0; first < MIN (end, CHAIN_SEARCH_BYTES); first++)
    {
      gsize last = first, n_packets = 0;

      for (gsize next = first; next < end && is_surely_known (file, bytes + next + prefix);
           next += prefix + qd_packet_get_length (bytes + next + prefix))
        {
          last = next;
          n_packets++;
        }
      if (n_packets >= MIN_CHAIN_PACKETS)
        {
          *get_chain (file, tile.first) = (QdPacketChain){ tile.first + first, tile.first + last };
          return;
        }
    }
}

static const guint8 *
get_header (const QdPacketFile *file, guint64 offset)
{
  return file->window->bytes + (offset - file->window->start) + file->prefix;
}

/* The usual case, which needs no look outside the window: packets of known APIDs. */
static void
skip_known_packets (QdPacketFile *file, guint64 limit)
{
  const gsize margin = qd_packet_file_get_margin (file->link);
  guint64 offset = file->position;

  if (limit + margin > file->window->end)
    limit -= MIN (limit - offset, margin);
  if (offset >= limit || !is_surely_known (file, get_header (file, offset)))
    return;
  while (offset < limit)
    {
      const QdPacketChain *chain = get_chain (file, offset);
      const guint64 next =
          chain->first == offset && chain->last > offset && chain->last <= limit
              ? chain->last
              : offset + file->prefix + qd_packet_get_length (get_header (file, offset));

      if (!is_surely_known (file, get_header (file, next)))
        break;
      __builtin_prefetch (get_header (file, next) + 1024);
      offset = next;
    }
  if (offset > file->position)
    file->end_of_last = file->position = offset;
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
      do
        skip_known_packets (file, stop);
      while (file->position < stop && skip_packet (file) && file->position < stop);
      file->is_lost = file->position == start;
      if (!file->is_lost)
        return file->position - start;
      file->position += start < limit;
    }
  return 0;
}

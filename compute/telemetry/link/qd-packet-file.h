/* Finds the packets in a file that has nothing but packets, and perhaps a prefix before each. */

#pragma once

#include "qd-byte-source.h"
#include "qd-link.h"

/* Zero it, then set the first five members. Offsets are those of the prefix. */
typedef struct
{
  const QdLink *link;
  const QdByteWindow *window;
  gsize prefix;
  guint64 position, end_of_last;
  gboolean is_lost;                  /* the position is not known to be that of a packet */
  guint64 known_ids[(1 << 13) / 64]; /* a bit for each type, flag and APID met */
} QdPacketFile;

/* How far beyond a step's limit its window must reach. */
gsize qd_packet_file_get_margin (const QdLink *link);

/* Finds whole packets that follow one another and start before @limit, and stops once they pass
 * @enough bytes. Returns their size, and leaves the position at their end; 0 if there are no more
 * before the limit. */
gsize qd_packet_file_next (QdPacketFile *file, guint64 limit, gsize enough);

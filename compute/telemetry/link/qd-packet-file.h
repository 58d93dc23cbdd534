/* Finds the packets in a file that has nothing but packets, and perhaps a prefix before each. */

#pragma once

#include "qd-byte-source.h"
#include "qd-link.h"

/* Packets of known APIDs follow one another from the first offset to the last. The threads find one
 * such chain in each tile that they read, and the serial search leaps it if it arrives at its first
 * packet. */
typedef struct
{
  guint64 first, last;
} QdPacketChain;

/* More than a step has tiles. */
#define QD_N_PACKET_CHAINS 256

/* Zero it, then set the first six members. Offsets are those of the prefix. */
typedef struct
{
  const QdLink *link;
  const QdByteWindow *window;
  QdPacketChain *chains; /* by the number of the tile, modulo QD_N_PACKET_CHAINS */
  gsize prefix;
  guint64 position, end_of_last;
  gboolean is_lost;                  /* the position is not known to be that of a packet */
  guint64 known_ids[(1 << 13) / 64]; /* a bit for each type, flag and APID met */
} QdPacketFile;

/* How far beyond a step's limit its window must reach. */
gsize qd_packet_file_get_margin (const QdLink *link);

/* For the window to inspect its tiles with. @data is the QdPacketFile. */
void qd_packet_file_find_chain (gpointer data, QdRange tile, const guint8 *bytes);

/* Finds whole packets that follow one another and start before @limit, and stops once they pass
 * @enough bytes. Returns their size, and leaves the position at their end; 0 if there are no more
 * before the limit. */
gsize qd_packet_file_next (QdPacketFile *file, guint64 limit, gsize enough);

/* What a decoder has counted so far. */

#pragma once

#include "qd-downlink.h"

typedef struct
{
  QdLinkCounts link;
  guint64 packets, packet_bytes;                  /* space packets, without idle ones */
  guint64 duplicate_packets, telecommand_packets; /* neither is among the packets */
  guint64 idle_packets, reordered_packets, crc_failed_packets, spliced_packets;
  guint64 whole_groups, incomplete_groups; /* of segments */
} QdDecodeCounts;

typedef struct
{
  guint64 packets, sequence_jumps;
  guint16 last_sequence;
} QdApidCounts;

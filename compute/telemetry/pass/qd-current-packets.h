/* The current value table: the latest packet of each APID and container. */

#pragma once

#include "qd-event.h"
#include "qd-packet-batch.h"

/* An atomic reference-counted box. */
typedef struct
{
  QdLayout *layout;
  QdMoment moment;
  guint8 bytes[];
} QdStoredPacket;

QdStoredPacket *qd_stored_packet_new (const QdPacketBatch *batch, guint index, QdMoment moment);

/* A set of QdStoredPacket. */
typedef GHashTable QdCurrentPackets;

QdCurrentPackets *qd_current_packets_new (void);

/* Takes over @packet, and keeps it unless there is a later one of its kind. */
void qd_current_packets_add (QdCurrentPackets *current, QdStoredPacket *packet);

/* New references to all of them, in order of arrival. */
GPtrArray *qd_current_packets_list (QdCurrentPackets *current);

/* The latest packet of each APID and container: all that a list of current values needs. */

#pragma once

#include "qd-packet-batch.h"

/* An atomic reference-counted box. */
typedef struct
{
  QdLayout *layout;
  QdMoment moment;
  guint8 bytes[];
} QdStoredPacket;

QdStoredPacket *qd_stored_packet_new (const QdPacketBatch *batch, guint index, QdMoment moment);
void qd_stored_packet_unref (gpointer packet);

/* Zero it to start. */
typedef struct
{
  GPtrArray *by_apid[QD_N_APIDS];
} QdLatest;

/* Takes over @packet, and keeps it unless there is a later one of its kind. */
void qd_latest_add (QdLatest *latest, QdStoredPacket *packet);

/* The latest packet of @apid that has @parameter, or NULL. */
QdStoredPacket *qd_latest_find (const QdLatest *latest, guint apid, const QdParameter *parameter);

/* New references to all of them, in order of arrival. */
GPtrArray *qd_latest_list (const QdLatest *latest);

/* Into an empty one. */
void qd_latest_copy (QdLatest *copy, const QdLatest *latest);

void qd_latest_clear (QdLatest *latest);

/* Counts the signs that bytes which were read as packets really are packets. */

#pragma once

#include "qd-ccsds.h"

/* Zero it to start. */
typedef struct
{
  guint16 next_sequence[QD_N_APIDS]; /* plus 1 */
  guint count, n_in_sequence, n_repeated;
  guint n_likely; /* in sequence, or else unsegmented and of an APID that was met before */
} QdPacketTally;

/* FALSE for a header of zeros. */
static inline gboolean
qd_packet_tally_add (QdPacketTally *tally, const guint8 *packet)
{
  guint16 *next = &tally->next_sequence[qd_packet_get_apid (packet)];
  const gboolean is_in_sequence = *next == qd_packet_get_sequence (packet) + 1;

  if (qd_packet_is_padding (packet))
    return FALSE;
  tally->count++;
  tally->n_repeated += *next != 0;
  tally->n_in_sequence += is_in_sequence;
  tally->n_likely +=
      is_in_sequence || (*next != 0 && qd_packet_get_grouping (packet) == QD_GROUPING_WHOLE);
  *next = ((qd_packet_get_sequence (packet) + 1) & QD_SEQUENCE_MASK) + 1;
  return TRUE;
}

/* For @size bytes of packets, back to back. It is a QdPacketsFunc. */
static inline void
qd_packet_tally_add_all (gpointer tally, const guint8 *packets, gsize size)
{
  for (const guint8 *packet = packets; packet < packets + size;
       packet += qd_packet_get_length (packet))
    qd_packet_tally_add (tally, packet);
}

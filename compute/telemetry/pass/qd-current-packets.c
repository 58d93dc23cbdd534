#include "qd-current-packets.h"

QdStoredPacket *
qd_stored_packet_new (const QdPacketBatch *batch, guint index, QdMoment moment)
{
  const guint8 *bytes = qd_packet_batch_get_bytes (batch, index);
  QdLayout *layout = qd_packet_batch_get_layout (batch, index);
  const gsize size = qd_layout_get_size (layout, qd_packet_get_length (bytes));
  QdStoredPacket *packet = g_atomic_rc_box_alloc (sizeof *packet + size);

  packet->layout = g_atomic_rc_box_acquire (layout);
  packet->moment = moment;
  memcpy (packet->bytes, bytes, size);
  return packet;
}

static void
stored_packet_clear (gpointer packet)
{
  qd_layout_unref (((QdStoredPacket *) packet)->layout);
}

static void
stored_packet_unref (gpointer packet)
{
  g_atomic_rc_box_release_full (packet, stored_packet_clear);
}

static guint
hash_kind (gconstpointer packet)
{
  const QdLayout *layout = ((const QdStoredPacket *) packet)->layout;

  return g_direct_hash (layout->container) * 31 + layout->apid;
}

static gboolean
is_same_kind (gconstpointer a, gconstpointer b)
{
  const QdLayout *x = ((const QdStoredPacket *) a)->layout,
                 *y = ((const QdStoredPacket *) b)->layout;

  return x->apid == y->apid && x->container == y->container
         && (x->withheld == QD_WITHHELD_NOT) == (y->withheld == QD_WITHHELD_NOT);
}

QdCurrentPackets *
qd_current_packets_new (void)
{
  return g_hash_table_new_full (hash_kind, is_same_kind, stored_packet_unref, NULL);
}

void
qd_current_packets_add (QdCurrentPackets *current, QdStoredPacket *packet)
{
  const QdStoredPacket *old = g_hash_table_lookup (current, packet);

  if (old != NULL && old->moment.index > packet->moment.index)
    stored_packet_unref (packet);
  else
    g_hash_table_add (current, packet);
}

static int
compare_arrivals (gconstpointer a, gconstpointer b)
{
  const guint64 x = (*(QdStoredPacket *const *) a)->moment.index,
                y = (*(QdStoredPacket *const *) b)->moment.index;

  return (x > y) - (x < y);
}

GPtrArray *
qd_current_packets_list (QdCurrentPackets *current)
{
  GPtrArray *list = g_ptr_array_new_with_free_func (stored_packet_unref);
  GHashTableIter iter;
  gpointer packet;

  for (g_hash_table_iter_init (&iter, current); g_hash_table_iter_next (&iter, &packet, NULL);)
    g_ptr_array_add (list, g_atomic_rc_box_acquire (packet));
  g_ptr_array_sort (list, compare_arrivals);
  return list;
}

#include "qd-current-packets.h"

QdStoredPacket *
qd_stored_packet_new (const QdPacketBatch *batch, guint index, QdMoment moment)
{
  const guint8 *bytes = batch->bytes + batch->packets[index].offset;
  QdLayout *layout = qd_packet_batch_get_layout (batch, batch->packets[index].block);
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

void
qd_stored_packet_unref (gpointer packet)
{
  g_atomic_rc_box_release_full (packet, stored_packet_clear);
}

void
qd_latest_add (QdLatest *latest, QdStoredPacket *packet)
{
  GPtrArray **kinds = &latest->by_apid[packet->layout->apid];

  if (*kinds == NULL)
    *kinds = g_ptr_array_new_with_free_func (qd_stored_packet_unref);
  for (guint i = 0; i < (*kinds)->len; i++)
    {
      QdStoredPacket *old = (*kinds)->pdata[i];

      if (old->layout->container == packet->layout->container
          && old->layout->is_withheld == packet->layout->is_withheld)
        {
          (*kinds)->pdata[i] = old->moment.index > packet->moment.index ? old : packet;
          qd_stored_packet_unref ((*kinds)->pdata[i] == old ? packet : old);
          return;
        }
    }
  g_ptr_array_add (*kinds, packet);
}

QdStoredPacket *
qd_latest_find (const QdLatest *latest, guint apid, const QdParameter *parameter)
{
  const GPtrArray *kinds = latest->by_apid[apid];
  QdStoredPacket *found = NULL;

  for (guint i = 0; kinds != NULL && i < kinds->len; i++)
    {
      QdStoredPacket *packet = kinds->pdata[i];

      if ((found == NULL || packet->moment.index > found->moment.index)
          && qd_layout_find_field (packet->layout, parameter) != NULL)
        found = packet;
    }
  return found;
}

static int
compare_arrivals (gconstpointer a, gconstpointer b)
{
  const guint64 x = (*(QdStoredPacket *const *) a)->moment.index,
                y = (*(QdStoredPacket *const *) b)->moment.index;

  return (x > y) - (x < y);
}

GPtrArray *
qd_latest_list (const QdLatest *latest)
{
  GPtrArray *list = g_ptr_array_new_with_free_func (qd_stored_packet_unref);

  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    for (guint i = 0; latest->by_apid[apid] != NULL && i < latest->by_apid[apid]->len; i++)
      g_ptr_array_add (list, g_atomic_rc_box_acquire (latest->by_apid[apid]->pdata[i]));
  g_ptr_array_sort (list, compare_arrivals);
  return list;
}

static gpointer
acquire_packet (gconstpointer packet, gpointer unused)
{
  return g_atomic_rc_box_acquire ((gpointer) packet);
}

void
qd_latest_copy (QdLatest *copy, const QdLatest *latest)
{
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    if (latest->by_apid[apid] != NULL)
      copy->by_apid[apid] = g_ptr_array_copy (latest->by_apid[apid], acquire_packet, NULL);
}

void
qd_latest_clear (QdLatest *latest)
{
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    g_clear_pointer (&latest->by_apid[apid], g_ptr_array_unref);
}

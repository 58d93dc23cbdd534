/* Nearly all of a profile comes from what the planning of a batch has counted anyway, so it costs a
 * clean capture next to nothing. */

#include "qd-capture-profile.h"

/* An APID has no CRC if none of its first packets passes. */
#define PROBED_PACKETS 32
#define CRC_NS_PER_BYTE 0.3
/* A count that several APIDs share moves by more than one, but seldom by this much. */
#define FAR_JUMP 1024
/* The packets of one APID that a wrap of the TM count hides would fill at least so many frames. */
#define HIDDEN_FRAMES 32

void
qd_capture_profile_free (QdCaptureProfile *profile)
{
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    {
      g_free (profile->apids[apid].telemetry);
      g_free (profile->apids[apid].commands);
    }
  g_free (profile);
}

static QdPacketProfile **
find_packets (QdCaptureProfile *profile, const guint8 *packet)
{
  QdApidProfile *apid = &profile->apids[qd_packet_get_apid (packet)];

  return qd_packet_is_telecommand (packet) ? &apid->commands : &apid->telemetry;
}

static gboolean
passes_crc (const guint8 *packet, QdCpuLevel level)
{
  return qd_telemetry_dsp (level)->crc (packet, qd_packet_get_length (packet)) == 0;
}

/* Returns whether any of the batch's packets may have a CRC. */
static gboolean
probe_for_crcs (QdCaptureProfile *profile, const QdPacketBatch *batch)
{
  const int option = profile->options.has_packet_crc;
  guint first = batch->n_packets, end = 0; /* of the packets that may have to be probed */
  gboolean has_candidates = FALSE;

  for (const QdLayoutUse *use = batch->uses; use < batch->uses + batch->n_uses; use++)
    {
      QdPacketProfile **kind =
          find_packets (profile, qd_packet_batch_get_bytes (batch, use->last_packet));

      if (*kind == NULL)
        {
          *kind = g_new0 (QdPacketProfile, 1);
          (*kind)->may_have_crc = option == TRUE;
        }
      has_candidates |= (*kind)->may_have_crc;
      if ((*kind)->may_have_crc || (*kind)->n_probed == PROBED_PACKETS || option == FALSE)
        continue;
      first = MIN (first, batch->tallies[use->tally].first_packet);
      end = MAX (end, use->last_packet + 1);
    }
  for (guint i = first; i < end; i++)
    {
      QdPacketProfile *kind = *find_packets (profile, qd_packet_batch_get_bytes (batch, i));

      if (kind->n_probed == PROBED_PACKETS || kind->may_have_crc)
        continue;
      kind->n_probed++;
      kind->may_have_crc = passes_crc (qd_packet_batch_get_bytes (batch, i), qd_cpu_best_level ());
      has_candidates |= kind->may_have_crc;
    }
  return has_candidates;
}

static void
count_good_crcs (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  QdCaptureProfile *profile = data;
  const QdPacketBatch *batch = &profile->batches[tile.first];

  for (guint i = 0; i < batch->n_packets; i++)
    if ((*find_packets (profile, qd_packet_batch_get_bytes (batch, i)))->may_have_crc)
      batch->uses[batch->block_uses[batch->packets[i].block]].n_good_crcs +=
          passes_crc (qd_packet_batch_get_bytes (batch, i), level);
}

static gboolean
ends_in_numbers (const QdLayout *layout)
{
  return layout->fields->len > 0
         && qd_parameter_type_is_numeric (
             qd_layout_get_field (layout, layout->fields->len - 1)->parameter->type);
}

/* The packets of a use have the same first two bytes and the same length. */
static void
add_use (QdCaptureProfile *profile, const QdPacketBatch *batch, const QdLayoutUse *use)
{
  const guint n_later =
      qd_layout_use_count (use, QD_GROUPING_MIDDLE) + qd_layout_use_count (use, QD_GROUPING_LAST);
  const guint8 *packet = qd_packet_batch_get_bytes (batch, use->last_packet);
  const guint class = qd_packet_get_length (packet) % QD_N_LENGTH_CLASSES;
  const QdLayout *layout = use->layout;
  QdPacketProfile *kind = *find_packets (profile, packet);

  profile->uses_earlier_packets |= layout->uses_earlier_packets;
  kind->n_packets += use->n_packets;
  kind->by_length[class] += use->n_packets;
  kind->good_crcs[class] += use->n_good_crcs;
  for (QdGrouping grouping = 0; grouping <= QD_GROUPING_WHOLE; grouping++)
    kind->by_grouping[grouping] += qd_layout_use_count (use, grouping);
  kind->n_later_headers += qd_packet_has_secondary_header (packet) ? n_later : 0;
  if (layout->container == NULL || !qd_capture_has_dictionary (profile->capture))
    return;
  kind->is_defined = TRUE;
  kind->tests_grouping |= layout->tests_grouping;
  kind->ends_in_numbers |=
      qd_layout_use_count (use, QD_GROUPING_WHOLE) < use->n_packets && ends_in_numbers (layout);
  kind->n_misfits += layout->spare_bits < 0 || layout->spare_bits >= 8 ? use->n_packets : 0;
}

static QdSpanningPacket
describe_packet (const QdPacketBatch *batch, guint index)
{
  const QdPacketRun *run = &batch->runs[batch->packets[index].run];
  const guint8 *packet = qd_packet_batch_get_bytes (batch, index);
  const guint length = qd_packet_get_length (packet);

  if (!run->spans_frames || batch->packets[index].offset != run->batch_offset)
    return (QdSpanningPacket){ 0 };
  return (QdSpanningPacket){ qd_hash_bytes (packet, length), length, qd_packet_get_apid (packet),
                             run->channel, run->n_gaps };
}

/* A loss of 256 TM frames leaves their count unbroken. If the next pointer happens to fit too, the
 * packet before the loss is completed with the end of another. Only its APID's count shows that. A
 * count that goes to 0 was reset. */
static void
look_for_splice (QdCaptureProfile *profile, const QdPacketBatch *batch, const QdSequenceJump *jump)
{
  const QdPacketRun *run = &batch->runs[batch->packets[jump->packet].run];
  QdSpanningPacket before = profile->apids[jump->apid].last;

  for (guint i = jump->packet; jump->ordinal > 1 && i-- > 0;)
    if (qd_packet_get_apid (qd_packet_batch_get_bytes (batch, i)) == jump->apid)
      {
        before = describe_packet (batch, i);
        break;
      }
  before.n_skipped = jump->skipped;
  if (qd_packet_get_sequence (qd_packet_batch_get_bytes (batch, jump->packet)) != 0
      && before.channel == run->channel && before.n_gaps == run->n_gaps
      && (gsize) jump->skipped * before.length
             >= (gsize) HIDDEN_FRAMES * profile->capture->link.frame_length
      && profile->n_splices < QD_MAX_MARKED_PACKETS)
    profile->splices[profile->n_splices++] = before;
}

static void
note_last_packets (QdCaptureProfile *profile, const QdPacketBatch *batch)
{
  g_autofree guint32 *lasts = g_new0 (guint32, batch->n_tallies);

  for (const QdLayoutUse *use = batch->uses; use < batch->uses + batch->n_uses; use++)
    lasts[use->tally] = MAX (lasts[use->tally], use->last_packet);
  for (guint i = 0; i < batch->n_tallies; i++)
    profile->apids[batch->tallies[i].apid].last = describe_packet (batch, lasts[i]);
}

static void
add_batch (QdCaptureProfile *profile, const QdPacketBatch *batch)
{
  const QdLink *link = &profile->capture->link;
  const gboolean is_tm = link->input != QD_INPUT_PACKETS && link->frame_type == QD_FRAME_TM;

  for (guint i = 0; i < batch->n_uses; i++)
    add_use (profile, batch, &batch->uses[i]);
  for (guint i = 0; i < batch->jumps->len; i++)
    {
      const QdSequenceJump *jump = &g_array_index (batch->jumps, QdSequenceJump, i);
      QdApidProfile *apid = &profile->apids[jump->apid];

      apid->n_jumps++;
      apid->n_far_jumps += jump->skipped >= FAR_JUMP;
      apid->n_steps_back += jump->skipped > QD_SEQUENCE_MASK / 2;
      if (is_tm && jump->skipped <= QD_SEQUENCE_MASK / 2)
        look_for_splice (profile, batch, jump);
    }
  if (is_tm)
    note_last_packets (profile, batch);
}

gboolean
qd_capture_profile_add_step (QdCaptureProfile *profile, QdJob *job, GError **error)
{
  gsize n_checked_bytes = 0;
  guint n_batches;

  profile->batches = qd_decoder_peek_batches (profile->decoder, &n_batches);
  for (guint i = 0; i < n_batches; i++)
    if (probe_for_crcs (profile, &profile->batches[i]))
      n_checked_bytes += profile->batches[i].n_bytes;
  if (n_checked_bytes > 0
      && !qd_host_loop_run (&(QdLoop){ count_good_crcs, 1 }, n_batches,
                            CRC_NS_PER_BYTE * n_checked_bytes, profile, job, error))
    return FALSE;
  for (guint i = 0; i < n_batches; i++)
    add_batch (profile, &profile->batches[i]);
  return TRUE;
}

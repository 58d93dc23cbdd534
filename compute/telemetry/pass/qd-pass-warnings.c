/* The warnings and the notes of a pass. */

#include "qd-pass-private.h"

/* Each @format is used once for an APID. */
G_GNUC_PRINTF (3, 4)
static void
warn (QdLayoutWarnings *warnings, guint apid, const char *format, ...)
{
  va_list arguments;

  if (!g_hash_table_add (warnings->given,
                         GSIZE_TO_POINTER (GPOINTER_TO_SIZE (format) * QD_N_APIDS + apid)))
    return;
  va_start (arguments, format);
  g_ptr_array_add (warnings->messages, g_strdup_vprintf (format, arguments));
  va_end (arguments);
}

void
qd_layout_warnings_add (QdLayoutWarnings *warnings, const QdLayout *layout)
{
  const guint apid = layout->apid;

  if (layout->withheld != QD_WITHHELD_NOT)
    return;
  if (layout->conflicting_root != NULL && warnings->conflict == NULL)
    warnings->conflict = g_strdup_printf (
        _ ("%s and %s both describe the packets of APID %u. Leave one of them out."),
        layout->root->file_name, layout->conflicting_root->file_name, apid);
  if (layout->missing_input != NULL)
    warn (
        warnings, apid,
        _ ("APID %u has packets that depend on %s before it has a value. They get the default calibration and limits, and a field whose place depends on it is left out."),
        apid, layout->missing_input->name);
  if (layout->partial_problem != NULL)
    warn (warnings, apid, _ ("APID %u has packets that can be decoded only in part. %s"), apid,
          layout->partial_problem);
  if (layout->unchecked != NULL)
    warn (
        warnings, apid,
        _ ("APID %u: an alarm of %s is not checked. It needs a time that the packets lack, or a value that is calculated from others."),
        apid, layout->unchecked->name);

  if (layout->problem != NULL)
    warn (warnings, apid, _ ("APID %u has packets that cannot be decoded. %s"), apid,
          layout->problem);
  else if (layout->container == NULL)
    warn (warnings, apid, _ ("APID %u has packets that the dictionary does not define."), apid);
  else if (layout->spare_bits >= 8)
    warn (warnings, apid, _ ("APID %u has packets longer than their definition, %s."), apid,
          layout->container->name);
  else if (layout->spare_bits < 0 && layout->missing_input == NULL)
    warn (
        warnings, apid,
        _ ("APID %u has packets shorter than their definition, %s. The fields that they lack have no values."),
        apid, layout->container->name);
}

/* The channels that were found to carry no packets. */
static guint64
get_packetless_channels (const QdPass *pass)
{
  return qd_link_get_channels (&pass->capture->link).with_packets
         & ~pass->rules.link.channels.with_packets;
}

static const char *
find_suspect_setting (const QdPass *pass, const QdReassembler *reassembler)
{
  const QdDecodeCounts *counts = &pass->counts;
  const guint64 half = counts->link.frames_read / 2;
  guint64 confirmed = 0, contradicted = 0;

  for (guint i = 0; i < QD_N_CHANNELS; i++)
    {
      confirmed += reassembler->channels[i].pointers_confirmed;
      contradicted += reassembler->channels[i].pointers_contradicted;
    }
  if (counts->link.rs_failed_frames > half)
    return _ (
        "Most frames cannot be corrected. Check the Reed-Solomon interleave and the randomizer.");
  if (counts->link.fhec_failed_frames > half)
    return _ ("Most frame headers cannot be corrected. The link may have no header error control.");
  if (counts->link.crc_failed_frames > half)
    return _ (
        "Most frames fail their CRC. Check the frame length and the randomizer, and whether the link has a CRC.");
  if (counts->link.foreign_frames > half)
    return _ (
        "Most frames have another version or spacecraft. Check the frame type, the spacecraft, the frame length and the randomizer.");
  if (contradicted > MAX (confirmed, confirmed > 0 ? half / 2 : MIN (half / 2, 2))
      || (get_packetless_channels (pass) != 0 && counts->packets == 0))
    return _ (
        "Most packets do not end where the frames say. Check the frame length, the randomizer, the insert zone, the OCF and the CRC.");
  if (counts->crc_failed_packets > counts->packets / 2)
    return _ (
        "Most packets fail their own CRC. Check that they have one, and how the dictionary declares it.");
  return NULL;
}

static void
warn_of_losses (const QdPass *pass, QdJob *job)
{
  const QdLink *link = &pass->capture->link;
  const guint64 trailing = pass->counts.link.trailing_bytes,
                skipped = pass->counts.link.skipped_bytes - link->file_header;

  if (link->input == QD_INPUT_PACKETS && skipped > 0)
    qd_job_warn (job, _ ("The file is damaged, so some of it was left out (bytes: %s)."),
                 qd_label_count (skipped).text);
  if (trailing > 0)
    qd_job_warn (
        job,
        link->input == QD_INPUT_PACKETS
            ? _ (
                "No whole packet starts at offset %s, so the rest of the file was left out (bytes: %s).")
            : _ (
                "No whole frame follows offset %s, so the rest of the file was left out (bytes: %s)."),
        qd_label_count (pass->capture->size - trailing).text, qd_label_count (trailing).text);
}

static void
note_channel (QdPass *pass, const QdChannel *channel, guint index, QdJob *job)
{
  const QdLink *link = &pass->capture->link;
  const guint64 with_ocf = pass->rules.link.channels.with_ocf;

  if (qd_has_channel (get_packetless_channels (pass), index))
    qd_notes_add (
        &pass->rules,
        _ ("Channel %u carries no packets that could be found. Its frames are only counted."),
        index);
  else if (qd_has_channel (with_ocf ^ qd_link_get_channels (link).with_ocf, index))
    qd_notes_add (&pass->rules,
                  qd_has_channel (with_ocf, index)
                      ? _ ("Channel %u has an OCF, unlike the rest of the link.")
                      : _ ("Channel %u has no OCF, unlike the rest of the link."),
                  index);
  if (channel->pointers_confirmed > 1
      && qd_count_is_stuck (channel->repeats, pass->counts.link.channels[index].frames - 1))
    qd_job_warn (
        job,
        link->frame_type == QD_FRAME_TM
            ? _ (
                "The frame count of channel %u never moves, so only the master count can show lost frames.")
            : _ ("The frame count of channel %u never moves, so lost frames cannot be counted."),
        index);
}

gboolean
qd_pass_conclude (QdPass *pass,
                  const QdLayoutWarnings *warnings,
                  const QdReassembler *reassembler,
                  QdJob *job,
                  GError **error)
{
  const QdDecodeCounts *counts = &pass->counts;
  const char *suspect = find_suspect_setting (pass, reassembler);

  if (counts->link.frames_read + counts->packets + counts->idle_packets == 0)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("%s holds no whole frame or packet. Check the link settings."),
                    pass->capture->name);
  if (warnings->conflict != NULL)
    return qd_fail (error, QD_ERROR_INPUT, "%s", warnings->conflict);

  for (guint i = 0; i < warnings->messages->len; i++)
    qd_job_warn (job, "%s", (const char *) warnings->messages->pdata[i]);
  if (suspect != NULL)
    qd_job_warn (job, "%s", suspect);
  warn_of_losses (pass, job);
  for (guint i = 0; i < QD_N_CHANNELS; i++)
    note_channel (pass, &reassembler->channels[i], i, job);
  if (pass->series->len == 0 && counts->packets > 0 && qd_capture_has_dictionary (pass->capture))
    qd_job_warn (job, _ ("The dictionary gives no values for this capture."));
  return TRUE;
}

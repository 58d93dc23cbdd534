#include "qd-rules-infer.h"

#include "qd-question.h"

/* Other bytes look like a right CRC once in 65,536 packets. */
#define CRCS_FOR_PROOF 3
#define MAX_OFFERED_APIDS 12

/* Those that get values: the telecommands only where the APID has nothing else. */
static const QdPacketProfile *
get_packets (const QdCaptureProfile *profile, const QdDecodeRules *rules, guint apid)
{
  const QdApidProfile *both = &profile->apids[apid];

  return rules->apids[apid] & QD_RULE_SET_COMMANDS_APART || both->telemetry != NULL
             ? both->telemetry
             : both->commands;
}

/* Some spacecraft set the type bit on their telemetry, and a dictionary may describe commands. */
static void
find_telecommands (const QdCaptureProfile *profile, QdDecodeRules *rules)
{
  gboolean has_telemetry = FALSE;

  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    has_telemetry |= profile->apids[apid].telemetry != NULL;
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    {
      const QdApidProfile *both = &profile->apids[apid];
      gboolean is_described;

      if (both->commands == NULL)
        continue;
      is_described = both->commands->is_defined && !profile->capture->dictionary->names_no_apid;
      if (both->telemetry != NULL || (has_telemetry && !is_described))
        rules->apids[apid] |= QD_RULE_SET_COMMANDS_APART;
      else if (both->commands->is_defined)
        qd_notes_add (
            rules,
            _ ("All packets of APID %u are marked as telecommands, and were decoded as the dictionary describes them."),
            apid);
    }
}

static gboolean
ask_for_apid (const QdCaptureProfile *profile,
              const QdDecodeRules *rules,
              const GArray *apids,
              GError **error)
{
  (void) qd_ask (error, _ ("%s does not say which packets it describes, and %s has several APIDs."),
                 profile->capture->dictionary->name, profile->capture->name);
  for (guint i = 0; i < MIN (apids->len, MAX_OFFERED_APIDS); i++)
    {
      const guint apid = g_array_index (apids, guint, i);
      const guint64 count = get_packets (profile, rules, apid)->n_packets;
      g_autofree char *number = g_strdup_printf ("%u", apid);
      g_autofree char *label = g_strdup_printf (
          qd_ngettext ("APID %u, with %s packet", "APID %u, with %s packets", count), apid,
          qd_label_count (count).text);

      qd_offer (error, label, "apid", number, NULL);
    }
  if (apids->len > MAX_OFFERED_APIDS)
    qd_offer_typed (error, _ ("Another APID"), "apid", "N");
  qd_offer (error, _ ("Every packet"), "every-apid", "true", NULL);
  return FALSE;
}

/* A definition that names no APID is for the packets that have its length. */
static gboolean
choose_apid (const QdCaptureProfile *profile, QdDecodeRules *rules, GError **error)
{
  const QdCapture *capture = profile->capture;
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GArray) fitting = g_array_new (FALSE, FALSE, sizeof (guint));
  int chosen = capture->dictionary->given_apid;

  if (!capture->dictionary->names_no_apid || capture->dictionary->fits_every_apid)
    return TRUE;
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    {
      const QdPacketProfile *packets = get_packets (profile, rules, apid);

      g_array_append_vals (all, &apid, packets != NULL);
      g_array_append_vals (fitting, &apid,
                           packets != NULL && packets->n_misfits * 2 < packets->n_packets);
    }
  if (chosen == QD_PARAM_UNSET && (all->len == 1 || fitting->len == all->len))
    {
      if (all->len > 1)
        qd_notes_add (
            rules,
            _ ("%s names no APID. It was applied to each of the %u APIDs, because their packets have its length."),
            capture->dictionary->name, all->len);
      return TRUE;
    }
  if (chosen == QD_PARAM_UNSET && fitting->len != 1)
    return ask_for_apid (profile, rules, fitting->len > 0 ? fitting : all, error);
  if (chosen == QD_PARAM_UNSET)
    {
      chosen = g_array_index (fitting, guint, 0);
      qd_notes_add (
          rules,
          _ ("%s names no APID. It was applied to APID %d, the only one whose packets have its length."),
          capture->dictionary->name, chosen);
    }
  for (guint i = 0; i < all->len; i++)
    if ((int) g_array_index (all, guint, i) != chosen)
      rules->apids[g_array_index (all, guint, i)] |= QD_RULE_GIVE_NO_VALUES;
  return TRUE;
}

/* Returns a bit for each class of length whose packets end in a CRC. A class in which several
 * packets fail and none passes has no CRC. */
static guint64
find_crc_lengths (const QdPacketProfile *packets, gboolean is_declared, guint64 *n_failed)
{
  guint64 lengths = 0, n_good = 0;

  *n_failed = 0;
  for (guint i = 0; i < QD_N_LENGTH_CLASSES; i++)
    {
      const guint64 good = packets->good_crcs[i], failed = packets->by_length[i] - good;

      if (!is_declared && (good > 0 ? failed > good : failed >= CRCS_FOR_PROOF))
        continue;
      lengths |= (guint64) 1 << i;
      n_good += good;
      *n_failed += failed;
    }
  if (is_declared || (n_good >= CRCS_FOR_PROOF && n_good > *n_failed))
    return lengths;
  return *n_failed = 0;
}

/* Many spacecraft leave the flags at one value, which then says nothing. */
static gboolean
has_segments (const QdPacketProfile *packets)
{
  const guint64 *counts = packets->by_grouping, n_whole = counts[QD_GROUPING_WHOLE];
  guint n_kinds = 0;

  for (QdGrouping grouping = 0; grouping < QD_GROUPING_WHOLE; grouping++)
    n_kinds += counts[grouping] > 0;
  return n_kinds > 1 || (n_kinds == 1 && n_whole * 8 >= packets->n_packets);
}

static gboolean
choose_segment_rule (const QdCaptureProfile *profile,
                     guint apid,
                     QdDecodeRules *rules,
                     GError **error)
{
  const QdPacketOptions *options = &profile->options;
  const QdPacketProfile *packets = get_packets (profile, rules, apid);
  const gboolean has_later_headers =
      packets->n_later_headers * 2
      > packets->by_grouping[QD_GROUPING_MIDDLE] + packets->by_grouping[QD_GROUPING_LAST];

  if (!has_segments (packets) || !packets->is_defined || rules->apids[apid] & QD_RULE_GIVE_NO_VALUES
      || options->segments == QD_SEGMENTS_APART)
    return TRUE;
  if (options->segments == QD_PARAM_UNSET && options->segment_header == QD_PARAM_UNSET
      && (packets->tests_grouping
          || (has_later_headers && packets->n_misfits == 0 && !packets->ends_in_numbers)))
    return TRUE;
  /* Without both ends no group is whole, whatever the answer. */
  if (has_later_headers && options->segment_header == QD_PARAM_UNSET
      && packets->by_grouping[QD_GROUPING_FIRST] > 0 && packets->by_grouping[QD_GROUPING_LAST] > 0)
    {
      (void) qd_ask (
          error,
          _ ("APID %u sends its data in segments, each with a secondary header whose length nothing states. The dictionary may describe one segment or a whole group."),
          apid);
      qd_offer_typed (error, _ ("Join them, leaving out this many bytes of each later header"),
                      "segment-header", "N");
      qd_offer (error, _ ("Decode each segment by itself"), "segments", "apart", NULL);
      return FALSE;
    }
  rules->apids[apid] |= QD_RULE_JOIN_SEGMENTS;
  return TRUE;
}

/* Equal packets from a source whose count does not advance are data. */
static gboolean
may_have_duplicates (const QdApidProfile *apid, guint64 n_packets)
{
  return apid->n_steps_back > 0 && !qd_count_is_stuck (apid->n_far_jumps, n_packets - 1);
}

gboolean
qd_capture_profile_needs_sequencer (const QdCaptureProfile *profile)
{
  for (const QdApidProfile *apid = profile->apids; apid < profile->apids + QD_N_APIDS; apid++)
    if (apid->telemetry != NULL && may_have_duplicates (apid, apid->telemetry->n_packets))
      return TRUE;
  return profile->uses_earlier_packets;
}

/* Copies of TM frames can be so far behind that their count seems to step ahead. The packets in
 * them still step back. */
static void
choose_sorted_channels (const QdReassembler *reassembler,
                        gboolean packets_step_back,
                        QdDecodeRules *rules)
{
  for (guint i = 0; i < QD_N_CHANNELS; i++)
    {
      const QdChannel *channel = &reassembler->channels[i];
      const guint64 bit = (guint64) 1 << i;

      if (qd_count_is_stuck (channel->repeats, reassembler->counts[i].frames - 1))
        continue;
      if (channel->steps_back > 0
          || (reassembler->frame_type == QD_FRAME_TM && channel->steps_ahead > 0
              && packets_step_back))
        rules->link.sorted_channels |= bit;
      if (channel->steps_back > 0 && channel->steps_ahead > 0)
        rules->link.held_channels |= bit;
    }
}

/* A jump does not show a splice if the APID has many jumps, or if it skips far fewer packets than
 * the APID sends in one wrap of the frame count. Those were lost on board. */
static void
confirm_splices (const QdCaptureProfile *profile,
                 const QdReassembler *reassembler,
                 QdDecodeRules *rules)
{
  for (guint i = 0; i < profile->n_splices; i++)
    {
      const QdSpanningPacket *packet = &profile->splices[i];
      const QdPacketProfile *packets = get_packets (profile, rules, packet->apid);

      if (packets != NULL && profile->apids[packet->apid].n_jumps * 8 <= packets->n_packets
          && packet->n_skipped * reassembler->counts[packet->channel].frames
                 >= packets->n_packets * QD_TM_WRAP / 2)
        rules->spliced[rules->n_spliced++] = packet->hash;
    }
}

gboolean
qd_decode_rules_infer (QdDecodeRules *rules,
                       const QdCaptureProfile *profile,

                       GError **error)
{
  const QdReassembler *reassembler = &qd_decoder_get_link_state (profile->decoder)->reassembler;
  const gboolean declares_crc = profile->options.has_packet_crc == TRUE;
  guint all_rules = 0;

  rules->segment_header = MAX (profile->options.segment_header, 0);
  find_telecommands (profile, rules);
  if (!choose_apid (profile, rules, error))
    return FALSE;
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    {
      const QdPacketProfile *packets = get_packets (profile, rules, apid);
      guint64 n_failed = 0;

      if (packets != NULL)
        {
          rules->crc_lengths[apid] = find_crc_lengths (packets, declares_crc, &n_failed);
          if (may_have_duplicates (&profile->apids[apid], packets->n_packets))
            rules->apids[apid] |= QD_RULE_FIND_DUPLICATES;
          if (!choose_segment_rule (profile, apid, rules, error))
            return FALSE;
        }
      all_rules |= rules->apids[apid];
      rules->needs_sequencer |= n_failed > 0;
    }
  confirm_splices (profile, reassembler, rules);
  choose_sorted_channels (reassembler, all_rules & QD_RULE_FIND_DUPLICATES, rules);
  rules->needs_sequencer |= all_rules != 0 || rules->n_spliced > 0 || profile->uses_earlier_packets;
  return TRUE;
}

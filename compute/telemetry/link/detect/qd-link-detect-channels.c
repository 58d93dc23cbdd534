/* Whether a virtual channel has an OCF, and whether it carries packets at all, is not signalled and
 * may differ from channel to channel. */

#include "qd-capture-profile.h"

#include "qd-packet-tally.h"

#define TRIAL_FRAMES 256
/* Also the unit in which a trial ends, so it must not follow the batch size. */
#define TRIAL_STEP_BYTES (256 << 10)

static gboolean
has_valid_pointers (const QdChannel *channel)
{
  return channel->pointers_confirmed > channel->pointers_contradicted;
}

static void
tally_run (QdPacketTally *tally, const QdPacketRun *run)
{
  g_autofree guint8 *bytes = g_malloc (run->size);

  if (run->lead_size > 0)
    memcpy (bytes, run->lead, run->lead_size);
  memcpy (bytes + run->lead_size, run->bytes, run->size - run->lead_size);
  for (gsize offset = 0; offset < run->size; offset += qd_packet_get_length (bytes + offset))
    qd_packet_tally_add (tally, bytes + offset);
}

static gboolean
has_seen_enough (const QdDownlink *downlink, const QdReassembler *whole, guint64 suspects)
{
  for (guint i = 0; i < QD_N_CHANNELS; i++)
    if (qd_has_channel (suspects, i)
        && qd_downlink_get_state (downlink)->reassembler.counts[i].frames
               < MIN (whole->counts[i].frames, TRIAL_FRAMES))
      return qd_downlink_get_progress (downlink) == 1;
  return TRUE;
}

gboolean
qd_rules_try_channels (QdDecodeRules *rules,
                       const QdCapture *capture,
                       const QdReassembler *reassembler,
                       QdJob *job,
                       GError **error)
{
  const QdLink *link = &capture->link;
  g_autofree QdDecodeRules *trial = NULL;
  g_autofree QdPacketTally *tallies = NULL;
  g_autoptr (QdDownlink) downlink = NULL;
  gboolean has_valid_channel = FALSE;
  guint64 suspects = 0, flipped;

  for (guint i = 0; i < QD_N_CHANNELS; i++)
    {
      const QdChannel *channel = &reassembler->channels[i];

      has_valid_channel |= has_valid_pointers (channel);
      suspects |= (guint64) (channel->pointers_contradicted > MAX (channel->pointers_confirmed, 1))
                  << i;
    }
  if (suspects == 0)
    return TRUE;

  /* Where no channel is sound, it is the settings of the whole link that are wrong. */
  flipped = link->frame_type == QD_FRAME_AOS && link->ocf_channels == 0 && has_valid_channel
                ? suspects
                : 0;
  trial = g_memdup2 (rules, sizeof *rules);
  trial->channels = (QdChannelSettings){ rules->channels.with_ocf ^ flipped, suspects };
  tallies = g_new0 (QdPacketTally, QD_N_CHANNELS);
  downlink = qd_downlink_new (capture, trial, TRIAL_STEP_BYTES, job);
  while (!has_seen_enough (downlink, reassembler, suspects))
    {
      const QdDownlinkStep *step = qd_downlink_step (downlink, error);

      if (step == NULL)
        return FALSE;
      for (guint i = 0; i < step->runs->len; i++)
        {
          const QdPacketRun *run = &g_array_index (step->runs, QdPacketRun, i);

          tally_run (&tallies[run->channel], run);
        }
    }

  for (guint i = 0; i < QD_N_CHANNELS; i++)
    {
      const guint64 bit = suspects & (guint64) 1 << i;

      if (has_valid_pointers (&qd_downlink_get_state (downlink)->reassembler.channels[i]))
        rules->channels.with_ocf ^= bit & flipped;
      else if (link->packet_channels == 0 && tallies[i].n_likely * 4 <= tallies[i].count)
        rules->channels.with_packets &= ~bit;
    }
  return TRUE;
}

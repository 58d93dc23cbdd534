/* Whether a virtual channel has an OCF, and whether it carries packets at all, is not signalled and
 * may differ from channel to channel. */

#include "qd-link-detect-private.h"

#define TRIAL_FRAMES 256
/* Also the unit in which a trial ends, so it must not follow the batch size. */
#define TRIAL_STEP_BYTES (256 << 10)

static gboolean
has_valid_pointers (const QdChannel *channel)
{
  return channel->pointers_confirmed > channel->pointers_contradicted;
}

static gboolean
has_seen_enough (const QdDownlinkState *state, const QdReassembler *whole, guint64 suspects)
{
  for (guint i = 0; i < QD_N_CHANNELS; i++)
    if (qd_has_channel (suspects, i)
        && state->reassembler.counts[i].frames < MIN (whole->counts[i].frames, TRIAL_FRAMES))
      return state->progress == 1;
  return TRUE;
}

gboolean
qd_link_detect_channels (QdLinkRules *rules, const QdReassembler *whole, QdJob *job, GError **error)
{
  const QdLink *link = rules->settings;
  QdLinkRules trial = *rules;
  g_autofree QdPacketTally *tallies = NULL;
  g_autoptr (QdDownlink) downlink = NULL;
  gboolean has_valid_channel = FALSE;
  guint64 suspects = 0, flipped;

  for (guint i = 0; i < QD_N_CHANNELS; i++)
    {
      const QdChannel *channel = &whole->channels[i];

      has_valid_channel |= has_valid_pointers (channel);
      suspects |= (guint64) (channel->pointers_contradicted > MAX (channel->pointers_confirmed, 1))
                  << i;
    }
  if (suspects == 0)
    return TRUE;

  /* Where no channel has valid pointers, it is the settings of the whole link that are wrong. */
  flipped = link->frame_type == QD_FRAME_AOS && link->ocf_channels == 0 && has_valid_channel
                ? suspects
                : 0;
  trial.channels = (QdChannelSettings){ rules->channels.with_ocf ^ flipped, suspects };
  tallies = g_new0 (QdPacketTally, QD_N_CHANNELS);
  downlink = qd_downlink_new (&trial, TRIAL_STEP_BYTES, job);
  while (!has_seen_enough (qd_downlink_get_state (downlink), whole, suspects))
    {
      const QdDownlinkStep *step = qd_downlink_step (downlink, error);

      if (step == NULL)
        return FALSE;
      for (guint i = 0; i < step->runs->len; i++)
        {
          const QdPacketRun *run = &g_array_index (step->runs, QdPacketRun, i);
          g_autofree guint8 *bytes = qd_packet_run_copy (run, g_malloc (run->size));

          qd_packet_tally_add_all (&tallies[run->channel], bytes, run->size);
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

/* Finds by trial what is inside frames. Frame counts that rise by one show the length and the
 * randomizer; first header pointers that agree with the packets' lengths show the rest. */

#include "qd-link-detect-private.h"

#define MAX_INSERT_ZONE 64
#define MAX_SMALL_GAP 16
#define FRAMES_FOR_CRC 16

guint
qd_detect_mode (const guint64 *values, guint n, guint64 *mode)
{
  guint best = 0;

  for (guint i = 0; i < n && best < n - i; i++)
    {
      guint count = 0;

      for (guint j = i; j < n; j++)
        count += values[j] == values[i];
      if (count > best)
        {
          best = count;
          *mode = values[i];
        }
    }
  return best;
}

Frames
qd_detect_unpack (Sample sample, const QdLink *link, guint limit)
{
  const QdFrameFormat format = qd_link_get_format (link);
  const gsize stride = format.stride;
  guint8 *bytes = g_malloc (limit * stride);
  QdSync sync = { sample.bytes, sample.size * 8 };
  Frames frames = { bytes, stride };
  QdFramePosition position;

  for (guint i = 0;
       i < limit && qd_sync_next (&sync, link, (guint64) MAX_SEARCH_BYTES * 8, &position); i++)
    {
      guint8 *frame = bytes + frames.count * stride;
      int corrected;

      qd_link_unpack_frame (link, &sync, position, frame);
      corrected = qd_link_correct_frame (link, frame,
                                         link->rs_interleave > 0 ? qd_frame_find_dirty (
                                             frame, format, qd_link_get_parities (link)->dealt)
                                                                 : 0);
      frames.count += corrected >= 0;
      frames.n_errors += corrected >= 0 ? corrected : link->rs_interleave * QD_RS_PARITY_BYTES;
    }
  return frames;
}

/* Sets the frame type and the spacecraft to the commonest. Returns how many frames have them. */
static guint
find_identity (Frames frames, const QdLink *request, QdLink *link)
{
  guint64 ids[FRAMES_FOR_ZONE], id = 0;
  guint n = 0, count;

  for (guint i = 0; i < frames.count; i++)
    {
      const guint8 *frame = frames.bytes + i * frames.stride;
      const guint word = qd_read_be16 (frame), version = word >> 14;

      if (is_set (request->frame_type) ? (int) version == request->frame_type
                                       : version <= QD_FRAME_AOS)
        ids[n++] = version << 16
                   | (version == QD_FRAME_TM ? word >> 4 & 0x3FF
                                             : (frame[5] & 0x30) << 4 | (word >> 6 & 0xFF));
    }
  count = qd_detect_mode (ids, n, &id);
  link->frame_type = set_or (request->frame_type, id >> 16);
  link->spacecraft = id & 0xFFFF;
  return count;
}

/* Two points for each frame that follows on from the last of its channel or, in TM, of all. An AOS
 * count is long enough for a small gap to be worth one. */
static guint
score_counts (Frames frames, const QdLink *link)
{
  const guint32 mask = qd_frame_type_get_count_mask (link->frame_type);
  guint32 next[QD_N_CHANNELS] = { 0 }, next_master = 0;
  guint score = 0;

  for (guint i = 0; i < frames.count; i++)
    {
      const QdFrameHeader header = qd_detect_parse_frame (frames, i, link);
      const guint32 count = header.count & mask, expected = next[header.channel];

      if (!qd_link_owns_frame (link, &header))
        continue;
      if ((expected > 0 && count == expected)
          || (link->frame_type == QD_FRAME_TM && next_master > 0
              && header.count >> 8 == next_master))
        score += 2;
      else if (link->frame_type == QD_FRAME_AOS && expected > 0)
        score += count - expected <= MAX_SMALL_GAP;
      next[header.channel] = count + 1;
      next_master = (header.count >> 8) + 1;
    }
  return score;
}

static guint
count_good_crcs (Frames frames, guint n, int length)
{
  const QdTelemetryDsp *dsp = qd_telemetry_dsp (qd_cpu_best_level ());
  guint n_passed = 0;

  for (guint i = 0; i < n; i++)
    n_passed += dsp->crc (frames.bytes + i * frames.stride, length) == 0;
  return n_passed;
}

/* CRCs that pass outweigh any counts. */
static guint
score_bare_length (Sample sample, const QdLink *request, int length)
{
  const Frames frames = { sample.bytes, length, MIN (sample.size / length, FRAMES_FOR_LENGTH) };
  const guint n = MIN (frames.count, FRAMES_FOR_CRC);
  QdLink link = { QD_INPUT_FRAMES, .frame_length = length };

  if (n < 2 || find_identity (frames, request, &link) * 3 < frames.count * 2)
    return 0;
  return score_counts (frames, &link)
         + (count_good_crcs (frames, n, length) * 2 > n ? 8 * FRAMES_FOR_LENGTH : 0);
}

int
qd_detect_bare_length (Sample sample, const QdLink *request)
{
  guint best_score = 2;
  int best = 0;

  for (int length = QD_MIN_FRAME_BYTES; length <= QD_MAX_FRAME_BYTES; length++)
    {
      const guint score = score_bare_length (sample, request, length);

      if (score > best_score)
        {
          best_score = score;
          best = length;
        }
    }
  /* Where channels take turns, or frames come twice, several frames can pass for one. */
  for (int length = QD_MIN_FRAME_BYTES; length < best; length++)
    if (best % length == 0 && score_bare_length (sample, request, length) * 4 >= best_score)
      return length;
  return best;
}

int
qd_detect_score_pointers (Frames frames, const QdLink *link)
{
  QdPacketTally tally = { 0 };
  g_auto (QdReassembler) reassembler = { link->frame_type, qd_packet_tally_add_all, &tally };
  int n_confirmed = 0, n_contradicted = 0;

  for (guint i = 0; i < frames.count; i++)
    {
      const guint8 *frame = frames.bytes + i * frames.stride;
      const QdFrameHeader header = qd_detect_parse_frame (frames, i, link);

      if (qd_link_owns_frame (link, &header))
        qd_reassembler_add_frame (
            &reassembler, &(QdFrame){ frame, header, qd_frame_measure_packets (frame, &header) },
            QD_ARRIVAL_IN_TURN);
    }
  /* A channel that confirms nothing may carry no packets, and must not drown out the others. */
  for (const QdChannel *channel = reassembler.channels;
       channel < reassembler.channels + QD_N_CHANNELS; channel++)
    {
      n_confirmed += channel->pointers_confirmed;
      n_contradicted += MIN (channel->pointers_contradicted, 4 * channel->pointers_confirmed + 1);
    }
  return 4 * n_confirmed + (tally.n_in_sequence > 0) - n_contradicted;
}

/* Ends the frames where most have a CRC. Zeros after a CRC also pass, so the shortest wins. */
static void
trim_to_crc (Frames frames, QdLink *link)
{
  const guint n = MIN (frames.count, FRAMES_FOR_CRC);
  guint best = MAX (n / 4, 2);

  for (QdLink trial = *link;
       trial.frame_gap <= MAX_GAP_BYTES && trial.frame_length >= QD_MIN_FRAME_BYTES;
       lengthen (&trial, -1))
    {
      const guint n_passed = count_good_crcs (frames, n, trial.frame_length);

      if (n_passed >= best)
        {
          best = n_passed;
          *link = trial;
        }
    }
}

static void
find_check_fields (Frames frames, const QdLink *request, QdLink *link)
{
  guint n_fhec = 0;

  for (guint i = 0; i < frames.count; i++)
    {
      guint8 header[QD_FRAME_HEADER_BYTES + QD_FHEC_BYTES];

      memcpy (header, frames.bytes + i * frames.stride, sizeof header);
      n_fhec += qd_link_correct_header (header) == 0;
    }
  link->has_fecf =
      request->has_fecf == TRUE
      || count_good_crcs (frames, frames.count, link->frame_length) * 16 > frames.count;
  link->has_fhec =
      link->frame_type == QD_FRAME_AOS && (request->has_fhec == TRUE || n_fhec * 2 > frames.count);
}

/* Tries each insert zone with and without an OCF. The plainest wins a tie. */
static void
find_packet_zone (Frames frames, const QdLink *request, QdLink *link)
{
  const int last_zone = set_or (request->insert_zone, MAX_INSERT_ZONE);
  QdLink trial = *link;
  int best = 0;

  for (trial.insert_zone = set_or (request->insert_zone, 0); trial.insert_zone <= last_zone;
       trial.insert_zone++)
    for (trial.has_ocf = set_or (request->has_ocf, FALSE);
         trial.has_ocf <= set_or (request->has_ocf, TRUE); trial.has_ocf++)
      {
        const int score =
            qd_link_check (&trial, NULL) ? qd_detect_score_pointers (frames, &trial) : 0;

        if (score > best)
          {
            best = score;
            *link = trial;
          }
      }
}

int
qd_detect_frame_settings (Sample sample, const QdLink *request, QdLink *link)
{
  g_auto (Frames) frames = qd_detect_unpack (sample, link, FRAMES_FOR_ZONE);

  if (link->input == QD_INPUT_CADU && link->rs_interleave == 0 && !is_set (request->frame_length))
    trim_to_crc (frames, link);
  if (find_identity (frames, request, link) == 0 || link->frame_length > QD_MAX_FRAME_BYTES)
    return 0;
  link->ocf_channels = request->ocf_channels;
  link->packet_channels = request->packet_channels;
  find_check_fields (frames, request, link);
  if (link->frame_type == QD_FRAME_AOS)
    find_packet_zone (frames, request, link);
  qd_detect_frame_time (frames, request, link);
  return 1 + score_counts (frames, link) / 2 + MAX (qd_detect_score_pointers (frames, link), 0)
         + link->has_fecf * frames.count;
}

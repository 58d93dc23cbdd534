/* Finds by trial what is inside frames. Frame counts that rise by one show the length and the
 * randomizer; first header pointers that agree with the packets' lengths show the rest. */

#include "qd-link-detect-private.h"

#include "qd-telemetry-dsp.h"

#define MAX_INSERT_ZONE 64
#define MAX_FRAME_SECONDS 600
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

guint8 *
qd_detect_unpack (Capture capture, const QdLink *link, guint limit, Frames *frames)
{
  const QdFrameFormat format = qd_link_get_format (link);
  const gsize stride = format.stride;
  guint8 *bytes = g_malloc (limit * stride);
  QdSync sync = { capture.bytes, capture.size * 8 };
  QdFrameSpot spot;

  *frames = (Frames){ bytes, stride };
  for (guint i = 0; i < limit && qd_sync_next (&sync, link, (guint64) MAX_SEARCH_BYTES * 8, &spot);
       i++)
    {
      guint8 *frame = bytes + frames->count * stride;
      int corrected;

      qd_link_unpack_frame (link, &sync, spot, frame);
      corrected = qd_link_correct_frame (link, frame,
                                         link->rs_interleave > 0 ? qd_frame_find_dirty (
                                             frame, format, qd_link_get_parities (link)->dealt)
                                                                 : 0);
      frames->count += corrected >= 0;
      frames->n_errors += corrected >= 0 ? corrected : link->rs_interleave * QD_RS_PARITY_BYTES;
    }
  return bytes;
}

static QdFrameHeader
parse_frame (Frames frames, guint index, const QdLink *link)
{
  return qd_frame_parse (frames.bytes + index * frames.stride, qd_link_get_format (link), 0);
}

static gboolean
is_ours (const QdFrameHeader *header, const QdLink *link)
{
  return header->version == link->frame_type && header->spacecraft == link->spacecraft;
}

guint
qd_detect_identity (Frames frames, const QdLink *request, QdLink *link)
{
  guint64 ids[FRAMES_FOR_ZONE], id = 0;
  guint n = 0, count;

  for (guint i = 0; i < frames.count; i++)
    {
      const guint word = qd_read_be16 (frames.bytes + i * frames.stride), version = word >> 14;

      if (is_set (request->frame_type) ? (int) version == request->frame_type
                                       : version <= QD_FRAME_AOS)
        ids[n++] = version << 16 | (version == QD_FRAME_TM ? word >> 4 & 0x3FF : word >> 6 & 0xFF);
    }
  count = qd_detect_mode (ids, n, &id);
  link->frame_type = set_or (request->frame_type, id >> 16);
  link->spacecraft = id & 0xFFFF;
  return count;
}

/* How many frames follow on from the last one of their channel. */
static guint
count_in_sequence (Frames frames, const QdLink *link)
{
  guint32 next[QD_N_CHANNELS] = { 0 };
  guint n = 0;

  for (guint i = 0; i < frames.count; i++)
    {
      const QdFrameHeader header = parse_frame (frames, i, link);

      if (is_ours (&header, link))
        {
          n += header.count > 0 && header.count == next[header.channel];
          next[header.channel] = header.count + 1;
        }
    }
  return n;
}

int
qd_detect_bare_length (Capture capture, const QdLink *request)
{
  guint best_score = 1;
  int best = 0;

  for (int length = QD_MIN_FRAME_BYTES; length <= QD_MAX_FRAME_BYTES; length++)
    {
      const Frames frames = { capture.bytes, length,
                              MIN (capture.size / length, FRAMES_FOR_LENGTH) };
      QdLink link = { QD_INPUT_FRAMES, .frame_length = length };
      const guint score = qd_detect_identity (frames, request, &link) * 3 >= frames.count * 2
                              ? count_in_sequence (frames, &link)
                              : 0;

      if (score > best_score)
        {
          best_score = score;
          best = length;
        }
    }
  return best;
}

gboolean
qd_packet_tally_add (QdPacketTally *tally, const guint8 *packet)
{
  guint16 *next = &tally->next_sequence[qd_packet_get_apid (packet)];

  if (qd_field_read_bits (packet, 0, 8 * QD_PACKET_HEADER_BYTES) == 0)
    {
      tally->n_zeros++;
      return FALSE;
    }
  tally->count++;
  tally->n_repeated += *next != 0;
  tally->n_in_sequence += *next == qd_packet_get_sequence (packet) + 1;
  *next = ((qd_packet_get_sequence (packet) + 1) & QD_SEQUENCE_MASK) + 1;
  return TRUE;
}

static void
tally_packets (gpointer tally, const guint8 *packets, gsize size)
{
  for (const guint8 *packet = packets; packet < packets + size;
       packet += qd_packet_get_length (packet))
    qd_packet_tally_add (tally, packet);
}

/* Zeros read as packets wherever the zone is taken to start, so among them only packets whose
 * counts follow on confirm anything. */
int
qd_detect_score_pointers (Frames frames, const QdLink *link)
{
  QdPacketTally tally = { 0 };
  g_auto (QdReassembler) reassembler = { link->frame_type, tally_packets, &tally };
  int n_confirmed;

  for (guint i = 0; i < frames.count; i++)
    {
      const guint8 *frame = frames.bytes + i * frames.stride;
      const QdFrameHeader header = parse_frame (frames, i, link);

      if (is_ours (&header, link))
        qd_reassembler_add_frame (&reassembler, frame, &header,
                                  qd_frame_pass_packets (frame, &header));
    }
  n_confirmed =
      MIN (reassembler.pointers_confirmed, tally.n_zeros > 0 ? tally.n_in_sequence : G_MAXINT);
  return 4 * n_confirmed + (tally.n_in_sequence > 0) - (int) reassembler.pointers_contradicted
         - (int) MIN (tally.n_zeros, frames.count);
}

/* Ends the frames where most have a CRC. Zeros after a CRC also pass, so the shortest length wins.
 */
static void
trim_to_crc (Frames frames, QdLink *link)
{
  const QdTelemetryDsp *dsp = qd_telemetry_dsp (qd_cpu_best_level ());
  const guint n = MIN (frames.count, FRAMES_FOR_CRC);
  guint best = MAX (n / 4, 2);

  for (QdLink trial = *link;
       trial.frame_gap <= MAX_GAP_BYTES && trial.frame_length >= QD_MIN_FRAME_BYTES;
       lengthen (&trial, -1))
    {
      guint n_passed = 0;

      for (guint i = 0; i < n; i++)
        n_passed += dsp->crc (frames.bytes + i * frames.stride, trial.frame_length) == 0;
      if (n_passed >= best)
        {
          best = n_passed;
          *link = trial;
        }
    }
}

static void
find_check_fields (Frames frames, QdLink *link)
{
  const QdTelemetryDsp *dsp = qd_telemetry_dsp (qd_cpu_best_level ());
  guint n_fecf = 0, n_fhec = 0;

  for (guint i = 0; i < frames.count; i++)
    {
      guint8 header[QD_FRAME_HEADER_BYTES + QD_FHEC_BYTES];

      memcpy (header, frames.bytes + i * frames.stride, sizeof header);
      n_fhec += qd_link_correct_header (header) == 0;
      n_fecf += dsp->crc (frames.bytes + i * frames.stride, link->frame_length) == 0;
    }
  link->has_fecf = n_fecf * 16 > frames.count;
  link->has_fhec = link->frame_type == QD_FRAME_AOS && n_fhec * 2 > frames.count;
}

/* Tries each insert zone with and without an OCF. A plainer link wins unless another is confirmed.
 */
static void
find_packet_zone (Frames frames, QdLink *link)
{
  QdLink trial = *link;
  int best = MAX (qd_detect_score_pointers (frames, link), 0);

  for (trial.insert_zone = 0;
       trial.insert_zone <= MAX_INSERT_ZONE && link->frame_type == QD_FRAME_AOS;
       trial.insert_zone++)
    for (int ocf = 0; ocf < 2; ocf++)
      {
        int score;

        trial.has_ocf = ocf;
        score = qd_link_check (&trial, NULL) ? qd_detect_score_pointers (frames, &trial) : 0;
        if (score > best)
          {
            best = score;
            *link = trial;
          }
      }
}

/* A time code rises a little from nearly every frame of a channel to the next. Returns its mean
 * step, or infinity. */
static double
measure_time_step (Frames frames, const QdLink *link)
{
  double last[QD_N_CHANNELS] = { 0 };
  guint n_steps = 0, n_rising = 0;
  double total = 0;

  for (guint i = 0; i < frames.count; i++)
    {
      const QdFrameHeader header = parse_frame (frames, i, link);
      const double time = qd_link_read_frame_time (link, frames.bytes + i * frames.stride, &header),
                   step = time - last[header.channel];

      if (!is_ours (&header, link) || header.first_header == QD_POINTER_IDLE)
        continue;
      n_steps += last[header.channel] != 0;
      if (last[header.channel] != 0 && step > 0 && step < MAX_FRAME_SECONDS)
        {
          n_rising++;
          total += step;
        }
      last[header.channel] = time;
    }
  return n_rising >= 3 && n_rising >= 0.8 * n_steps ? total / n_rising : INFINITY;
}

/* Few codes pass for CDS. One of whole seconds also rises in the wrong byte order, but faster. */
static int
find_frame_time (Frames frames, QdLink trial)
{
  double steps[QD_N_FRAME_TIMES];

  for (trial.frame_time = QD_FRAME_TIME_CDS; trial.frame_time < QD_N_FRAME_TIMES;
       trial.frame_time++)
    steps[trial.frame_time] = measure_time_step (frames, &trial);
  if (isfinite (steps[QD_FRAME_TIME_CDS]))
    return QD_FRAME_TIME_CDS;
  if (steps[QD_FRAME_TIME_CUC_LITTLE_ENDIAN] < steps[QD_FRAME_TIME_CUC])
    return QD_FRAME_TIME_CUC_LITTLE_ENDIAN;
  return isfinite (steps[QD_FRAME_TIME_CUC]) ? QD_FRAME_TIME_CUC : QD_FRAME_TIME_NONE;
}

int
qd_detect_frame_settings (Capture capture, const QdLink *request, QdLink *link)
{
  Frames frames;
  G_GNUC_UNUSED g_autofree guint8 *bytes =
      qd_detect_unpack (capture, link, FRAMES_FOR_ZONE, &frames);

  if (link->input == QD_INPUT_CADU && link->rs_interleave == 0)
    trim_to_crc (frames, link);
  if (qd_detect_identity (frames, request, link) == 0 || link->frame_length > QD_MAX_FRAME_BYTES)
    return 0;
  find_check_fields (frames, link);
  find_packet_zone (frames, link);
  link->frame_time = find_frame_time (frames, *link);
  return 1 + count_in_sequence (frames, link) + MAX (qd_detect_score_pointers (frames, link), 0)
         + link->has_fecf * frames.count;
}

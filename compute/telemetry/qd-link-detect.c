/* Finds the settings of a link: what kind of input a capture is, and what a request leaves open. */

#include "qd-link-detect-private.h"

#define SAMPLE_BYTES (1 << 20)

typedef enum
{
  EVIDENCE_NONE,
  EVIDENCE_WEAK,
  EVIDENCE_STRONG
} Evidence;

static gboolean
starts_with_marker (Capture capture)
{
  gboolean is_inverted;

  return qd_sync_search (&(QdSync){ capture.bytes, capture.size * 8 }, 0, &is_inverted);
}

static Evidence
weigh_packets (Capture capture)
{
  QdPacketTally tally = { 0 };
  gsize offset = 0;

  while (offset < SAMPLE_BYTES && offset + QD_PACKET_HEADER_BYTES < capture.size)
    {
      const guint8 *packet = capture.bytes + offset;

      if (!qd_packet_has_version_one (packet) || !qd_packet_tally_add (&tally, packet))
        return tally.n_in_sequence >= 3 ? EVIDENCE_WEAK : EVIDENCE_NONE;
      offset += qd_packet_get_length (packet);
    }

  if (offset == capture.size
      || (tally.n_in_sequence >= 3 && tally.n_in_sequence * 4 >= tally.count))
    return EVIDENCE_STRONG;
  return tally.n_in_sequence > 0 || tally.n_repeated >= 3 ? EVIDENCE_WEAK : EVIDENCE_NONE;
}

static gboolean
allows (const QdLink *request, QdInputKind input)
{
  return set_or (request->input, input) == (int) input;
}

static gboolean
find_settings (Capture capture, const QdLink *request, QdLink *link)
{
  const Evidence packets =
      allows (request, QD_INPUT_PACKETS) ? weigh_packets (capture) : EVIDENCE_NONE;
  const Capture sample = { capture.bytes, MIN (capture.size, SAMPLE_BYTES) };
  gsize length;

  *link = (QdLink){ QD_INPUT_PACKETS };
  /* A marker also reads as the start of a packet. */
  if (packets == EVIDENCE_STRONG && !starts_with_marker (sample))
    return TRUE;

  if (allows (request, QD_INPUT_CADU) && (length = qd_detect_coded_length (sample)) > 0
      && qd_detect_cadu_settings (capture, length, request, link))
    return TRUE;
  if (allows (request, QD_INPUT_FRAMES) && (length = qd_detect_bare_length (capture, request)) > 0)
    {
      *link = (QdLink){ QD_INPUT_FRAMES, .frame_length = length };
      return qd_detect_frame_settings (capture, request, link) > 0;
    }
  if (packets != EVIDENCE_NONE)
    return TRUE;

  /* A receiver may record a good deal of noise before it locks. */
  return allows (request, QD_INPUT_CADU) && capture.size > sample.size
         && (length = qd_detect_coded_length (capture)) > 0
         && qd_detect_cadu_settings (capture, length, request, link);
}

static void
apply_request (QdLink *link, const QdLink *request)
{
  link->spacecraft = set_or (request->spacecraft, link->spacecraft);
  link->randomizer = set_or (request->randomizer, link->randomizer);
  link->rs_interleave = set_or (request->rs_interleave, link->rs_interleave);
  link->insert_zone = set_or (request->insert_zone, link->insert_zone);
  link->rs_basis = set_or (request->rs_basis, link->rs_basis);
  link->frame_time = set_or (request->frame_time, link->frame_time);
  link->has_fhec = set_or (request->has_fhec, link->has_fhec);
  link->has_ocf = set_or (request->has_ocf, link->has_ocf);
  link->has_fecf = set_or (request->has_fecf, link->has_fecf);
}

/* With a frame length, what is not named is off, and only what the data does signal is looked up.
 */
static gboolean
complete_request (Capture capture, const QdLink *request, QdLink *link, GError **error)
{
  const Capture sample = { capture.bytes, MIN (capture.size, SAMPLE_BYTES) };
  g_autofree guint8 *bytes = NULL;
  Frames frames;

  *link =
      (QdLink){ request->input, set_or (request->frame_type, QD_FRAME_AOS), request->frame_length };
  if (!is_set (link->input))
    link->input = starts_with_marker (sample) || qd_detect_coded_length (sample) > 0
                      ? QD_INPUT_CADU
                      : QD_INPUT_FRAMES;
  apply_request (link, request);
  if (!qd_link_check (link, error))
    return FALSE;

  if (link->input == QD_INPUT_CADU)
    {
      const int gap = (int) qd_detect_coded_length (sample) - (int) qd_link_get_coded_length (link);

      link->frame_gap = gap > 0 && gap <= MAX_GAP_BYTES ? gap : 0;
    }
  bytes = qd_detect_unpack (capture, link, FRAMES_FOR_LENGTH, &frames);
  qd_detect_identity (frames, request, link);
  link->spacecraft = set_or (request->spacecraft, link->spacecraft);
  return qd_link_check (link, error);
}

static gboolean
detect (QdLink *link, const QdLink *request, Capture capture, GError **error)
{

  if (request->packet_prefix > 0
      && (!allows (request, QD_INPUT_PACKETS) || is_set (request->frame_length)))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("A packet prefix applies to files of packets, not of frames."));
  if (request->input == QD_INPUT_PACKETS || request->packet_prefix > 0)
    {
      *link = (QdLink){ QD_INPUT_PACKETS, .packet_prefix = set_or (request->packet_prefix, 0) };
      return TRUE;
    }
  if (is_set (request->frame_length))
    return complete_request (capture, request, link, error);

  if (!find_settings (capture, request, link))
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("No CCSDS frames or packets were found at the start of the file. If it is a capture, give its frame length or its kind of input."));
  if (link->input != QD_INPUT_PACKETS)
    apply_request (link, request);
  return qd_link_check (link, error);
}

gboolean
qd_link_detect (QdLink *link, const QdLink *request, GBytes *bytes, GError **error)
{
  const gboolean found = detect (
      link, request, (Capture){ g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes) }, error);

  link->bit_rate = request->bit_rate;
  return found;
}

gboolean
qd_link_sniff (const guint8 *head, gsize size)
{
  const Capture capture = { head, size };

  return starts_with_marker (capture) || weigh_packets (capture) != EVIDENCE_NONE
         || qd_detect_coded_length (capture) > 0
         || qd_detect_bare_length (capture, &(QdLink){ .frame_type = QD_PARAM_UNSET }) > 0;
}

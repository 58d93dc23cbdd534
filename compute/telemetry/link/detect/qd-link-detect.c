/* Finds the settings of a link: what kind of input a capture is, and what a request leaves open. */

#include "qd-link-detect-private.h"

/* Enough for most captures. Only markers that come late or seldom need more. */
#define SHORT_HEAD_BYTES (SAMPLE_BYTES + (256 << 10))
#define LONG_HEAD_BYTES (MAX_SEARCH_BYTES + (64 << 10))
#define MAX_FILE_HEADER_BYTES 4096
#define MAX_PREFIX_BYTES 64
/* The packets inside one frame follow one another too, so a chain must be far longer than that. */
#define LONG_CHAIN_BYTES (8 * QD_MAX_FRAME_BYTES)

typedef enum
{
  CONFIDENCE_NONE,
  CONFIDENCE_WEAK,
  CONFIDENCE_STRONG
} Confidence;

typedef struct
{
  gsize start, prefix;
  guint version;
} Wrapping;

typedef struct
{
  QdPacketTally tally;
  gsize end; /* where the packets stop following one another, which may be beyond the capture */
  gsize likely_end; /* where the last one starts that looks real */
  gboolean is_broken;
} Chain;

static void
follow_packets (Sample sample, Wrapping wrapping, Chain *chain)
{
  chain->end = chain->likely_end = wrapping.start;
  while (chain->end < SAMPLE_BYTES
         && chain->end + wrapping.prefix + QD_PACKET_HEADER_BYTES < sample.size)
    {
      const guint8 *packet = sample.bytes + chain->end + wrapping.prefix;
      const guint n_likely = chain->tally.n_likely;

      chain->is_broken =
          packet[0] >> 5 != wrapping.version || !qd_packet_tally_add (&chain->tally, packet);
      if (chain->is_broken)
        return;
      if (chain->tally.n_likely > n_likely)
        chain->likely_end = chain->end;
      chain->end += wrapping.prefix + qd_packet_get_length (packet);
    }
}

static gboolean
is_in_sequence (const QdPacketTally *tally)
{
  return tally->n_in_sequence >= 3 && tally->n_in_sequence * 4 >= tally->count;
}

/* How sure it is that the file starts with packets. */
static Confidence
rate_packets (Sample sample)
{
  Chain chain = { 0 };
  const QdPacketTally *tally = &chain.tally;

  follow_packets (sample, (Wrapping){ 0 }, &chain);
  if (chain.is_broken)
    return tally->n_in_sequence >= 3 ? CONFIDENCE_WEAK : CONFIDENCE_NONE;
  if (chain.end == sample.size || is_in_sequence (tally))
    return CONFIDENCE_STRONG;
  return tally->n_in_sequence > 0 || tally->n_repeated >= 3 ? CONFIDENCE_WEAK : CONFIDENCE_NONE;
}

static gboolean
has_packets (Sample sample, Wrapping wrapping)
{
  const guint8 *first = sample.bytes + wrapping.start + wrapping.prefix;
  Chain chain = { 0 };
  const QdPacketTally *tally = &chain.tally;

  follow_packets (sample, wrapping, &chain);
  if (tally->count < 4
      || chain.likely_end - wrapping.start
             < MIN (LONG_CHAIN_BYTES, (sample.size - wrapping.start) / 3 * 2))
    return FALSE;
  /* A prefix can swallow other packets, so with one the counts must follow on. */
  if (!is_in_sequence (tally)
      && (wrapping.prefix > 0 || chain.end != sample.size || tally->n_likely * 2 <= tally->count))
    return FALSE;
  /* Stray bytes can read as a packet that ends where the real ones start. */
  return qd_packet_get_grouping (first) == QD_GROUPING_WHOLE
         || tally->next_sequence[qd_packet_get_apid (first)] != qd_packet_get_sequence (first) + 2;
}

/* Looks for packets after a file header, or with a prefix each, and sets @link if it finds them. */
static gboolean
find_wrapped_packets (Sample sample, QdLink *link)
{
  for (gsize size = 1; size <= MIN (MAX_FILE_HEADER_BYTES, sample.size / 2); size++)
    {
      if (!qd_packet_has_version_one (sample.bytes + size))
        continue;
      if (has_packets (sample, (Wrapping){ .start = size }))
        *link = (QdLink){ QD_INPUT_PACKETS, .file_header = size };
      else if (size <= MAX_PREFIX_BYTES && has_packets (sample, (Wrapping){ .prefix = size }))
        *link = (QdLink){ QD_INPUT_PACKETS, .packet_prefix = size };
      else
        continue;
      return TRUE;
    }
  return FALSE;
}

/* The version number of packets that have any but 0, or 0. */
static guint
find_packet_version (Sample sample)
{
  const guint version = sample.size > 0 ? sample.bytes[0] >> 5 : 0;

  return version != 0 && has_packets (sample, (Wrapping){ .version = version }) ? version : 0;
}

static gboolean
starts_with_marker (Sample sample)
{
  gboolean is_inverted;

  return qd_sync_search (&(QdSync){ sample.bytes, sample.size * 8 }, 0, &is_inverted);
}

static gboolean
allows (const QdLink *request, QdInputKind input)
{
  return set_or (request->input, input) == (int) input;
}

/* Records of one size that hold a rising count look like frames, so the pointers must agree too. */
static gboolean
has_valid_pointers (Sample sample, const QdLink *link)
{
  g_auto (Frames) frames = qd_detect_unpack (sample, link, FRAMES_FOR_ZONE);

  return qd_detect_score_pointers (frames, link) > (int) frames.count / 4;
}

/* CRCs prove the frames, unless each frame is just one of the @packets with its CRC. */
static gboolean
has_own_crc (Sample sample, const QdLink *frames, const QdLink *packets)
{
  const guint8 *first = sample.bytes + packets->file_header + packets->packet_prefix;

  return frames->has_fecf && qd_packet_get_length (first) != (gsize) frames->frame_length;
}

static gboolean
find_settings (Sample sample,
               Confidence packets,
               gsize spacing,
               const QdLink *request,
               QdLink *link)
{
  gboolean has_frames = FALSE;
  QdLink wrapped;
  gsize length;

  if (spacing > 0 && qd_detect_cadu_settings (sample, spacing, request, link))
    return TRUE;
  if (allows (request, QD_INPUT_FRAMES) && (length = qd_detect_bare_length (sample, request)) > 0)
    {
      *link = (QdLink){ QD_INPUT_FRAMES, .frame_length = length };
      has_frames = qd_detect_frame_settings (sample, request, link) > 0;
      if (has_frames && has_valid_pointers (sample, link))
        return TRUE;
    }
  if (packets == CONFIDENCE_NONE && allows (request, QD_INPUT_PACKETS)
      && find_wrapped_packets (sample, &wrapped)
      && !(has_frames && has_own_crc (sample, link, &wrapped)))
    {
      *link = wrapped;
      return TRUE;
    }
  if (has_frames && packets == CONFIDENCE_NONE)
    return find_packet_version (sample) == 0;
  *link = (QdLink){ QD_INPUT_PACKETS };
  if (packets != CONFIDENCE_NONE)
    return TRUE;

  /* A receiver may record a good deal of noise before it locks. */
  return allows (request, QD_INPUT_CADU) && sample.size > SAMPLE_BYTES
         && (length = qd_detect_coded_length (sample)) > 0
         && qd_detect_cadu_settings (sample, length, request, link);
}

static void
apply_request (QdLink *link, const QdLink *request)
{
  /* An AOS spacecraft is often known by the lower 8 of its 10 bits. */
  if (link->frame_type == QD_FRAME_TM || request->spacecraft != (link->spacecraft & 0xFF))
    link->spacecraft = set_or (request->spacecraft, link->spacecraft);
  link->frame_time_offset = set_or (request->frame_time_offset, link->frame_time_offset);
  link->ocf_channels = request->ocf_channels;
  link->packet_channels = request->packet_channels;
  link->randomizer = set_or (request->randomizer, link->randomizer);
  link->rs_interleave = set_or (request->rs_interleave, link->rs_interleave);
  link->insert_zone = set_or (request->insert_zone, link->insert_zone);
  link->rs_basis = set_or (request->rs_basis, link->rs_basis);
  link->frame_time = set_or (request->frame_time, link->frame_time);
  link->has_fhec = set_or (request->has_fhec, link->has_fhec);
  link->has_ocf = set_or (request->has_ocf, link->has_ocf);
  link->has_fecf = set_or (request->has_fecf, link->has_fecf);
}

static gboolean
complete_request (Sample sample, gsize spacing, const QdLink *request, QdLink *link, GError **error)
{
  *link = (QdLink){ set_or (request->input, spacing > 0 || starts_with_marker (sample)
                                                ? QD_INPUT_CADU
                                                : QD_INPUT_FRAMES),
                    set_or (request->frame_type, QD_FRAME_AOS), request->frame_length };
  apply_request (link, request);
  if (!qd_link_check (link, error))
    return FALSE;
  qd_detect_settings_for_length (sample, spacing, request, link);
  apply_request (link, request);
  return qd_link_check (link, error);
}

static gboolean
check_format (Sample sample, gsize spacing, GError **error)
{
  static const guint32 pcap_signatures[] = { 0xD4C3B2A1, 0xA1B2C3D4, 0x4D3CB2A1, 0xA1B23C4D,
                                             0x0A0D0D0A };

  for (gsize i = 0; i < G_N_ELEMENTS (pcap_signatures) && sample.size > sizeof (guint32); i++)
    if (qd_field_read_bits (sample.bytes, 0, 32) == pcap_signatures[i])
      return qd_fail (
          error, QD_ERROR_INPUT,
          _ ("This is a network capture (pcap), which cannot be read. Save the contents of its datagrams to a file first."));
  if (qd_detect_uslp (sample, spacing))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("These are USLP frames, which cannot be read. Only TM and AOS frames can."));
  return TRUE;
}

static gboolean
check_packet_version (Sample sample, GError **error)
{
  const guint version = find_packet_version (sample);

  return version == 0
         || qd_fail (
             error, QD_ERROR_INPUT,
             _ ("The packets’ version bits are %u%u%u, and those of space packets are 000."),
             version >> 2, version >> 1 & 1, version & 1);
}

static gboolean
detect (QdLink *link, const QdLink *request, Sample sample, GError **error)
{
  const Sample start = { sample.bytes, MIN (sample.size, SAMPLE_BYTES) };
  Confidence packets = CONFIDENCE_NONE;
  gsize spacing;

  if (request->packet_prefix > 0
      && (!allows (request, QD_INPUT_PACKETS) || is_set (request->frame_length)))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("A packet prefix applies to files of packets, not of frames."));
  if (request->input == QD_INPUT_PACKETS || request->packet_prefix > 0)
    {
      *link = (QdLink){ QD_INPUT_PACKETS, .packet_prefix = set_or (request->packet_prefix, 0) };
      return link->packet_prefix > 0 || check_packet_version (sample, error);
    }
  if (allows (request, QD_INPUT_PACKETS) && !is_set (request->frame_length))
    packets = rate_packets (sample);
  *link = (QdLink){ QD_INPUT_PACKETS };
  /* A marker also reads as the start of a packet. */
  if (packets == CONFIDENCE_STRONG && !starts_with_marker (start))
    return TRUE;

  spacing = allows (request, QD_INPUT_CADU) ? qd_detect_coded_length (start) : 0;
  if (!check_format (start, spacing, error))
    return FALSE;
  if (is_set (request->frame_length))
    return complete_request (sample, spacing, request, link, error);
  if (!find_settings (sample, packets, spacing, request, link))
    return check_packet_version (sample, error)
           && qd_fail (
               error, QD_ERROR_INPUT,
               _ ("No CCSDS frames or packets were found at the start of the file. If it is a capture, give its frame length or its kind of input."));
  if (link->input != QD_INPUT_PACKETS)
    apply_request (link, request);
  return qd_link_check (link, error);
}

static Sample
view (GBytes *head)
{
  return (Sample){ g_bytes_get_data (head, NULL), g_bytes_get_size (head) };
}

static gboolean
has_enough_frames (Sample sample, const QdLink *link)
{
  QdSync sync = { sample.bytes, sample.size * 8 };
  QdFramePosition position;
  guint n = 0;

  while (n < FRAMES_FOR_ZONE && qd_sync_next (&sync, link, sync.n_bits, &position))
    n++;
  return n == FRAMES_FOR_ZONE;
}

gboolean
qd_link_detect (QdLink *link, const QdLink *request, QdInput *input, GError **error)
{
  g_autoptr (GBytes) head = qd_input_read_head (input, SHORT_HEAD_BYTES, error);
  const gboolean has_more = qd_input_get_size (input) > SHORT_HEAD_BYTES;
  gboolean found;

  if (head == NULL)
    return FALSE;
  found = detect (link, request, view (head), has_more ? NULL : error);
  if (has_more
      && !(found && (link->input != QD_INPUT_CADU || has_enough_frames (view (head), link))))
    {
      g_bytes_unref (head);
      head = qd_input_read_head (input, LONG_HEAD_BYTES, error);
      found = head != NULL && detect (link, request, view (head), error);
    }
  link->bit_rate = request->bit_rate;
  return found;
}

gboolean
qd_link_sniff (const guint8 *head, gsize size)
{
  const Sample sample = { head, size };

  return starts_with_marker (sample) || rate_packets (sample) != CONFIDENCE_NONE
         || qd_detect_coded_length (sample) > 0
         || qd_detect_bare_length (sample, &(QdLink){ .frame_type = QD_PARAM_UNSET }) > 0
         || find_wrapped_packets (sample, &(QdLink){ 0 }) || qd_detect_uslp (sample, 0);
}

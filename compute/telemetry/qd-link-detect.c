/* Finds the settings of a link by trial. Frame counts that rise by one show the length and the
 * randomizer; first header pointers that agree with the packets' lengths show the rest. */

#include "qd-params.h"
#include "qd-reassembler.h"
#include "qd-telemetry-dsp.h"

#define SAMPLE_BYTES (1 << 20)
#define MAX_SEARCH_BYTES (16 << 20)
#define MAX_MARKERS 64
#define MAX_INSERT_ZONE 64
#define MAX_FRAME_SECONDS 600
#define MAX_CODED_BYTES (QD_MAX_FRAME_BYTES + QD_MAX_RS_INTERLEAVE * QD_RS_PARITY_BYTES)

/* How many frames each kind of trial looks at. */
#define FRAMES_FOR_CODING 12
#define FRAMES_FOR_LENGTH 48
#define FRAMES_FOR_ZONE 256

typedef struct
{
  const guint8 *bytes;
  gsize size;
} Capture;

typedef struct
{
  const guint8 *bytes;
  gsize stride;
  guint count;
} Frames;

typedef enum
{
  EVIDENCE_NONE,
  EVIDENCE_WEAK,
  EVIDENCE_STRONG
} Evidence;

static gboolean
is_set (int setting)
{
  return setting != QD_PARAM_UNSET;
}

static int
set_or (int setting, int fallback)
{
  return is_set (setting) ? setting : fallback;
}

/* The commonest of @n values; returns how often it occurs. */
static guint
find_mode (const guint64 *values, guint n, guint64 *mode)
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

/* The bytes between one marker and the next, or 0 if there is no regular spacing. */
static gsize
find_coded_length (Capture capture)
{
  QdSync sync = { capture.bytes, capture.size * 8 };
  guint64 spacings[MAX_MARKERS], previous = G_MAXUINT64, spacing = 0;
  gboolean is_inverted;
  guint n = 0;

  for (; n < MAX_MARKERS && qd_sync_search (&sync, (guint64) MAX_SEARCH_BYTES * 8, &is_inverted);
       previous = sync.position++)
    if (previous != G_MAXUINT64)
      spacings[n++] = sync.position - previous;

  if (find_mode (spacings, n, &spacing) * 3 < n || spacing % 8 != 0
      || spacing / 8 < QD_SYNC_MARKER_BYTES + QD_MIN_FRAME_BYTES
      || spacing / 8 > QD_SYNC_MARKER_BYTES + MAX_CODED_BYTES)
    return 0;
  return spacing / 8 - QD_SYNC_MARKER_BYTES;
}

static gboolean
starts_with_marker (Capture capture)
{
  gboolean is_inverted;

  return qd_sync_search (&(QdSync){ capture.bytes, capture.size * 8 }, 0, &is_inverted);
}

static Evidence
weigh_packets (Capture capture, gsize prefix)
{
  guint16 next_sequence[QD_N_APIDS] = { 0 }; /* plus 1 */
  guint n = 0, n_in_sequence = 0, n_repeated = 0;
  gsize offset = 0;

  for (; offset < SAMPLE_BYTES && offset + prefix + QD_PACKET_HEADER_BYTES < capture.size; n++)
    {
      const guint8 *packet = capture.bytes + offset + prefix;
      guint16 *next = &next_sequence[qd_packet_get_apid (packet)];

      if (!qd_packet_has_version_one (packet)
          || qd_field_read_bits (packet, 0, 8 * QD_PACKET_HEADER_BYTES) == 0)
        return n_in_sequence >= 3 ? EVIDENCE_WEAK : EVIDENCE_NONE;
      n_repeated += *next != 0;
      n_in_sequence += *next == qd_packet_get_sequence (packet) + 1;
      *next = ((qd_packet_get_sequence (packet) + 1) & QD_SEQUENCE_MASK) + 1;
      offset += prefix + qd_packet_get_length (packet);
    }

  if (offset == capture.size || (n_in_sequence >= 3 && n_in_sequence * 4 >= n))
    return EVIDENCE_STRONG;
  return n_in_sequence > 0 || n_repeated >= 3 ? EVIDENCE_WEAK : EVIDENCE_NONE;
}

/* Unpacks up to @limit frames, leaving out those that cannot be corrected. */
static guint8 *
unpack_frames (Capture capture, const QdLink *link, guint limit, Frames *frames)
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

      qd_link_unpack_frame (link, &sync, spot, frame);
      frames->count += qd_link_correct_frame (link, frame,
                                              link->rs_interleave > 0 ? qd_frame_find_dirty (
                                                  frame, format, qd_link_get_parities (link)->dealt)
                                                                      : 0)
                       >= 0;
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

/* Sets the frame type and the spacecraft to the commonest, and returns how many frames have them.
 */
static guint
identify (Frames frames, const QdLink *request, QdLink *link)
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
  count = find_mode (ids, n, &id);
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

static int
find_bare_length (Capture capture, const QdLink *request)
{
  guint best_score = 1;
  int best = 0;

  for (int length = QD_MIN_FRAME_BYTES; length <= QD_MAX_FRAME_BYTES; length++)
    {
      const Frames frames = { capture.bytes, length,
                              MIN (capture.size / length, FRAMES_FOR_LENGTH) };
      QdLink link = { QD_INPUT_FRAMES, .frame_length = length };
      const guint score = identify (frames, request, &link) * 3 >= frames.count * 2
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

/* Zeros read as packets wherever the zone is taken to start. */
static void
count_zero_headers (gpointer count, const guint8 *packets, gsize size)
{
  for (const guint8 *packet = packets; packet < packets + size;
       packet += qd_packet_get_length (packet))
    *(int *) count += qd_field_read_bits (packet, 0, 8 * QD_PACKET_HEADER_BYTES) == 0;
}

static int
score_pointers (Frames frames, const QdLink *link)
{
  int n_zero_headers = 0;
  g_auto (QdReassembler) reassembler = { link->frame_type, count_zero_headers, &n_zero_headers };

  for (guint i = 0; i < frames.count; i++)
    {
      const guint8 *frame = frames.bytes + i * frames.stride;
      const QdFrameHeader header = parse_frame (frames, i, link);

      if (is_ours (&header, link))
        qd_reassembler_add_frame (&reassembler, frame, &header,
                                  qd_frame_pass_packets (frame, &header));
    }
  return 4 * (int) reassembler.pointers_confirmed - (int) reassembler.pointers_contradicted
         - MIN (n_zero_headers, (int) frames.count);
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
  int best = MAX (score_pointers (frames, link), 0);

  for (trial.insert_zone = 0;
       trial.insert_zone <= MAX_INSERT_ZONE && link->frame_type == QD_FRAME_AOS;
       trial.insert_zone++)
    for (int ocf = 0; ocf < 2; ocf++)
      {
        int score;

        trial.has_ocf = ocf;
        score = qd_link_check (&trial, NULL) ? score_pointers (frames, &trial) : 0;
        if (score > best)
          {
            best = score;
            *link = trial;
          }
      }
}

/* A frame that is nearly all one value is corrected to that value, and so proves nothing. */
static gboolean
has_codewords (Frames frames, const QdLink *link)
{
  for (const guint8 *frame = frames.bytes; frame < frames.bytes + frames.count * frames.stride;
       frame += frames.stride)
    if (memcmp (frame, frame + link->rs_interleave, link->frame_length - link->rs_interleave) != 0)
      return TRUE;
  return FALSE;
}

/* Takes the parity off the frame length if some interleave makes codewords of the frames. */
static void
find_interleave (Capture capture, const QdLink *request, QdLink *link)
{
  const QdLink plain = *link;

  for (int i = 0; i < QD_N_RS_BASES * QD_MAX_RS_INTERLEAVE; i++)
    {
      const int depth = 1 + i % QD_MAX_RS_INTERLEAVE;
      G_GNUC_UNUSED g_autofree guint8 *bytes = NULL;
      QdLink trial = plain;
      Frames frames = { 0 };

      trial.rs_interleave = depth;
      trial.rs_basis = i / QD_MAX_RS_INTERLEAVE;
      trial.frame_length -= depth * QD_RS_PARITY_BYTES;
      if (trial.frame_length < QD_MIN_FRAME_BYTES || !qd_link_check (&trial, NULL)
          || set_or (request->rs_interleave, depth) != depth
          || set_or (request->rs_basis, trial.rs_basis) != trial.rs_basis)
        continue;
      bytes = unpack_frames (capture, &trial, FRAMES_FOR_CODING, &frames);
      if (has_codewords (frames, &trial)
          || (depth == request->rs_interleave && link->rs_interleave == 0))
        *link = trial;
      if (has_codewords (frames, &trial))
        return;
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

/* Works out everything inside the frames, and returns a score for the link as a whole. */
static int
find_frame_settings (Capture capture, const QdLink *request, QdLink *link)
{
  Frames frames;
  G_GNUC_UNUSED g_autofree guint8 *bytes = unpack_frames (capture, link, FRAMES_FOR_ZONE, &frames);

  if (identify (frames, request, link) == 0 || link->frame_length > QD_MAX_FRAME_BYTES)
    return 0;
  find_check_fields (frames, link);
  find_packet_zone (frames, link);
  link->frame_time = find_frame_time (frames, *link);
  return 1 + count_in_sequence (frames, link) + MAX (score_pointers (frames, link), 0)
         + link->has_fecf * frames.count;
}

/* Reed-Solomon can succeed with the wrong randomizer, so the frames' content decides. */
static gboolean
find_cadu_settings (Capture capture, gsize coded_length, const QdLink *request, QdLink *link)
{
  int best = 0;

  for (int randomizer = 0; randomizer < QD_N_RANDOMIZERS; randomizer++)
    {
      QdLink trial = { QD_INPUT_CADU, .frame_length = coded_length, .randomizer = randomizer };
      int score;

      if (set_or (request->randomizer, randomizer) != randomizer)
        continue;
      find_interleave (capture, request, &trial);
      score = find_frame_settings (capture, request, &trial);
      if (score > best)
        {
          best = score;
          *link = trial;
        }
    }
  return best > 0;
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
      allows (request, QD_INPUT_PACKETS) ? weigh_packets (capture, 0) : EVIDENCE_NONE;
  const Capture sample = { capture.bytes, MIN (capture.size, SAMPLE_BYTES) };
  gsize length;

  *link = (QdLink){ QD_INPUT_PACKETS };
  if (packets == EVIDENCE_STRONG)
    return TRUE;

  if (allows (request, QD_INPUT_CADU) && (length = find_coded_length (sample)) > 0
      && find_cadu_settings (capture, length, request, link))
    return TRUE;
  if (allows (request, QD_INPUT_FRAMES) && (length = find_bare_length (capture, request)) > 0)
    {
      *link = (QdLink){ QD_INPUT_FRAMES, .frame_length = length };
      return find_frame_settings (capture, request, link) > 0;
    }
  if (packets == EVIDENCE_WEAK)
    return TRUE;

  /* A receiver may record a good deal of noise before it locks. */
  return allows (request, QD_INPUT_CADU) && capture.size > sample.size
         && (length = find_coded_length (capture)) > 0
         && find_cadu_settings (capture, length, request, link);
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
    link->input = starts_with_marker (sample) || find_coded_length (sample) > 0 ? QD_INPUT_CADU
                                                                                : QD_INPUT_FRAMES;
  apply_request (link, request);
  if (!qd_link_check (link, error))
    return FALSE;

  bytes = unpack_frames (capture, link, FRAMES_FOR_LENGTH, &frames);
  identify (frames, request, link);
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

  return starts_with_marker (capture) || weigh_packets (capture, 0) != EVIDENCE_NONE
         || find_coded_length (capture) > 0
         || find_bare_length (capture, &(QdLink){ .frame_type = QD_PARAM_UNSET }) > 0;
}

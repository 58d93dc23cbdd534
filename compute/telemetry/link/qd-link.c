#include "qd-link.h"

#include "qd-dictionary.h"

#include <fec.h>

#define MARKER_BITS 32
#define MAX_WRONG_MARKER_BITS 3
#define FRAMES_AHEAD 16
#define TIME_CODE_BITS 48
#define MAX_CODED_BYTES (QD_MAX_FRAME_BYTES + QD_MAX_RS_INTERLEAVE * QD_RS_PARITY_BYTES)

typedef struct
{
  QdParityTable parities[QD_N_RS_BASES];
  guint8 noise[QD_N_RANDOMIZERS][MAX_CODED_BYTES];
  gpointer header_code;
} Codes;

/* A shift register whose oldest bit is bit 0. */
static void
fill_pn_sequence (guint8 *noise, guint degree, guint32 state, guint32 taps)
{
  for (gsize bit = 0; bit < MAX_CODED_BYTES * 8; bit++)
    {
      noise[bit / 8] = noise[bit / 8] << 1 | (state & 1);
      state = state >> 1 | __builtin_parity (state & taps) << (degree - 1);
    }
}

static void
encode_codeword (QdRsBasis basis, guint8 *symbols, int n_symbols, gpointer parity)
{
  (basis == QD_RS_DUAL ? encode_rs_ccsds : encode_rs_8) (symbols, parity,
                                                         QD_RS_DATA_BYTES - n_symbols);
}

static void
fill_parities (QdParityTable *table, QdRsBasis basis)
{
  for (int k = 0; k < QD_PARITY_SLICES; k++)
    for (int symbol = 0; symbol < 256; symbol++)
      encode_codeword (basis, (guint8[QD_PARITY_SLICES]){ symbol }, k + 1,
                       &table->slices[k][symbol]);
  for (int symbol = 0; symbol < 256; symbol++)
    for (int i = 0; i < QD_RS_PARITY_BYTES; i++)
      table->dealt[symbol].words[i % 4] |= (guint64) ((const guint8 *) &table->slices[0][symbol])[i]
                                           << i / 4 * 8;
}

static const Codes *
get_codes (void)
{
  static Codes codes __attribute__ ((aligned (64)));
  static gsize is_ready;

  if (g_once_init_enter (&is_ready))
    {
      fill_pn_sequence (codes.noise[QD_RANDOMIZER_255], 8, 0xFF, 1 << 7 | 1 << 5 | 1 << 3 | 1);
      fill_pn_sequence (codes.noise[QD_RANDOMIZER_131071], 17, 0x18E38, 1 << 14 | 1);
      for (QdRsBasis basis = 0; basis < QD_N_RS_BASES; basis++)
        fill_parities (&codes.parities[basis], basis);
      /* RS (10, 6) over GF (16). */
      codes.header_code = init_rs_char (4, 0x13, 6, 1, 4, 5);
      g_once_init_leave (&is_ready, 1);
    }
  return &codes;
}

QdFrameFormat
qd_link_get_format (const QdLink *link)
{
  return (QdFrameFormat){
    .stride = qd_div_up (qd_link_get_coded_length (link), 16) * 16,
    .length = link->frame_length,
    .is_tm = link->frame_type == QD_FRAME_TM,
    .aos_header_bytes = QD_FRAME_HEADER_BYTES + link->has_fhec * QD_FHEC_BYTES + link->insert_zone,
    .aos_has_ocf = link->has_ocf,
    .has_fecf = link->has_fecf,
    .rs_interleave = link->rs_interleave,
  };
}

QdChannelSettings
qd_link_get_channels (const QdLink *link)
{
  return (QdChannelSettings){
    link->ocf_channels != 0 ? link->ocf_channels : link->has_ocf * G_MAXUINT64,
    link->packet_channels != 0 ? link->packet_channels : G_MAXUINT64,
  };
}

gboolean
qd_channels_parse (const char *text, guint64 *channels, GError **error)
{
  g_auto (GStrv) words = g_strsplit_set (text != NULL ? text : "", ", ", -1);
  guint64 channel;

  *channels = 0;
  for (guint i = 0; words[i] != NULL; i++)
    if (g_ascii_string_to_unsigned (words[i], 10, 0, 63, &channel, NULL))
      *channels |= (guint64) 1 << channel;
    else if (*words[i] != '\0')
      return qd_fail (error, QD_ERROR_USAGE,
                      _ ("“%s” is not a list of virtual channels from 0 to 63, such as 0,2."),
                      text);
  return TRUE;
}

char *
qd_channels_format (guint64 channels)
{
  GString *text = g_string_new (NULL);

  for (guint channel = 0; channel < 64; channel++)
    if (qd_has_channel (channels, channel))
      g_string_append_printf (text, "%s%u", text->len > 0 ? "," : "", channel);
  return g_string_free (text, FALSE);
}

gboolean
qd_link_check (const QdLink *link, GError **error)
{
  const int depth = link->rs_interleave;

  if (link->input == QD_INPUT_PACKETS)
    return TRUE;
  if (depth > 0
      && (link->frame_length % depth != 0 || link->frame_length / depth > QD_RS_DATA_BYTES))
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("With a Reed-Solomon interleave of %d, the frame length must be a multiple of %d and at most %d."),
        depth, depth, depth * QD_RS_DATA_BYTES);
  if (link->frame_type == QD_FRAME_TM && (link->has_fhec || link->insert_zone > 0))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("TM frames have no header error control and no insert zone."));
  if (qd_link_get_format (link).aos_header_bytes + 2 + link->has_ocf * QD_OCF_BYTES
          + link->has_fecf * QD_FECF_BYTES
      >= (guint) link->frame_length)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("These settings leave no room for packets in a frame of %d bytes."),
                    link->frame_length);
  return TRUE;
}

static void
add_feature (GString *text, gboolean is_present, const char *name)
{
  if (is_present)
    g_string_append_printf (text, " · %s", name);
}

char *
qd_link_describe (const QdLink *link)
{
  g_autofree char *coding = g_strdup_printf (_ ("Reed-Solomon ×%d"), link->rs_interleave);
  g_autofree char *insert_zone = g_strdup_printf (_ ("insert zone of %d bytes"), link->insert_zone);
  g_autofree char *gap = g_strdup_printf (_ ("gap of %d bytes between frames"), link->frame_gap);
  GString *text;

  if (link->input == QD_INPUT_PACKETS && link->file_header > 0)
    return g_strdup_printf (_ ("Space packets, after a file header of %d bytes"),
                            link->file_header);
  if (link->input == QD_INPUT_PACKETS && link->packet_prefix > 0)
    return g_strdup_printf (_ ("Space packets, each after a prefix of %d bytes"),
                            link->packet_prefix);
  if (link->input == QD_INPUT_PACKETS)
    return g_strdup (_ ("Space packets"));

  text = g_string_new (NULL);
  g_string_printf (text, _ ("%s frames of %d bytes from spacecraft %d"),
                   link->frame_type == QD_FRAME_TM ? "TM" : "AOS", link->frame_length,
                   link->spacecraft);
  add_feature (text, link->input == QD_INPUT_CADU, _ ("sync marker"));
  add_feature (text, link->randomizer != QD_RANDOMIZER_NONE, _ ("randomized"));
  add_feature (text, link->rs_interleave > 0, coding);
  add_feature (text, link->rs_interleave > 0 && link->rs_basis == QD_RS_CONVENTIONAL,
               _ ("conventional basis"));
  add_feature (text, link->has_fhec, "FHEC");
  add_feature (text, link->insert_zone > 0, insert_zone);
  add_feature (text, link->has_ocf, "OCF");
  add_feature (text, link->has_fecf, "CRC");
  add_feature (text, link->frame_gap > 0, gap);
  return g_string_free (text, FALSE);
}

static guint32
read_marker (const QdSync *sync)
{
  return qd_field_read_bits (sync->bytes + (sync->position / 8 - sync->origin), sync->position % 8,
                             MARKER_BITS);
}

gboolean
qd_sync_search (QdSync *sync, guint64 limit, gboolean *is_inverted)
{
  guint64 next;
  guint32 window;

  if (sync->position + MARKER_BITS > sync->n_bits)
    {
      sync->position = sync->n_bits;
      return FALSE;
    }

  window = read_marker (sync);
  for (next = sync->position + MARKER_BITS; window != QD_SYNC_MARKER && window != ~QD_SYNC_MARKER;
       next++)
    {
      if (next == sync->n_bits || next - MARKER_BITS >= limit)
        {
          sync->position = next == sync->n_bits ? next : next - MARKER_BITS;
          return FALSE;
        }
      window = window << 1 | (sync->bytes[next / 8 - sync->origin] >> (7 - next % 8) & 1);
    }
  sync->position = next - MARKER_BITS;
  *is_inverted = window != QD_SYNC_MARKER;
  return TRUE;
}

static gboolean
marker_is_in_place (const QdSync *sync)
{
  const guint32 expected = sync->last.is_inverted ? ~QD_SYNC_MARKER : QD_SYNC_MARKER;
  guint32 wrong;

  if (sync->position + MARKER_BITS > sync->n_bits)
    return FALSE;
  wrong = read_marker (sync) ^ expected;
  return wrong == 0 || __builtin_popcount (wrong) <= MAX_WRONG_MARKER_BITS;
}

/* Moves the position past the next marker. */
static gboolean
skip_marker (QdSync *sync, guint64 limit)
{
  /* A slip can be backwards, so the search starts inside the last frame. */
  if (sync->is_locked && !marker_is_in_place (sync))
    {
      sync->is_locked = FALSE;
      sync->position = sync->last.bit_offset;
    }
  if (!sync->is_locked)
    {
      if (!qd_sync_search (sync, limit, &sync->last.is_inverted))
        return FALSE;
      sync->is_locked = TRUE;
      sync->n_losses += sync->end_of_last > 0;
    }
  sync->position += MARKER_BITS;
  return TRUE;
}

gboolean
qd_sync_next (QdSync *sync, const QdLink *link, guint64 limit, QdFramePosition *position)
{
  const guint64 frame_bits = qd_link_get_coded_length (link) * 8;

  if (sync->position >= MIN (limit, sync->n_bits)
      || (link->input == QD_INPUT_CADU && !skip_marker (sync, limit)))
    return FALSE;
  if (sync->position + frame_bits > sync->n_bits)
    {
      sync->position = sync->n_bits;
      return FALSE;
    }

  sync->last.bit_offset = sync->position;
  sync->end_of_last = sync->position + frame_bits;
  sync->position = sync->end_of_last + (guint64) link->frame_gap * 8;
  *position = sync->last;
  __builtin_prefetch (
      sync->bytes
      + ((sync->position + FRAMES_AHEAD * (frame_bits + MARKER_BITS)) / 8 - sync->origin));
  return TRUE;
}

static int
correct_codewords (const QdLink *link, guint8 *frame, guint dirty_codewords)
{
  const int depth = link->rs_interleave, n_data = link->frame_length / depth;
  guint8 codeword[QD_RS_DATA_BYTES + QD_RS_PARITY_BYTES];
  int total = 0;

  for (int lane = 0; lane < depth; lane++)
    {
      int corrected;

      if (!(dirty_codewords >> lane & 1))
        continue;
      for (int i = 0; i < n_data + QD_RS_PARITY_BYTES; i++)
        codeword[i] = frame[i * depth + lane];
      corrected = (link->rs_basis == QD_RS_DUAL ? decode_rs_ccsds : decode_rs_8) (
          codeword, NULL, 0, QD_RS_DATA_BYTES - n_data);
      if (corrected < 0)
        return QD_FRAME_UNCORRECTABLE;

      for (int i = 0; i < n_data && corrected > 0; i++)
        frame[i * depth + lane] = codeword[i];
      total += corrected;
    }
  return total;
}

int
qd_link_correct_header (guint8 *frame)
{
  /* The code covers the identifiers and the signalling field, but not the count. */
  static const int covered[] = { 0, 1, 5, 6, 7 };
  guint8 nibbles[2 * G_N_ELEMENTS (covered)];
  int corrected;

  for (gsize i = 0; i < G_N_ELEMENTS (covered); i++)
    {
      nibbles[2 * i] = frame[covered[i]] >> 4;
      nibbles[2 * i + 1] = frame[covered[i]] & 0xF;
    }
  corrected = decode_rs_char (get_codes ()->header_code, nibbles, NULL, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (covered) && corrected > 0; i++)
    frame[covered[i]] = nibbles[2 * i] << 4 | nibbles[2 * i + 1];
  return corrected;
}

int
qd_link_correct_frame (const QdLink *link, guint8 *frame, guint dirty_codewords)
{
  const int corrected = dirty_codewords != 0 ? correct_codewords (link, frame, dirty_codewords) : 0;

  if (corrected >= 0 && link->has_fhec && qd_link_correct_header (frame) < 0)
    return QD_FRAME_HEADER_UNCORRECTABLE;
  return corrected;
}

const QdParityTable *
qd_link_get_parities (const QdLink *link)
{
  return link->rs_interleave > 0 ? &get_codes ()->parities[link->rs_basis] : NULL;
}

static void
xor_pn_sequence (const QdLink *link, const guint8 *source, guint8 flip, guint8 *frame)
{
  const guint8 *noise = get_codes ()->noise[link->randomizer];
  const gsize size = qd_link_get_coded_length (link);

#pragma omp simd
  for (gsize i = 0; i < size; i++)
    frame[i] = source[i] ^ noise[i] ^ flip;
}

void
qd_link_unpack_frame (const QdLink *link,
                      const QdSync *sync,
                      QdFramePosition position,
                      guint8 *frame)
{
  const guint8 *source = sync->bytes + (position.bit_offset / 8 - sync->origin);
  const guint shift = position.bit_offset % 8;
  const gsize size = qd_link_get_coded_length (link);

  if (shift != 0)
    {
#pragma omp simd
      for (gsize i = 0; i < size; i++)
        frame[i] = source[i] << shift | source[i + 1] >> (8 - shift);
      source = frame;
    }
  if (position.is_inverted || link->randomizer != QD_RANDOMIZER_NONE)
    xor_pn_sequence (link, source, position.is_inverted ? 0xFF : 0, frame);
  else if (source != frame)
    memcpy (frame, source, size);
}

void
qd_link_encode_frame (const QdLink *link, guint8 *frame)
{
  const int depth = link->rs_interleave, length = link->frame_length;
  guint8 symbols[QD_RS_DATA_BYTES], parity[QD_RS_PARITY_BYTES];

  if (link->has_fecf)
    {
      const guint crc =
          qd_telemetry_dsp (qd_cpu_best_level ())->crc (frame, length - QD_FECF_BYTES);

      frame[length - 2] = crc >> 8;
      frame[length - 1] = crc;
    }
  for (int lane = 0; lane < depth; lane++)
    {
      for (int i = 0; i < length / depth; i++)
        symbols[i] = frame[i * depth + lane];
      encode_codeword (link->rs_basis, symbols, length / depth, parity);
      for (int i = 0; i < QD_RS_PARITY_BYTES; i++)
        frame[length + i * depth + lane] = parity[i];
    }
  xor_pn_sequence (link, frame, 0, frame);
}

double
qd_link_read_frame_time (const QdLink *link, const guint8 *frame, const QdFrameHeader *header)
{
  const gboolean is_tm = link->frame_type == QD_FRAME_TM;
  const guint start = QD_FRAME_HEADER_BYTES + (is_tm ? 1 : link->has_fhec * QD_FHEC_BYTES)
                      + link->frame_time_offset;
  guint64 code;

  if (link->frame_time == QD_FRAME_TIME_NONE
      || start + TIME_CODE_BITS / 8 > header->zone_start - (is_tm ? 0u : 2u))
    return NAN;
  code = qd_field_read_bits (frame + start, 0, TIME_CODE_BITS);
  if (link->frame_time == QD_FRAME_TIME_CDS)
    return (guint32) code < (QD_SECONDS_PER_DAY + 1) * 1000
               ? (double) (code >> 32) * QD_SECONDS_PER_DAY + (guint32) code * 1e-3
               : NAN;
  return (link->frame_time == QD_FRAME_TIME_CUC ? code : qd_field_swap_bytes (code, TIME_CODE_BITS))
         * 0x1p-16;
}

#include "qd-link.h"

#include <fec.h>

#define MARKER_BITS 32
#define MAX_WRONG_MARKER_BITS 3
#define MAX_CODED_BYTES (QD_MAX_FRAME_BYTES + QD_MAX_RS_INTERLEAVE * QD_RS_PARITY_BYTES)

typedef struct
{
  guint8 noise[QD_N_RANDOMIZERS][MAX_CODED_BYTES];
  gpointer header_code;
} Codes;

/* A shift register whose oldest bit is bit 0. */
static void
fill_noise (guint8 *noise, guint degree, guint32 state, guint32 taps)
{
  for (gsize bit = 0; bit < MAX_CODED_BYTES * 8; bit++)
    {
      noise[bit / 8] = noise[bit / 8] << 1 | (state & 1);
      state = state >> 1 | __builtin_parity (state & taps) << (degree - 1);
    }
}

static const Codes *
get_codes (void)
{
  static Codes codes;
  static gsize is_ready;

  if (g_once_init_enter (&is_ready))
    {
      fill_noise (codes.noise[QD_RANDOMIZER_255], 8, 0xFF, 1 << 7 | 1 << 5 | 1 << 3 | 1);
      fill_noise (codes.noise[QD_RANDOMIZER_131071], 17, 0x18E38, 1 << 14 | 1);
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
  };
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
  GString *text;

  if (link->input == QD_INPUT_PACKETS)
    return g_strdup (_ ("Space packets"));

  text = g_string_new (NULL);
  g_string_printf (text, _ ("%s frames of %d bytes from spacecraft %d"),
                   link->frame_type == QD_FRAME_TM ? "TM" : "AOS", link->frame_length,
                   link->spacecraft);
  add_feature (text, link->input == QD_INPUT_CADU, _ ("sync marker"));
  add_feature (text, link->randomizer != QD_RANDOMIZER_NONE, _ ("randomized"));
  add_feature (text, link->rs_interleave > 0, coding);
  add_feature (text, link->has_fhec, "FHEC");
  add_feature (text, link->insert_zone > 0, insert_zone);
  add_feature (text, link->has_ocf, "OCF");
  add_feature (text, link->has_fecf, "CRC");
  return g_string_free (text, FALSE);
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

  window = qd_field_read_bits (sync->bytes + sync->position / 8, sync->position % 8, MARKER_BITS);
  for (next = sync->position + MARKER_BITS; window != QD_SYNC_MARKER && window != ~QD_SYNC_MARKER;
       next++)
    {
      if (next == sync->n_bits || next - MARKER_BITS >= limit)
        {
          sync->position = next == sync->n_bits ? next : next - MARKER_BITS;
          return FALSE;
        }
      window = window << 1 | (sync->bytes[next / 8] >> (7 - next % 8) & 1);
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
  wrong = qd_field_read_bits (sync->bytes + sync->position / 8, sync->position % 8, MARKER_BITS)
          ^ expected;
  return wrong == 0 || __builtin_popcount (wrong) <= MAX_WRONG_MARKER_BITS;
}

/* Moves the position past the next marker. */
static gboolean
pass_marker (QdSync *sync, guint64 limit)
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
qd_sync_next (QdSync *sync, const QdLink *link, guint64 limit, QdFrameSpot *spot)
{
  const guint64 frame_bits = qd_link_get_coded_length (link) * 8;

  if (sync->position >= MIN (limit, sync->n_bits)
      || (link->input == QD_INPUT_CADU && !pass_marker (sync, limit)))
    return FALSE;
  if (sync->position + frame_bits > sync->n_bits)
    {
      sync->position = sync->n_bits;
      return FALSE;
    }

  sync->last.bit_offset = sync->position;
  sync->end_of_last = sync->position += frame_bits;
  *spot = sync->last;
  return TRUE;
}

static int
correct_frame (const QdLink *link, guint8 *frame)
{
  const int depth = link->rs_interleave, n_data = link->frame_length / depth;
  guint8 codeword[QD_RS_DATA_BYTES + QD_RS_PARITY_BYTES];
  int total = 0;

  for (int lane = 0; lane < depth; lane++)
    {
      int corrected;

      for (int i = 0; i < n_data + QD_RS_PARITY_BYTES; i++)
        codeword[i] = frame[i * depth + lane];
      corrected = decode_rs_ccsds (codeword, NULL, 0, QD_RS_DATA_BYTES - n_data);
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
qd_link_unpack_frame (const QdLink *link, const guint8 *capture, QdFrameSpot spot, guint8 *frame)
{
  const guint8 *source = capture + spot.bit_offset / 8,
               *noise = get_codes ()->noise[link->randomizer];
  const guint8 flip = spot.is_inverted ? 0xFF : 0;
  const guint shift = spot.bit_offset % 8;
  const gsize size = qd_link_get_coded_length (link);
  int corrected = 0;

  if (shift == 0)
    memcpy (frame, source, size);
  else
    {
#pragma omp simd
      for (gsize i = 0; i < size; i++)
        frame[i] = source[i] << shift | source[i + 1] >> (8 - shift);
    }
  if (spot.is_inverted || link->randomizer != QD_RANDOMIZER_NONE)
    {
#pragma omp simd
      for (gsize i = 0; i < size; i++)
        frame[i] ^= noise[i] ^ flip;
    }

  if (link->rs_interleave > 0)
    corrected = correct_frame (link, frame);
  if (corrected >= 0 && link->has_fhec && qd_link_correct_header (frame) < 0)
    return QD_FRAME_HEADER_UNCORRECTABLE;
  return corrected;
}

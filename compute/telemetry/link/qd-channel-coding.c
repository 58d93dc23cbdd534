#include "qd-channel-coding.h"

#include <fec.h>

typedef struct
{
  QdParityTable parities[QD_N_RS_BASES];
  guint8 pn_sequence[QD_N_RANDOMIZERS][QD_MAX_CODED_BYTES];
  gpointer header_code;
} Codes;

/* A shift register whose oldest bit is bit 0. */
static void
fill_pn_sequence (guint8 *pn_sequence, guint degree, guint32 state, guint32 taps)
{
  for (gsize bit = 0; bit < QD_MAX_CODED_BYTES * 8; bit++)
    {
      pn_sequence[bit / 8] = pn_sequence[bit / 8] << 1 | (state & 1);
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
      fill_pn_sequence (codes.pn_sequence[QD_RANDOMIZER_255], 8, 0xFF,
                        1 << 7 | 1 << 5 | 1 << 3 | 1);
      fill_pn_sequence (codes.pn_sequence[QD_RANDOMIZER_131071], 17, 0x18E38, 1 << 14 | 1);
      for (QdRsBasis basis = 0; basis < QD_N_RS_BASES; basis++)
        fill_parities (&codes.parities[basis], basis);
      /* RS (10, 6) over GF (16). */
      codes.header_code = init_rs_char (4, 0x13, 6, 1, 4, 5);
      g_once_init_leave (&is_ready, 1);
    }
  return &codes;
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
  const guint8 *pn_sequence = get_codes ()->pn_sequence[link->randomizer];
  const gsize size = qd_link_get_coded_length (link);

#pragma omp simd
  for (gsize i = 0; i < size; i++)
    frame[i] = source[i] ^ pn_sequence[i] ^ flip;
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

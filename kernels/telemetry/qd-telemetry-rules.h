/* How frame headers and packet fields are read: the rules that the scalar, SIMD and device code
 * share. The structs have the same layout on every device. */

#ifndef QD_TELEMETRY_RULES_H
#define QD_TELEMETRY_RULES_H

#include "prelude.h"

#define QD_CRC_START 0xFFFF
#define QD_FRAME_HEADER_BYTES 6
#define QD_OCF_BYTES 4
#define QD_FECF_BYTES 2
#define QD_RS_PARITY_BYTES 32

/* First header pointers that point nowhere. */
#define QD_POINTER_IDLE 0x7FE
#define QD_POINTER_NONE 0x7FF

#define QD_BLOCK_PACKETS 128

/* Fields are read by whole words, so this many bytes must be readable after the last packet. */
#define QD_PACKET_SLACK 16

typedef struct
{
  uint32_t stride; /* from one frame to the next */
  uint32_t length; /* with the FECF */
  uint32_t is_tm;
  uint32_t aos_header_bytes; /* up to the M_PDU header */
  uint32_t aos_has_ocf;
  uint32_t has_fecf;
  uint32_t rs_interleave; /* the parity follows the frame */
} QdFrameFormat;

/* The remainder of a division by the Reed-Solomon generator. */
typedef struct
{
  uint64_t words[QD_RS_PARITY_BYTES / 8];
} QdParity;

typedef struct
{
  uint32_t count;
  uint16_t spacecraft;
  uint16_t first_header;
  uint16_t zone_start, zone_end; /* the packet zone, as offsets in the frame */
  uint8_t fails_crc;
  uint8_t dirty_codewords; /* a bit for each that has errors */
  uint8_t version;
  uint8_t channel;
} QdFrameHeader;

enum
{
  QD_ENCODING_UNSIGNED,
  QD_ENCODING_TWOS_COMPLEMENT,
  QD_ENCODING_ONES_COMPLEMENT,
  QD_ENCODING_SIGN_MAGNITUDE,
  QD_ENCODING_BCD, /* a digit in each byte */
  QD_ENCODING_PACKED_BCD,
  QD_ENCODING_IEEE_754,
  QD_ENCODING_1750A,
};

enum
{
  QD_CURVE_NONE,
  QD_CURVE_POLYNOMIAL, /* numbers: coefficients, the constant first */
  QD_CURVE_STEPS,      /* numbers: pairs of raw and calibrated, in rising order */
  QD_CURVE_LINES,
  QD_CURVE_TABLE,   /* numbers: the value for each raw value, taken modulo their number, a power of
                       two */
  QD_CURVE_FORMULA, /* the kernels give the raw value as a double, and the host does the rest */
};

typedef struct
{
  uint16_t kind;
  uint16_t extrapolates;
  uint32_t first_number, n_numbers;
} QdCurve;

/* How to make one column of values. A value is 8 bytes: a double where the encoding is a floating
 * one or there is a curve, otherwise an integer. */
typedef struct
{
  uint32_t bit_offset;
  uint16_t bits; /* 1 to 64 */
  uint8_t encoding;
  uint8_t is_little_endian; /* only with whole bytes */
  QdCurve curve;
} QdColumnOp;

/* Packets of one layout. Their values are stored column after column. */
typedef struct
{
  uint32_t first_packet, n_packets;
  uint32_t first_op, n_ops;
  uint32_t first_value;
} QdPacketBlock;

/* CRC-16 with the polynomial 0x1021, one byte on, without a table. */
QD_FN uint32_t
qd_crc_step (uint32_t crc, uint32_t byte)
{
  uint32_t x = (crc >> 8 ^ byte) & 0xFF;

  x ^= x >> 4;
  return (crc << 8 ^ x << 12 ^ x << 5 ^ x) & 0xFFFF;
}

/* A codeword is clean if its symbols leave no remainder. Row b of @table is the parity of the lone
 * symbol b. That is linear over bits, so the symbols can stay in the basis of the wire. A row's
 * symbols are dealt out to its words in turn, so moving on by one shifts a single word. */
QD_FN int
qd_codeword_is_dirty (QD_GLOBAL const uint8_t *symbols,
                      QdFrameFormat format,
                      QD_GLOBAL const QdParity *table)
{
  const uint32_t end = format.length + format.rs_interleave * QD_RS_PARITY_BYTES;
  uint64_t a = 0, b = 0, c = 0, d = 0;

  for (uint32_t i = 0; i < end; i += format.rs_interleave)
    {
      const QdParity row = table[(a ^ symbols[i]) & 0xFF];
      const uint64_t last = a >> 8;

      a = b ^ row.words[0];
      b = c ^ row.words[1];
      c = d ^ row.words[2];
      d = last ^ row.words[3];
    }
  return (a | b | c | d) != 0;
}

QD_FN uint32_t
qd_frame_find_dirty (QD_GLOBAL const uint8_t *frame,
                     QdFrameFormat format,
                     QD_GLOBAL const QdParity *table)
{
  uint32_t dirty = 0;

  for (uint32_t lane = 0; lane < format.rs_interleave; lane++)
    dirty |= qd_codeword_is_dirty (frame + lane, format, table) << lane;
  return dirty;
}

QD_FN uint32_t
qd_read_be16 (QD_GLOBAL const uint8_t *bytes)
{
  return (uint32_t) bytes[0] << 8 | bytes[1];
}

QD_FN QdFrameHeader
qd_frame_parse (QD_GLOBAL const uint8_t *frame, QdFrameFormat format, uint32_t crc_remainder)
{
  const uint32_t id = qd_read_be16 (frame);
  const uint32_t has_ocf = format.is_tm ? id & 1 : format.aos_has_ocf;
  QdFrameHeader header;

  header.version = id >> 14;
  header.fails_crc = crc_remainder != 0;
  header.dirty_codewords = 0;
  header.zone_end = format.length - has_ocf * QD_OCF_BYTES - format.has_fecf * QD_FECF_BYTES;
  if (format.is_tm)
    {
      const uint32_t status = qd_read_be16 (frame + 4);

      header.spacecraft = id >> 4 & 0x3FF;
      header.channel = id >> 1 & 7;
      header.count = frame[3];
      /* With the sync flag set the frame holds private data, not packets. */
      header.first_header = status & 0x4000 ? QD_POINTER_IDLE : status & 0x7FF;
      header.zone_start = QD_FRAME_HEADER_BYTES + (status & 0x8000 ? (frame[6] & 0x3F) + 1 : 0);
    }
  else
    {
      header.spacecraft = id >> 6 & 0xFF;
      header.channel = id & 0x3F;
      header.count = qd_read_be16 (frame + 2) << 8 | frame[4];
      header.first_header = qd_read_be16 (frame + format.aos_header_bytes) & 0x7FF;
      header.zone_start = format.aos_header_bytes + 2;
    }
  header.zone_start = QD_MIN (header.zone_start, header.zone_end);
  return header;
}

/* Touches only the bytes that hold the field. */
QD_FN uint64_t
qd_field_read_bits (QD_GLOBAL const uint8_t *packet, uint32_t bit_offset, uint32_t bits)
{
  QD_GLOBAL const uint8_t *byte = packet + bit_offset / 8;
  uint32_t held = 8 - bit_offset % 8;
  uint64_t word = *byte & 0xFF >> bit_offset % 8;

  if (held >= bits)
    return word >> (held - bits);
  for (; held + 8 <= bits; held += 8)
    word = word << 8 | *++byte;
  return held == bits ? word : word << (bits - held) | byte[1] >> (8 - (bits - held));
}

QD_FN uint64_t
qd_field_swap_bytes (uint64_t word, uint32_t bits)
{
  uint64_t swapped = 0;

  for (uint32_t shift = 0; shift < bits; shift += 8)
    swapped = swapped << 8 | (word >> shift & 0xFF);
  return swapped;
}

QD_FN int64_t
qd_field_extend_sign (uint64_t word, uint32_t bits)
{
  return (int64_t) (word << (64 - bits) % 64) >> (64 - bits) % 64;
}

#if QD_HAS_DOUBLE

/* Processors differ in what they do to a NaN's payload, so only one NaN is ever stored. */
QD_FN uint64_t
qd_value_from_double (double x)
{
  return x == x ? qd_double_to_bits (x) : (uint64_t) 0x7FF8 << 48;
}

QD_FN double
qd_value_to_double (uint64_t value, uint32_t encoding)
{
  if (encoding >= QD_ENCODING_IEEE_754)
    return qd_bits_to_double (value);
  return encoding == QD_ENCODING_UNSIGNED ? (double) value : (double) (int64_t) value;
}

QD_FN double
qd_field_decode_1750a (uint64_t word)
{
  const int64_t exponent = qd_field_extend_sign (word, 8) - 23;

  return (double) qd_field_extend_sign (word >> 8, 24)
         * qd_bits_to_double ((uint64_t) (1023 + exponent) << 52);
}

QD_FN uint64_t
qd_field_decode_digits (uint64_t word, uint32_t digit_bits)
{
  uint64_t value = 0;

  for (uint64_t weight = 1; word != 0; word >>= digit_bits, weight *= 10)
    value += weight * (word & ((1 << digit_bits) - 1));
  return value;
}

QD_FN uint64_t
qd_field_decode (uint64_t word, uint32_t bits, uint32_t encoding)
{
  const uint64_t sign_bit = (uint64_t) 1 << ((bits - 1) % 64), is_negative = (word & sign_bit) != 0;

  switch (encoding)
    {
    case QD_ENCODING_TWOS_COMPLEMENT:
      return qd_field_extend_sign (word, bits);
    case QD_ENCODING_ONES_COMPLEMENT:
      return qd_field_extend_sign (word, bits) + is_negative;
    case QD_ENCODING_SIGN_MAGNITUDE:
      return is_negative ? sign_bit - word : word;
    case QD_ENCODING_BCD:
      return qd_field_decode_digits (word, 8);
    case QD_ENCODING_PACKED_BCD:
      return qd_field_decode_digits (word, 4);
    case QD_ENCODING_IEEE_754:
      return qd_value_from_double (bits == 32 ? (double) qd_bits_to_float ((uint32_t) word)
                                              : qd_bits_to_double (word));
    case QD_ENCODING_1750A:
      return qd_double_to_bits (qd_field_decode_1750a (word));
    default:
      return word;
    }
}

QD_FN double
qd_curve_evaluate (QdCurve curve, QD_GLOBAL const double *numbers, double x)
{
  QD_GLOBAL const double *first = numbers + curve.first_number;
  QD_GLOBAL const double *end = first + curve.n_numbers;
  QD_GLOBAL const double *point = first;

  if (curve.kind == QD_CURVE_POLYNOMIAL)
    {
      double y = end[-1];

      for (uint32_t i = curve.n_numbers - 1; i > 0; i--)
        y = y * x + first[i - 1];
      return y;
    }

  if (x != x || (!curve.extrapolates && (x < first[0] || x > end[-2])))
    return NAN;
  while (point + 4 < end && point[2] <= x)
    point += 2;
  if (curve.kind == QD_CURVE_STEPS)
    return x < point[2] ? point[1] : point[3];
  return point[1] + (point[3] - point[1]) / (point[2] - point[0]) * (x - point[0]);
}

QD_FN uint64_t
qd_field_extract (QD_GLOBAL const uint8_t *packet, QdColumnOp op, QD_GLOBAL const double *numbers)
{
  const uint64_t word = qd_field_read_bits (packet, op.bit_offset, op.bits);
  const uint64_t raw = qd_field_decode (
      op.is_little_endian ? qd_field_swap_bytes (word, op.bits) : word, op.bits, op.encoding);

  if (op.curve.kind == QD_CURVE_NONE)
    return raw;
  if (op.curve.kind == QD_CURVE_TABLE)
    return qd_double_to_bits (numbers[op.curve.first_number + (raw & (op.curve.n_numbers - 1))]);
  if (op.curve.kind == QD_CURVE_FORMULA)
    return qd_value_from_double (qd_value_to_double (raw, op.encoding));
  return qd_value_from_double (
      qd_curve_evaluate (op.curve, numbers, qd_value_to_double (raw, op.encoding)));
}

#endif

#endif

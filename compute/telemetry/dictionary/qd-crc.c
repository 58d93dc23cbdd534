/* The register is kept at the top of a word, whatever its width, and moves on by nibbles. */

#include "qd-crc.h"

void
qd_crc_prepare (QdCrc *crc)
{
  const guint64 polynomial = crc->polynomial << (64 - crc->width);

  for (guint64 nibble = 0; nibble < G_N_ELEMENTS (crc->table); nibble++)
    {
      guint64 remainder = nibble << 60;

      for (int i = 0; i < 4; i++)
        remainder = remainder << 1 ^ (remainder >> 63 ? polynomial : 0);
      crc->table[nibble] = remainder;
    }
}

static guint64
reflect (guint64 word, guint width)
{
  guint64 reflected = 0;

  for (guint i = 0; i < width; i++)
    reflected = reflected << 1 | (word >> i & 1);
  return reflected;
}

static guint64
compute (const QdCrc *crc, guint64 start, const guint8 *bytes, gsize size)
{
  guint64 remainder = start << (64 - crc->width);

  for (gsize i = 0; i < size; i++)
    {
      remainder ^= (crc->reflects_data ? reflect (bytes[i], 8) : bytes[i]) << 56;
      remainder = remainder << 4 ^ crc->table[remainder >> 60];
      remainder = remainder << 4 ^ crc->table[remainder >> 60];
    }
  remainder >>= 64 - crc->width;
  return (crc->reflects_remainder ? reflect (remainder, crc->width) : remainder) ^ crc->final_xor;
}

gboolean
qd_crc_matches (const QdCrc *crc, const guint8 *bytes, gsize size, guint64 stated)
{
  if (crc->has_start)
    return compute (crc, crc->start, bytes, size) == stated;
  return compute (crc, G_MAXUINT64, bytes, size) == stated
         || compute (crc, 0, bytes, size) == stated;
}

/* The tuned CPU kernels for frames: the CRC, and the test of Reed-Solomon codewords. */

#include "qd-telemetry-frames-simd.h"

#include <string.h>

#ifdef __PCLMUL__
#include <immintrin.h>
#endif

/* Up to QD_CRC_SLICES bytes at once: their look-ups do not wait for one another. */
QD_FN uint32_t
crc_slice (uint32_t crc, const uint8_t *bytes, size_t size)
{
  uint32_t next;

  if (size < 2)
    return size == 0 ? crc : qd_crc_step (crc, bytes[0]);

  next = qd_crc_tables[size - 1][bytes[0] ^ crc >> 8]
         ^ qd_crc_tables[size - 2][bytes[1] ^ (crc & 0xFF)];
  QD_UNROLL
  for (size_t i = 2; i < size; i++)
    next ^= qd_crc_tables[size - 1 - i][bytes[i]];
  return next;
}

static uint32_t
crc_by_tables (const uint8_t *bytes, size_t size)
{
  uint32_t crc = QD_CRC_START;

  for (; size >= QD_CRC_SLICES; bytes += QD_CRC_SLICES, size -= QD_CRC_SLICES)
    crc = crc_slice (crc, bytes, QD_CRC_SLICES);
  return crc_slice (crc, bytes, size);
}

#ifdef __PCLMUL__

/* Into the frames that follow: the processor's own prefetching stops at each page. */
#define PREFETCH_BYTES 2048

QD_FN __m128i
reverse_bytes (__m128i block)
{
  return _mm_shuffle_epi8 (block,
                           _mm_set_epi8 (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

QD_FN __m128i
load_block (const uint8_t *bytes)
{
  return reverse_bytes (_mm_loadu_si128 ((const __m128i *) bytes));
}

/* Moves @block forward by the distance that @powers stand for, and adds @next. */
QD_FN __m128i
fold (__m128i block, __m128i powers, __m128i next)
{
  return _mm_clmulepi64_si128 (block, powers, 0x00) ^ _mm_clmulepi64_si128 (block, powers, 0x11)
         ^ next;
}

uint32_t
QD_AT_LEVEL (qd_compute_crc) (const uint8_t *bytes, size_t size)
{
  /* x^192 and x^128, then x^576 and x^512, modulo the polynomial. */
  const __m128i by_one = _mm_set_epi64x (0x650B, 0xAEFC), by_four = _mm_set_epi64x (0x8832, 0x13FC);
  const uint8_t *end = bytes + size;
  __m128i lanes[4], sum;
  uint8_t folded[16];

  if (size < sizeof lanes)
    return crc_by_tables (bytes, size);

  for (int i = 0; i < 4; i++)
    lanes[i] = load_block (bytes + 16 * i);
  lanes[0] ^= _mm_set_epi16 ((short) QD_CRC_START, 0, 0, 0, 0, 0, 0, 0);
  for (bytes += 64; end - bytes >= 64; bytes += 64)
    {
      __builtin_prefetch (bytes + PREFETCH_BYTES);
      QD_UNROLL
      for (int i = 0; i < 4; i++)
        lanes[i] = fold (lanes[i], by_four, load_block (bytes + 16 * i));
    }

  sum = fold (fold (fold (lanes[0], by_one, lanes[1]), by_one, lanes[2]), by_one, lanes[3]);
  for (; end - bytes >= 16; bytes += 16)
    sum = fold (sum, by_one, load_block (bytes));

  _mm_storeu_si128 ((__m128i *) folded, reverse_bytes (sum));
  return crc_slice (crc_slice (0, folded, sizeof folded), bytes, size % 16);
}

#else

uint32_t
QD_AT_LEVEL (qd_compute_crc) (const uint8_t *bytes, size_t size)
{
  return crc_by_tables (bytes, size);
}

#endif

/* Codewords that are divided side by side, so that their look-ups do not wait for one another. */
#define CODEWORDS_AT_ONCE 4

typedef uint32_t Remainder __attribute__ ((vector_size (QD_RS_PARITY_BYTES)));

QD_FN void
add_row (Remainder *remainder, const QdParity *row)
{
  Remainder loaded;

  memcpy (&loaded, row, sizeof loaded);
  *remainder ^= loaded;
}

/* Takes in the four symbols from @symbols on, of which the first @n_fill are zeros that were never
 * sent. */
QD_FN void
divide (Remainder *remainder,
        const uint8_t *symbols,
        size_t depth,
        size_t n_fill,
        const QdParityTable *table)
{
  const uint32_t head = (*remainder)[0];

  *remainder = __builtin_shufflevector (*remainder, (Remainder){ 0 }, 1, 2, 3, 4, 5, 6, 7, 8);
  QD_UNROLL
  for (size_t k = n_fill; k < QD_PARITY_SLICES; k++)
    add_row (remainder, &table->slices[QD_PARITY_SLICES - 1 - k]
                                      [(uint8_t) (head >> 8 * k) ^ symbols[(k - n_fill) * depth]]);
}

void
QD_AT_LEVEL (qd_find_dirty) (const uint8_t *frames,
                             size_t n,
                             QdFrameFormat format,
                             const QdParityTable *table,
                             QdFrameHeader *headers)
{
  const size_t depth = format.rs_interleave, n_codewords = n * depth,
               length = format.length / depth + QD_RS_PARITY_BYTES;
  const size_t n_odd = length % QD_PARITY_SLICES;

  for (size_t first = 0; first < n_codewords; first += CODEWORDS_AT_ONCE)
    {
      Remainder remainders[CODEWORDS_AT_ONCE] = { 0 };
      const uint8_t *starts[CODEWORDS_AT_ONCE];

      QD_UNROLL
      for (size_t k = 0; k < CODEWORDS_AT_ONCE; k++)
        {
          const uint32_t codeword = QD_MIN (first + k, n_codewords - 1);

          starts[k] = frames + codeword / depth * format.stride + codeword % depth;
          divide (&remainders[k], starts[k], depth, QD_PARITY_SLICES - n_odd, table);
        }
      for (size_t i = n_odd * depth; i < length * depth; i += QD_PARITY_SLICES * depth)
        {
          QD_UNROLL
          for (size_t k = 0; k < CODEWORDS_AT_ONCE; k++)
            divide (&remainders[k], starts[k] + i, depth, 0, table);
        }
      QD_UNROLL
      for (size_t k = 0; k < CODEWORDS_AT_ONCE; k++)
        {
          const Remainder r = remainders[k];

          if (first + k < n_codewords
              && (r[0] | r[1] | r[2] | r[3] | r[4] | r[5] | r[6] | r[7]) != 0)
            headers[(first + k) / depth].dirty_codewords |= 1 << (first + k) % depth;
        }
    }
}

/* The tuned CPU kernels for packets. Extraction and reduction go a column at a time, so that every
 * decision about a field is taken once for a whole block of packets. */

#include "qd-telemetry-frames-simd.h"

#include <endian.h>
#include <string.h>

/* The same eight bytes of every packet of a block. Neighbouring fields are all cut from one. */
typedef struct
{
  uint64_t words[QD_BLOCK_PACKETS];
  int64_t bit_offset;
} Window;

static void
move_window (Window *restrict window,
             const uint8_t *bytes,
             const uint32_t *offsets,
             uint32_t byte_offset,
             size_t n)
{
  window->bit_offset = (int64_t) 8 * byte_offset;
  bytes += byte_offset;
#pragma GCC unroll 4
  for (size_t i = 0; i < n; i++)
    {
      uint64_t word;

      memcpy (&word, bytes + offsets[i], sizeof word);
      window->words[i] = be64toh (word);
    }
}

/* Returns how many bits of the window come before the field. */
QD_FN uint32_t
show_field (Window *window, const uint8_t *bytes, const uint32_t *offsets, QdColumnOp op, size_t n)
{
  if (op.bit_offset < window->bit_offset || op.bit_offset + op.bits > window->bit_offset + 64)
    move_window (window, bytes, offsets, op.bit_offset / 8, n);
  return op.bit_offset - window->bit_offset;
}

QD_FN void
cut_field (const Window *restrict window,
           uint32_t skipped,
           uint32_t bits,
           uint64_t *restrict column,
           size_t n)
{
  const uint64_t mask = UINT64_MAX >> (64 - bits), shift = 64 - bits - skipped;

#pragma GCC unroll 4
  for (size_t i = 0; i < n; i++)
    column[i] = window->words[i] >> shift & mask;
}

static void
gather_column (Window *restrict window,
               const uint8_t *bytes,
               const uint32_t *offsets,
               QdColumnOp op,
               uint64_t *restrict column,
               size_t n)
{
  const uint32_t unused = 64 - op.bits;

  if (op.bit_offset % 8 > unused)
    for (size_t i = 0; i < n; i++)
      column[i] = qd_field_read_bits (bytes + offsets[i], op.bit_offset, op.bits);
  else
    cut_field (window, show_field (window, bytes, offsets, op, n), op.bits, column, n);

  if (op.is_little_endian)
    for (size_t i = 0; i < n; i++)
      column[i] = __builtin_bswap64 (column[i]) >> unused;
}

static void
decode_column (uint32_t bits, uint32_t encoding, uint64_t *column, size_t n)
{
  const uint64_t sign_bit = (uint64_t) 1 << (bits - 1);

  if (encoding == QD_ENCODING_TWOS_COMPLEMENT)
    for (size_t i = 0; i < n; i++)
      column[i] = (column[i] ^ sign_bit) - sign_bit;
  else if (encoding == QD_ENCODING_IEEE_754 && bits == 32)
    for (size_t i = 0; i < n; i++)
      column[i] = qd_value_from_double (qd_bits_to_float ((uint32_t) column[i]));
  else if (encoding != QD_ENCODING_UNSIGNED)
    for (size_t i = 0; i < n; i++)
      column[i] = qd_field_decode (column[i], bits, encoding);
}

static void
convert_column (QdColumnOp op, const uint64_t *column, double *restrict x, size_t n)
{
  if (op.encoding >= QD_ENCODING_IEEE_754)
    memcpy (x, column, n * sizeof *x);
  else if (op.bits < 32)
    for (size_t i = 0; i < n; i++)
      x[i] = (int32_t) column[i];
  else
    for (size_t i = 0; i < n; i++)
      x[i] = qd_value_to_double (column[i], op.encoding);
}

/* For any curve but a table. */
QD_FN void
evaluate_curve (QdCurve curve, const double *numbers, const double *x, double *restrict y, size_t n)
{
  const double *coefficients = numbers + curve.first_number;

  if (curve.kind == QD_CURVE_POLYNOMIAL)
    {
      for (size_t i = 0; i < n; i++)
        y[i] = coefficients[curve.n_numbers - 1];
      for (uint32_t k = curve.n_numbers - 1; k > 0; k--)
        for (size_t i = 0; i < n; i++)
          y[i] = y[i] * x[i] + coefficients[k - 1];
    }
  else if (curve.kind == QD_CURVE_STEPS || curve.kind == QD_CURVE_LINES)
    for (size_t i = 0; i < n; i++)
      y[i] = qd_curve_evaluate (curve, numbers, x[i]);
  else
    memcpy (y, x, n * sizeof *x);
}

static void
calibrate_column (QdColumnOp op, const double *numbers, uint64_t *column, size_t n)
{
  double x[QD_BLOCK_PACKETS], y[QD_BLOCK_PACKETS];

  convert_column (op, column, x, n);
  evaluate_curve (op.curve, numbers, x, y, n);
  for (size_t i = 0; i < n; i++)
    column[i] = qd_value_from_double (y[i]);
}

static void
look_up_column (QdCurve curve, const double *numbers, uint64_t *column, size_t n)
{
  for (size_t i = 0; i < n; i++)
    column[i] =
        qd_double_to_bits (numbers[curve.first_number + (column[i] & (curve.n_numbers - 1))]);
}

QD_FN void
extract_column (Window *window,
                const uint8_t *bytes,
                const uint32_t *offsets,
                QdColumnOp op,
                const double *numbers,
                uint64_t *column,
                size_t n)
{
  gather_column (window, bytes, offsets, op, column, n);
  decode_column (op.bits, op.encoding, column, n);
  if (op.curve.kind == QD_CURVE_TABLE)
    look_up_column (op.curve, numbers, column, n);
  else if (op.curve.kind != QD_CURVE_NONE)
    calibrate_column (op, numbers, column, n);
}

static void
extract_block (const QdExtraction *extraction, const QdPacketBlock *block)
{
  const size_t n = block->n_packets;
  Window window = { .bit_offset = INT32_MIN };

  for (size_t i = 0; i < block->n_ops; i++)
    extract_column (&window, extraction->bytes, extraction->offsets + block->first_packet,
                    extraction->ops[block->first_op + i], extraction->numbers,
                    extraction->values + block->first_value + i * n, n);
}

typedef double Doubles __attribute__ ((vector_size (QD_VECTOR_BYTES)));
typedef int64_t Masks __attribute__ ((vector_size (QD_VECTOR_BYTES)));

#define LANES (QD_VECTOR_BYTES / 8)
#define CHOOSE(mask, a, b) ((Doubles) (((mask) & (Masks) (a)) | (~(mask) & (Masks) (b))))

typedef struct
{
  Doubles min, max, sum;
  Masks count;
} Parts;

QD_FN void
add_to_parts (Parts *parts, const double *values)
{
  QD_UNROLL
  for (int k = 0; k < QD_SUM_PARTS / LANES; k++)
    {
      Doubles x;
      Masks is_number;

      memcpy (&x, values + k * LANES, sizeof x);
      is_number = x >= -INFINITY;
      parts[k].count -= is_number;
      parts[k].sum += (Doubles) (is_number & (Masks) x);
      parts[k].min = CHOOSE (x < parts[k].min, x, parts[k].min);
      parts[k].max = CHOOSE (x > parts[k].max, x, parts[k].max);
    }
}

static QdRealSummary
summarize_reals (const void *doubles, size_t n)
{
  const double *column = doubles;
  const Doubles zero = { 0 };
  QdRealSummary summary = { 0, INFINITY, -INFINITY };
  Parts parts[QD_SUM_PARTS / LANES];

  for (int k = 0; k < QD_SUM_PARTS / LANES; k++)
    parts[k] = (Parts){ zero + INFINITY, zero - INFINITY };
  for (; n >= QD_SUM_PARTS; column += QD_SUM_PARTS, n -= QD_SUM_PARTS)
    add_to_parts (parts, column);
  if (n > 0)
    {
      double rest[QD_SUM_PARTS];

      for (size_t i = 0; i < QD_SUM_PARTS; i++)
        rest[i] = NAN;
      memcpy (rest, column, n * sizeof *rest);
      add_to_parts (parts, rest);
    }

  QD_UNROLL
  for (int i = 0; i < QD_SUM_PARTS; i++)
    {
      const Parts *part = &parts[i / LANES];

      summary.count += part->count[i % LANES];
      summary.min = QD_MIN (part->min[i % LANES], summary.min);
      summary.max = QD_MAX (part->max[i % LANES], summary.max);
      summary.sum += part->sum[i % LANES];
    }
  return summary;
}

/* The packets of a block, and the column of them that is in hand. */
typedef struct
{
  _Alignas(64) Window window;
  _Alignas(64) uint32_t slice[QD_BLOCK_PACKETS]; /* up to 32 bits of the window */
  int32_t narrow[QD_BLOCK_PACKETS];
  uint64_t wide[QD_BLOCK_PACKETS];
  double x[QD_BLOCK_PACKETS], reals[QD_BLOCK_PACKETS];
  uint32_t slice_start, slice_end; /* as bits of the packet */
  const uint8_t *bytes;
  const uint32_t *offsets;
  const double *numbers;
} Block;

QD_FN void
read_narrow (Block *block, QdColumnOp op, size_t n)
{
  const uint32_t unused = 32 - op.bits;
  uint32_t skipped;

  if (op.is_little_endian || op.encoding > QD_ENCODING_TWOS_COMPLEMENT)
    {
      gather_column (&block->window, block->bytes, block->offsets, op, block->wide, n);
      decode_column (op.bits, op.encoding, block->wide, n);
      for (size_t i = 0; i < n; i++)
        block->narrow[i] = (int32_t) block->wide[i];
      return;
    }
  if (op.bit_offset < block->slice_start || op.bit_offset + op.bits > block->slice_end)
    {
      const uint64_t before = show_field (&block->window, block->bytes, block->offsets, op, n);

      for (size_t i = 0; i < n; i++)
        block->slice[i] = block->window.words[i] << before >> 32;
      block->slice_start = op.bit_offset;
      block->slice_end = op.bit_offset + QD_MIN (64 - before, 32);
    }
  skipped = op.bit_offset - block->slice_start;
  if (op.encoding == QD_ENCODING_UNSIGNED)
    for (size_t i = 0; i < n; i++)
      block->narrow[i] = (int32_t) (block->slice[i] << skipped >> unused);
  else
    for (size_t i = 0; i < n; i++)
      block->narrow[i] = (int32_t) (block->slice[i] << skipped) >> unused;
}

QD_FN QdSummary
summarize_narrow (Block *block, QdColumnOp op, size_t n)
{
  int32_t min = INT32_MAX, max = INT32_MIN, sum = 0;

  read_narrow (block, op, n);
  if (op.curve.kind == QD_CURVE_NONE)
    {
      for (size_t i = 0; i < n; i++)
        {
          min = QD_MIN (min, block->narrow[i]);
          max = QD_MAX (max, block->narrow[i]);
          sum += block->narrow[i];
        }
      return (QdSummary){ .integers = { min, max, 0, sum } };
    }
  if (op.curve.kind == QD_CURVE_TABLE)
    for (size_t i = 0; i < n; i++)
      block->reals[i] =
          block->numbers[op.curve.first_number + (block->narrow[i] & (op.curve.n_numbers - 1))];
  else
    {
      for (size_t i = 0; i < n; i++)
        block->x[i] = block->narrow[i];
      evaluate_curve (op.curve, block->numbers, block->x, block->reals, n);
    }
  return (QdSummary){ .reals = summarize_reals (block->reals, n) };
}

static QdSummary
summarize_wide (Block *block, const QdColumnOp *op, size_t n)
{
  const uint64_t shift = qd_column_get_shift (*op);
  QdIntegerSummary integers = { INT64_MAX, INT64_MIN };

  extract_column (&block->window, block->bytes, block->offsets, *op, block->numbers, block->wide,
                  n);
  if (qd_column_is_real (*op))
    return (QdSummary){ .reals = summarize_reals (block->wide, n) };
  for (size_t i = 0; i < n; i++)
    qd_integer_summary_add (&integers, block->wide[i] ^ shift);
  return (QdSummary){ .integers = integers };
}

/* Of the column that was summed up last. */
static void
find_levels (Block *block,
             QdColumnOp op,
             const QdLimits *limits,
             size_t n_limits,
             uint8_t *restrict levels,
             size_t n)
{
  const double *x = block->reals;
  double worst[QD_BLOCK_PACKETS]; /* lanes as wide as the values' */

  if (!qd_field_is_narrow (op) && qd_column_is_real (op))
    memcpy (block->reals, block->wide, n * sizeof *x);
  else if (!qd_field_is_narrow (op))
    convert_column (op, block->wide, block->reals, n);
  else if (op.curve.kind == QD_CURVE_NONE)
    for (size_t i = 0; i < n; i++)
      block->reals[i] = block->narrow[i];

  for (size_t i = 0; i < n; i++)
    worst[i] = isnan (x[i]) ? QD_ALARM_INVALID : QD_ALARM_NONE;
  for (size_t k = 0; k < n_limits; k++)
    {
      const double low = limits[k].low, high = limits[k].high;
      const double inside = limits[k].alarms_inside ? limits[k].level : QD_ALARM_NONE,
                   outside = limits[k].level - inside;

      for (size_t i = 0; i < n; i++)
        {
          const double level = ((x[i] < low) | (x[i] > high)) ? outside : inside;

          worst[i] = QD_MAX (worst[i], level);
        }
    }
  for (size_t i = 0; i < n; i++)
    levels[i] = (int32_t) worst[i];
}

/* A column reads a few bytes of many packets, which the processor cannot foresee. So each column
 * fetches some cache lines of the next block, packet after packet. */
#define LINE_BYTES 64
#define LINES_PER_COLUMN 3

typedef struct
{
  const uint32_t *offset, *end;
  uint32_t byte, packet_bytes;
} Prefetch;

QD_FN void
prefetch_lines (Prefetch *next, const uint8_t *bytes)
{
  for (int i = 0; i < LINES_PER_COLUMN && next->offset < next->end; i++)
    {
      __builtin_prefetch (bytes + *next->offset + next->byte, 0, 2);
      next->byte += LINE_BYTES;
      if (next->byte >= next->packet_bytes)
        {
          next->byte = 0;
          next->offset++;
        }
    }
}

QD_FN void
reduce_columns (const QdReduction *reduction, const QdPacketGroup *group, uint32_t first, size_t n)
{
  const uint32_t *offsets = reduction->offsets + group->first_packet;
  const QdColumnOp *ops = reduction->ops + group->first_op;
  Prefetch next = { offsets + first + n,
                    offsets + QD_MIN (first + 2 * QD_BLOCK_PACKETS, group->n_packets), 0,
                    ops[group->n_ops - 1].bit_offset / 8 };
  Block block;

  block.window.bit_offset = INT32_MIN;
  memset (block.slice, 0, sizeof block.slice);
  block.slice_start = block.slice_end = 0;
  block.bytes = reduction->bytes + group->first_byte;
  block.offsets = offsets + first;
  block.numbers = reduction->numbers;
  for (uint32_t column = 0; column < group->n_ops; column++)
    {
      const QdColumnOp op = ops[column];
      const QdColumnCheck *check = &reduction->checks[group->first_op + column];
      const QdSummary summary = qd_field_is_narrow (op) ? summarize_narrow (&block, op, n)
                                                        : summarize_wide (&block, &ops[column], n);
      const QdLimits *limits;
      uint8_t levels[QD_BLOCK_PACKETS];
      int may_alarm;

      prefetch_lines (&next, block.bytes);
      qd_summary_merge (&reduction->summaries[group->first_summary + column], summary, op);
      if (check->index == QD_UNCHECKED)
        continue;
      limits = reduction->limits + check->first_limit;
      may_alarm = qd_summary_may_alarm (summary, n, op, limits, check->n_limits);
      if (may_alarm)
        find_levels (&block, op, limits, check->n_limits, levels, n);
      qd_alarm_summary_add_block (&reduction->alarms[group->first_alarm + check->index], first,
                                  may_alarm, levels, n, check->n_excused);
    }
}

/* A full block has its own copy of the loops, which need no ends. */
static void
reduce_block (const QdReduction *reduction, const QdPacketGroup *group, uint32_t first)
{
  if (group->n_packets - first >= QD_BLOCK_PACKETS)
    reduce_columns (reduction, group, first, QD_BLOCK_PACKETS);
  else
    reduce_columns (reduction, group, first, group->n_packets - first);
}

const QdTelemetryDsp QD_AT_LEVEL (qd_telemetry_dsp) = { QD_AT_LEVEL (qd_compute_crc),
                                                        QD_AT_LEVEL (qd_find_dirty), extract_block,
                                                        reduce_block };

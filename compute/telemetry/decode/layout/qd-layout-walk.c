/* The tests that a walk makes on a packet, or on the values that earlier packets left. */

#include "qd-layout-walk.h"

#include "qd-memory-guard.h"

#define STEPS_PER_MEMORY_CHECK 2048
#define BYTES_PER_STEP 256 /* that a walk's arrays can grow by at once */
#define MAX_STEPS (1 << 20)
#define GROUPING_FLAGS_OFFSET 16
/* The result of a comparison with a parameter that has no value. */
#define NO_VALUE (-1)

static int
measure_text (const QdPacketTest *test, const guint8 *packet)
{
  const guint end = 8 * qd_packet_get_length (packet);

  for (guint bit = test->op.bit_offset; bit + 8 <= end; bit += 8)
    if (qd_field_read_bits (packet, bit, 8) == test->terminator)
      return bit - test->op.bit_offset;
  return QD_UNKNOWN_SIZE;
}

static long double
read_value (const QdColumnOp *op, const guint8 *packet, const QdDictionary *dictionary)
{
  const guint64 bits = qd_field_extract (packet, *op, (const double *) dictionary->numbers->data);

  if (op->curve.kind == QD_CURVE_FORMULA)
    return qd_formula_evaluate (dictionary->formulas->pdata[op->curve.first_number],
                                qd_bits_to_double (bits), NULL);
  return qd_column_read_exactly (op, bits);
}

static int
round_size (double dynamic)
{
  return fabs (dynamic) < QD_UNKNOWN_SIZE ? (int) dynamic : QD_UNKNOWN_SIZE;
}

static int
evaluate_on_value (const QdPacketTest *test, long double value)
{
  const QdCondition *comparison = test->comparison;

  if (comparison == NULL)
    return round_size (test->dynamic->slope * (double) value + test->dynamic->intercept);
  return (comparison->accepted
          & ((value < comparison->value) * QD_ORDER_LESS
             | (value == comparison->value) * QD_ORDER_EQUAL
             | (value > comparison->value) * QD_ORDER_GREATER))
         != 0;
}

static int
result_without_value (const QdPacketTest *test)
{
  return test->dynamic != NULL ? QD_UNKNOWN_SIZE : NO_VALUE;
}

static int
evaluate_on_last_value (const QdPacketTest *test, QdLastValues *last_values)
{
  const QdValue *value = qd_last_values_get (last_values, test->earlier_parameter);

  if (value == NULL)
    return result_without_value (test);
  if (test->comparison == NULL && test->dynamic == NULL)
    return TRUE;
  return evaluate_on_value (test, test->uses_raw ? value->raw : value->calibrated);
}

int
qd_packet_test_evaluate (const QdPacketTest *test,
                         const guint8 *packet,
                         const QdLayoutContext *context)
{
  const QdDictionary *dictionary = context->dictionary;

  if (test->earlier_parameter != NULL)
    return evaluate_on_last_value (test, context->last_values);
  if (test->comparison != NULL || test->dynamic != NULL)
    return evaluate_on_value (test, read_value (&test->op, packet, dictionary));
  if (test->crc == NULL)
    return measure_text (test, packet);
  return qd_crc_matches (
      test->crc, packet + test->first_byte, test->op.bit_offset / 8 - test->first_byte,
      qd_field_extract (packet, test->op, (const double *) dictionary->numbers->data));
}

/* Whether the bits are among those that the cache's key holds. */
static gboolean
is_in_key (const QdColumnOp *op)
{
  const guint end = op->bit_offset + op->bits;

  return op->bits > 0 && (end <= 16 || (op->bit_offset >= 32 && end <= QD_HEADER_BITS));
}

int
qd_layout_walk_test (QdLayoutWalk *walk, QdPacketTest test)
{
  test.result = qd_packet_test_evaluate (&test, walk->packet, walk->context);
  if (!is_in_key (&test.op))
    g_array_append_val (walk->tests, test);
  return test.result;
}

/* For a parameter that the walk has not passed. One that this packet is too short for, or leaves
 * out, has no value, whatever earlier packets said. */
static int
test_earlier_value (QdLayoutWalk *walk, QdPacketTest test, const QdParameter *parameter)
{
  int result;

  if (walk->end > walk->n_bits || g_hash_table_contains (walk->placed, parameter))
    return result_without_value (&test);
  test.earlier_parameter = parameter;
  walk->layout->uses_earlier_packets |= parameter->is_sent;
  result = parameter->is_sent && walk->context->last_values != NULL
               ? qd_layout_walk_test (walk, test)
               : evaluate_on_last_value (&test, NULL);
  if (result == result_without_value (&test))
    {
      walk->layout->missing_input = parameter;
      walk->n_unknown++;
    }
  return result;
}

static int
test_parameter (QdLayoutWalk *walk, QdPacketTest test, const QdParameter *parameter)
{
  QdPlacement *placed = g_hash_table_lookup (walk->placed, parameter);
  int result;

  if (placed == NULL || placed->op.bits == 0)
    return test_earlier_value (walk, test, parameter);
  test.op = placed->op;
  if (test.op.curve.kind == QD_CURVE_FORMULA && (!test.uses_raw || placed->is_derived)
      && qd_formula_count_operands (
             walk->context->dictionary->formulas->pdata[test.op.curve.first_number])
             > 0)
    {
      walk->layout->problem =
          _ ("A condition or a size depends on a value that is calculated from other parameters.");
      return result_without_value (&test);
    }
  if (test.uses_raw)
    test.op.curve.kind = QD_CURVE_NONE;
  walk->n_grouping_tests += test.op.bit_offset / 2 == GROUPING_FLAGS_OFFSET / 2;
  if (placed->is_known)
    return qd_packet_test_evaluate (&test, walk->packet, walk->context);

  result = qd_layout_walk_test (walk, test);
  placed->is_known =
      result && test.comparison != NULL && test.comparison->accepted == QD_ORDER_EQUAL
      && test.op.curve.kind == QD_CURVE_NONE && test.op.encoding < QD_ENCODING_IEEE_754;
  return result;
}

gboolean
qd_layout_walk_step (QdLayoutWalk *walk)
{
  if (walk->depth >= QD_MAX_NESTING)
    walk->layout->problem =
        _ ("Its containers and types are nested over 64 deep, or include one another without end.");
  else if (walk->n_steps++ > MAX_STEPS)
    walk->layout->problem = _ ("It has over a million fields and conditions.");
  else if (walk->n_steps % STEPS_PER_MEMORY_CHECK == 0
           && !qd_memory_guard_check ((gsize) walk->n_steps * BYTES_PER_STEP, NULL))
    {
      walk->layout->problem = _ ("There is not enough memory.");
      walk->layout->lacks_memory = TRUE;
    }
  return walk->layout->problem == NULL;
}

gboolean
qd_layout_walk_holds (QdLayoutWalk *walk, const QdCondition *condition)
{
  if (!qd_layout_walk_step (walk))
    return FALSE;
  if (condition->parameter != NULL)
    return test_parameter (
               walk, (QdPacketTest){ .comparison = condition, .uses_raw = condition->uses_raw },
               condition->parameter)
           == TRUE;
  for (guint i = 0; i < condition->n_members; i++)
    if (qd_layout_walk_holds (walk, &condition->members[i]) == condition->any_suffices)
      return condition->any_suffices;
  return !condition->any_suffices;
}

int
qd_layout_walk_evaluate (QdLayoutWalk *walk, const QdDynamicValue *dynamic)
{
  return dynamic->from == NULL
             ? round_size (dynamic->intercept)
             : test_parameter (walk,
                               (QdPacketTest){ .dynamic = dynamic, .uses_raw = dynamic->uses_raw },
                               dynamic->from);
}

gboolean
qd_layout_walk_has_value (QdLayoutWalk *walk, const QdParameter *parameter)
{
  const QdPlacement *placed = g_hash_table_lookup (walk->placed, parameter);

  return (placed != NULL && placed->op.bits > 0)
         || test_earlier_value (walk, (QdPacketTest){ 0 }, parameter) == TRUE;
}

void
qd_layout_walk_check_crc (QdLayoutWalk *walk, const QdCrc *crc, guint first_byte, QdColumnOp stated)
{
  if (stated.bit_offset % 8 != 0 || stated.bit_offset < QD_HEADER_BITS
      || stated.bit_offset / 8 <= first_byte || stated.bit_offset + stated.bits > walk->n_bits
      || qd_layout_walk_test (walk, (QdPacketTest){ stated, .crc = crc, .first_byte = first_byte }))
    return;
  walk->layout->withheld = QD_WITHHELD_FOR_CRC;
}

/* What a walk asks of a packet, or of the values that earlier packets left. */

#include "qd-memory-guard.h"
#include "qd-layout-walk.h"

#define STEPS_PER_ASKING 2048
#define BYTES_PER_STEP 256 /* that a walk's arrays can grow by at once */
#define MAX_STEPS (1 << 20)
#define GROUPING_FLAGS_OFFSET 16
/* The answer about a comparison with a parameter that has no value. */
#define NO_VALUE (-1)

const QdValue *
qd_last_values_recall (QdLastValues *memory, const QdParameter *parameter)
{
  const QdLastValue *last = memory != NULL ? g_hash_table_lookup (memory, parameter) : NULL;

  return last != NULL ? &last->value : parameter->initial;
}

static int
measure_text (const QdQuestion *question, const guint8 *packet)
{
  const guint end = 8 * qd_packet_get_length (packet);

  for (guint bit = question->op.bit_offset; bit + 8 <= end; bit += 8)
    if (qd_field_read_bits (packet, bit, 8) == question->terminator)
      return bit - question->op.bit_offset;
  return QD_UNKNOWN_AMOUNT;
}

/* A long double, because a double cannot hold every 64-bit integer. */
static long double
read_value (const QdColumnOp *op, const guint8 *packet, const QdDictionary *dictionary)
{
  const guint encoding = qd_column_get_encoding (op);
  const guint64 bits = qd_field_extract (packet, *op, (const double *) dictionary->numbers->data);

  if (op->curve.kind == QD_CURVE_FORMULA)
    return qd_formula_evaluate (dictionary->formulas->pdata[op->curve.first_number],
                                qd_bits_to_double (bits), NULL);
  return encoding == QD_ENCODING_IEEE_754   ? qd_bits_to_double (bits)
         : encoding == QD_ENCODING_UNSIGNED ? (long double) bits
                                            : (long double) (gint64) bits;
}

static int
round_amount (double amount)
{
  return fabs (amount) < QD_UNKNOWN_AMOUNT ? (int) amount : QD_UNKNOWN_AMOUNT;
}

static int
judge (const QdQuestion *question, long double value)
{
  const QdCondition *comparison = question->comparison;

  if (comparison == NULL)
    return round_amount (question->amount->slope * (double) value + question->amount->intercept);
  return (comparison->accepted
          & ((value < comparison->value) * QD_ORDER_LESS
             | (value == comparison->value) * QD_ORDER_EQUAL
             | (value > comparison->value) * QD_ORDER_GREATER))
         != 0;
}

static int
answer_without_value (const QdQuestion *question)
{
  return question->amount != NULL ? QD_UNKNOWN_AMOUNT : NO_VALUE;
}

static int
answer_from_memory (const QdQuestion *question, QdLastValues *memory)
{
  const QdValue *value = qd_last_values_recall (memory, question->recalled);

  if (value == NULL)
    return answer_without_value (question);
  if (question->comparison == NULL && question->amount == NULL)
    return TRUE;
  return judge (question, question->uses_raw ? value->raw : value->calibrated);
}

int
qd_question_answer (const QdQuestion *question,
                    const guint8 *packet,
                    const QdDictionary *dictionary,
                    QdLastValues *memory)
{
  if (question->recalled != NULL)
    return answer_from_memory (question, memory);
  if (question->comparison != NULL || question->amount != NULL)
    return judge (question, read_value (&question->op, packet, dictionary));
  if (question->crc == NULL)
    return measure_text (question, packet);
  return qd_crc_matches (
      question->crc, packet + question->first_byte,
      question->op.bit_offset / 8 - question->first_byte,
      qd_field_extract (packet, question->op, (const double *) dictionary->numbers->data));
}

static gboolean
is_in_key (const QdColumnOp *op)
{
  const guint end = op->bit_offset + op->bits;

  return op->bits > 0 && (end <= 16 || (op->bit_offset >= 32 && end <= QD_HEADER_BITS));
}

int
qd_walk_ask (QdWalk *walk, QdQuestion question)
{
  question.answer = qd_question_answer (&question, walk->packet, walk->dictionary, walk->memory);
  if (!is_in_key (&question.op))
    g_array_append_val (walk->questions, question);
  return question.answer;
}

/* For a parameter that the walk has not passed. One that this packet is too short for, or leaves
 * out, has no value, whatever earlier packets said. */
static int
recall (QdWalk *walk, QdQuestion question, const QdParameter *parameter)
{
  int answer;

  if (walk->end > walk->n_bits || g_hash_table_contains (walk->placed, parameter))
    return answer_without_value (&question);
  question.recalled = parameter;
  walk->layout->recalls |= parameter->is_sent;
  answer = parameter->is_sent && walk->memory != NULL ? qd_walk_ask (walk, question)
                                                      : answer_from_memory (&question, NULL);
  if (answer == answer_without_value (&question))
    {
      walk->layout->absent = parameter;
      walk->n_unknown++;
    }
  return answer;
}

static int
ask_about (QdWalk *walk, QdQuestion question, const QdParameter *parameter)
{
  QdPlaced *placed = g_hash_table_lookup (walk->placed, parameter);
  int answer;

  if (placed == NULL || placed->op.bits == 0)
    return recall (walk, question, parameter);
  question.op = placed->op;
  if (question.op.curve.kind == QD_CURVE_FORMULA && (!question.uses_raw || placed->is_derived)
      && qd_formula_count_operands (
             walk->dictionary->formulas->pdata[question.op.curve.first_number])
             > 0)
    {
      walk->layout->problem =
          _ ("A condition or a size depends on a value that is calculated from other parameters.");
      return answer_without_value (&question);
    }
  if (question.uses_raw)
    question.op.curve.kind = QD_CURVE_NONE;
  walk->n_grouping_tests += question.op.bit_offset / 2 == GROUPING_FLAGS_OFFSET / 2;
  if (placed->is_settled)
    return qd_question_answer (&question, walk->packet, walk->dictionary, NULL);

  answer = qd_walk_ask (walk, question);
  placed->is_settled =
      answer && question.comparison != NULL && question.comparison->accepted == QD_ORDER_EQUAL
      && question.op.curve.kind == QD_CURVE_NONE && question.op.encoding < QD_ENCODING_IEEE_754;
  return answer;
}

gboolean
qd_walk_may_go_on (QdWalk *walk)
{
  if (walk->depth >= QD_MAX_NESTING)
    walk->layout->problem =
        _ ("Its containers and types are nested over 64 deep, or include one another without end.");
  else if (walk->n_steps++ > MAX_STEPS)
    walk->layout->problem = _ ("It has over a million fields and conditions.");
  else if (walk->n_steps % STEPS_PER_ASKING == 0
           && !qd_headroom_has ((gsize) walk->n_steps * BYTES_PER_STEP))
    {
      walk->layout->problem = _ ("There is not enough memory.");
      walk->layout->lacks_memory = TRUE;
    }
  return walk->layout->problem == NULL;
}

gboolean
qd_walk_holds (QdWalk *walk, const QdCondition *condition)
{
  if (!qd_walk_may_go_on (walk))
    return FALSE;
  if (condition->parameter != NULL)
    return ask_about (walk,
                      (QdQuestion){ .comparison = condition, .uses_raw = condition->uses_raw },
                      condition->parameter)
           == TRUE;
  for (guint i = 0; i < condition->n_members; i++)
    if (qd_walk_holds (walk, &condition->members[i]) == condition->any_suffices)
      return condition->any_suffices;
  return !condition->any_suffices;
}

int
qd_walk_work_out (QdWalk *walk, const QdAmount *amount)
{
  return amount->from == NULL
             ? round_amount (amount->intercept)
             : ask_about (walk, (QdQuestion){ .amount = amount, .uses_raw = amount->uses_raw },
                          amount->from);
}

gboolean
qd_walk_knows (QdWalk *walk, const QdParameter *parameter)
{
  const QdPlaced *placed = g_hash_table_lookup (walk->placed, parameter);

  return (placed != NULL && placed->op.bits > 0)
         || recall (walk, (QdQuestion){ 0 }, parameter) == TRUE;
}

void
qd_walk_check_crc (QdWalk *walk, const QdCrc *crc, guint first_byte, QdColumnOp stated)
{
  if (stated.bit_offset % 8 != 0 || stated.bit_offset < QD_HEADER_BITS
      || stated.bit_offset / 8 <= first_byte || stated.bit_offset + stated.bits > walk->n_bits
      || qd_walk_ask (walk, (QdQuestion){ stated, .crc = crc, .first_byte = first_byte }))
    return;
  walk->layout->is_withheld = walk->layout->has_fault = TRUE;
  walk->layout->fault = QD_EVENT_PACKET_CRC_FAILED;
}

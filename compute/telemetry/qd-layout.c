/* The walk through a dictionary's containers for one packet. */

#include "qd-layout-private.h"

/* Containers that include one another without end are stopped by these. */
#define MAX_NESTING 64
#define MAX_STEPS (1 << 20)
/* An amount that makes no sense counts as too long for any packet. */
#define UNKNOWN_AMOUNT (1 << 30)

/* A numeric parameter that the walk has passed. */
typedef struct
{
  QdColumnOp op;
  gint32 raw_column, column;
} Placed;

typedef struct
{
  const QdDictionary *dictionary;
  const guint8 *packet;
  gint64 n_bits, position, end;
  guint n_steps, depth;
  guint repeats[MAX_NESTING + 1],
      n_repeats; /* the turn of each repeated entry that the walk is in */
  QdLayout *layout;
  GArray *questions;
  GHashTable *placed; /* by parameter */
} Walk;

static void
layout_clear (gpointer data)
{
  QdLayout *layout = data;

  g_array_unref (layout->fields);
  g_array_unref (layout->ops);
  g_array_unref (layout->formulas);
  g_hash_table_unref (layout->fields_by_parameter);
}

void
qd_layout_unref (QdLayout *layout)
{
  g_atomic_rc_box_release_full (layout, layout_clear);
}

void
qd_layout_apply_formulas (const QdLayout *layout, guint64 *values, gsize n_packets)
{
  for (guint i = 0; i < layout->formulas->len; i++)
    {
      const QdColumnFormula *step = &g_array_index (layout->formulas, QdColumnFormula, i);
      const guint n_operands = qd_formula_count_operands (step->formula);
      guint64 *column = values + step->column * n_packets;
      double operands[QD_MAX_OPERANDS];

      for (gsize row = 0; row < n_packets; row++)
        {
          for (guint k = 0; k < n_operands; k++)
            operands[k] = step->operands[k] < 0
                              ? NAN
                              : qd_layout_read_number (layout, step->operands[k],
                                                       values[step->operands[k] * n_packets + row]);
          column[row] = qd_value_from_double (
              qd_formula_evaluate (step->formula, qd_bits_to_double (column[row]), operands));
        }
    }
}

static int
measure_text (const QdQuestion *question, const guint8 *packet)
{
  const guint end = 8 * qd_packet_get_length (packet);

  for (guint bit = question->op.bit_offset; bit + 8 <= end; bit += 8)
    if (qd_field_read_bits (packet, bit, 8) == question->terminator)
      return bit - question->op.bit_offset;
  return UNKNOWN_AMOUNT;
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
  return fabs (amount) < UNKNOWN_AMOUNT ? (int) amount : UNKNOWN_AMOUNT;
}

int
qd_question_answer (const QdQuestion *question,
                    const guint8 *packet,
                    const QdDictionary *dictionary)
{
  const QdCondition *comparison = question->comparison;
  long double value;

  if (comparison == NULL && question->amount == NULL)
    return measure_text (question, packet);
  value = read_value (&question->op, packet, dictionary);
  if (comparison == NULL)
    return round_amount (question->amount->slope * (double) value + question->amount->intercept);
  return (comparison->accepted
          & ((value < comparison->value) * QD_ORDER_LESS
             | (value == comparison->value) * QD_ORDER_EQUAL
             | (value > comparison->value) * QD_ORDER_GREATER))
         != 0;
}

static gboolean
is_in_key (const QdColumnOp *op)
{
  const guint end = op->bit_offset + op->bits;

  return op->bits > 0 && (end <= 16 || (op->bit_offset >= 32 && end <= QD_HEADER_BITS));
}

static int
ask (Walk *walk, QdQuestion question)
{
  question.answer = qd_question_answer (&question, walk->packet, walk->dictionary);
  if (!is_in_key (&question.op))
    g_array_append_val (walk->questions, question);
  return question.answer;
}

static const Placed *
find_placed (Walk *walk, const QdParameter *parameter)
{
  const Placed *placed = g_hash_table_lookup (walk->placed, parameter);

  if (placed == NULL && walk->end <= walk->n_bits)
    walk->layout->absent = parameter;
  return placed;
}

static int
ask_about (Walk *walk,
           QdQuestion question,
           const QdParameter *parameter,
           gboolean uses_raw,
           int if_absent)
{
  const Placed *placed = find_placed (walk, parameter);

  if (placed == NULL)
    return if_absent;
  question.op = placed->op;
  if (uses_raw)
    question.op.curve.kind = QD_CURVE_NONE;
  if (question.op.curve.kind == QD_CURVE_FORMULA
      && qd_formula_count_operands (
             walk->dictionary->formulas->pdata[question.op.curve.first_number])
             > 0)
    walk->layout->problem =
        _ ("A condition or a size depends on a value that is calculated from other parameters.");
  return ask (walk, question);
}

/* Every way down or round passes here, so that no dictionary can make the walk endless. */
static gboolean
may_go_on (Walk *walk)
{
  if (walk->depth >= MAX_NESTING)
    walk->layout->problem =
        _ ("Its containers and types are nested over 64 deep, or include one another without end.");
  else if (walk->n_steps++ > MAX_STEPS)
    walk->layout->problem = _ ("It has over a million fields and conditions.");
  return walk->layout->problem == NULL;
}

static gboolean
holds (Walk *walk, const QdCondition *condition)
{
  if (!may_go_on (walk))
    return FALSE;
  if (condition->parameter != NULL)
    return ask_about (walk, (QdQuestion){ .comparison = condition }, condition->parameter,
                      condition->uses_raw, FALSE);
  for (guint i = 0; i < condition->n_members; i++)
    if (holds (walk, &condition->members[i]) == condition->any_suffices)
      return condition->any_suffices;
  return !condition->any_suffices;
}

static int
work_out (Walk *walk, const QdAmount *amount)
{
  return amount->from == NULL ? round_amount (amount->intercept)
                              : ask_about (walk, (QdQuestion){ .amount = amount }, amount->from,
                                           amount->uses_raw, UNKNOWN_AMOUNT);
}

static int
work_out_size (Walk *walk, const QdAmount *amount)
{
  const int size = work_out (walk, amount);

  return size >= 0 ? size : UNKNOWN_AMOUNT;
}

static QdCurve
choose_curve (Walk *walk, const QdParameterType *type)
{
  for (guint i = 0; i < type->n_contexts; i++)
    if (holds (walk, &type->contexts[i].match))
      return type->contexts[i].curve;
  return type->curve;
}

static guint
add_column (QdLayout *layout, QdColumnOp op)
{
  return g_array_append_val (layout->ops, op)->len - 1;
}

static const QdAlarm *
choose_alarm (Walk *walk, const QdParameterType *type)
{
  const QdAlarm *alarm = &type->alarm;

  for (guint i = 0; i < type->n_context_alarms && alarm == &type->alarm; i++)
    if (holds (walk, &type->context_alarms[i].match))
      alarm = &type->context_alarms[i].alarm;
  return alarm->n_limits > 0 || type->n_context_alarms > 0 ? alarm : NULL;
}

static void
add_formula (Walk *walk, guint column, const QdFormula *formula)
{
  QdColumnFormula bound = { formula, column };
  guint n = 0;

  for (guint i = 0; i < formula->len; i++)
    {
      const QdFormulaStep *step = &g_array_index (formula, QdFormulaStep, i);
      const Placed *placed = step->parameter != NULL ? find_placed (walk, step->parameter) : NULL;

      if (step->parameter != NULL)
        bound.operands[n++] = placed == NULL   ? -1
                              : step->uses_raw ? placed->raw_column
                                               : placed->column;
    }
  g_array_append_val (walk->layout->formulas, bound);
}

/* @parameter is what conditions call the field, whose own name may have an index. */
static void
add_columns (Walk *walk, const QdParameter *parameter, QdField *field)
{
  const QdParameterType *type = parameter->type;
  Placed *placed = g_new (Placed, 1);

  /* Entered before the curve is chosen, because a context may test the parameter's own raw value.
   */
  *placed = (Placed){ { field->bit_offset, field->bits, type->encoding, type->is_little_endian },
                      -1,
                      -1 };
  g_hash_table_insert (walk->placed, (gpointer) parameter, placed);
  if (parameter->name == NULL)
    return;
  placed->raw_column = placed->column = add_column (walk->layout, placed->op);
  placed->op.curve = choose_curve (walk, type);
  if (placed->op.curve.kind == QD_CURVE_FORMULA)
    add_formula (walk, walk->layout->ops->len,
                 walk->dictionary->formulas->pdata[placed->op.curve.first_number]);
  if (placed->op.curve.kind != QD_CURVE_NONE)
    placed->column = add_column (walk->layout, placed->op);
  field->raw_column = placed->raw_column;
  field->column = placed->column;
  field->alarm = choose_alarm (walk, type);
}

static int
measure_field (Walk *walk, const QdParameterType *type)
{
  static const QdAmount in_bytes = { .slope = 8 };
  const QdColumnOp start = { walk->position, type->length_bits };

  if (qd_parameter_type_is_numeric (type))
    return type->bits;
  if (type->has_size)
    return work_out_size (walk, &type->size);
  if (walk->position < 0 || walk->position + type->length_bits > walk->n_bits)
    return UNKNOWN_AMOUNT;
  if (type->length_bits > 0)
    return type->length_bits + ask (walk, (QdQuestion){ start, .amount = &in_bytes });
  return 8 + ask (walk, (QdQuestion){ start, .terminator = type->terminator });
}

static const QdParameter *
get_part (Walk *walk,
          const QdParameter *whole,
          const char *member,
          guint index,
          const QdParameterType *type)
{
  const QdParameter *part = qd_dictionary_get_part (walk->dictionary, whole, member, index, type);

  if (strlen (part->name) > QD_MAX_NAME_BYTES)
    walk->layout->problem = _ ("With its indices and members, a name has over 512 bytes.");
  return part;
}

static void
place_field (Walk *walk, const QdParameter *parameter)
{
  const gint64 start = walk->position;
  QdField field = { parameter, start, measure_field (walk, parameter->type) };

  walk->position += field.bits;
  walk->end = MAX (walk->end, walk->position);
  if (start < 0 || walk->position > walk->n_bits)
    return;
  for (guint i = 0; i < walk->n_repeats; i++)
    field.parameter = get_part (walk, field.parameter, NULL, walk->repeats[i], parameter->type);
  if (qd_parameter_type_is_numeric (parameter->type))
    add_columns (walk, parameter, &field);
  if (parameter->name != NULL)
    g_array_append_val (walk->layout->fields, field);
}

static void place_parameter (Walk *walk, const QdParameter *parameter);

static void
place_elements (Walk *walk, const QdParameter *array)
{
  const QdParameterType *type = array->type;
  const int count =
      type->has_size ? work_out_size (walk, &type->size)
                     : (walk->n_bits - walk->position - type->bits) / MAX (type->element->bits, 1);

  for (int i = 0; i < count && walk->position <= walk->n_bits && may_go_on (walk); i++)
    place_parameter (walk, get_part (walk, array, NULL, i, type->element));
}

static void
place_parameter (Walk *walk, const QdParameter *parameter)
{
  const QdParameterType *type = parameter->type;

  walk->depth++;
  if (type->problem != NULL)
    walk->layout->problem = type->problem;
  else if (type->kind == QD_KIND_ARRAY)
    place_elements (walk, parameter);
  else if (type->kind == QD_KIND_AGGREGATE)
    for (guint i = 0; i < type->n_members && may_go_on (walk); i++)
      place_parameter (walk,
                       get_part (walk, parameter, type->members[i].name, 0, type->members[i].type));
  else
    place_field (walk, parameter);
  walk->depth--;
}

static void place_entries (Walk *walk, const QdContainer *container, gint64 origin);

static void
place_once (Walk *walk, const QdEntry *entry)
{
  const gint64 start = walk->position;

  if (entry->parameter != NULL)
    place_parameter (walk, entry->parameter);
  else
    place_entries (walk, entry->container, start);
  if (entry->size != NULL)
    {
      walk->position = start + work_out_size (walk, entry->size);
      walk->end = MAX (walk->end, walk->position);
    }
}

static void
place_repeatedly (Walk *walk, const QdEntry *entry)
{
  const int count = work_out_size (walk, entry->repeats),
            between = work_out (walk, &entry->bits_between);
  const guint level = walk->n_repeats++;

  for (int i = 0; i < count && walk->position <= walk->n_bits && may_go_on (walk); i++)
    {
      walk->position += i > 0 ? between : 0;
      walk->repeats[level] = i;
      place_once (walk, entry);
    }
  walk->n_repeats--;
}

static void
place_entries (Walk *walk, const QdContainer *container, gint64 origin)
{
  if (container->problem != NULL)
    walk->layout->problem = container->problem;
  walk->depth++;
  for (guint i = 0; i < container->n_entries && may_go_on (walk); i++)
    {
      const QdEntry *entry = &container->entries[i];
      int offset;

      if (entry->condition != NULL && !holds (walk, entry->condition))
        continue;
      offset = work_out (walk, &entry->bit_offset);
      walk->position = entry->anchor == QD_ANCHOR_END
                           ? walk->n_bits - offset
                           : (entry->anchor == QD_ANCHOR_START ? origin : walk->position) + offset;
      (entry->repeats != NULL ? place_repeatedly : place_once) (walk, entry);
    }
  walk->depth--;
}

/* Goes down from @root for as long as some child's criteria hold. Returns whether that describes
 * the packet. */
static gboolean
descend (Walk *walk, const QdContainer *root)
{
  const QdContainer *container = NULL, *next = root;

  walk->position = walk->end = 0;
  g_hash_table_remove_all (walk->placed);
  while (next != NULL && walk->layout->problem == NULL)
    {
      container = next;
      place_entries (walk, container, 0);
      for (next = container->first_child; next != NULL && !holds (walk, &next->criteria);)
        next = next->next_sibling;
    }

  if (container != NULL && container->is_abstract && walk->layout->problem == NULL)
    return FALSE;
  walk->layout->container = container;
  return TRUE;
}

static void
drop_fields (QdLayout *layout)
{
  g_array_set_size (layout->fields, 0);
  g_array_set_size (layout->ops, 0);
  g_array_set_size (layout->formulas, 0);
}

/* A parameter that a packet holds more than once, as spares often are, keeps its last place. */
static void
index_fields (QdLayout *layout)
{
  QdField *fields = (QdField *) layout->fields->data;
  guint n_kept = 0;

  for (guint i = 0; i < layout->fields->len; i++)
    g_hash_table_insert (layout->fields_by_parameter, (gpointer) fields[i].parameter, &fields[i]);

  for (guint i = 0; i < layout->fields->len; i++)
    if (qd_layout_find_field (layout, fields[i].parameter) == &fields[i])
      {
        fields[n_kept] = fields[i];
        g_hash_table_insert (layout->fields_by_parameter, (gpointer) fields[i].parameter,
                             &fields[n_kept++]);
      }
  g_array_set_size (layout->fields, n_kept);
}

QdLayout *
qd_layout_build (const QdDictionary *dictionary, const guint8 *packet, GArray *questions)
{
  g_autoptr (GHashTable) placed = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  QdLayout *layout = g_atomic_rc_box_new0 (QdLayout);
  Walk walk = { dictionary,
                packet,
                8 * qd_packet_get_length (packet),
                .layout = layout,
                .questions = questions,
                .placed = placed };

  layout->id = qd_stamp_new ();
  layout->formulas = g_array_new (FALSE, FALSE, sizeof (QdColumnFormula));
  layout->apid = qd_packet_get_apid (packet);
  layout->fields = g_array_new (FALSE, FALSE, sizeof (QdField));
  layout->ops = g_array_new (FALSE, FALSE, sizeof (QdColumnOp));
  layout->fields_by_parameter = g_hash_table_new (NULL, NULL);
  for (const QdContainer *root = dictionary->first_root; root != NULL && !descend (&walk, root);
       root = root->next_sibling)
    drop_fields (layout);
  if (layout->problem != NULL)
    drop_fields (layout);

  layout->spare_bits = walk.n_bits - walk.end;
  qd_layout_find_time (layout);
  index_fields (layout);
  return layout;
}

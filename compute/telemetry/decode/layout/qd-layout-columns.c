/* The columns of a layout: calibrators, algorithms and alarms. */

#include "qd-layout-walk.h"

#define MAX_INPUTS 256

static QdCurve
choose_curve (QdLayoutWalk *walk, const QdParameterType *type)
{
  for (guint i = 0; i < type->n_contexts; i++)
    if (qd_layout_walk_holds (walk, &type->contexts[i].match))
      return type->contexts[i].curve;
  return type->curve;
}

static guint
add_column (QdLayout *layout, QdColumnOp op)
{
  return g_array_append_val (layout->ops, op)->len - 1;
}

/* Returns its column; negative if this pass keeps no last values. */
static gint32
add_input (QdLayoutWalk *walk, QdLayoutInput input)
{
  QdLayout *layout = walk->layout;
  const guint32 bit_offset = walk->n_bits + (gint64) 8 * QD_INPUT_BYTES * layout->inputs->len;

  layout->uses_earlier_packets = TRUE;
  if (layout->inputs->len == MAX_INPUTS)
    layout->problem = _ ("It needs over 256 values from earlier packets.");
  if (walk->context->last_values == NULL || layout->problem != NULL)
    return -1;
  g_array_append_val (layout->inputs, input);
  return add_column (layout, (QdColumnOp){ bit_offset, 8 * QD_INPUT_BYTES, QD_ENCODING_IEEE_754 });
}

static gint32
find_operand (QdLayoutWalk *walk, const QdFormulaStep *step)
{
  const QdPlacement *placed = g_hash_table_lookup (walk->placed, step->parameter);

  if (placed != NULL)
    return step->uses_raw ? placed->raw_column : placed->column;
  return qd_layout_walk_has_value (walk, step->parameter)
             ? add_input (walk, (QdLayoutInput){ step->parameter, step->uses_raw })
             : -1;
}

static guint
add_calibrated_column (QdLayoutWalk *walk, QdColumnOp op)
{
  QdColumnFormula bound;
  guint n = 0;

  if (op.curve.kind != QD_CURVE_FORMULA)
    return add_column (walk->layout, op);
  bound = (QdColumnFormula){ walk->context->dictionary->formulas->pdata[op.curve.first_number] };
  for (guint i = 0; i < bound.formula->len; i++)
    {
      const QdFormulaStep *step = &g_array_index (bound.formula, QdFormulaStep, i);

      if (step->parameter != NULL)
        bound.operands[n++] = find_operand (walk, step);
    }
  bound.column = add_column (walk->layout, op);
  g_array_append_val (walk->layout->formulas, bound);
  return bound.column;
}

static gboolean
is_placed (QdLayoutWalk *walk, const QdCondition *condition)
{
  for (guint i = 0; i < condition->n_members; i++)
    if (!qd_layout_walk_step (walk) || !is_placed (walk, &condition->members[i]))
      return FALSE;
  return condition->parameter == NULL || g_hash_table_contains (walk->placed, condition->parameter);
}

/* NULL if the context may yet come later in the packet. */
static const QdAlarm *
choose_alarm (QdLayoutWalk *walk, const QdParameterType *type, gboolean may_wait)
{
  for (guint i = 0; i < type->n_context_alarms; i++)
    if (may_wait && !is_placed (walk, &type->context_alarms[i].match))
      return NULL;
    else if (qd_layout_walk_holds (walk, &type->context_alarms[i].match))
      return &type->context_alarms[i].alarm;
  return &type->alarm;
}

QdPlacement *
qd_layout_walk_place (QdLayoutWalk *walk, const QdParameter *parameter, QdColumnOp op)
{
  QdPlacement *placed = g_new (QdPlacement, 1);

  *placed = (QdPlacement){ parameter, op, -1, -1,
                           .hidden = g_hash_table_lookup (walk->placed, parameter) };
  g_hash_table_insert (walk->placed, (gpointer) parameter, placed);
  g_ptr_array_add (walk->placements, placed);
  return placed;
}

void
qd_layout_walk_add_columns (QdLayoutWalk *walk, const QdParameter *parameter, QdPacketField *field)
{
  const QdParameterType *type = parameter->type;
  /* Entered before the curve is chosen, since a context may test its own raw value. */
  QdPlacement *placed = qd_layout_walk_place (
      walk, parameter,
      (QdColumnOp){ field->bit_offset, field->bits, type->encoding, type->is_little_endian });

  if (type->crc != NULL)
    qd_layout_walk_check_crc (walk, type->crc, type->crc->first_byte,
                              (QdColumnOp){ field->bit_offset, field->bits, QD_ENCODING_UNSIGNED,
                                            type->is_little_endian });
  if (parameter->name == NULL)
    return;
  placed->raw_column = placed->column = add_column (walk->layout, placed->op);
  placed->op.curve = choose_curve (walk, type);
  if (placed->op.curve.kind != QD_CURVE_NONE)
    placed->column = add_calibrated_column (walk, placed->op);
  field->raw_column = placed->raw_column;
  field->column = placed->column;
  field->alarm = choose_alarm (walk, type, TRUE);
}

static gboolean
is_due (QdLayoutWalk *walk, const QdAlgorithm *algorithm)
{
  const QdFormula *formula =
      walk->context->dictionary->formulas->pdata[algorithm->formula.first_number];
  gboolean is_triggered = FALSE;

  for (guint i = 0; i < algorithm->n_triggers && qd_layout_walk_step (walk); i++)
    is_triggered |= g_hash_table_contains (walk->placed, algorithm->triggers[i]);
  if (!is_triggered || g_hash_table_contains (walk->placed, algorithm->output))
    return FALSE;
  for (guint i = 0; i < formula->len; i++)
    {
      const QdParameter *operand = g_array_index (formula, QdFormulaStep, i).parameter;

      if (operand != NULL && !qd_layout_walk_has_value (walk, operand))
        return FALSE;
    }
  return TRUE;
}

static void
run_algorithm (QdLayoutWalk *walk, const QdAlgorithm *algorithm)
{
  /* The kernels need some bit to read, and the formula takes no notice of it. */
  const QdColumnOp op = { .bits = 1, .curve = algorithm->formula };
  const guint column = add_calibrated_column (walk, op);
  QdPlacement *placed = qd_layout_walk_place (walk, algorithm->output, op);

  placed->raw_column = placed->column = column;
  placed->is_derived = TRUE;
  g_array_append_val (
      walk->layout->fields,
      ((QdPacketField){ algorithm->output, walk->n_bits, 0, column, column, .is_derived = TRUE }));
}

/* One may trigger another that the dictionary lists before it. An algorithm that waits for
 * the first value of an input is not reported. */
static void
run_algorithms (QdLayoutWalk *walk)
{
  const GArray *algorithms = walk->context->dictionary->algorithms;
  const QdParameter *missing_input = walk->layout->missing_input;

  for (guint n_fields = 0; n_fields != walk->layout->fields->len;)
    {
      n_fields = walk->layout->fields->len;
      for (guint i = 0; i < algorithms->len && qd_layout_walk_step (walk); i++)
        if (is_due (walk, &g_array_index (algorithms, QdAlgorithm, i)))
          run_algorithm (walk, &g_array_index (algorithms, QdAlgorithm, i));
    }
  if (walk->layout->missing_input != NULL && walk->layout->missing_input->is_sent)
    walk->layout->missing_input = missing_input;
}

static gboolean
may_be_undefined (QdCurve curve)
{
  return curve.kind > QD_CURVE_POLYNOMIAL && !curve.extrapolates;
}

static void
complete_alarm (QdLayoutWalk *walk, QdPacketField *field)
{
  const QdParameterType *type = field->parameter->type;
  const QdAlarm *alarm = field->alarm != NULL ? field->alarm : choose_alarm (walk, type, FALSE);

  for (QdAlarmLevel level = 0; alarm->conditions != NULL && level < QD_N_ALARM_LEVELS; level++)
    if (alarm->conditions[level] != NULL && qd_layout_walk_holds (walk, alarm->conditions[level]))
      field->condition = level;
  if (alarm->of_change != NULL)
    {
      const gint32 column =
          add_input (walk, (QdLayoutInput){ field->parameter, .is_change = TRUE });

      field->change_column = MAX (column, 0);
    }
  field->keeps_last_value =
      field->parameter->is_referenced || type->alarm.of_change != NULL || alarm->of_change != NULL;
  walk->layout->keeps_last_values |= field->keeps_last_value;
  /* A problem with an alarm leaves the values right. */
  if (g_steal_pointer (&walk->layout->problem) != NULL
      || (alarm->is_per_second && walk->layout->n_time_parts == 0))
    walk->layout->unchecked = field->parameter;

  field->alarm = alarm->n_limits > 0 || alarm->of_raw != NULL || alarm->of_change != NULL
                         || alarm->conditions != NULL || type->n_context_alarms > 0
                         || may_be_undefined (qd_layout_get_op (walk->layout, field->column)->curve)
                     ? alarm
                     : NULL;
}

void
qd_layout_walk_finish_values (QdLayoutWalk *walk)
{
  const GArray *fields = walk->layout->fields;

  run_algorithms (walk);
  if (walk->layout->problem != NULL)
    return;
  for (guint i = 0; i < fields->len; i++)
    if (qd_parameter_type_is_numeric (g_array_index (fields, QdPacketField, i).parameter->type))
      complete_alarm (walk, &g_array_index (fields, QdPacketField, i));
}

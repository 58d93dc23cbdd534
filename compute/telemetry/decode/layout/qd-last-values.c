#include "qd-last-values.h"

QdLastValues *
qd_last_values_copy (QdLastValues *values, QdLastValues *source)
{
  GHashTableIter iter;
  gpointer parameter, last;

  if (values == NULL)
    values = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_hash_table_remove_all (values);
  if (source == NULL)
    return values;
  for (g_hash_table_iter_init (&iter, source); g_hash_table_iter_next (&iter, &parameter, &last);)
    g_hash_table_insert (values, parameter, g_memdup2 (last, sizeof (QdLastValue)));
  return values;
}

const QdValue *
qd_last_values_get (QdLastValues *values, const QdParameter *parameter)
{
  const QdLastValue *last = values != NULL ? g_hash_table_lookup (values, parameter) : NULL;

  return last != NULL ? &last->value : parameter->initial;
}

static void
write_input (guint8 *place, double value)
{
  const guint64 word = GUINT64_TO_BE (qd_value_from_double (value));

  memcpy (place, &word, sizeof word);
}

/* The whole packet is decoded only if it has formulas. Otherwise single columns are extracted. */
typedef struct
{
  const QdLayout *layout;
  const guint8 *bytes;
  const guint64 *decoded; /* or NULL */
} Reader;

static long double
read_column (const Reader *reader, guint column)
{
  const QdColumnOp *op = qd_layout_get_op (reader->layout, column);
  const double *numbers = (const double *) reader->layout->dictionary->numbers->data;

  return qd_column_read_exactly (op, reader->decoded != NULL
                                         ? reader->decoded[column]
                                         : qd_field_extract (reader->bytes, *op, numbers));
}

static double
read_time (const Reader *reader)
{
  const QdLayout *layout = reader->layout;
  double time = layout->n_time_parts > 0 ? layout->epoch : NAN;

  for (guint i = 0; i < layout->n_time_parts; i++)
    time += layout->time_scales[i] * (double) read_column (reader, layout->time_columns[i]);
  return time;
}

/* NaN, which raises no alarm, if it cannot be told. */
static double
measure_change (const QdAlarm *alarm, const QdLastValue *last, const QdLastValue *now)
{
  double change = now->value.calibrated - last->value.calibrated;

  if (alarm->is_percentage)
    change *= 100 / fabs ((double) last->value.calibrated);
  if (alarm->is_per_second)
    change /= now->time > last->time ? now->time - last->time : NAN;
  return change;
}

static void
take_field (QdLastValues *values, const Reader *reader, const QdPacketField *field, guint8 *bytes)
{
  QdLastValue *last = g_hash_table_lookup (values, field->parameter);
  const QdLastValue now = { { read_column (reader, field->raw_column),
                              read_column (reader, field->column) },
                            read_time (reader) };

  if (last != NULL && field->change_column > 0)
    write_input (bytes + qd_layout_get_op (reader->layout, field->change_column)->bit_offset / 8,
                 measure_change (field->alarm, last, &now));
  if (last != NULL)
    *last = now;
  else
    g_hash_table_insert (values, (gpointer) field->parameter, g_memdup2 (&now, sizeof now));
}

void
qd_last_values_update (QdLastValues *values, const QdLayout *layout, guint8 *bytes, GArray *scratch)
{
  Reader reader = { layout, bytes };

  for (guint i = 0; i < layout->inputs->len; i++)
    {
      const QdLayoutInput *input = &g_array_index (layout->inputs, QdLayoutInput, i);
      const QdValue *value =
          input->is_change ? NULL : qd_last_values_get (values, input->parameter);

      write_input (bytes + qd_packet_get_length (bytes) + (gsize) i * QD_INPUT_BYTES,
                   value == NULL     ? NAN
                   : input->uses_raw ? value->raw
                                     : value->calibrated);
    }
  if (layout->formulas->len > 0)
    reader.decoded = qd_packet_decode (layout, bytes, scratch).values;
  for (guint i = 0; i < layout->fields->len; i++)
    {
      const QdPacketField *field = qd_layout_get_field (layout, i);

      if (field->keeps_last_value)
        take_field (values, &reader, field, bytes);
    }
}

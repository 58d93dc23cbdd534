#include "qd-packet.h"

#include "qd-digits.h"

#define SHOWN_BINARY_BYTES 8

void
qd_packet_append_number (const QdPacket *packet, guint column, GString *text)
{
  const guint encoding = qd_column_get_encoding (qd_layout_get_op (packet->layout, column));
  const guint64 value = packet->values[column * packet->stride];
  char *out = qd_digits_reserve (text, QD_DIGITS_ROOM);

  if (encoding == QD_ENCODING_UNSIGNED)
    out = qd_digits_put_unsigned (out, value);
  else if (encoding != QD_ENCODING_IEEE_754)
    out = qd_digits_put_signed (out, value);
  else if (!isnan (qd_bits_to_double (value)))
    out = qd_digits_put_double (out, qd_bits_to_double (value));
  qd_digits_commit (text, out);
}

QdAlarmLevel
qd_packet_get_alarm_level (const QdPacket *packet, const QdPacketField *field)
{
  const QdAlarm *alarm = field->alarm;
  QdAlarmLevel level, of_raw = QD_ALARM_NONE, of_change = QD_ALARM_NONE;
  double value;

  if (alarm == NULL)
    return QD_ALARM_NONE;
  value = qd_packet_get_number (packet, field->column);
  level = isnan (value) ? QD_ALARM_INVALID : qd_alarm_check (alarm, value);
  if (alarm->of_raw != NULL)
    of_raw = qd_alarm_check (alarm->of_raw, qd_packet_get_number (packet, field->raw_column));
  if (field->change_column > 0)
    of_change =
        qd_alarm_check (alarm->of_change, qd_packet_get_number (packet, field->change_column));
  return MAX (MAX (level, field->condition), MAX (of_raw, of_change));
}

const char *
qd_packet_get_label (const QdPacket *packet, const QdPacketField *field)
{
  const QdParameterType *type = field->parameter->type;
  const guint encoding =
      qd_column_get_encoding (qd_layout_get_op (packet->layout, field->raw_column));
  const guint64 raw = packet->values[field->raw_column * packet->stride];

  if (encoding != QD_ENCODING_IEEE_754)
    return qd_parameter_type_get_label (type, qd_value_to_integer (raw, encoding));
  return fabs (qd_bits_to_double (raw)) < 0x1p64
             ? qd_parameter_type_get_label (type, qd_bits_to_double (raw))
             : NULL;
}

/* What is left of a text's @size bytes without its length and its terminator. */
static char *
cut_text (const QdParameterType *type, char *bytes, gsize size)
{
  const gsize skipped = MIN (type->length_bits / 8, size);
  const guint64 length = skipped > 0 ? qd_field_read_bits ((guint8 *) bytes, 0, 8 * skipped) : size;
  char *end = type->has_terminator ? memchr (bytes, type->terminator, size) : NULL;

  bytes[skipped + MIN (length, size - skipped)] = '\0';
  if (end != NULL)
    *end = '\0';
  return g_utf8_make_valid (bytes + skipped, -1);
}

static void
append_hexadecimal (const guint8 *bytes, gsize size, GString *text)
{
  char *out = qd_digits_reserve (text, 2 * size);

  for (gsize i = 0; i < size; i++)
    {
      *out++ = "0123456789abcdef"[bytes[i] >> 4];
      *out++ = "0123456789abcdef"[bytes[i] & 15];
    }
  qd_digits_commit (text, out);
}

/* Bits that do not fill a byte are aligned to the end of the first. */
static void
append_bytes (const QdPacket *packet, const QdPacketField *field, gsize max_bytes, GString *text)
{
  const gsize n_bytes = qd_div_up (field->bits, 8);
  g_autofree char *bytes = g_malloc0 (n_bytes + 1);
  g_autofree char *valid = NULL;

  if (field->bit_offset % 8 == 0 && field->bits % 8 == 0)
    memcpy (bytes, packet->bytes + field->bit_offset / 8, n_bytes);
  else
    for (gsize i = 0, start = 0; i < n_bytes; i++)
      {
        const guint bits = i == 0 ? field->bits - 8 * (n_bytes - 1) : 8;

        bytes[i] = qd_field_read_bits (packet->bytes, field->bit_offset + start, bits);
        start += bits;
      }

  if (field->parameter->type->kind == QD_KIND_TEXT)
    g_string_append (text, valid = cut_text (field->parameter->type, bytes, n_bytes));
  else
    append_hexadecimal ((const guint8 *) bytes, MIN (n_bytes, max_bytes), text);
  if (valid == NULL && n_bytes > max_bytes)
    g_string_append (text, "…");
}

void
qd_packet_append_value (const QdPacket *packet,
                        const QdPacketField *field,
                        gsize max_bytes,
                        GString *text)
{
  const QdParameterType *type = field->parameter->type;
  const char *label;

  if (!qd_parameter_type_is_numeric (type))
    append_bytes (packet, field, max_bytes, text);
  else if ((label = qd_packet_get_label (packet, field)) != NULL)
    g_string_append (text, label);
  else
    qd_packet_append_number (packet, field->column, text);
}

static void
append_in_radix (guint64 word, guint bits, QdRadix radix, GString *text)
{
  const guint digit_bits = radix == QD_RADIX_HEX ? 4 : 1;

  word &= G_MAXUINT64 >> (64 - bits);
  g_string_append (text, radix == QD_RADIX_HEX ? "0x" : "0b");
  for (guint digit = qd_div_up (bits, digit_bits); digit-- > 0;)
    g_string_append_c (text,
                       "0123456789ABCDEF"[word >> digit * digit_bits & ((1 << digit_bits) - 1)]);
}

char *
qd_packet_describe_raw (const QdPacket *packet, const QdPacketField *field, QdRadix radix)
{
  const QdParameterType *type = field->parameter->type;
  GString *text = g_string_new (NULL);
  guint64 word;

  if (!qd_parameter_type_is_numeric (type))
    g_string_printf (text, _ ("%u B"), (guint) qd_div_up (field->bits, 8));
  else if (radix != QD_RADIX_DECIMAL && !field->is_derived)
    {
      word = qd_field_read_bits (packet->bytes, field->bit_offset, field->bits);
      append_in_radix (type->is_little_endian ? qd_field_swap_bytes (word, field->bits) : word,
                       field->bits, radix, text);
    }
  else if (type->encoding >= QD_ENCODING_IEEE_754 || field->is_derived)
    g_string_append (text,
                     qd_label_number (qd_packet_get_number (packet, field->raw_column), 6).text);
  else
    qd_packet_append_number (packet, field->raw_column, text);
  return g_string_free (text, FALSE);
}

char *
qd_packet_describe_value (const QdPacket *packet, const QdPacketField *field)
{
  const QdParameterType *type = field->parameter->type;
  g_autoptr (GString) text = NULL;

  if (type->n_codes > 0 && qd_packet_get_label (packet, field) != NULL)
    return g_strdup (qd_packet_get_label (packet, field));
  if (type->kind == QD_KIND_NUMBER && type->radix != QD_RADIX_DECIMAL
      && field->column == field->raw_column)
    return qd_packet_describe_raw (packet, field, type->radix);
  if (type->kind == QD_KIND_NUMBER
      && (type->is_time
          || qd_column_get_encoding (qd_layout_get_op (packet->layout, field->column))
                 == QD_ENCODING_IEEE_754))
    return qd_parameter_type_describe (type, qd_packet_get_number (packet, field->column));
  text = g_string_new (NULL);
  qd_packet_append_value (packet, field, SHOWN_BINARY_BYTES, text);
  return g_strjoin (" ", text->str, type->kind == QD_KIND_NUMBER ? type->unit : NULL, NULL);
}

QdPacket
qd_packet_decode (const QdLayout *layout, const guint8 *bytes, GArray *values)
{
  g_array_set_size (values, layout->ops->len + 1);
  for (guint i = 0; i < layout->ops->len; i++)
    g_array_index (values, guint64, i) = qd_field_extract (
        bytes, *qd_layout_get_op (layout, i), (const double *) layout->dictionary->numbers->data);
  qd_layout_apply_formulas (layout, (guint64 *) values->data, 1);
  return (QdPacket){ layout, bytes, (const guint64 *) values->data, 1 };
}

double
qd_packet_decode_number (const QdLayout *layout, const guint8 *bytes, guint column)
{
  const QdColumnOp op = *qd_layout_get_op (layout, column);
  g_autoptr (GArray) values = NULL;

  if (op.curve.kind != QD_CURVE_FORMULA)
    return qd_column_to_double (
        op, qd_field_extract (bytes, op, (const double *) layout->dictionary->numbers->data));
  values = g_array_new (FALSE, FALSE, sizeof (guint64));
  return qd_column_to_double (op, qd_packet_decode (layout, bytes, values).values[column]);
}

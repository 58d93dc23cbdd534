/* Which fields of a layout are its packets' time. */

#include "qd-layout-private.h"

/* The unsigned field that starts at @bit_offset, if its name holds one of @words. */
static QdField *
find_time_part (QdLayout *layout, guint32 bit_offset, const char *words)
{
  for (guint i = 0; i < layout->fields->len; i++)
    {
      QdField *field = &g_array_index (layout->fields, QdField, i);
      const QdParameterType *type = field->parameter->type;

      if (field->bit_offset == bit_offset && type->kind == QD_KIND_NUMBER
          && type->encoding == QD_ENCODING_UNSIGNED)
        return g_regex_match_simple (words, field->parameter->name, G_REGEX_CASELESS, 0) ? field
                                                                                         : NULL;
    }
  return NULL;
}

static void
add_time_part (QdLayout *layout, QdField *field, double scale)
{
  field->is_time = TRUE;
  layout->time_columns[layout->n_time_parts] =
      field->parameter->type->is_time ? field->column : field->raw_column;
  layout->time_scales[layout->n_time_parts++] = scale;
}

static double
guess_fine_scale (const QdField *fine)
{
  const char *unit = fine->parameter->type->unit != NULL ? fine->parameter->type->unit : "";

  if (qd_text_is_one_of (unit, "ms msec milliseconds"))
    return 1e-3;
  return qd_text_is_one_of (unit, "us µs usec microseconds") ? 1e-6 : ldexp (1, -(int) fine->bits);
}

/* Dictionaries seldom say which fields are the packet's time, so this goes by the shapes and names
 * of CDS and CUC codes just after the primary header. */
static void
guess_time (QdLayout *layout)
{
  QdField *day = find_time_part (layout, QD_HEADER_BITS, "day|doy");
  QdField *coarse = find_time_part (layout, QD_HEADER_BITS, "coarse|sec|time|met|tick|sclk|obt");
  QdField *part;

  if (day != NULL && (day->bits == 16 || day->bits == 24)
      && (part = find_time_part (layout, QD_HEADER_BITS + day->bits, "ms|milli")) != NULL
      && part->bits == 32)
    {
      layout->has_calendar_time = TRUE;
      add_time_part (layout, day, QD_SECONDS_PER_DAY);
      add_time_part (layout, part, 1e-3);
      if ((part = find_time_part (layout, part->bit_offset + 32, "us|micro")) != NULL
          && part->bits == 16)
        add_time_part (layout, part, 1e-6);
    }
  else if (coarse != NULL && coarse->bits == 32)
    {
      add_time_part (layout, coarse, 1);
      if ((part = find_time_part (layout, QD_HEADER_BITS + 32, "fine|sub|frac")) != NULL)
        add_time_part (layout, part, guess_fine_scale (part));
    }
}

/* The first field of a time type, or the last of a chain in which each counts from the one before.
 */
static void
use_time_types (QdLayout *layout)
{
  const QdParameter *last = NULL;

  for (guint i = 0; i < layout->fields->len && layout->n_time_parts < QD_MAX_TIME_PARTS; i++)
    {
      QdField *field = &g_array_index (layout->fields, QdField, i);
      const QdParameterType *type = field->parameter->type;

      if (!type->is_time || type->time_from != last)
        continue;
      if (last == NULL && !isnan (type->epoch))
        {
          layout->has_calendar_time = TRUE;
          layout->epoch = type->epoch;
        }
      add_time_part (layout, field, 1);
      last = field->parameter;
    }
}

void
qd_layout_find_time (QdLayout *layout)
{
  use_time_types (layout);
  if (layout->n_time_parts == 0)
    guess_time (layout);
}

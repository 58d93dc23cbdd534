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

/* The seconds in the unit that ends @text, as in "us" or "TIME_MSEC", and where that unit starts; 0
 * if none does. */
static double
find_fraction_unit (const char *text, int *start)
{
  static const char *const prefixes[] = { "m|milli", "u|µ|μ|micro", "n|nano" };

  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    {
      g_autofree char *pattern = g_strdup_printf (
          "(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i)(?:%s)(?:s|_?secs?|_?seconds?)$", prefixes[i]);
      g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);
      g_autoptr (GMatchInfo) match = NULL;

      if (g_regex_match (regex, text, 0, &match) && g_match_info_fetch_pos (match, 0, start, NULL))
        return pow (10, -3.0 * (i + 1));
    }
  return 0;
}

/* The seconds in a count of @fine; 0 unless it is the fraction that goes with @coarse, as TIME_MS
 * does with TIME_S and EXPOSURE_MS does not. */
static double
guess_fine_scale (const QdField *coarse, const QdField *fine)
{
  const char *name = fine->parameter->name, *unit = fine->parameter->type->unit;
  int stem = 0;
  const double by_unit = unit != NULL ? find_fraction_unit (unit, &stem) : 0,
               by_name = find_fraction_unit (name, &stem);

  if (g_regex_match_simple ("fine|sub|frac", name, G_REGEX_CASELESS, 0))
    return by_unit > 0 ? by_unit : by_name > 0 ? by_name : ldexp (1, -(int) fine->bits);
  stem -= stem > 0 && g_ascii_ispunct (name[stem - 1]);
  return g_ascii_strncasecmp (name, coarse->parameter->name, stem) == 0 ? by_name : 0;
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
      double scale;

      add_time_part (layout, coarse, 1);
      if ((part = find_time_part (layout, QD_HEADER_BITS + 32, "")) != NULL
          && (scale = guess_fine_scale (coarse, part)) > 0)
        add_time_part (layout, part, scale);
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

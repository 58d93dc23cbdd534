/* Which fields of a layout are its packets' time. */

#include "qd-layout-walk.h"

/* Each must end a word of the name: UPTIME and GpsSeconds, but neither ALTIMETER nor SECTOR. */
#define WORD_END "(?-i:(?![a-z])(?<=[a-z])|(?![A-Za-z]))"
#define COARSE_WORDS                                                                               \
  "(?:coarse|sec|secs|seconds?|time|time_?(?:stamp|tag)|ticks?|sclk|obt|(?<![a-z])(?:sc|sh)?met)" WORD_END
#define AROUND_UNIT "^(?:GPS|TAI|UTC|UNIX) +| +(?:since |from |of |[(]).*"

static gboolean
has_word (const char *text, const char *words)
{
  return g_regex_match_simple (words, text, G_REGEX_CASELESS, 0);
}

/* The unsigned field that starts at @bit_offset, if its name holds one of @words. */
static QdPacketField *
find_time_part (QdLayout *layout, guint32 bit_offset, const char *words)
{
  for (guint i = 0; i < layout->fields->len; i++)
    {
      QdPacketField *field = qd_layout_get_field (layout, i);
      const QdParameterType *type = field->parameter->type;

      if (field->bit_offset == bit_offset && type->kind == QD_KIND_NUMBER
          && type->encoding == QD_ENCODING_UNSIGNED)
        return has_word (field->parameter->name, words) ? field : NULL;
    }
  return NULL;
}

static void
add_time_part (QdLayout *layout, QdPacketField *field, double scale)
{
  field->is_time = TRUE;
  layout->time_columns[layout->n_time_parts] = field->column;
  layout->time_scales[layout->n_time_parts++] = scale;
}

static gboolean
starts_word (const char *text, const char *place)
{
  return place == text || !g_ascii_isalpha (place[-1])
         || (g_ascii_islower (place[-1]) && g_ascii_isupper (*place));
}

/* The seconds in the unit that ends @text, as in "us" or "TIME_MSEC", and where that unit starts; 0
 * if none does. */
static double
find_fraction_unit (const char *text, int *start)
{
  static const struct
  {
    const char *text;
    double seconds;
  } prefixes[] = {
    { "m", 1e-3 }, { "milli", 1e-3 }, { "u", 1e-6 }, { "µ", 1e-6 },
    { "μ", 1e-6 }, { "micro", 1e-6 }, { "n", 1e-9 }, { "nano", 1e-9 },
  };

  for (const char *word = text; *word != '\0'; word++)
    for (gsize i = 0; i < G_N_ELEMENTS (prefixes) && starts_word (text, word); i++)
      {
        const gsize length = strlen (prefixes[i].text);

        if (g_ascii_strncasecmp (word, prefixes[i].text, length) == 0
            && qd_text_is_one_of (word + length,
                                  "s sec secs second seconds _sec _secs _second _seconds"))
          {
            *start = word - text;
            return prefixes[i].seconds;
          }
      }
  return 0;
}

/* A unit may begin with a factor, as in "20 us", "1/256 s" and "2^-16 s". */
static double
read_factor (const char **unit)
{
  char *end;
  double factor = g_ascii_strtod (*unit, &end);

  if (end == *unit)
    return 1;
  if (*end == '/')
    factor /= g_ascii_strtod (end + 1, &end);
  else if (*end == '^')
    factor = pow (factor, g_ascii_strtod (end + 1, &end));
  *unit = end + strspn (end, " ");
  return isfinite (factor) ? factor : 0;
}

/* The seconds in the unit of @field: 0 if that is no time, and @usual if it is only a count. */
static double
read_unit (const QdPacketField *field, double usual)
{
  static const struct
  {
    const char *names;
    double seconds;
  } units[] = {
    { "s sec secs second seconds", 1 },
    { "min minute minutes", 60 },
    { "h hr hour hours", 3600 },
    { "d day days", QD_SECONDS_PER_DAY },
  };
  const char *unit = field->parameter->type->unit;
  g_autofree char *bare = NULL;
  double factor;
  int start;

  if (unit == NULL || *unit == '\0'
      || qd_text_is_one_of (unit, "dn count counts cnt cnts raw none n/a na - 1 tick ticks"))
    return usual;
  /* As in "GPS seconds", "s since 2000-01-01" and "ms of day". */
  if (strchr (unit, ' ') != NULL)
    {
      g_auto (GStrv) parts = g_regex_split_simple (AROUND_UNIT, unit, G_REGEX_CASELESS, 0);

      unit = bare = g_strjoinv ("", parts);
    }
  factor = read_factor (&unit);
  for (gsize i = 0; i < G_N_ELEMENTS (units); i++)
    if (qd_text_is_one_of (unit, units[i].names))
      return factor * units[i].seconds;
  return factor * find_fraction_unit (unit, &start);
}

/* Ticks that nothing converts have no known length. They are counted as seconds, but make the axis
 * only if the user says so. */
static double
find_coarse_scale (QdLayout *layout, const QdPacketField *coarse)
{
  const char *name = coarse->parameter->name, *unit = coarse->parameter->type->unit;
  int start;
  const double by_name = find_fraction_unit (name, &start), stated = read_unit (coarse, -1);

  if (stated >= 0 || by_name > 0)
    return stated >= 0 ? stated : by_name;
  layout->counts_ticks = coarse->column == coarse->raw_column
                         && (has_word (name, "tick") || (unit != NULL && has_word (unit, "tick")));
  return 1;
}

/* The seconds in a unit of @fine; 0 unless it is the fraction that goes with @coarse, as TIME_MS
 * does with TIME_S and EXPOSURE_MS does not. */
static double
find_fine_scale (const QdPacketField *coarse, const QdPacketField *fine)
{
  const char *name = fine->parameter->name;
  const double binary = ldexp (1, -(int) fine->bits);
  int stem = 0;
  const double by_name = find_fraction_unit (name, &stem);
  double scale;

  if (!has_word (name, "fine|sub|frac"))
    {
      stem -= stem > 0 && g_ascii_ispunct (name[stem - 1]);
      return by_name > 0 && g_ascii_strncasecmp (name, coarse->parameter->name, stem) == 0
                 ? read_unit (fine, by_name)
                 : 0;
    }
  /* A whole number of seconds is no fraction, so such a field is the binary one of a CUC code. */
  scale = read_unit (fine, by_name > 0 ? by_name : 1);
  return scale == 1 && fine->column == fine->raw_column ? binary : scale;
}

static gboolean
use_day_code (QdLayout *layout)
{
  QdPacketField *day = find_time_part (layout, QD_HEADER_BITS, "day|doy"), *part;

  if (day == NULL || (day->bits != 16 && day->bits != 24)
      || (part = find_time_part (layout, QD_HEADER_BITS + day->bits, "ms|milli")) == NULL
      || part->bits != 32 || read_unit (day, 1) == 0 || read_unit (part, 1) == 0)
    return FALSE;
  layout->has_calendar_time = layout->assumes_epoch = TRUE;
  add_time_part (layout, day, read_unit (day, QD_SECONDS_PER_DAY));
  add_time_part (layout, part, read_unit (part, 1e-3));
  part = find_time_part (layout, part->bit_offset + 32, "(?<![a-z])us|us(?:ecs?)?$|micro");
  if (part != NULL && part->bits == 16 && read_unit (part, 1) > 0)
    add_time_part (layout, part, read_unit (part, 1e-6));
  return TRUE;
}

/* Dictionaries seldom say which fields are the packet's time, so this goes by the shapes and names
 * of CDS and CUC codes just after the primary header. Their units and calibrators are obeyed. */
static void
guess_time (QdLayout *layout)
{
  QdPacketField *coarse = find_time_part (layout, QD_HEADER_BITS, COARSE_WORDS), *fine;
  double scale;

  if (use_day_code (layout) || coarse == NULL || coarse->bits != 32
      || (scale = find_coarse_scale (layout, coarse)) == 0)
    return;
  add_time_part (layout, coarse, scale);
  if (scale == 1 && (fine = find_time_part (layout, QD_HEADER_BITS + 32, "")) != NULL
      && (scale = find_fine_scale (coarse, fine)) > 0)
    add_time_part (layout, fine, scale);
}

/* The first field of a time type, or the last of a chain that each count from the one before. */
static void
use_time_types (QdLayout *layout)
{
  const QdParameter *last = NULL;

  for (guint i = 0; i < layout->fields->len && layout->n_time_parts < QD_MAX_TIME_PARTS; i++)
    {
      QdPacketField *field = qd_layout_get_field (layout, i);
      const QdParameterType *type = field->parameter->type;

      if (!type->is_time || type->time_from != last)
        continue;
      if (last == NULL && !isnan (type->epoch))
        {
          layout->has_calendar_time = TRUE;
          layout->epoch = type->epoch;
          layout->time_scale = type->time_scale;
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

/* No-data codes that nobody named. A code has a customary shape, such as −9999, and lies outside
 * the other values. */

#include "qd-samples-private.h"
#include "qd-text.h"

/* In ranges of the other values: how far outside them a code is certain, and how far it is worth a
 * question. */
#define CERTAIN_GAP 10
#define DOUBTFUL_GAP 0.5

/* So many rows at one extreme are no chance. */
#define MIN_REPEATS 3

/* NetCDF and GIS programs fill gaps with at least this. */
#define LEAST_FILL_VALUE 1e20

typedef enum
{
  NO_CODE,
  SHORT_CODE, /* such as 999, which a hot spot may well measure */
  LONG_CODE,
} Shape;

static Shape
get_shape (double value)
{
  static const double others[] = { -32768,        -32767,      32767,      65535,
                                   -2147483648.0, -2147483647, 2147483647, -999.25 };
  const double size = fabs (value);
  double ones = 1;

  if (size >= LEAST_FILL_VALUE)
    return LONG_CODE;
  if (size < 99)
    return value == -9 || value == -9.9 || value == -9.99 ? SHORT_CODE : NO_CODE;

  while (10 * ones <= size)
    ones = 10 * ones + 1;
  /* Nines, on both sides of the point. */
  if (floor (size) == 9 * ones)
    for (double rest = 1; rest > 1e-5; rest /= 10)
      if (fabs (9 * ones + 1 - rest - size) < 1e-4 * MIN (rest * 10, 1) + 1e-7 * size * (rest < 1))
        return ones > 111 || value < 0 ? LONG_CODE : SHORT_CODE;
  if (size == floor (size) && ones >= 111 && size >= 5 * ones && fmod (size, ones) == 0)
    return value < 0 ? LONG_CODE : SHORT_CODE;
  for (guint i = 0; i < G_N_ELEMENTS (others); i++)
    if (value == others[i])
      return LONG_CODE;
  return NO_CODE;
}

static guint
count_equal (const QdSampleReader *reader, double value)
{
  guint count = 0;

  for (guint i = 0; i < reader->n; i++)
    count += reader->rows[i][QD_ROLE_VALUE] == value;
  return count;
}

static gboolean
ask_about (const QdSampleReader *reader, guint i, double low, double high, GError **error)
{
  g_autoptr (GString) code = g_string_new (NULL);

  qd_text_append_double (code, reader->rows[i][QD_ROLE_VALUE]);
  (void) qd_ask (
      error, _ ("The value %s on line %u looks like a no-data code. The others run from %g to %g."),
      code->str, qd_sample_reader_get_line (reader, i), low, high);
  qd_offer (error, _ ("It is a code: skip such rows"), "nodata", code->str, NULL);
  qd_offer (error, _ ("It was measured"), "keep-codes", "true", NULL);
  return FALSE;
}

gboolean
qd_sample_reader_drop_codes (QdSampleReader *reader, GError **error)
{
  g_autofree guint8 *shapes = g_new0 (guint8, reader->n);
  g_autofree char *list = NULL;
  double low = INFINITY, high = -INFINITY, code = NAN, innocent = NAN;
  QdLineList lines = { 0 };

  for (guint i = 0; i < reader->n && !reader->params->keep_codes; i++)
    if ((shapes[i] = get_shape (reader->rows[i][QD_ROLE_VALUE])) == NO_CODE)
      {
        low = MIN (low, reader->rows[i][QD_ROLE_VALUE]);
        high = MAX (high, reader->rows[i][QD_ROLE_VALUE]);
      }
  if (low > high)
    return TRUE;

  for (guint i = 0; i < reader->n; i++)
    {
      const double value = reader->rows[i][QD_ROLE_VALUE], gap = MAX (low - value, value - high);
      const double span = low < high ? high - low : fabs (high);
      const gboolean is_long = shapes[i] == LONG_CODE;

      if (shapes[i] == NO_CODE || gap <= 0 || value == innocent)
        shapes[i] = NO_CODE;
      else if (is_long && (gap > CERTAIN_GAP * span || (value < 0 && low >= 0)))
        {
          code = lines.count == 0 ? value : code;
          qd_line_list_add (&lines, qd_sample_reader_get_line (reader, i));
        }
      else if (gap > (is_long ? DOUBTFUL_GAP : 4 * DOUBTFUL_GAP) * span
               || (gap > DOUBTFUL_GAP / 10 * span && count_equal (reader, value) >= MIN_REPEATS))
        return ask_about (reader, i, low, high, error);
      else
        {
          innocent = value;
          shapes[i] = NO_CODE;
        }
    }
  if (lines.count == 0)
    return TRUE;

  list = qd_line_list_format (&lines);
  qd_job_warn (reader->job,
               qd_ngettext ("%u row with the no-data code %g was skipped (line %s).",
                            "%u rows with a no-data code such as %g were skipped (lines %s).",
                            lines.count),
               lines.count, code, list);
  reader->record.codes = lines.count;
  qd_sample_reader_drop (reader, shapes);
  return TRUE;
}

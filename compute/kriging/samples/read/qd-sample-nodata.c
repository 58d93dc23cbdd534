/* Finds no-data codes that the user did not name. A code has a customary form, such as −9999, and
 * lies outside the other values. */

#include "qd-result-cells.h"
#include "qd-sample-reader.h"
#include "qd-text.h"

/* How far outside the other values, as a multiple of their range, a code is certain, and how far
 * out it is worth a question. */
#define CERTAIN_GAP 10
#define DOUBTFUL_GAP 0.5

/* A value just outside the others is suspect if this many rows have it. Among the others, it must
 * also be this many times as common as evenly spread whole numbers would make it. */
#define MIN_REPEATS 3
#define MIN_EXCESS 30

#define MAX_NEGATIVE_LIMITS 6

/* NetCDF and GIS programs fill gaps with at least this. */
#define LEAST_FILL_VALUE 1e20
#define MOST_ORDINARY_VALUE 1e15

typedef enum
{
  NO_CODE,
  SHORT_CODE, /* such as 999, which a hot spot may well measure */
  LONG_CODE,
} CodeForm;

typedef enum
{
  UNKNOWN,
  MEASURED,
  DOUBTFUL,
  CODE,
} Class;

/* The values that do not look like codes. */
typedef struct
{
  double low, high;
  gboolean has_fractions;
} Others;

static CodeForm
get_code_form (double value)
{
  static const double others[] = { -32768,        -32767,      32767,      65535,
                                   -2147483648.0, -2147483647, 2147483647, -999.25 };
  const double size = fabs (value);
  double ones = 1;

  if (size >= LEAST_FILL_VALUE)
    return LONG_CODE;
  if (size < 99)
    return value == -1 || value == -9 || value == -9.9 || value == -9.99 ? SHORT_CODE : NO_CODE;

  while (10 * ones <= size)
    ones = 10 * ones + 1;
  /* Nines on both sides of the point, perhaps by way of a float. */
  if (floor (size) == 9 * ones)
    for (int decimals = 0; decimals <= 4; decimals++)
      if ((float) size == (float) (9 * ones + 1 - pow (10, -decimals)))
        return ones > 111 || value < 0 ? LONG_CODE : SHORT_CODE;
  if (size == floor (size) && ones >= (value < 0 ? 111 : 1111) && size >= 5 * ones
      && fmod (size, ones) == 0)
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

#pragma omp parallel for num_threads(qd_sample_reader_get_threads(reader)) reduction(+ : count)
  for (guint i = 0; i < reader->n; i++)
    count += reader->rows[i][QD_ROLE_VALUE] == value;
  return count;
}

static Class
classify (const QdSampleReader *reader, double value, const Others *others)
{
  const double gap = MAX (others->low - value, value - others->high);
  const double span = others->low < others->high ? others->high - others->low : fabs (others->high);
  const gboolean is_long = get_code_form (value) == LONG_CODE,
                 is_lone_negative = value < 0 && others->low >= 0;

  if (fabs (value) >= LEAST_FILL_VALUE)
    return MAX (-others->low, others->high) < MOST_ORDINARY_VALUE ? CODE : MEASURED;
  if (is_long && (gap > CERTAIN_GAP * span || is_lone_negative))
    return CODE;
  if (gap > (is_long ? 1 : 4) * DOUBTFUL_GAP * span
      || (is_lone_negative && (others->has_fractions || gap > 1) && others->low < others->high))
    return DOUBTFUL;
  if (gap > DOUBTFUL_GAP / 10 * span && gap > 1)
    return count_equal (reader, value) >= MIN_REPEATS ? DOUBTFUL : MEASURED;
  return is_long
                 && count_equal (reader, value)
                        >= MAX (MIN_REPEATS, MIN_EXCESS * (reader->n / span))
             ? DOUBTFUL
             : MEASURED;
}

static void
offer_code (double value, GError **error)
{
  g_autoptr (GString) code = g_string_new (NULL);

  qd_text_append_double (code, value);
  qd_offer (error, _ ("It is a code: skip such rows"), "nodata", code->str, NULL);
  qd_offer (error, _ ("It was measured"), "keep-codes", "true", NULL);
}

static gboolean
ask_about (const QdSampleReader *reader, guint i, const Others *others, GError **error)
{
  (void) qd_ask (
      error,
      _ ("The value %.10g on line %u looks like a no-data code. The others run from %g to %g."),
      reader->rows[i][QD_ROLE_VALUE], qd_sample_reader_get_line (reader, i), others->low,
      others->high);
  offer_code (reader->rows[i][QD_ROLE_VALUE], error);
  return FALSE;
}

static gboolean
may_be_negative_limit (const double *row)
{
  return row[QD_ROLE_VALUE] < 0 && row[QD_ROLE_VALUE] > QD_HIGHEST_SURE_CODE;
}

/* Geochemical tables write a non-detect as its limit with a minus sign. Then many rows share a few
 * negative values, and hardly any value lies between those and their opposites. */
static gboolean
check_negatives (const QdSampleReader *reader, GError **error)
{
  double limits[MAX_NEGATIVE_LIMITS], least_other = INFINITY, most_other = 0,
                                      least_limit = INFINITY;
  guint n_limits = 0, n_negative = 0, first = 0;

  if (qd_sample_reader_find_row (reader, may_be_negative_limit) < 0)
    return TRUE;

  for (guint i = 0; i < reader->n; i++)
    {
      const double value = reader->rows[i][QD_ROLE_VALUE];
      guint known = 0;

      if (value >= 0)
        {
          least_other = MIN (least_other, value);
          most_other = MAX (most_other, value);
        }
      if (!may_be_negative_limit (reader->rows[i]))
        continue;

      while (known < n_limits && limits[known] != value)
        known++;
      if (known == MAX_NEGATIVE_LIMITS)
        return TRUE;
      limits[known] = value;
      n_limits = MAX (n_limits, known + 1);
      least_limit = MIN (least_limit, -value);
      first = n_negative++ == 0 ? i : first;
    }
  if (n_negative < MIN_REPEATS * MAX (n_limits, 1) || least_other < least_limit
      || least_other >= most_other)
    return TRUE;

  (void) qd_ask (
      error,
      _ ("%u rows have a value such as %g (line %u), and the others start at %g. Laboratories write non-detects that way."),
      n_negative, reader->rows[first][QD_ROLE_VALUE], qd_sample_reader_get_line (reader, first),
      least_other);
  qd_offer (error, _ ("They are non-detects, with the limit after the minus sign"),
            "negative-limits", "true", NULL);
  offer_code (reader->rows[first][QD_ROLE_VALUE], error);
  return FALSE;
}

static Others
join_others (Others a, Others b)
{
  return (Others){ MIN (a.low, b.low), MAX (a.high, b.high), a.has_fractions || b.has_fractions };
}

/* Marks the rows whose value has the form of a code, and describes the rest. */
static Others
mark_code_forms (const QdSampleReader *reader, guint8 *is_code)
{
  const QdChunks chunks = qd_sample_reader_cut_rows (reader);
  Others parts[QD_MAX_CHUNKS];

#pragma omp parallel for num_threads(chunks.threads)
  for (guint number = 0; number < chunks.n; number++)
    {
      const QdChunk chunk = qd_chunks_get (chunks, number);
      Others part = { INFINITY, -INFINITY };

      for (gsize i = chunk.first; i < chunk.end; i++)
        {
          const double value = reader->rows[i][QD_ROLE_VALUE];

          if (!(is_code[i] = get_code_form (value) != NO_CODE))
            part = join_others (part, (Others){ value, value, value != floor (value) });
        }
      parts[number] = part;
    }
  for (guint number = 1; number < chunks.n; number++)
    parts[0] = join_others (parts[0], parts[number]);
  return parts[0];
}

gboolean
qd_sample_reader_drop_nodata (QdSampleReader *reader, GError **error)
{
  g_autofree guint8 *is_code = g_new (guint8, reader->n);
  g_autoptr (GHashTable) classes = g_hash_table_new (g_double_hash, g_double_equal);
  const guint8 *end = is_code + reader->n;
  Others others;
  QdLineList lines;

  if (reader->params->keep_codes)
    return TRUE;
  if (!check_negatives (reader, error))
    return FALSE;
  others = mark_code_forms (reader, is_code);
  if (others.low > others.high)
    return TRUE;

  for (guint8 *mark = is_code; (mark = memchr (mark, TRUE, end - mark)) != NULL; mark++)
    {
      double *value = &reader->rows[mark - is_code][QD_ROLE_VALUE];
      Class class = GPOINTER_TO_INT (g_hash_table_lookup (classes, value));

      if (class == UNKNOWN)
        {
          class = classify (reader, *value, &others);
          if (fabs (*value) < LEAST_FILL_VALUE)
            g_hash_table_insert (classes, value, GINT_TO_POINTER (class));
        }
      if (class == DOUBTFUL)
        return ask_about (reader, mark - is_code, &others, error);
      *mark = class == CODE;
    }
  lines = qd_sample_reader_list_lines (reader, is_code, TRUE);
  if (lines.count == 0)
    return TRUE;

  if (!reader->is_quiet)
    qd_job_warn (reader->job,
                 qd_ngettext ("%u row with the no-data code %g was skipped (line %s).",
                              "%u rows with a no-data code such as %g were skipped (lines %s).",
                              lines.count),
                 lines.count, reader->rows[lines.first][QD_ROLE_VALUE], lines.text);
  reader->record.codes = lines.count;
  qd_sample_reader_drop (reader, is_code);
  return TRUE;
}

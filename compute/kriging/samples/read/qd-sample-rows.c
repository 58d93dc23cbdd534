/* Reads the place and the value of each row, and skips those that lack one. */

#include "qd-alloc.h"
#include "qd-coordinate-cells.h"
#include "qd-result-cells.h"
#include "qd-sample-reader.h"
#include "qd-text.h"

/* More text than this among the values is no typing error, and may stand for low values. */
#define MAX_TEXT_SHARE 0.2

typedef enum
{
  KEPT,
  MISSING,
  UNREADABLE,
  SKIPPED_NON_DETECT,
} Fate;

/* What some rows held. */
typedef struct
{
  gboolean has_angles;
  guint non_detects, above_range;
  guint n_texts, first_text;     /* among the values */
  double least_limit, top_limit; /* that the non-detects state */
} Tally;

typedef struct
{
  QdSampleReader *reader;
  QdResultColumns results;
  GArray *codes;
  gboolean has_hemisphere_columns;
  QdLineList missing, unreadable;
  Tally tally;
} Scan;

static void
report_skipped (const Scan *scan)
{
  const guint n_missing = scan->missing.count, n_unreadable = scan->unreadable.count;

  if (n_missing > 0)
    qd_job_warn (scan->reader->job,
                 qd_ngettext ("%u row with a missing value was skipped (line %s).",
                              "%u rows with missing values were skipped (lines %s).", n_missing),
                 n_missing, scan->missing.text);
  if (n_unreadable > 0)
    qd_job_warn (
        scan->reader->job,
        qd_ngettext ("%u row with text for a number, or too many cells, was skipped (line %s).",
                     "%u rows with text for a number, or too many cells, were skipped (lines %s).",
                     n_unreadable),
        n_unreadable, scan->unreadable.text);
}

static gboolean
check_decimal_marks (const QdSampleReader *reader, GError **error)
{
  for (QdColumnRole role = 0; role < QD_N_ROLES; role++)
    {
      const int row = qd_table_find_ambiguous (reader->table, reader->columns[role]);

      if (row < 0)
        continue;

      (void) qd_ask (
          error,
          _ ("“%s” on line %u could have decimals or thousands, and no other number tells which."),
          qd_table_get_text (reader->table, row, reader->columns[role]),
          qd_table_get_line (reader->table, row));
      qd_offer (error, _ ("Decimals follow a point: 1,250.5"), "decimal", "point", NULL);
      qd_offer (error, _ ("Decimals follow a comma: 1.250,5"), "decimal", "comma", NULL);
      return FALSE;
    }
  return TRUE;
}

static gboolean
parse_codes (const QdSampleParams *params, GArray *codes, GError **error)
{
  for (char **text = params->nodata; text != NULL && *text != NULL; text++)
    {
      double code;

      if (!qd_text_to_double (*text, &code))
        return qd_fail (error, QD_ERROR_USAGE, _ ("The no-data code “%s” is not a number."), *text);
      g_array_append_val (codes, code);
    }
  return TRUE;
}

static gboolean
is_code (const Scan *scan, double value)
{
  for (guint i = 0; i < scan->codes->len; i++)
    if (value == g_array_index (scan->codes, double, i))
      return TRUE;
  return FALSE;
}

/* A longitude where the latitude belongs is text, and the other way round. */
static QdCellKind
read_coordinate (const Scan *scan, guint row, QdColumnRole axis, double *value, Tally *tally)
{
  const QdSampleReader *reader = scan->reader;
  const guint column = reader->columns[axis];
  QdAngleKind angle;
  const QdCellKind kind =
      qd_cell_read_coordinate (reader->table, row, column, axis == QD_ROLE_Y, value, &angle);

  if (angle == (axis == QD_ROLE_X ? QD_ANGLE_LATITUDE : QD_ANGLE_LONGITUDE))
    return QD_CELL_TEXT;
  if (scan->has_hemisphere_columns
      && qd_text_is_one_of (qd_table_get_text (reader->table, row, column + 1), "w s"))
    *value = -fabs (*value);
  tally->has_angles |= angle != QD_ANGLE_NONE || scan->has_hemisphere_columns;
  return kind;
}

static double
substitute (QdNonDetectRule rule, double limit)
{
  return rule == QD_NON_DETECTS_ZERO ? 0 : rule == QD_NON_DETECTS_HALF ? limit / 2 : limit;
}

/* Leaves NaN for a non-detect whose limit is still to be found. */
static Fate
read_row (const Scan *scan, guint source, double *row, Tally *tally)
{
  const QdSampleReader *reader = scan->reader;
  double *value = &row[QD_ROLE_VALUE];
  const QdCellKind x = read_coordinate (scan, source, QD_ROLE_X, &row[QD_ROLE_X], tally),
                   y = read_coordinate (scan, source, QD_ROLE_Y, &row[QD_ROLE_Y], tally);
  QdCensoring censoring;
  const QdCellKind kind =
      qd_cell_read_result (reader->table, source, &scan->results, value, &censoring);
  const QdCellKind worst = MAX (kind, MAX (x, y));

  if (kind == QD_CELL_TEXT && MAX (x, y) == QD_CELL_NUMBER && tally->n_texts++ == 0)
    tally->first_text = source;
  if (worst == QD_CELL_TEXT || qd_table_row_overflows (reader->table, source))
    return UNREADABLE;
  if (worst == QD_CELL_MISSING || is_code (scan, *value)
      || (is_code (scan, row[QD_ROLE_X]) && is_code (scan, row[QD_ROLE_Y])))
    return MISSING;

  tally->above_range += censoring == QD_ABOVE_LIMIT;
  if (censoring == QD_BELOW_LIMIT)
    {
      tally->non_detects++;
      if (reader->params->non_detects == QD_NON_DETECTS_SKIP)
        return SKIPPED_NON_DETECT;
      tally->least_limit = fmin (tally->least_limit, *value);
      tally->top_limit = fmax (tally->top_limit, *value);
      *value = substitute (reader->params->non_detects, *value);
    }
  return KEPT;
}

static Tally
add_tallies (Tally earlier, Tally later)
{
  return (Tally){ earlier.has_angles || later.has_angles,
                  earlier.non_detects + later.non_detects,
                  earlier.above_range + later.above_range,
                  earlier.n_texts + later.n_texts,
                  earlier.n_texts > 0 ? earlier.first_text : later.first_text,
                  fmin (earlier.least_limit, later.least_limit),
                  fmax (earlier.top_limit, later.top_limit) };
}

/* The reader has room for all the table's rows, and @fates too. */
static void
read_all_rows (Scan *scan, guint8 *fates)
{
  QdSampleReader *reader = scan->reader;
  const QdChunks chunks = qd_sample_reader_cut_rows (reader);
  Tally tallies[QD_MAX_CHUNKS];

#pragma omp parallel for num_threads(chunks.threads)
  for (guint number = 0; number < chunks.n; number++)
    {
      const QdChunk chunk = qd_chunks_get (chunks, number);
      Tally tally = { .least_limit = NAN, .top_limit = NAN };

      for (gsize i = chunk.first; i < chunk.end; i++)
        {
          reader->sources[i] = i;
          fates[i] = read_row (scan, i, reader->rows[i], &tally);
        }
      tallies[number] = tally;
    }
  scan->tally = tallies[0];
  for (guint number = 1; number < chunks.n; number++)
    scan->tally = add_tallies (scan->tally, tallies[number]);

  scan->missing = qd_sample_reader_list_lines (reader, fates, MISSING);
  scan->unreadable = qd_sample_reader_list_lines (reader, fates, UNREADABLE);
  qd_sample_reader_drop (reader, fates);
  reader->has_angles = scan->tally.has_angles;
  reader->record.non_detects = scan->tally.non_detects;
  reader->record.above_range = scan->tally.above_range;
}

static gboolean
lacks_limit (const double *row)
{
  return isnan (row[QD_ROLE_VALUE]);
}

/* A plain “ND” has the limit that all the other non-detects state, unless the user gives one. */
static gboolean
fill_in_limits (const Scan *scan, GError **error)
{
  const QdSampleReader *reader = scan->reader;
  const Tally *tally = &scan->tally;
  const double limit = !isnan (reader->params->detection_limit) ? reader->params->detection_limit
                       : tally->least_limit == tally->top_limit ? tally->least_limit
                                                                : NAN;
  const double value = substitute (reader->params->non_detects, limit);
  const int first = tally->non_detects > 0 ? qd_sample_reader_find_row (reader, lacks_limit) : -1;

  if (first < 0)
    return TRUE;
  if (isnan (value))
    {
      (void) qd_ask (error, _ ("Line %u is a non-detect, but states no detection limit."),
                     qd_sample_reader_get_line (reader, first));
      qd_offer_typed (error, _ ("Give the limit"), "detection-limit", "V");
      qd_offer (error, _ ("Take non-detects as zero"), "non-detects", "zero", NULL);
      qd_offer (error, _ ("Skip non-detects"), "non-detects", "skip", NULL);
      return FALSE;
    }

#pragma omp parallel for num_threads(qd_sample_reader_get_threads(reader))
  for (guint i = first; i < reader->n; i++)
    if (lacks_limit (reader->rows[i]))
      reader->rows[i][QD_ROLE_VALUE] = value;
  return TRUE;
}

static gboolean
check_texts (const Scan *scan, GError **error)
{
  const QdSampleReader *reader = scan->reader;
  const Tally *tally = &scan->tally;
  g_autofree char *cell = NULL;

  if (reader->params->skip_text || tally->n_texts < 3
      || tally->n_texts <= MAX_TEXT_SHARE * (reader->n + tally->n_texts))
    return TRUE;

  cell =
      qd_cell_shorten (qd_table_get_text (reader->table, tally->first_text, scan->results.value));
  (void) qd_ask (
      error,
      _ ("%u rows have text for a value, such as “%s” on line %u. If those are low values, a map without them is too high: write them as numbers, or as <0.5."),
      tally->n_texts, cell, qd_table_get_line (reader->table, tally->first_text));
  qd_offer (error, _ ("They were not measured: skip them"), "skip-text", "true", NULL);
  return FALSE;
}

static gboolean
fail_without_rows (const Scan *scan, GError **error)
{
  const QdSampleReader *reader = scan->reader;
  const int *columns = reader->columns;
  QdCensoring censoring;
  double number;

  if (reader->record.non_detects > 0)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("Every value is a non-detect, and those are skipped."));
  for (QdColumnRole role = 0; role < QD_N_ROLES; role++)
    if ((role == QD_ROLE_VALUE
             ? qd_cell_read_value (reader->table, 0, columns[role], &number, &censoring)
             : read_coordinate (scan, 0, role, &number, &(Tally){ 0 }))
        == QD_CELL_TEXT)
      {
        g_autofree char *start =
            qd_cell_shorten (qd_table_get_text (reader->table, 0, columns[role]));

        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("No row has numbers in all of columns %d, %d and %d. Line %u has “%s” in column %d: write plain numbers, or angles such as 10°06′W for x and 51°42′N for y."),
            columns[QD_ROLE_X] + 1, columns[QD_ROLE_Y] + 1, columns[QD_ROLE_VALUE] + 1,
            qd_table_get_line (reader->table, 0), start, columns[role] + 1);
      }
  return qd_fail (error, QD_ERROR_INPUT, _ ("No row has numbers in all of columns %d, %d and %d."),
                  columns[QD_ROLE_X] + 1, columns[QD_ROLE_Y] + 1, columns[QD_ROLE_VALUE] + 1);
}

gboolean
qd_sample_reader_read_rows (QdSampleReader *reader, GError **error)
{
  const QdTable *table = reader->table;
  const guint n_rows = qd_table_get_n_rows (table);
  g_autoptr (GArray) codes = g_array_new (FALSE, FALSE, sizeof (double));
  Scan scan = { reader, qd_result_columns_find (table, reader->columns[QD_ROLE_VALUE]), codes,
                qd_columns_have_hemispheres (table, reader->columns[QD_ROLE_X],
                                             reader->columns[QD_ROLE_Y]) };
  g_autofree guint8 *fates = NULL;

  if (!parse_codes (reader->params, codes, error) || !check_decimal_marks (reader, error)
      || (reader->rows = qd_try_alloc_unfilled (n_rows, sizeof (QdSampleRow), error)) == NULL
      || (reader->sources = qd_try_alloc_unfilled (n_rows, sizeof (guint), error)) == NULL
      || (fates = qd_try_alloc_unfilled (n_rows, 1, error)) == NULL)
    return FALSE;

  scan.results.has_negative_limits = reader->params->negative_limits;
  reader->n = n_rows;
  read_all_rows (&scan, fates);
  if (reader->n == 0)
    return fail_without_rows (&scan, error);
  if (!check_texts (&scan, error) || !fill_in_limits (&scan, error))
    return FALSE;

  reader->record.non_detect_rule = reader->params->non_detects;
  reader->record.unusable = scan.missing.count + scan.unreadable.count;
  report_skipped (&scan);
  return TRUE;
}

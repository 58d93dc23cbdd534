/* Reads the place and the value of each row, and skips those that lack one. */

#include "qd-alloc.h"
#include "qd-column-contents.h"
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
  UNDECIDED,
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
  gboolean has_hemisphere_columns, has_extras;
  QdLineList missing, unreadable;
  Tally tally;
} Scan;

static void
report_skipped (const Scan *scan)
{
  const guint n_missing = scan->missing.count, n_unreadable = scan->unreadable.count;

  if (scan->reader->is_quiet)
    return;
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
  for (guint i = 0; i < QD_N_ROLES + QD_N_EXTRAS; i++)
    {
      const int column =
          i < QD_N_ROLES ? reader->columns[i] : reader->extra_columns[i - QD_N_ROLES];
      const int row = column >= 0 ? qd_table_find_ambiguous (reader->table, column) : -1;

      if (row < 0)
        continue;

      (void) qd_ask (
          error,
          _ ("“%s” on line %u could have decimals or thousands, and no other number tells which."),
          qd_table_get_text (reader->table, row, column), qd_table_get_line (reader->table, row));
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

/* With an indicator at 0.8, neither <1 nor >0.5 is 0 or 1. Any rule for non-detects but the usual
 * one is the user's decision. */
static gboolean
is_undecided (const QdSampleParams *params, QdCensoring censoring, double limit)
{
  return censoring == QD_BELOW_LIMIT
             ? limit > params->indicator && params->non_detects == QD_NON_DETECTS_HALF
             : censoring == QD_ABOVE_LIMIT && limit < params->indicator;
}

/* Leaves NaN for a non-detect whose limit is still to be found. */
static Fate
read_row (const Scan *scan, guint source, double *row, Tally *tally)
{
  const QdSampleReader *reader = scan->reader;
  double *value = &row[QD_ROLE_VALUE];
  const QdCellKind x = read_coordinate (scan, source, QD_ROLE_X, &row[QD_ROLE_X], tally),
                   y = read_coordinate (scan, source, QD_ROLE_Y, &row[QD_ROLE_Y], tally);
  const QdCellKind extras =
      scan->has_extras ? qd_sample_reader_read_extras (reader, source) : QD_CELL_NUMBER;
  QdCensoring censoring = QD_MEASURED;
  QdCellKind kind = QD_CELL_NUMBER, worst;

  if (scan->results.value >= 0)
    kind = qd_cell_read_result (reader->table, source, &scan->results, value, &censoring);
  else
    *value = INFINITY; /* equals no code */
  worst = MAX (MAX (kind, extras), MAX (x, y));

  if (kind == QD_CELL_TEXT && MAX (x, y) == QD_CELL_NUMBER && tally->n_texts++ == 0)
    tally->first_text = source;
  if (worst == QD_CELL_TEXT || qd_table_row_overflows (reader->table, source))
    return UNREADABLE;
  if (worst == QD_CELL_MISSING || is_code (scan, *value)
      || (is_code (scan, row[QD_ROLE_X]) && is_code (scan, row[QD_ROLE_Y])))
    return MISSING;

  if (censoring == QD_BELOW_LIMIT)
    {
      tally->least_limit = fmin (tally->least_limit, *value);
      tally->top_limit = fmax (tally->top_limit, *value);
    }
  if (is_undecided (reader->params, censoring, *value))
    return UNDECIDED;
  if (censoring == QD_ABOVE_LIMIT && *value == reader->params->indicator)
    *value = nextafter (*value, INFINITY);
  tally->above_range += censoring == QD_ABOVE_LIMIT;
  if (censoring == QD_BELOW_LIMIT)
    {
      tally->non_detects++;
      if (reader->params->non_detects == QD_NON_DETECTS_SKIP)
        return SKIPPED_NON_DETECT;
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
  if (!isnan (reader->params->indicator))
    reader->record.undecided = qd_sample_reader_list_lines (reader, fates, UNDECIDED).count;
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

static void
drop_undecided (QdSampleReader *reader)
{
  g_autofree guint8 *is_dropped = g_new (guint8, reader->n);
  guint n = 0;

  for (guint i = 0; i < reader->n; i++)
    n += is_dropped[i] = lacks_limit (reader->rows[i]);
  reader->record.undecided += n;
  reader->record.non_detects -= n;
  qd_sample_reader_drop (reader, is_dropped);
}

/* A plain “ND” has the limit that all the other non-detects state, unless the user gives one. */
static gboolean
fill_in_limits (const Scan *scan, GError **error)
{
  QdSampleReader *reader = scan->reader;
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
  if (is_undecided (reader->params, QD_BELOW_LIMIT, limit))
    drop_undecided (reader);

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

  if (reader->record.undecided > 0)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("Every value is a limit that tells nothing about that of the indicator."));
  if (reader->record.non_detects > 0)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("Every value is a non-detect, and those are skipped."));
  for (QdExtraColumn extra = 0; extra < QD_N_EXTRAS; extra++)
    if (reader->extras[extra] != NULL
        && !qd_column_holds_numbers (reader->table, reader->extra_columns[extra]))
      {
        g_autofree char *key = qd_column_get_key (reader->table, reader->extra_columns[extra]);

        return qd_fail (error, QD_ERROR_INPUT, _ ("The column “%s” holds no numbers."), key);
      }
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

/* As in “m,m,mg/kg” under the header. */
static gboolean
starts_with_units (const QdSampleReader *reader)
{
  const char *unit = qd_table_get_text (reader->table, 0, reader->columns[QD_ROLE_X]);

  return qd_text_is_one_of (unit, "m (m) [m] km ft metres meters feet deg degrees degrees_east °");
}

/* A list of places must keep all its rows. */
static gboolean
check_places (const Scan *scan, GError **error)
{
  const guint n_units = scan->reader->n > 0 && starts_with_units (scan->reader);
  const QdLineList *lines = scan->unreadable.count > n_units ? &scan->unreadable : &scan->missing;

  return lines->count == 0
         || qd_fail (error, QD_ERROR_INPUT,
                     scan->has_extras ? qd_ngettext (
                         "Line %s lacks a number for its place or its drift.",
                         "Lines %s lack a number for their place or their drift.", lines->count)
                                      : qd_ngettext ("Line %s has no place.",
                                                     "Lines %s have no place.", lines->count),
                     lines->text);
}

gboolean
qd_sample_reader_read_rows (QdSampleReader *reader, GError **error)
{
  const QdTable *table = reader->table;
  const guint n_rows = qd_table_get_n_rows (table);
  g_autoptr (GArray) codes = g_array_new (FALSE, FALSE, sizeof (double));
  const int value = reader->columns[QD_ROLE_VALUE];
  Scan scan = {
    reader, value >= 0 ? qd_result_columns_find (table, value) : (QdResultColumns){ -1 }, codes,
    qd_columns_have_hemispheres (table, reader->columns[QD_ROLE_X], reader->columns[QD_ROLE_Y])
  };
  g_autofree guint8 *fates = NULL;

  if (!parse_codes (reader->params, codes, error) || !check_decimal_marks (reader, error)
      || (reader->rows = qd_try_alloc_unfilled (n_rows, sizeof (QdSampleRow), error)) == NULL
      || (reader->sources = qd_try_alloc_unfilled (n_rows, sizeof (guint), error)) == NULL
      || (fates = qd_try_alloc_unfilled (n_rows, 1, error)) == NULL)
    return FALSE;

  for (QdExtraColumn extra = 0; extra < QD_N_EXTRAS; extra++)
    if (reader->extra_columns[extra] >= 0)
      {
        if ((reader->extras[extra] = qd_try_alloc_unfilled (n_rows, sizeof (double), error))
            == NULL)
          return FALSE;
        scan.has_extras = TRUE;
      }

  scan.results.has_negative_limits = reader->params->negative_limits;
  reader->n = n_rows;
  read_all_rows (&scan, fates);
  qd_sample_reader_turn_depths (reader);
  if (value < 0)
    return check_places (&scan, error);
  if (reader->n > 0 && (!check_texts (&scan, error) || !fill_in_limits (&scan, error)))
    return FALSE;
  if (reader->n == 0)
    return fail_without_rows (&scan, error);

  reader->record.non_detect_rule = reader->params->non_detects;
  reader->record.unusable = scan.missing.count + scan.unreadable.count;
  report_skipped (&scan);
  return TRUE;
}

/* Finds the columns of x, y and the value, or asks for them. */

#include "qd-column-contents.h"
#include "qd-coordinate-cells.h"
#include "qd-sample-reader.h"

#define N_NAMINGS 3
#define MAX_OFFERED_COLUMNS 200

/* Fewer values could rise one by one by chance. */
#define MIN_COUNTED_ROWS 8

/* Words that leave the meaning of a name such as “elevation” unchanged, or that make up labels. */
#define PLAIN_WORDS                                                                                \
  (1U << QD_NAME_LENGTH_UNIT | 1U << QD_NAME_LABEL | 1U << QD_NAME_STATION | 1U << QD_NAME_HOLE    \
   | 1U << QD_NAME_TIME)

#define PLACE_WORDS ((2U << QD_NAME_NORTHING) - 1)

/* The names of x. Those of y follow each in QdNameKind. */
static const QdNameKind plain_first[] = { QD_NAME_X, QD_NAME_LONGITUDE, QD_NAME_EASTING },
                        degrees_first[] = { QD_NAME_LONGITUDE, QD_NAME_X, QD_NAME_EASTING },
                        metres_first[] = { QD_NAME_X, QD_NAME_EASTING, QD_NAME_LONGITUDE };

/* From the surest names to the vaguest. A table may give each place in two systems, and then the
 * one that the user named comes first. */
static const QdNameKind *
rank_names (const QdSampleReader *reader)
{
  const QdSampleParams *params = reader->params;

  if (params->lonlat || params->planar)
    return params->lonlat ? degrees_first : metres_first;
  if (reader->crs == NULL || (reader->gis != NULL && reader->gis->has_geometry))
    return plain_first;
  return reader->crs->is_lonlat ? degrees_first : metres_first;
}

/* R names a first column of row numbers X. They have gaps once rows were dropped. */
static gboolean
starts_with_row_numbers (const QdTable *table)
{
  return qd_table_get_n_columns (table) > QD_N_ROLES
         && (qd_column_counts_rows (table, 0)
             || (g_strcmp0 (qd_table_get_name (table, 0), "X") == 0
                 && qd_table_find_column (table, "x") > 0));
}

/* A name with nothing else in it comes first: Y before Y_ppm. */
static int
find_named (const QdSampleReader *reader, QdNameKind kind)
{
  const guint n = qd_table_get_n_columns (reader->table);
  int first = -1;

  for (guint column = 0; column < n; column++)
    if (!qd_sample_reader_uses_column (reader, column)
        && qd_column_is_named (reader->table, column, kind)
        && (column > 0 || !starts_with_row_numbers (reader->table)))
      {
        if (qd_column_is_wholly_named (reader->table, column, PLAIN_WORDS | PLACE_WORDS))
          return column;
        first = first < 0 ? (int) column : first;
      }
  return first;
}

/* Names that make a pair come first: beside an easting and a northing, Y is yttrium. */
static int
find_by_name (const QdSampleReader *reader, QdColumnRole axis)
{
  const QdNameKind *ranking = rank_names (reader);
  const QdColumnRole other = axis == QD_ROLE_X ? QD_ROLE_Y : QD_ROLE_X;
  const int partner = reader->columns[other];
  int single = -1;

  for (guint i = 0; i < N_NAMINGS; i++)
    {
      const int column = find_named (reader, ranking[i] + axis);

      if (column >= 0
          && (partner >= 0 ? qd_column_is_named (reader->table, partner, ranking[i] + other)
                           : find_named (reader, ranking[i] + other) >= 0))
        return column;
      single = single < 0 ? column : single;
    }
  for (guint i = 0; i < N_NAMINGS && single < 0 && !qd_sample_reader_uses_column (reader, 0); i++)
    if (qd_column_is_named (reader->table, 0, ranking[i] + axis))
      return 0;
  return single;
}

/* Takes the two columns as x and y, if both exist and are free. */
static gboolean
take_axes (QdSampleReader *reader, int x, int y)
{
  if (x < 0 || y < 0 || qd_sample_reader_uses_column (reader, x)
      || qd_sample_reader_uses_column (reader, y))
    return FALSE;
  reader->columns[QD_ROLE_X] = x;
  reader->columns[QD_ROLE_Y] = y;
  return TRUE;
}

static int
find_by_form (const QdSampleReader *reader, QdCoordinateForm form)
{
  for (guint column = 0; column < qd_table_get_n_columns (reader->table); column++)
    if (!qd_sample_reader_uses_column (reader, column)
        && qd_column_get_form (reader->table, column) == form)
      return column;
  return -1;
}

/* A column of points that is named for one axis serves the other too, unless that has its own. */
static gboolean
share_points (const QdTable *table, int columns[QD_N_ROLES])
{
  const int named = MAX (columns[QD_ROLE_X], columns[QD_ROLE_Y]);

  if (named < 0 || qd_column_get_form (table, named) != QD_FORM_POINTS)
    return FALSE;
  for (QdColumnRole role = QD_ROLE_X; role <= QD_ROLE_Y; role++)
    if (columns[role] < 0)
      columns[role] = named;
  return TRUE;
}

/* Hemispheres tell the axes apart better than names or positions do. */
static void
order_by_hemispheres (const QdTable *table, int columns[QD_N_ROLES])
{
  const int first = columns[QD_ROLE_X], second = columns[QD_ROLE_Y];

  if ((qd_column_get_form (table, first) == QD_FORM_LATITUDES
       && qd_column_get_form (table, second) == QD_FORM_LONGITUDES)
      || qd_columns_have_hemispheres (table, second, first))
    {
      columns[QD_ROLE_X] = second;
      columns[QD_ROLE_Y] = first;
    }
}

/* The first free column of numbers. A label will do only if nothing else does, or if there is
 * no column to spare, as in line, station, reading. */
static int
find_by_position (const QdSampleReader *reader)
{
  const QdTable *table = reader->table;
  const guint n = qd_table_get_n_columns (table),
              start = MAX (reader->columns[QD_ROLE_X], reader->columns[QD_ROLE_Y]) + 1;
  const gboolean has_spare = qd_columns_count_numeric (table) > QD_N_ROLES;
  int label = -1;

  for (guint i = 0; i < n; i++)
    {
      const guint column = (start + i) % n;

      if (qd_sample_reader_uses_column (reader, column) || !qd_column_holds_numbers (table, column))
        continue;
      if (!qd_column_is_label (table, column)
          || (!has_spare && !qd_column_counts_rows (table, column)))
        return column;
      if (label < 0)
        label = column;
    }
  return label;
}

static gboolean
fail_for_columns (GError **error)
{
  return qd_fail (error, QD_ERROR_INPUT,
                  _ ("Kriging needs a table with three columns of numbers: x, y and a value."));
}

static void
offer_axes (const char *label, guint x, guint y, GError **error)
{
  g_autofree char *first = g_strdup_printf ("%u", x + 1), *second = g_strdup_printf ("%u", y + 1);

  qd_offer (error, label, "x", first, "y", second, NULL);
}

static gboolean
is_utm (double easting, double northing)
{
  return easting > 1.6e5 && easting < 8.4e5 && northing > 1e6 && northing < 1e7;
}

/* Without names, x comes first. But a surveyor's point file (number, two coordinates, height and
 * description) more often starts with the northing, and many lists start with the latitude. */
static gboolean
order_by_numbers (QdSampleReader *reader, GError **error)
{
  const QdTable *table = reader->table;
  const int first = reader->columns[QD_ROLE_X], second = reader->columns[QD_ROLE_Y];
  const gboolean is_numbered =
      first == 1 && qd_table_get_name (table, 0) == NULL && qd_column_counts_rows (table, 0);
  gboolean may_be_reversed = !reader->params->planar;
  double a, b;

  if (qd_table_get_number (table, 0, first, &a) != QD_CELL_NUMBER
      || qd_table_get_number (table, 0, second, &b) != QD_CELL_NUMBER || is_utm (a, b))
    return TRUE;
  if (is_numbered && is_utm (b, a))
    {
      reader->columns[QD_ROLE_X] = second;
      reader->columns[QD_ROLE_Y] = first;
      return TRUE;
    }

  for (guint row = 0; row < MIN (qd_table_get_n_rows (table), QD_SAMPLED_ROWS); row++)
    if (qd_table_get_number (table, row, first, &a) == QD_CELL_NUMBER
        && qd_table_get_number (table, row, second, &b) == QD_CELL_NUMBER)
      may_be_reversed &= fabs (a) <= 90 && fabs (b) > 60 && fabs (b) <= 180 && (b < 0 || b > 90);
  if (!(may_be_reversed && qd_column_survey (table, second).has_fractions)
      && !(is_numbered && qd_table_get_n_columns (table) == 5
           && !qd_column_holds_numbers (table, 4)))
    return TRUE;

  (void) qd_ask (error, _ ("Nothing says which of columns %d and %d runs east, and which north."),
                 first + 1, second + 1);
  offer_axes (_ ("The northing or latitude comes first"), second, first, error);
  offer_axes (_ ("The easting or longitude comes first"), first, second, error);
  return FALSE;
}

static gboolean
choose_axes (QdSampleReader *reader, GError **error)
{
  const QdTable *table = reader->table;
  int *columns = reader->columns;
  gboolean has_neither;

  /* Statisticians write x1, x2 and y, where y is the value. */
  if (columns[QD_ROLE_X] < 0 && columns[QD_ROLE_Y] < 0 && find_by_name (reader, QD_ROLE_X) < 0
      && qd_table_find_column (table, "y1") < 0)
    take_axes (reader, qd_table_find_column (table, "x1"), qd_table_find_column (table, "x2"));
  for (QdColumnRole axis = QD_ROLE_X; axis <= QD_ROLE_Y; axis++)
    if (columns[axis] < 0)
      columns[axis] = find_by_name (reader, axis);
  /* A column of points; else the E and N of surveyors, which could be anything alone; else angles.
   */
  if (columns[QD_ROLE_X] < 0 && columns[QD_ROLE_Y] < 0)
    {
      columns[QD_ROLE_X] = columns[QD_ROLE_Y] = find_by_form (reader, QD_FORM_POINTS);
      if (columns[QD_ROLE_X] < 0
          && !take_axes (reader, qd_table_find_column (table, "E"),
                         qd_table_find_column (table, "N")))
        take_axes (reader, find_by_form (reader, QD_FORM_LONGITUDES),
                   find_by_form (reader, QD_FORM_LATITUDES));
    }

  has_neither = columns[QD_ROLE_X] < 0 && columns[QD_ROLE_Y] < 0;
  for (QdColumnRole axis = QD_ROLE_X; axis <= QD_ROLE_Y; axis++)
    if (columns[axis] < 0)
      {
        reader->record.has_guessed_axes = TRUE;
        if ((columns[axis] = find_by_position (reader)) < 0)
          return fail_for_columns (error);
      }

  if (reader->params->x == NULL && reader->params->y == NULL)
    order_by_hemispheres (table, columns);
  return !has_neither || order_by_numbers (reader, error);
}

/* Whether many rows have the place of an earlier one, as down a drill hole. */
static gboolean
repeats_places (const QdSampleReader *reader)
{
  const guint n = MIN (qd_table_get_n_rows (reader->table), 10 * QD_SAMPLED_ROWS);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint row = 0; row < n; row++)
    g_hash_table_add (
        seen, g_strjoin ("\n", qd_table_get_text (reader->table, row, reader->columns[QD_ROLE_X]),
                         qd_table_get_text (reader->table, row, reader->columns[QD_ROLE_Y]), NULL));
  return 4 * g_hash_table_size (seen) < 3 * n;
}

/* How likely a column is to be the one to map, from the most likely to the least. */
typedef enum
{
  NAMED_VALUE,
  MEASUREMENT,
  SIDE_MEASUREMENT, /* such as a pH or a water level */
  SITE_LEVEL,       /* a plain elevation or depth */
  QUALITY,
  LIKELY_LABEL, /* or the same throughout */
  COORDINATE,
  LABEL,
  N_RANKS,
} Rank;

/* A column that is the same throughout, or counts the rows. */
static gboolean
is_uninformative (const QdTable *table, guint column)
{
  return (qd_column_is_constant (table, column)
          && !qd_column_survey (table, column).has_non_detects)
         || (qd_table_get_n_rows (table) >= MIN_COUNTED_ROWS
             && qd_column_counts_rows (table, column));
}

/* As in x, y, z, grade. */
static gboolean
is_third_axis (const QdSampleReader *reader, guint column)
{
  const guint next = column + 1;

  return qd_column_is_named (reader->table, column, QD_NAME_Z)
         && (int) column == MAX (reader->columns[QD_ROLE_X], reader->columns[QD_ROLE_Y]) + 1
         && next < qd_table_get_n_columns (reader->table)
         && qd_column_holds_results (reader->table, next)
         && !qd_column_is_label (reader->table, next) && !is_uninformative (reader->table, next)
         && !qd_column_is_named (reader->table, next, QD_NAME_SIDE_MEASURE)
         && !qd_column_is_named (reader->table, next, QD_NAME_QUALITY)
         && !qd_column_is_named (reader->table, next, QD_NAME_LEVEL);
}

static Rank
rank_column (const QdSampleReader *reader, guint column)
{
  const QdTable *table = reader->table;
  const gboolean is_level = qd_column_is_named (table, column, QD_NAME_LEVEL);

  if (qd_column_is_named (table, column, QD_NAME_LIMIT) && !is_level)
    return COORDINATE;
  if (qd_column_is_label (table, column))
    return qd_column_is_wholly_named (table, column, PLAIN_WORDS | PLACE_WORDS)
                   || qd_column_counts_rows (table, column)
               ? LABEL
               : LIKELY_LABEL;
  if (is_level
      && (is_third_axis (reader, column) || qd_column_is_constant (table, column)
          || repeats_places (reader)))
    return COORDINATE;
  if (is_level
      && qd_column_is_wholly_named (table, column,
                                    PLAIN_WORDS | 1U << QD_NAME_GROUND | 1U << QD_NAME_DEPTH))
    return SITE_LEVEL;
  if (qd_column_is_named (table, column, QD_NAME_QUALITY))
    return QUALITY;
  if (is_level || qd_column_is_named (table, column, QD_NAME_SIDE_MEASURE))
    return SIDE_MEASUREMENT;
  /* Not a “p value” or a “guideline value”. */
  if (qd_column_is_first_named (table, column, QD_NAME_VALUE))
    return NAMED_VALUE;
  return is_uninformative (table, column) ? LIKELY_LABEL : MEASUREMENT;
}

static gboolean
lists_stations (const QdTable *table)
{
  for (guint column = 0; column < qd_table_get_n_columns (table); column++)
    if (qd_column_is_named (table, column, QD_NAME_STATION)
        || qd_column_is_named (table, column, QD_NAME_HOLE))
      return TRUE;
  return qd_table_find_column (table, "name") >= 0;
}

static gboolean
ask_for_value (const QdTable *table, const GArray *choices, GError **error)
{
  g_autofree char *first = qd_column_get_key (table, g_array_index (choices, guint, 0));
  g_autofree char *second = qd_column_get_key (table, g_array_index (choices, guint, 1));

  (void) qd_ask (
      error,
      _ ("The table has %u columns of values, such as “%s” and “%s”. Which one is to be mapped?"),
      choices->len, first, second);
  for (guint i = 0; i < MIN (choices->len, MAX_OFFERED_COLUMNS); i++)
    {
      const guint column = g_array_index (choices, guint, i);
      g_autofree char *key = qd_column_get_key (table, column);
      g_autofree char *numbered = g_strdup_printf (_ ("Column %u"), column + 1);

      qd_offer (error, qd_table_get_name (table, column) != NULL ? key : numbered, "value", key,
                NULL);
    }
  return FALSE;
}

/* The search starts after the columns of x and y, and wraps round. */
static gboolean
choose_value (QdSampleReader *reader, GError **error)
{
  const QdTable *table = reader->table;
  int *columns = reader->columns;
  const guint n = qd_table_get_n_columns (table),
              start = MAX (columns[QD_ROLE_X], columns[QD_ROLE_Y]) + 1;
  g_autoptr (GArray) choices = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autofree Rank *ranks = g_new (Rank, n);
  Rank best = N_RANKS;
  guint n_best = 0;
  gboolean has_stations, is_first = TRUE;
  double number;

  for (guint i = 0; i < n; i++)
    {
      const guint column = (start + i) % n;

      ranks[i] =
          qd_sample_reader_uses_column (reader, column) || !qd_column_holds_results (table, column)
              ? N_RANKS
              : rank_column (reader, column);
      best = MIN (best, ranks[i]);
    }
  if (best == N_RANKS)
    return fail_for_columns (error);

  /* In a list of stations or wells, an elevation or a depth describes the station. */
  has_stations = best <= MEASUREMENT && lists_stations (table);
  for (guint i = 0; i < n; i++)
    {
      const guint column = (start + i) % n;

      if (ranks[i] == best && n_best++ == 0)
        columns[QD_ROLE_VALUE] = column;
      if (ranks[i] > (best <= MEASUREMENT ? QUALITY : LIKELY_LABEL))
        continue;
      g_array_append_val (choices, column);
      is_first &= n_best > 0 || (ranks[i] == SITE_LEVEL && has_stations);
      /* An elevation may as well describe the place at which “pm10_day” was measured. */
      is_first &=
          best != SITE_LEVEL || ranks[i] != LIKELY_LABEL || is_uninformative (table, column);
    }

  /* A map of the rows' numbers means nothing, nor does a volume of the holes'. */
  if (best == LABEL
      && (qd_column_is_named (table, columns[QD_ROLE_VALUE], QD_NAME_LABEL)
          || (reader->params->z != NULL
              && qd_column_is_named (table, columns[QD_ROLE_VALUE], QD_NAME_HOLE)))
      && (columns[QD_ROLE_VALUE] < (int) start
          || qd_column_counts_rows (table, columns[QD_ROLE_VALUE])))
    return fail_for_columns (error);
  /* If the coordinates are missing, reading the rows gives the more useful error. */
  if (choices->len < 2
      || (!qd_column_holds_numbers (table, columns[QD_ROLE_X])
          && qd_table_get_number (table, 0, columns[QD_ROLE_X], &number) == QD_CELL_MISSING))
    return TRUE;
  return (n_best == 1
          && (best == NAMED_VALUE || is_first
              || qd_column_survey (table, columns[QD_ROLE_VALUE]).has_non_detects))
         || ask_for_value (table, choices, error);
}

/* A last column of numbers without a name may mean that all the names belong one further on. */
static gboolean
check_header (const QdSampleReader *reader, GError **error)
{
  const QdTable *table = reader->table;
  const int *columns = reader->columns;
  const guint last = qd_table_get_n_columns (table) - 1;

  if (g_strcmp0 (qd_table_get_name (table, last), "") != 0 || !qd_column_holds_numbers (table, last)
      || (reader->params->x != NULL && reader->params->y != NULL)
      || MAX (columns[QD_ROLE_X], columns[QD_ROLE_Y]) == (int) last)
    return TRUE;

  (void) qd_ask (
      error, _ ("The header has fewer names than the rows have cells. Which columns are x and y?"));
  offer_axes (_ ("The names belong to the first columns"), columns[QD_ROLE_X], columns[QD_ROLE_Y],
              error);
  offer_axes (_ ("The first column has no name"), columns[QD_ROLE_X] + 1, columns[QD_ROLE_Y] + 1,
              error);
  return FALSE;
}

static gboolean
find_given (const QdSampleReader *reader, const char *name, int *column, GError **error)
{
  return name == NULL || (*column = qd_column_find (reader->table, name, error)) >= 0;
}

gboolean
qd_sample_reader_choose_axes (QdSampleReader *reader, GError **error)
{
  const int z = reader->extra_columns[QD_EXTRA_Z];
  int *columns = reader->columns;

  if (!find_given (reader, reader->params->x, &columns[QD_ROLE_X], error)
      || !find_given (reader, reader->params->y, &columns[QD_ROLE_Y], error))
    return FALSE;
  if (z >= 0 && columns[QD_ROLE_X] < 0 && qd_column_get_form (reader->table, z) == QD_FORM_POINTS)
    columns[QD_ROLE_X] = z;
  if (!share_points (reader->table, columns) && columns[QD_ROLE_X] >= 0
      && columns[QD_ROLE_X] == columns[QD_ROLE_Y])
    return qd_fail (error, QD_ERROR_USAGE, _ ("One column cannot be both x and y."));
  return choose_axes (reader, error) && check_header (reader, error);
}

/* A drift may follow a coordinate, so it is chosen after those. */
gboolean
qd_sample_reader_choose_columns (QdSampleReader *reader, GError **error)
{
  const QdSampleParams *params = reader->params;
  int *columns = reader->columns, *extras = reader->extra_columns;

  if (!find_given (reader, params->value, &columns[QD_ROLE_VALUE], error)
      || !find_given (reader, params->z, &extras[QD_EXTRA_Z], error)
      || !find_given (reader, params->error_column, &extras[QD_EXTRA_ERROR], error)
      || !qd_sample_reader_choose_axes (reader, error)
      || !qd_sample_reader_choose_drift (reader, error))
    return FALSE;
  /* A column of points has all three. */
  if ((extras[QD_EXTRA_Z] == columns[QD_ROLE_X]) != (extras[QD_EXTRA_Z] == columns[QD_ROLE_Y]))
    return qd_fail (error, QD_ERROR_USAGE, _ ("z needs another column than those of x and y."));
  if (columns[QD_ROLE_VALUE] < 0)
    return choose_value (reader, error);

  for (QdExtraColumn extra = 0; extra < QD_N_EXTRAS; extra++)
    if (extras[extra] == columns[QD_ROLE_VALUE])
      return qd_fail (error, QD_ERROR_USAGE,
                      _ ("The column of values cannot also be z, the error or the drift."));
  return TRUE;
}

/* Guesses what the columns of a table mean. */

#include "qd-samples-private.h"
#include "qd-text.h"

#define LONGITUDES                                                                                 \
  "lon long lng longitude longitud longitudine decimallongitude geolaenge geolänge längengrad laengengrad долгота 经度 經度 経度"
#define LATITUDES                                                                                  \
  "lat latitude latitud latitudine decimallatitude geobreite breitengrad широта 纬度 緯度"
#define EASTINGS "easting eastings east utme utmx rechtswert"
#define NORTHINGS "northing northings north utmn utmy hochwert"
#define LENGTHS "m km ft feet metres meters utm"
#define LABELS                                                                                     \
  "id fid objectid no nr number index row point station site code year month day date time 站号 编号"

/* Shorter words turn up by chance inside a name such as "LongTermMean". */
#define MIN_INNER_WORD 7

enum
{
  NAMES_PLAIN,
  NAMES_DEGREES,
  NAMES_METRES,
  N_NAME_KINDS,
};

static const char *const role_names[QD_N_ROLES][N_NAME_KINDS] = {
  { "x xcoord xloc", LONGITUDES, EASTINGS },
  { "y ycoord yloc", LATITUDES, NORTHINGS },
  { "value values val", "", "" },
};

static gboolean
is_one_of (const char *start, gssize length, const char *words)
{
  g_autofree char *word = g_utf8_strdown (start, length);

  return *word != '\0' && qd_text_is_one_of (word, words);
}

/* Whether a name such as "LatitudeMeasure" has one of @words in it. */
static gboolean
has_inner_word (const char *name, const char *words)
{
  for (const char *start = name, *end = name + 1; end[-1] != '\0'; end++)
    if (*end == '\0' || (g_ascii_isupper (*end) && g_ascii_islower (end[-1])))
      {
        if (end - start >= MIN_INNER_WORD && is_one_of (start, end - start, words))
          return TRUE;
        start = end;
      }
  return FALSE;
}

/* Whether the name of @column, such as "Lon (deg)" or "utm_x", has one of @words in it. */
static gboolean
is_named (const QdTable *table, guint column, const char *words)
{
  const char *name = qd_table_get_name (table, column);
  g_auto (GStrv) parts = g_strsplit_set (name != NULL ? name : "", " _-.,:/()[]", -1);

  for (char **part = parts; *part != NULL; part++)
    if (is_one_of (*part, -1, words) || has_inner_word (*part, words))
      return TRUE;
  return FALSE;
}

static gboolean
holds_numbers (const QdTable *table, guint column)
{
  const guint n_rows = qd_table_get_n_rows (table);
  guint counts[QD_CELL_TEXT + 1] = { 0 };
  double number;

  for (guint row = 0; row < n_rows; row += n_rows / QD_SAMPLED_ROWS + 1)
    counts[qd_table_get_number (table, row, column, &number)]++;
  return counts[QD_CELL_NUMBER] > counts[QD_CELL_TEXT];
}

guint
qd_samples_count_numeric_columns (const QdTable *table)
{
  guint count = 0;

  for (guint column = 0; column < qd_table_get_n_columns (table); column++)
    count += holds_numbers (table, column);
  return count;
}

static gboolean
is_taken (const int columns[QD_N_ROLES], int column)
{
  return columns[QD_ROLE_X] == column || columns[QD_ROLE_Y] == column
         || columns[QD_ROLE_VALUE] == column;
}

/* From the surest names to the vaguest. A table may give each place in two systems, and then the
 * one that the user named comes first. */
static const int *
rank_names (const QdKrigingParams *params, const QdCrs *crs)
{
  static const int unknown[] = { NAMES_PLAIN, NAMES_DEGREES, NAMES_METRES },
                   degrees[] = { NAMES_DEGREES, NAMES_PLAIN, NAMES_METRES },
                   metres[] = { NAMES_PLAIN, NAMES_METRES, NAMES_DEGREES };

  if (params->lonlat || params->coordinates == QD_KRIGING_LONLAT)
    return degrees;
  if (params->planar || params->coordinates != QD_PARAM_UNSET)
    return metres;
  return crs == NULL ? unknown : crs->is_lonlat ? degrees : metres;
}

static int
find_by_name (const QdTable *table, const int columns[QD_N_ROLES], QdRole role, const int *ranking)
{
  for (guint i = 0; i < N_NAME_KINDS; i++)
    for (guint column = 0; column < qd_table_get_n_columns (table); column++)
      if (!is_taken (columns, column) && is_named (table, column, role_names[role][ranking[i]])
          && (role != QD_ROLE_VALUE || holds_numbers (table, column)))
        return column;
  return -1;
}

/* Surveyors write E and N. Either alone could be anything. */
static gboolean
find_initials (const QdTable *table, int columns[QD_N_ROLES])
{
  const int east = qd_table_find_column (table, "E"), north = qd_table_find_column (table, "N");

  if (east < 0 || north < 0 || is_taken (columns, east) || is_taken (columns, north))
    return FALSE;
  columns[QD_ROLE_X] = east;
  columns[QD_ROLE_Y] = north;
  return TRUE;
}

static int
find_by_form (const QdTable *table, const int columns[QD_N_ROLES], QdPlaceForm form)
{
  for (guint column = 0; column < qd_table_get_n_columns (table); column++)
    if (!is_taken (columns, column) && qd_samples_get_place_form (table, column) == form)
      return column;
  return -1;
}

static gboolean
find_angles (const QdTable *table, int columns[QD_N_ROLES])
{
  const int x = find_by_form (table, columns, QD_PLACE_LONGITUDES);
  const int y = find_by_form (table, columns, QD_PLACE_LATITUDES);

  if (x < 0 || y < 0)
    return FALSE;
  columns[QD_ROLE_X] = x;
  columns[QD_ROLE_Y] = y;
  return TRUE;
}

/* A column of points that is named for one axis serves the other too, unless that has its own. */
static gboolean
share_points (const QdTable *table, int columns[QD_N_ROLES])
{
  const int named = MAX (columns[QD_ROLE_X], columns[QD_ROLE_Y]);

  if (named < 0 || qd_samples_get_place_form (table, named) != QD_PLACE_POINTS)
    return FALSE;
  for (QdRole role = QD_ROLE_X; role <= QD_ROLE_Y; role++)
    if (columns[role] < 0)
      columns[role] = named;
  return TRUE;
}

/* Hemispheres tell the axes apart better than names or positions do. */
static void
order_by_hemispheres (const QdTable *table, int columns[QD_N_ROLES])
{
  const int first = columns[QD_ROLE_X], second = columns[QD_ROLE_Y];

  if ((qd_samples_get_place_form (table, first) == QD_PLACE_LATITUDES
       && qd_samples_get_place_form (table, second) == QD_PLACE_LONGITUDES)
      || qd_samples_have_hemisphere_columns (table, second, first))
    {
      columns[QD_ROLE_X] = second;
      columns[QD_ROLE_Y] = first;
    }
}

/* Whether a column names the rows or gives their places a second time, and so measures nothing. */
static gboolean
is_label (const QdTable *table, guint column)
{
  const char *name = qd_table_get_name (table, column);

  return name != NULL
         && (*name == '\0' || qd_text_is_one_of (name, "x y") || g_str_has_prefix (name, "Unnamed")
             || is_named (table, column,
                          LABELS " " LONGITUDES " " LATITUDES " " EASTINGS " " NORTHINGS));
}

/* The next free column of numbers from @start on, going round. A label will do only if nothing else
 * does. */
static int
find_by_position (const QdTable *table,
                  const int columns[QD_N_ROLES],
                  guint start,
                  guint *n_choices)
{
  const guint n = qd_table_get_n_columns (table);
  int found = -1, label = -1;

  *n_choices = 0;
  for (guint i = n; i-- > 0;)
    {
      const guint column = (start + i) % n;

      if (is_taken (columns, column) || !holds_numbers (table, column))
        continue;
      if (is_label (table, column))
        label = column;
      else
        {
          found = column;
          ++*n_choices;
        }
    }
  return found >= 0 ? found : label;
}

static char *
name_column (const QdTable *table, guint column)
{
  const char *name = qd_table_get_name (table, column);
  g_autofree char *start =
      name != NULL ? g_utf8_substring (name, 0, MIN (g_utf8_strlen (name, -1), 40)) : NULL;

  return name != NULL && *name != '\0' ? g_strdup_printf (_ ("“%s”"), start)
                                       : g_strdup_printf ("%u", column + 1);
}

static char *
list_columns (const QdTable *table)
{
  GString *list = g_string_new (NULL);

  for (guint column = 0; column < MIN (qd_table_get_n_columns (table), 20); column++)
    {
      g_autofree char *name = name_column (table, column);

      g_string_append_printf (list, "%s%s", column > 0 ? ", " : "", name);
    }
  return g_string_free (list, FALSE);
}

static gboolean
has_short_header (const QdTable *table)
{
  const char *last = qd_table_get_name (table, qd_table_get_n_columns (table) - 1);

  return last != NULL && *last == '\0';
}

static void
report_guess (const QdTable *table, const int columns[QD_N_ROLES], QdJob *job)
{
  g_autofree char *x = name_column (table, columns[QD_ROLE_X]);
  g_autofree char *y = name_column (table, columns[QD_ROLE_Y]);
  g_autofree char *value = name_column (table, columns[QD_ROLE_VALUE]);

  qd_job_warn (job, _ ("Columns %s, %s and %s were taken as x, y and value."), x, y, value);
}

gboolean
qd_samples_choose_columns (const QdTable *table,
                           const QdKrigingParams *params,
                           const QdCrs *crs,
                           int columns[QD_N_ROLES],
                           QdJob *job,
                           GError **error)
{
  const char *const given[QD_N_ROLES] = { params->x, params->y, params->value };
  g_autofree char *list = list_columns (table);
  gboolean is_doubtful = FALSE;

  columns[QD_ROLE_X] = columns[QD_ROLE_Y] = columns[QD_ROLE_VALUE] = -1;
  for (QdRole role = 0; role < QD_N_ROLES; role++)
    if (given[role] != NULL && (columns[role] = qd_table_find_column (table, given[role])) < 0)
      return qd_fail (error, QD_ERROR_INPUT, _ ("There is no column “%s”. The columns are %s."),
                      given[role], list);
  if (!share_points (table, columns) && columns[QD_ROLE_X] >= 0
      && columns[QD_ROLE_X] == columns[QD_ROLE_Y])
    return qd_fail (error, QD_ERROR_USAGE, _ ("One column cannot be both x and y."));

  for (QdRole role = 0; role < QD_N_ROLES; role++)
    if (columns[role] < 0)
      columns[role] = find_by_name (table, columns, role, rank_names (params, crs));
  if (columns[QD_ROLE_X] < 0 && columns[QD_ROLE_Y] < 0)
    {
      columns[QD_ROLE_X] = columns[QD_ROLE_Y] = find_by_form (table, columns, QD_PLACE_POINTS);
      if (columns[QD_ROLE_X] < 0)
        is_doubtful = find_initials (table, columns) || find_angles (table, columns);
    }

  for (QdRole role = 0; role < QD_N_ROLES; role++)
    {
      guint n_choices;

      if (columns[role] >= 0)
        continue;
      columns[role] = find_by_position (
          table, columns, MAX (columns[QD_ROLE_X], columns[QD_ROLE_Y]) + 1, &n_choices);
      if (columns[role] < 0)
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("Kriging needs a table with three columns of numbers: x, y and a value."));
      is_doubtful |= role != QD_ROLE_VALUE || n_choices != 1;
    }

  if (params->x == NULL && params->y == NULL)
    order_by_hemispheres (table, columns);
  if (has_short_header (table))
    qd_job_warn (
        job,
        _ ("The header has fewer names than the rows have cells. Its names were given to the first columns."));
  if (is_doubtful)
    report_guess (table, columns, job);
  return TRUE;
}

/* A local grid starts at or around zero. */
static gboolean
starts_at_origin (double low, double high)
{
  return low < 0.25 * (high - low) && high > -0.25 * (high - low);
}

gboolean
qd_samples_look_geographic (const QdTable *table,
                            const int columns[QD_N_ROLES],
                            const double (*rows)[QD_N_ROLES],
                            guint n)
{
  QdExtent box = { INFINITY, INFINITY, -INFINITY, -INFINITY };
  gboolean has_fractions = FALSE;

  if (is_named (table, columns[QD_ROLE_X], LONGITUDES)
      && is_named (table, columns[QD_ROLE_Y], LATITUDES))
    return TRUE;
  if (is_named (table, columns[QD_ROLE_X], EASTINGS " " LENGTHS))
    return FALSE;

  for (guint i = 0; i < n; i++)
    {
      const double x = rows[i][QD_ROLE_X], y = rows[i][QD_ROLE_Y];

      box = (QdExtent){ MIN (box.x_min, x), MIN (box.y_min, y), MAX (box.x_max, x),
                        MAX (box.y_max, y) };
      has_fractions |= x != floor (x) || y != floor (y);
    }

  if (!has_fractions || box.x_min < -180 || box.x_max > 360 || box.y_min < -90 || box.y_max > 90)
    return FALSE;
  if (qd_extent_width (&box) > 270 && box.y_min < -10)
    return TRUE;
  if (MAX (MAX (-box.x_min, box.x_max), MAX (-box.y_min, box.y_max)) < 15)
    return FALSE;
  return !starts_at_origin (box.x_min, box.x_max) || !starts_at_origin (box.y_min, box.y_max);
}

#include "qd-release-table.h"

#include "qd-column-names.h"
#include "qd-coordinate-cells.h"
#include "qd-date-cells.h"
#include "qd-file.h"
#include "qd-gis.h"
#include "qd-text.h"

#define SNIFFED_BYTES 4096

#define DATE "^(\\d{4}([-/]\\d\\d?){2}|(\\d\\d?[-/.]){2}\\d{4})([ T]|$)"
#define TIME_OF_DAY "^\\d\\d?(:\\d\\d){1,2}Z?$"

static gboolean
holds_axis (const QdTable *table, guint column, int axis, gboolean by_name)
{
  const QdCoordinateForm form = qd_column_get_form (table, column);

  if (by_name)
    return qd_column_is_named (table, column, QD_NAME_LONGITUDE + axis);
  return form == QD_FORM_POINTS || (int) form == QD_FORM_LONGITUDES + axis
         || qd_column_is_named (table, column, QD_NAME_X + axis)
         || qd_column_is_named (table, column, QD_NAME_EASTING + axis);
}

/* The one column for @axis, 0 being x. Without a header, plain numbers are taken in order. */
static int
find_axis (const QdTable *table, int axis)
{
  const guint n_columns = qd_table_get_n_columns (table);
  int found = -1, n = 0;
  double number;

  for (int by_name = TRUE; by_name >= FALSE && n == 0; by_name--)
    for (guint column = 0; column < n_columns; column++)
      if (holds_axis (table, column, axis, by_name))
        found = n++ == 0 ? (int) column : -1;
  if (n > 0 || qd_table_get_name (table, 0) != NULL)
    return found;

  for (guint column = 0; column < n_columns; column++)
    if (qd_table_get_number (table, 0, column, &number) == QD_CELL_NUMBER && n++ == axis)
      found = column;
  return n == 2 ? found : -1;
}

/* The column that names the releases, or -1. */
static int
find_names (const QdTable *table)
{
  int found = -1;

  for (guint column = 0; column < qd_table_get_n_columns (table); column++)
    if (qd_column_is_named (table, column, QD_NAME_IDENTIFIER))
      return column;
    else if (found < 0 && qd_column_is_named (table, column, QD_NAME_STATION))
      found = column;
  return found;
}

/* The cells of all its columns of time, such as a date and a time of day. */
static char *
read_time (const QdTable *table, const GArray *columns, guint row)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < columns->len; i++)
    g_string_append_printf (text, "%s ",
                            qd_table_get_text (table, row, g_array_index (columns, guint, i)));
  return g_strstrip (g_string_free (text, FALSE));
}

/* The time is in the columns that hold a date or a part of one. A name alone does not decide:
 * "event" may be a label, and "start" a date. */
static gboolean
find_time (const QdTable *table, char **time, GError **error)
{
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autofree char *first = NULL, *day_first = NULL, *month_first = NULL;

  for (guint column = 0; column < qd_table_get_n_columns (table); column++)
    {
      const char *text = qd_table_get_text (table, 0, column);

      if (qd_column_is_named (table, column, QD_NAME_TIME)
              ? *text == '\0' || strpbrk (text, G_CSET_DIGITS) != NULL
              : g_regex_match_simple (columns->len == 0 ? DATE : TIME_OF_DAY, text, 0, 0))
        g_array_append_val (columns, column);
    }

  first = read_time (table, columns, 0);
  for (guint row = 1; row < qd_table_get_n_rows (table); row++)
    {
      g_autofree char *other = read_time (table, columns, row);

      if (!g_str_equal (first, other))
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("All particles start at once, but line %u has the time “%s” and line %u has “%s”. Make a table for each time."),
            qd_table_get_line (table, 0), first, qd_table_get_line (table, row), other);
    }
  if (*first == '\0')
    return TRUE;

  day_first = qd_date_to_iso (first, FALSE);
  month_first = qd_date_to_iso (first, TRUE);
  if (day_first != NULL && month_first != NULL ? !g_str_equal (day_first, month_first)
                                               : day_first == month_first)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("The time “%s” is not clearly a date. Write it as 2002-03-31 18:00."),
                    first);
  *time = g_strdup (day_first != NULL ? day_first : month_first);
  return TRUE;
}

static gboolean
read_points (const QdTable *table, gboolean has_geometry, GArray *points, GError **error)
{
  const int columns[] = { has_geometry ? 0 : find_axis (table, 0),
                          has_geometry ? 1 : find_axis (table, 1) };
  const int names = find_names (table);
  gboolean has_hemispheres;

  if (columns[0] < 0 || columns[1] < 0)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("A table of releases needs one column named “lon” and one named “lat”, or “x” and “y”."));

  has_hemispheres = qd_columns_have_hemispheres (table, columns[0], columns[1]);
  for (guint row = 0; row < qd_table_get_n_rows (table); row++)
    {
      const char *name = names >= 0 ? qd_table_get_text (table, row, names) : "";
      double numbers[2];
      QdAngleKind angle;

      for (int axis = 0; axis < 2; axis++)
        if (qd_table_row_overflows (table, row)
            || qd_cell_read_coordinate (table, row, columns[axis], axis, &numbers[axis], &angle)
                   != QD_CELL_NUMBER)
          return qd_fail (error, QD_ERROR_INPUT, _ ("Line %u holds no place to release at."),
                          qd_table_get_line (table, row));
        else if (has_hemispheres
                 && qd_text_is_one_of (qd_table_get_text (table, row, columns[axis] + 1), "w s"))
          numbers[axis] = -fabs (numbers[axis]);
      g_array_append_val (points, ((QdReleasePoint){ { numbers[0], numbers[1] },
                                                     *name != '\0' ? g_strdup (name) : NULL,
                                                     qd_table_get_line (table, row) }));
    }
  return TRUE;
}

/* ERDDAP and spreadsheets put units under the header. */
static void
drop_units (QdTable *table)
{
  const int column = find_axis (table, 0);
  g_autofree guint8 *is_kept =
      memset (g_malloc (qd_table_get_n_rows (table)), 1, qd_table_get_n_rows (table));

  is_kept[0] = column < 0 || qd_table_get_n_rows (table) == 1
               || !g_regex_match_simple ("^\\W*(deg|decimal|°|m\\b)",
                                         qd_table_get_text (table, 0, column), G_REGEX_CASELESS, 0);
  qd_table_keep_rows (table, is_kept);
}

gboolean
qd_release_table_read (const char *path,
                       const char *encoding,
                       gboolean is_flat,
                       GArray *points,
                       char **time,
                       QdJob *job,
                       GError **error)
{
  const guint first = points->len;
  g_autoptr (GBytes) bytes = qd_file_read (path, error);
  g_autoptr (QdGisTable) gis = NULL;
  g_autoptr (QdTable) table = NULL;
  g_autoptr (QdCrs) degrees = NULL;

  if (bytes == NULL
      || (qd_gis_sniff (g_bytes_get_data (bytes, NULL),
                        MIN (g_bytes_get_size (bytes), SNIFFED_BYTES))
          && (gis = qd_gis_read_table (path, NULL, encoding, error)) == NULL))
    return FALSE;
  if (gis != NULL && (gis->n_centroids > 0 || gis->suitable->len > 1))
    return qd_fail (error, QD_ERROR_INPUT, _ ("Releases need a file with one layer, of points."));

  table = qd_table_parse (gis != NULL ? gis->csv : bytes, gis != NULL ? NULL : encoding,
                          qd_job_get_threads (job), error);
  if (table == NULL)
    return FALSE;
  if (qd_table_get_n_rows (table) == 0)
    return qd_fail (error, QD_ERROR_INPUT, _ ("The table has no rows."));
  if (gis == NULL)
    drop_units (table);
  for (guint column = 0; column < qd_table_get_n_columns (table); column++)
    if (qd_column_is_named (table, column, QD_NAME_DEPTH)
        || (qd_table_get_name (table, column) != NULL
            && g_regex_match_simple ("^(count|particles|radius)(\\b|_)",
                                     qd_table_get_name (table, column), G_REGEX_CASELESS, 0)))
      qd_job_warn (
          job, _ ("The column “%s” is not used: all releases have one level, count and radius."),
          qd_table_get_name (table, column));

  if (!read_points (table, gis != NULL && gis->has_geometry, points, error)
      || !find_time (table, time, error))
    return FALSE;
  return gis == NULL || gis->crs == NULL || gis->crs->is_lonlat || is_flat
         || ((degrees = qd_crs_new (QD_GIS_LONLAT, error)) != NULL
             && qd_crs_convert (
                 gis->crs, degrees, &g_array_index (points, QdReleasePoint, first).given.longitude,
                 sizeof (QdReleasePoint) / sizeof (double), points->len - first, error));
}

/* From a file to samples: the rows that count, their coordinates, and what the user should know. */

#include "qd-file.h"
#include "qd-samples-private.h"
#include "qd-text.h"

#define LISTED_LINES 8
#define SNIFFED_BYTES (64 << 10)
#define BYTES_PER_SAMPLE 96 /* while repeats are merged, or the hull is found */

/* Beyond these, squares and sums of squares lose their meaning. */
#define MAX_COORDINATE 1e15
#define MAX_VALUE 1e100

typedef double Row[QD_N_ROLES];

/* Rows that were skipped for one reason. */
typedef struct
{
  guint count;
  guint lines[LISTED_LINES];
} Skipped;

typedef struct
{
  const QdKrigingParams *params;
  QdJob *job;
  const QdTable *table;
  const QdCrs *crs;
  int columns[QD_N_ROLES];
  Row *rows;
  guint *lines;
  guint n;
  gboolean has_hemisphere_columns, has_angles;
  Skipped missing, unreadable;
} Reader;

static void
skip (Skipped *skipped, guint line)
{
  if (skipped->count < LISTED_LINES)
    skipped->lines[skipped->count] = line;
  skipped->count++;
}

static char *
list_lines (const Skipped *skipped)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < MIN (skipped->count, LISTED_LINES); i++)
    g_string_append_printf (list, "%s%u", i > 0 ? ", " : "", skipped->lines[i]);
  if (skipped->count > LISTED_LINES)
    g_string_append (list, ", …");
  return g_string_free (list, FALSE);
}

static void
report_skipped (const Reader *reader)
{
  const guint n_missing = reader->missing.count, n_unreadable = reader->unreadable.count;
  g_autofree char *missing = list_lines (&reader->missing);
  g_autofree char *unreadable = list_lines (&reader->unreadable);

  if (n_missing > 0)
    qd_job_warn (reader->job,
                 qd_ngettext ("%u row with a missing value was skipped (line %s).",
                              "%u rows with missing values were skipped (lines %s).", n_missing),
                 n_missing, missing);
  if (n_unreadable > 0)
    qd_job_warn (
        reader->job,
        qd_ngettext ("%u row with text for a number, or too many cells, was skipped (line %s).",
                     "%u rows with text for a number, or too many cells, were skipped (lines %s).",
                     n_unreadable),
        n_unreadable, unreadable);
}

static void
warn_of_decimal_marks (const Reader *reader)
{
  for (QdRole role = 0; role < QD_N_ROLES; role++)
    {
      const guint column = reader->columns[role];
      const int row = qd_table_find_ambiguous (reader->table, column);
      double number;

      if (row < 0)
        continue;

      qd_table_get_number (reader->table, row, column, &number);
      qd_job_warn (
          reader->job,
          _ ("“%s” on line %u could have decimals or thousands, and was read as %.15g. If that is wrong, save the table with decimal points and no digit grouping."),
          qd_table_get_text (reader->table, row, column), qd_table_get_line (reader->table, row),
          number);
      return;
    }
}

static gboolean
check_row (const Reader *reader, const Row row, guint line, GError **error)
{
  const double value = row[QD_ROLE_VALUE];

  if (fabs (row[QD_ROLE_X]) > MAX_COORDINATE || fabs (row[QD_ROLE_Y]) > MAX_COORDINATE
      || fabs (value) > MAX_VALUE)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("Line %u has a number too large to work with. Remove it, or name it as the no-data code."),
        line);
  if (reader->params->log && value <= 0)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("Line %u has the value %g, which has no logarithm. Every value must be above 0."), line,
        value);
  return TRUE;
}

/* A longitude where the latitude belongs is text, and the other way round. */
static QdCellKind
read_cell (Reader *reader, guint row, QdRole role, double *value)
{
  const guint column = reader->columns[role];
  QdAngleKind angle;
  QdCellKind kind;

  if (role == QD_ROLE_VALUE)
    return qd_table_get_number (reader->table, row, column, value);

  kind = qd_samples_get_coordinate (reader->table, row, column, role, value, &angle);
  if (angle == (role == QD_ROLE_X ? QD_ANGLE_LATITUDE : QD_ANGLE_LONGITUDE))
    return QD_CELL_TEXT;
  if (reader->has_hemisphere_columns
      && qd_text_is_one_of (qd_table_get_text (reader->table, row, column + 1), "w s"))
    *value = -fabs (*value);
  reader->has_angles |= angle != QD_ANGLE_NONE || reader->has_hemisphere_columns;
  return kind;
}

static gboolean
fail_without_rows (Reader *reader, GError **error)
{
  const int *columns = reader->columns;
  double number;

  for (QdRole role = 0; role < QD_N_ROLES; role++)
    if (read_cell (reader, 0, role, &number) == QD_CELL_TEXT)
      {
        const char *cell = qd_table_get_text (reader->table, 0, columns[role]);
        g_autofree char *start = g_utf8_substring (cell, 0, MIN (g_utf8_strlen (cell, -1), 40));

        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("No row has numbers in all of columns %d, %d and %d. Line %u has “%s” in column %d: write plain numbers, or angles such as 10°06′W for x and 51°42′N for y."),
            columns[QD_ROLE_X] + 1, columns[QD_ROLE_Y] + 1, columns[QD_ROLE_VALUE] + 1,
            qd_table_get_line (reader->table, 0), start, columns[role] + 1);
      }
  return qd_fail (error, QD_ERROR_INPUT, _ ("No row has numbers in all of columns %d, %d and %d."),
                  columns[QD_ROLE_X] + 1, columns[QD_ROLE_Y] + 1, columns[QD_ROLE_VALUE] + 1);
}

static gboolean
read_rows (Reader *reader, GError **error)
{
  reader->has_hemisphere_columns = qd_samples_have_hemisphere_columns (
      reader->table, reader->columns[QD_ROLE_X], reader->columns[QD_ROLE_Y]);
  for (guint i = 0; i < qd_table_get_n_rows (reader->table); i++)
    {
      const guint line = qd_table_get_line (reader->table, i);
      double *row = reader->rows[reader->n];
      QdCellKind worst = qd_table_row_overflows (reader->table, i) ? QD_CELL_TEXT : QD_CELL_NUMBER;

      for (QdRole role = 0; role < QD_N_ROLES; role++)
        {
          const QdCellKind kind = read_cell (reader, i, role, &row[role]);

          worst = MAX (worst, kind);
        }

      if (worst == QD_CELL_TEXT)
        skip (&reader->unreadable, line);
      else if (worst == QD_CELL_MISSING || row[QD_ROLE_VALUE] == reader->params->nodata)
        skip (&reader->missing, line);
      else if (check_row (reader, row, line, error))
        reader->lines[reader->n++] = line;
      else
        return FALSE;
    }

  if (reader->n == 0)
    return fail_without_rows (reader, error);
  report_skipped (reader);
  return TRUE;
}

/* NetCDF and GIS programs fill gaps with 1e20 or more, which stands out among ordinary values. */
static gboolean
looks_like_code (double value, double smallest)
{
  static const double codes[] = { -99.9, -99.99,  -999,   -999.9, -999.25, -999.99,
                                  -9999, -9999.9, -99999, -32767, -32768 };

  for (guint i = 0; i < G_N_ELEMENTS (codes); i++)
    if (value == codes[i])
      return TRUE;
  return fabs (value) >= 1e20 && smallest < 1e10;
}

static void
warn_of_codes (const Reader *reader)
{
  double smallest = INFINITY;

  for (guint i = 0; i < reader->n; i++)
    smallest = MIN (smallest, fabs (reader->rows[i][QD_ROLE_VALUE]));
  for (guint i = 0; i < reader->n; i++)
    if (looks_like_code (reader->rows[i][QD_ROLE_VALUE], smallest))
      {
        qd_job_warn (
            reader->job,
            _ ("The value %g on line %u looks like a no-data code, but was used. Name it as one to skip such rows."),
            reader->rows[i][QD_ROLE_VALUE], reader->lines[i]);
        return;
      }
}

static gboolean
choose_coordinates (const Reader *reader, gboolean *lonlat, GError **error)
{
  const QdKrigingParams *params = reader->params;
  const gboolean is_given =
                     params->lonlat || params->planar || params->coordinates != QD_PARAM_UNSET,
                 is_guess = !is_given && reader->crs == NULL;

  if (params->lonlat && params->planar)
    return qd_fail (error, QD_ERROR_USAGE, _ ("Coordinates cannot be both lon/lat and planar."));

  if (is_given)
    *lonlat = params->lonlat || params->coordinates == QD_KRIGING_LONLAT;
  else
    *lonlat = is_guess ? reader->has_angles
                             || qd_samples_look_geographic (reader->table, reader->columns,
                                                            reader->rows, reader->n)
                       : reader->crs->is_lonlat;
  if (*lonlat && reader->crs != NULL && !reader->crs->is_lonlat)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("“%s” is a projected system, so its coordinates are not longitude and latitude."),
        reader->crs->name);

  for (guint i = 0; i < reader->n && *lonlat; i++)
    if (fabs (reader->rows[i][QD_ROLE_Y]) > 90 || fabs (reader->rows[i][QD_ROLE_X]) > 360)
      return qd_fail (
          error, QD_ERROR_INPUT,
          _ ("Line %u has longitude %g and latitude %g, which is no place on Earth. The columns may be swapped, or the coordinates planar."),
          reader->lines[i], reader->rows[i][QD_ROLE_X], reader->rows[i][QD_ROLE_Y]);

  /* The window shows the choice in a control. */
  if (is_guess && !params->is_interactive)
    qd_job_warn (
        reader->job, "%s",
        *lonlat
            ? _ ("The coordinates were taken as longitude and latitude; --planar overrides that.")
            : _ ("The coordinates were taken as planar; --lonlat overrides that."));
  return TRUE;
}

/* Drops the last few bits, which tell 0.3 from 0.1 + 0.2, and the sign of zero. */
static double
blur (double coordinate)
{
  return qd_bits_to_double ((qd_double_to_bits (coordinate + 0.0) + 0x80) & ~(guint64) 0xFF);
}

/* One name for each place: the globe has several for a meridian and for a pole. */
static QdCoordinates
name_place (const Row row, gboolean lonlat)
{
  if (!lonlat)
    return (QdCoordinates){ blur (row[QD_ROLE_X]), blur (row[QD_ROLE_Y]) };
  return (QdCoordinates){ fabs (row[QD_ROLE_Y]) == 90
                              ? 0
                              : fmod (round (row[QD_ROLE_X] * 1e10) + 720e10, 360e10),
                          blur (row[QD_ROLE_Y]) };
}

static guint
hash_place (gconstpointer data)
{
  const QdCoordinates *place = data;

  return (qd_double_to_bits (place->x) * 0x9E3779B97F4A7C15U + qd_double_to_bits (place->y))
         % 4294967291U;
}

static gboolean
places_equal (gconstpointer a, gconstpointer b)
{
  const QdCoordinates *first = a, *second = b;

  return first->x == second->x && first->y == second->y;
}

/* Rows at one place would make the kriging system singular, so their mean replaces them. */
static guint
merge_duplicates (Reader *reader, gboolean lonlat)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (hash_place, places_equal);
  g_autofree QdCoordinates *places = g_new (QdCoordinates, reader->n);
  g_autofree guint *counts = g_new0 (guint, reader->n);
  guint n = 0, merged;

  for (guint i = 0; i < reader->n; i++)
    {
      const QdCoordinates *earlier;

      places[n] = name_place (reader->rows[i], lonlat);
      if ((earlier = g_hash_table_lookup (seen, &places[n])) != NULL)
        {
          reader->rows[earlier - places][QD_ROLE_VALUE] += reader->rows[i][QD_ROLE_VALUE];
          counts[earlier - places]++;
          continue;
        }
      g_hash_table_add (seen, &places[n]);
      memmove (reader->rows[n], reader->rows[i], sizeof (Row));
      counts[n++] = 1;
    }
  for (guint i = 0; i < n; i++)
    reader->rows[i][QD_ROLE_VALUE] /= counts[i];

  merged = reader->n - n;
  reader->n = n;
  if (merged > 0)
    qd_job_warn (reader->job,
                 qd_ngettext ("%u row repeats a location, where the values were averaged.",
                              "%u rows repeat a location, where the values were averaged.", merged),
                 merged);
  return merged;
}

static GStrv
name_columns (const QdTable *table)
{
  GStrv names = g_new0 (char *, qd_table_get_n_columns (table) + 1);

  for (guint column = 0; column < qd_table_get_n_columns (table); column++)
    {
      const char *name = qd_table_get_name (table, column);

      names[column] =
          name != NULL && *name != '\0' ? g_strdup (name) : g_strdup_printf ("%u", column + 1);
    }
  return names;
}

/* @gis is the layer that @table came from, if any. @crs is what the user named. */
static QdSamples *
read_table (const QdTable *table,
            const QdGisTable *gis,
            const QdCrs *crs,
            const QdKrigingParams *params,
            QdJob *job,
            GError **error)
{
  g_autofree Row *rows = qd_try_alloc (qd_table_get_n_rows (table), sizeof (Row), error);
  g_autofree guint *lines =
      rows != NULL ? qd_try_alloc (qd_table_get_n_rows (table), sizeof (guint), error) : NULL;
  Reader reader = { params, job, table, crs, .rows = rows, .lines = lines };
  QdSamples *samples;
  gboolean lonlat;
  guint merged;

  if (lines == NULL || !qd_samples_choose_columns (table, params, crs, reader.columns, job, error)
      || !read_rows (&reader, error))
    return NULL;

  /* A file's system is that of its geometry, in the first two columns. */
  if (crs == NULL && gis != NULL && reader.columns[QD_ROLE_X] == 0
      && reader.columns[QD_ROLE_Y] == 1)
    reader.crs = gis->crs;
  if (!choose_coordinates (&reader, &lonlat, error)
      || !qd_check_room ((gsize) reader.n * BYTES_PER_SAMPLE, error))
    return NULL;

  warn_of_decimal_marks (&reader);
  warn_of_codes (&reader);
  merged = merge_duplicates (&reader, lonlat);
  for (guint i = 0; i < reader.n && params->log; i++)
    rows[i][QD_ROLE_VALUE] = log (rows[i][QD_ROLE_VALUE]);

  if (qd_job_check_cancelled (job, error)
      || (samples = qd_samples_new (rows, reader.n, lonlat, job, error)) == NULL)
    return NULL;

  /* GeoJSON claims degrees whatever it holds. */
  if (reader.crs != NULL
      && (!reader.crs->is_lonlat || MAX (-samples->extent.y_min, samples->extent.y_max) <= 90))
    samples->crs = qd_crs_copy (reader.crs);
  memcpy (samples->columns, reader.columns, sizeof samples->columns);
  samples->has_header = qd_table_get_name (table, 0) != NULL;
  samples->is_log = params->log;
  samples->rows_skipped = reader.missing.count + reader.unreadable.count;
  samples->duplicates_merged = merged;
  return samples;
}

/* Whether the user might do better than the guess, by naming other columns or another sheet. */
static gboolean
may_choose_again (const QdTable *table,
                  const QdGisTable *gis,
                  const QdKrigingParams *params,
                  const GError *error)
{
  return params->is_interactive && g_error_matches (error, QD_ERROR, QD_ERROR_INPUT)
         && params->x == NULL && params->y == NULL && params->value == NULL && !params->log
         && params->coordinates == QD_PARAM_UNSET && params->crs == NULL
         && ((qd_table_get_n_columns (table) >= QD_N_ROLES
              && qd_samples_count_numeric_columns (table) >= 2)
             || (gis != NULL && g_strv_length (gis->layers) > 1));
}

static QdSamples *
interpret (const QdTable *table,
           const QdGisTable *gis,
           const QdKrigingParams *params,
           QdJob *job,
           GError **error)
{
  g_autoptr (QdCrs) crs = NULL;
  g_autoptr (GError) problem = NULL;
  QdSamples *samples;

  if (params->crs != NULL && (crs = qd_crs_new (params->crs, error)) == NULL)
    return NULL;

  samples = read_table (table, gis, crs, params, job, &problem);
  if (samples == NULL && !may_choose_again (table, gis, params, problem))
    {
      g_propagate_error (error, g_steal_pointer (&problem));
      return NULL;
    }
  if (samples == NULL)
    {
      samples = qd_samples_new_empty ();
      samples->problem = g_strdup (problem->message);
    }

  samples->column_names = name_columns (table);
  samples->layers = gis != NULL ? g_strdupv (gis->layers) : NULL;
  samples->layer = gis != NULL ? gis->layer : 0;
  return samples;
}

static QdGisTable *
read_layer (const char *path, const QdKrigingParams *params, QdJob *job, GError **error)
{
  QdGisTable *gis = qd_gis_read_table (path, params->layer, error);

  if (gis != NULL && params->layer == NULL && g_strv_length (gis->layers) > 1)
    qd_job_warn (job, _ ("Of the file’s %u layers, “%s” was read."), g_strv_length (gis->layers),
                 gis->layers[gis->layer]);
  if (gis != NULL && gis->n_centroids > 0)
    qd_job_warn (job,
                 qd_ngettext ("%u line or area was placed at its centroid.",
                              "%u lines or areas were placed at their centroids.",
                              gis->n_centroids),
                 gis->n_centroids);
  return gis;
}

static QdSamples *
read_contents (const char *path,
               GBytes *bytes,
               const QdKrigingParams *params,
               QdJob *job,
               GError **error)
{
  const gboolean is_gis =
      qd_gis_sniff (g_bytes_get_data (bytes, NULL), MIN (g_bytes_get_size (bytes), SNIFFED_BYTES));
  g_autoptr (QdGisTable) gis = NULL;
  g_autoptr (QdTable) table = NULL;

  if (!is_gis && params->layer != NULL)
    return qd_fail_null (error, QD_ERROR_USAGE, _ ("A table in text has no layers."));
  if ((is_gis && (gis = read_layer (path, params, job, error)) == NULL)
      || (table = qd_table_parse (is_gis ? gis->csv : bytes, NULL, error)) == NULL)
    return NULL;
  return interpret (table, gis, params, job, error);
}

QdSamples *
qd_samples_read (const char *path, const QdKrigingParams *params, QdJob *job, GError **error)
{
  g_autoptr (GBytes) bytes = qd_file_read (path, error);
  QdSamples *samples;

  if (bytes == NULL)
    return NULL;
  if ((samples = read_contents (path, bytes, params, job, error)) == NULL)
    {
      qd_file_prefix_error (error, path);
      return NULL;
    }

  samples->name = g_filename_display_basename (path);
  samples->is_synthetic =
      g_bytes_get_size (bytes) > strlen (QD_SYNTHETIC_MARK)
      && memcmp (g_bytes_get_data (bytes, NULL), QD_SYNTHETIC_MARK, strlen (QD_SYNTHETIC_MARK))
             == 0;
  return samples;
}

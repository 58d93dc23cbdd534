/* From a file to samples, through the steps of a QdSampleReader. */

#include "qd-file.h"
#include "qd-input.h"
#include "qd-sample-reader.h"
#include "qd-text.h"

#define SNIFFED_BYTES (64 << 10)
#define BYTES_PER_SAMPLE 96 /* while repeats are merged, or the hull is found */
#define MAX_GROUPS 1000

/* Beyond these, squares and sums of squares lose their meaning. */
#define MAX_COORDINATE 1e15
#define MAX_VALUE 1e100

static void
qd_sample_reader_clear (QdSampleReader *reader)
{
  g_clear_pointer (&reader->table, qd_table_free);
  g_clear_pointer (&reader->gis, qd_gis_table_free);
  g_clear_pointer (&reader->crs, qd_crs_free);
  g_free (reader->rows);
  g_free (reader->sources);
  qd_sample_record_clear (&reader->record);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdSampleReader, qd_sample_reader_clear)

static gboolean
check_sizes (const QdSampleReader *reader, GError **error)
{
  for (guint i = 0; i < reader->n; i++)
    if (fabs (reader->rows[i][QD_ROLE_X]) > MAX_COORDINATE
        || fabs (reader->rows[i][QD_ROLE_Y]) > MAX_COORDINATE
        || fabs (reader->rows[i][QD_ROLE_VALUE]) > MAX_VALUE)
      return qd_fail (
          error, QD_ERROR_INPUT,
          _ ("Line %u has a number too large to work with. Remove it, or name it as the no-data code."),
          qd_sample_reader_get_line (reader, i));
  return TRUE;
}

static void
offer_offset (double offset, GError **error)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *label = g_strdup_printf (_ ("Take the logarithm of the value + %g"), offset);

  qd_offer (error, label, "log-offset", g_ascii_formatd (text, sizeof text, "%g", offset), NULL);
}

static gboolean
check_logarithms (const QdSampleReader *reader, GError **error)
{
  double least_positive = INFINITY;
  guint lowest = 0;

  for (guint i = 0; i < reader->n; i++)
    {
      const double value = reader->rows[i][QD_ROLE_VALUE];

      lowest = value < reader->rows[lowest][QD_ROLE_VALUE] ? i : lowest;
      least_positive = value > 0 ? MIN (least_positive, value) : least_positive;
    }
  if (reader->rows[lowest][QD_ROLE_VALUE] + reader->params->log_offset > 0)
    return TRUE;

  (void) qd_ask (
      error,
      _ ("Line %u has the value %g, which has no logarithm. An offset can lift every value above 0."),
      qd_sample_reader_get_line (reader, lowest), reader->rows[lowest][QD_ROLE_VALUE]);
  if (reader->rows[lowest][QD_ROLE_VALUE] == 0)
    {
      if (least_positive < 1)
        offer_offset (least_positive, error);
      offer_offset (1, error);
    }
  qd_offer_typed (error, _ ("Another offset"), "log-offset", "V");
  return FALSE;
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

static QdSamples *
make_samples (QdSampleReader *reader, GError **error)
{
  const QdKrigingParams *params = reader->params;
  QdSamples *samples;

  if (!qd_sample_reader_choose_columns (reader, error)
      || !qd_sample_reader_read_rows (reader, error)
      || !qd_check_room ((gsize) reader->n * BYTES_PER_SAMPLE, error)
      || !qd_sample_reader_drop_codes (reader, error)
      || !qd_sample_reader_drop_strays (reader, error) || !check_sizes (reader, error)
      || !qd_sample_reader_choose_system (reader, error)
      || !qd_sample_reader_merge_repeats (reader, error)
      || (params->log && !check_logarithms (reader, error)))
    return NULL;

  for (guint i = 0; i < reader->n && params->log; i++)
    reader->rows[i][QD_ROLE_VALUE] = log (reader->rows[i][QD_ROLE_VALUE] + params->log_offset);
  if (qd_job_check_cancelled (reader->job, error)
      || (samples = qd_samples_new (reader->rows, reader->n, reader->lonlat, reader->job, error))
             == NULL)
    return NULL;

  /* A plane can have a system in degrees only if it fits the globe. */
  if (reader->crs != NULL
      && (!reader->crs->is_lonlat || MAX (-samples->extent.y_min, samples->extent.y_max) <= 90))
    samples->crs = g_steal_pointer (&reader->crs);
  memcpy (samples->columns, reader->columns, sizeof samples->columns);
  samples->has_header = qd_table_get_name (reader->table, 0) != NULL;
  samples->is_log = params->log;
  samples->log_offset = params->log ? params->log_offset : 0;
  samples->record = reader->record;
  samples->record.centroids = reader->gis != NULL ? reader->gis->n_centroids : 0;
  reader->record = (QdSampleRecord){ 0 };
  return samples;
}

/* Whether the user might do better than the guess, by naming other columns or another sheet. */
static gboolean
may_choose_again (const QdSampleReader *reader, const GError *error)
{
  const QdKrigingParams *params = reader->params;

  return params->is_interactive && g_error_matches (error, QD_ERROR, QD_ERROR_INPUT)
         && params->x == NULL && params->y == NULL && params->value == NULL && !params->log
         && params->coordinates == QD_PARAM_UNSET && params->crs == NULL && params->to_crs == NULL
         && ((qd_table_get_n_columns (reader->table) >= QD_N_ROLES
              && qd_samples_count_numeric_columns (reader->table) >= 2)
             || (reader->gis != NULL && g_strv_length (reader->gis->layers) > 1));
}

static QdSamples *
interpret (QdSampleReader *reader, GError **error)
{
  const QdGisTable *gis = reader->gis;
  g_autoptr (GError) problem = NULL;
  QdSamples *samples;

  if (reader->params->crs != NULL
      && (reader->crs = qd_crs_new (reader->params->crs, error)) == NULL)
    return NULL;

  samples = make_samples (reader, &problem);
  if (samples == NULL && !may_choose_again (reader, problem))
    {
      g_propagate_error (error, g_steal_pointer (&problem));
      return NULL;
    }
  if (samples == NULL)
    {
      samples = qd_samples_new_empty ();
      samples->problem = g_strdup (problem->message);
    }
  else if (samples->record.centroids > 0)
    qd_job_warn (reader->job,
                 qd_ngettext ("%u line or area was placed at its centroid.",
                              "%u lines or areas were placed at their centroids.",
                              gis->n_centroids),
                 gis->n_centroids);

  samples->column_names = name_columns (reader->table);
  samples->layers = gis != NULL ? g_strdupv (gis->layers) : NULL;
  samples->layer = gis != NULL ? gis->layer : 0;
  return samples;
}

static gboolean
read_layer (QdSampleReader *reader, const char *path, GError **error)
{
  const QdGisTable *gis = reader->gis =
      qd_gis_read_table (path, reader->params->layer, reader->params->encoding, error);

  if (gis == NULL || reader->params->layer != NULL || gis->suitable->len == 1)
    return gis != NULL;

  (void) qd_ask (
      error,
      _ ("The file has %u layers or sheets that could hold the samples. Which one is to be read?"),
      gis->suitable->len);
  for (guint i = 0; i < gis->suitable->len; i++)
    {
      const char *name = gis->layers[g_array_index (gis->suitable, int, i)];

      qd_offer (error, name, "layer", name, NULL);
    }
  return FALSE;
}

/* GDAL reads its formats by itself, so of those the head is enough. */
static GBytes *
read_file (const char *path, GError **error)
{
  g_autoptr (QdInput) input = qd_input_open (path, error);
  g_autoptr (GBytes) head = NULL;

  if (input == NULL || !qd_file_check_not_empty (path, qd_input_get_size (input), error)
      || (head = qd_input_read_head (input, SNIFFED_BYTES, error)) == NULL)
    return NULL;
  if (qd_gis_sniff (g_bytes_get_data (head, NULL), g_bytes_get_size (head)))
    return g_steal_pointer (&head);
  if (qd_file_check_size (qd_input_get_size (input), QD_MAX_TABLE_MEGABYTES, error))
    return qd_input_read_whole (input, error);
  qd_file_prefix_error (error, path);
  return NULL;
}

/* Leaves the reader with a table of the rows that count. */
static gboolean
open_table (QdSampleReader *reader, const char *path, GBytes *bytes, GError **error)
{
  const QdKrigingParams *params = reader->params;
  const gboolean is_gis =
      qd_gis_sniff (g_bytes_get_data (bytes, NULL), MIN (g_bytes_get_size (bytes), SNIFFED_BYTES));

  if (!is_gis && params->layer != NULL)
    return qd_fail (error, QD_ERROR_USAGE, _ ("A table in text has no layers."));
  if (is_gis && !read_layer (reader, path, error))
    return FALSE;

  reader->table = is_gis ? qd_table_parse (reader->gis->csv, NULL, error)
                         : qd_table_parse (bytes, params->encoding, error);
  if (reader->table == NULL)
    return FALSE;
  if (params->decimal != QD_PARAM_UNSET)
    qd_table_set_decimal_mark (reader->table, params->decimal == QD_DECIMAL_COMMA ? ',' : '.');
  return qd_sample_reader_select (reader, error);
}

QdSamples *
qd_samples_read (const char *path, const QdKrigingParams *params, QdJob *job, GError **error)
{
  g_autoptr (GBytes) bytes = read_file (path, error);
  g_auto (QdSampleReader) reader = { params, job };
  QdSamples *samples;

  if (bytes == NULL)
    return NULL;
  if (!open_table (&reader, path, bytes, error) || (samples = interpret (&reader, error)) == NULL)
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

static GStrv
list_values (const QdTable *table, const char *name, GError **error)
{
  const int column = qd_column_find (table, name, error);
  g_autoptr (GPtrArray) values = NULL;

  if (column < 0)
    return NULL;
  values = qd_column_list_values (table, column, NULL, qd_table_get_n_rows (table), MAX_GROUPS + 1);
  if (values->len > MAX_GROUPS)
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("The column “%s” has more than %d different values, which are too many for one result each."),
        name, MAX_GROUPS);
  g_ptr_array_add (values, NULL);
  return g_strdupv ((GStrv) values->pdata);
}

GStrv
qd_samples_list_values (const char *path,
                        const QdKrigingParams *params,
                        const char *column,
                        GError **error)
{
  g_autoptr (GBytes) bytes = read_file (path, error);
  g_auto (QdSampleReader) reader = { params };
  GStrv values = NULL;

  if (bytes != NULL
      && (!open_table (&reader, path, bytes, error)
          || (values = list_values (reader.table, column, error)) == NULL))
    qd_file_prefix_error (error, path);
  return values;
}

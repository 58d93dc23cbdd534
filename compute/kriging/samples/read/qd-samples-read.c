#include "qd-samples-read.h"

#include "qd-file.h"
#include "qd-sample-reader.h"
#include "qd-samples-measure.h"

#define BYTES_PER_SAMPLE 96 /* while repeats are found and the values at them compared */

/* Beyond these, squares and sums of squares lose their meaning. */
#define MAX_COORDINATE 1e15
#define MAX_VALUE 1e100

static void
qd_sample_reader_clear (QdSampleReader *reader)
{
  g_clear_pointer (&reader->crs, qd_crs_free);
  g_free (reader->rows);
  g_free (reader->sources);
  qd_sample_record_clear (&reader->record);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdSampleReader, qd_sample_reader_clear)

static gboolean
is_too_large (const double *row)
{
  return fabs (row[QD_ROLE_X]) > MAX_COORDINATE || fabs (row[QD_ROLE_Y]) > MAX_COORDINATE
         || fabs (row[QD_ROLE_VALUE]) > MAX_VALUE;
}

static gboolean
check_sizes (const QdSampleReader *reader, GError **error)
{
  const int i = qd_sample_reader_find_row (reader, is_too_large);

  return i < 0
         || qd_fail (
             error, QD_ERROR_INPUT,
             _ ("Line %u has a number too large to work with. Remove it, or name it as the no-data code."),
             qd_sample_reader_get_line (reader, i));
}

static void
offer_offset (double offset, GError **error)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *label = g_strdup_printf (_ ("Take the logarithm of the value + %g"), offset);

  qd_offer (error, label, "log-offset", g_ascii_formatd (text, sizeof text, "%g", offset), NULL);
}

static gboolean
ask_for_offset (const QdSampleReader *reader, GError **error)
{
  double least_positive = INFINITY;
  guint lowest = 0;

  for (guint i = 0; i < reader->n; i++)
    {
      const double value = reader->rows[i][QD_ROLE_VALUE];

      lowest = value < reader->rows[lowest][QD_ROLE_VALUE] ? i : lowest;
      least_positive = value > 0 ? MIN (least_positive, value) : least_positive;
    }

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

static gboolean
has_no_logarithm (gconstpointer data, gsize i)
{
  const QdSampleReader *reader = data;

  return !(reader->rows[i][QD_ROLE_VALUE] + reader->params->log_offset > 0);
}

static gboolean
take_logarithms (QdSampleReader *reader, GError **error)
{
  const int threads = qd_sample_reader_get_threads (reader);

  if (qd_find_first (0, reader->n, threads, has_no_logarithm, reader) < reader->n)
    return ask_for_offset (reader, error);

#pragma omp parallel for num_threads(threads)
  for (guint i = 0; i < reader->n; i++)
    reader->rows[i][QD_ROLE_VALUE] =
        log (reader->rows[i][QD_ROLE_VALUE] + reader->params->log_offset);
  return TRUE;
}

static gboolean
run_steps (QdSampleReader *reader, GError **error)
{
  const QdSampleParams *params = reader->params;

  return (params->crs == NULL || (reader->crs = qd_crs_new (params->crs, error)) != NULL)
         && qd_sample_reader_choose_columns (reader, error)
         && qd_sample_reader_read_rows (reader, error)
         && qd_check_room ((gsize) reader->n * BYTES_PER_SAMPLE, error)
         && qd_sample_reader_drop_nodata (reader, error)
         && qd_sample_reader_drop_strays (reader, error) && check_sizes (reader, error)
         && qd_sample_reader_choose_crs (reader, error)
         && qd_sample_reader_merge_repeats (reader, error)
         && (!params->log || take_logarithms (reader, error))
         && !qd_job_check_cancelled (reader->job, error);
}

/* The table, the other parts of a Shapefile, and the file that @crs may name. */
static GStrv
list_files (const char *path, const char *crs)
{
  static const char *const parts[] = { "dbf", "shx", "prj", "cpg", "DBF", "SHX", "PRJ", "CPG" };
  g_autoptr (GStrvBuilder) files = g_strv_builder_new ();

  for (guint i = 0; i < G_N_ELEMENTS (parts) && qd_file_has_extension (path, ".shp"); i++)
    {
      g_autofree char *part = g_strdup_printf ("%.*s%s", (int) strlen (path) - 3, path, parts[i]);

      g_strv_builder_add (files, part);
    }
  g_strv_builder_add_many (files, path, crs, NULL);
  return g_strv_builder_end (files);
}

QdSamples *
qd_samples_read (QdSampleTable *table, const QdSampleParams *params, QdJob *job, GError **error)
{
  const guint n_centroids = table->gis != NULL ? table->gis->n_centroids : 0;
  g_auto (QdSampleReader)
      reader = { params, job, table->cells, table->gis, .record.centroids = n_centroids };
  const guint n_rows = qd_table_get_n_rows (table->cells);
  const gboolean has_header = qd_table_get_name (table->cells, 0) != NULL;
  QdSamples *samples = NULL;

  if (run_steps (&reader, error))
    {
      g_clear_pointer (&table->cells, qd_table_free);
      samples = qd_samples_new (reader.rows, reader.n, reader.lonlat, job, error);
    }
  if (samples == NULL)
    {
      qd_file_prefix_error (error, table->path);
      return NULL;
    }
  if (n_centroids > 0)
    qd_job_warn (job,
                 qd_ngettext ("%u line or area was placed at its centroid.",
                              "%u lines or areas were placed at their centroids.", n_centroids),
                 n_centroids);

  /* A plane can have a system in degrees only if it fits the globe. */
  if (reader.crs != NULL
      && (!reader.crs->is_lonlat || MAX (-samples->extent.y_min, samples->extent.y_max) <= 90))
    samples->crs = g_steal_pointer (&reader.crs);
  samples->name = g_filename_display_basename (table->path);
  samples->files = list_files (table->path, params->crs);
  samples->column_names = g_strdupv (table->column_names);
  memcpy (samples->columns, reader.columns, sizeof samples->columns);
  samples->is_synthetic = table->is_synthetic;
  samples->has_header = has_header;
  samples->transform.kind = params->log ? QD_TRANSFORM_LOG : QD_TRANSFORM_NONE;
  samples->transform.log_offset = params->log ? params->log_offset : 0;
  samples->record = reader.record;
  samples->record.rows_skipped = n_rows - samples->n - reader.record.duplicates_merged;
  samples->record.selection = g_strdup (table->selection.description);
  reader.record = (QdSampleRecord){ 0 };
  return samples;
}

#include "qd-samples-read.h"

#include "qd-file.h"
#include "qd-sample-reader.h"
#include "qd-samples-measure.h"
#include "qd-sidecars.h"

#define BYTES_PER_SAMPLE 96 /* while repeats are found and the values at them compared */

/* Beyond these, squares and sums of squares lose their meaning. */
#define MAX_COORDINATE 1e15
#define MAX_VALUE 1e100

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
         && qd_sample_reader_finish_extras (reader, error)
         && qd_sample_reader_merge_repeats (reader, error)
         && qd_sample_reader_leave_out (reader, error) && qd_sample_reader_transform (reader, error)
         && !qd_job_check_cancelled (reader->job, error);
}

void
qd_samples_add_file (QdSamples *samples, const char *path)
{
  g_autoptr (GStrvBuilder) files = g_strv_builder_new ();
  g_auto (GStrv) parts = qd_file_has_extension (path, ".shp")
                             ? qd_path_replace_extension (path, ".dbf .shx .prj .cpg")
                             : NULL;

  if (samples->files != NULL)
    g_strv_builder_addv (files, (const char **) samples->files);
  if (parts != NULL)
    g_strv_builder_addv (files, (const char **) parts);
  g_strv_builder_add (files, path);
  g_strfreev (samples->files);
  samples->files = g_strv_builder_end (files);
}

/* Takes from the cells what else the samples need, and frees them. The rows' numbers become their
 * lines. */
static QdSamples *
make_samples (QdSampleReader *reader, QdSampleTable *table, GError **error)
{
  g_autofree char *label_name = NULL;
  g_auto (GStrv) labels = qd_sample_reader_list_labels (reader, &label_name);
  guint n_holes = 0;
  g_autofree guint *holes = qd_sample_reader_number_holes (reader, &n_holes);
  QdSamples *samples;

#pragma omp parallel for num_threads(qd_sample_reader_get_threads(reader))
  for (guint i = 0; i < reader->n; i++)
    reader->sources[i] = qd_sample_reader_get_line (reader, i);
  g_clear_pointer (&table->cells, qd_table_free);
  if ((samples = qd_samples_new (reader->rows, reader->extras, reader->n, reader->lonlat,
                                 reader->job, error))
      == NULL)
    return NULL;

  samples->lines = g_steal_pointer (&reader->sources);
  samples->n_repeats = g_steal_pointer (&reader->n_repeats);
  samples->labels = g_steal_pointer (&labels);
  samples->label_name = g_steal_pointer (&label_name);
  samples->holes = g_steal_pointer (&holes);
  samples->n_holes = n_holes;
  return samples;
}

static void
name_drift (QdSamples *samples, GStrv items)
{
  samples->n_drift_variables = items != NULL ? g_strv_length (items) : 0;
  for (guint i = 0; i < samples->n_drift_variables; i++)
    {
      const int column = samples->extra_columns[QD_EXTRA_DRIFT + i];

      samples->drift_names[i] = column >= 0 ? g_strdup (samples->column_names[column])
                                            : g_strndup (items[i], strcspn (items[i], "="));
    }
}

QdSamples *
qd_samples_read (QdSampleTable *table, const QdSampleParams *params, QdJob *job, GError **error)
{
  const guint n_centroids = table->gis != NULL ? table->gis->n_centroids : 0;
  g_auto (QdSampleReader) reader = qd_sample_reader_start (table, params, job);
  const guint n_rows = qd_table_get_n_rows (table->cells);
  const gboolean has_header = qd_table_get_name (table->cells, 0) != NULL;
  QdSamples *samples;

  reader.record.centroids = n_centroids;
  reader.record.selection = g_strdup (table->selection);
  if (!run_steps (&reader, error) || (samples = make_samples (&reader, table, error)) == NULL)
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
  qd_samples_add_file (samples, table->path);
  if (params->crs != NULL)
    qd_samples_add_file (samples, params->crs);
  samples->column_names = g_strdupv (table->column_names);
  memcpy (samples->columns, reader.columns, sizeof samples->columns);
  memcpy (samples->extra_columns, reader.extra_columns, sizeof samples->extra_columns);
  name_drift (samples, params->drift);
  samples->is_synthetic = table->is_synthetic;
  samples->has_header = has_header;
  samples->measurements = g_steal_pointer (&reader.measurements);
  samples->transform = reader.transform;
  samples->record = reader.record;
  samples->record.rows_skipped = n_rows - samples->n - reader.record.duplicates_merged;
  reader.transform = (QdTransform){ 0 };
  reader.record = (QdSampleRecord){ 0 };
  return samples;
}

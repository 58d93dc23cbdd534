#include "qd-site-points.h"

#include "qd-alloc.h"
#include "qd-column-contents.h"
#include "qd-site-places.h"

static void
clear_points (gpointer data)
{
  QdSitePoints *points = data;

  g_free (points->name);
  g_free (points->coordinates);
  g_free (points->z);
  for (guint i = 0; i < QD_MAX_DRIFT_VARIABLES; i++)
    g_free (points->drift[i]);
  g_free (points->observed);
  g_strfreev (points->labels);
  g_free (points->label_name);
}

void
qd_site_points_unref (QdSitePoints *points)
{
  g_atomic_rc_box_release_full (points, clear_points);
}

/* Three columns without names are x, y and z. */
static int
find_heights (const QdSampleReader *reader, const QdSamples *samples)
{
  const int same =
      qd_site_find_same_column (reader->table, samples, samples->extra_columns[QD_EXTRA_Z]);

  if (same < 0 && qd_table_get_name (reader->table, 0) == NULL)
    return qd_table_get_n_columns (reader->table) == 3 ? 2 : -1;
  return same >= 0 ? same : qd_sample_reader_find_named (reader, QD_NAME_Z);
}

static gboolean
choose_extras (QdSampleReader *reader, const QdSamples *samples, GError **error)
{
  int *columns = reader->extra_columns;

  if (samples->is_3d && (columns[QD_EXTRA_Z] = find_heights (reader, samples)) < 0)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("The samples are in three dimensions, so the points need a column “%s” too."),
        samples->column_names[samples->extra_columns[QD_EXTRA_Z]]);

  for (guint i = 0; i < samples->n_drift_variables; i++)
    {
      const int own = samples->extra_columns[QD_EXTRA_DRIFT + i];
      int *column = &columns[QD_EXTRA_DRIFT + i];

      *column = qd_samples_drift_is_z (samples, i) ? columns[QD_EXTRA_Z]
                : own >= 0 ? qd_site_find_same_column (reader->table, samples, own)
                           : qd_table_find_column (reader->table, samples->drift_names[i]);
      if (*column < 0 && qd_drift_get_raster (reader->params->drift[i]) == NULL)
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("The drift needs “%s” at the points: add that column, or give a raster of it."),
            samples->drift_names[i]);
    }
  return TRUE;
}

/* Beside samples with depths, a column of another name could count either way. */
static gboolean
check_heights (const QdSampleReader *reader, const QdSamples *samples, GError **error)
{
  double lowest = INFINITY;

  if (!samples->record.has_depths || reader->record.has_depths)
    return TRUE;
  for (guint i = 0; i < reader->n; i++)
    lowest = MIN (lowest, reader->extras[QD_EXTRA_Z][i]);
  return lowest <= MAX (samples->z_max, 0)
         || qd_fail (
             error, QD_ERROR_INPUT,
             _ ("The points lie above all the samples. If they have depths too, call that column “%s”."),
             samples->column_names[samples->extra_columns[QD_EXTRA_Z]]);
}

/* Whether a @condition on the samples also picks the points that they are compared with. One that
 * no point meets, such as set=training, was only to set the two apart, unless it says what was
 * measured or when. */
static gboolean
applies_to_points (const QdSampleTable *table, char *condition)
{
  g_autofree char *name = g_strndup (condition, strcspn (condition, "="));
  const int column = qd_table_find_column (table->cells, name);
  g_autoptr (QdSampleTable) rows = NULL;

  return column >= 0
         && (qd_column_is_named (table->cells, column, QD_NAME_ANALYTE)
             || qd_column_is_named (table->cells, column, QD_NAME_TIME)
             || qd_column_is_named (table->cells, column, QD_NAME_UNIT)
             || qd_column_is_named (table->cells, column, QD_NAME_LEVEL)
             || (rows = qd_sample_table_select (table, (char *[]){ condition, NULL }, NULL))
                    != NULL);
}

static QdSampleTable *
select_observations (const QdSampleTable *table, GStrv where)
{
  g_autoptr (GPtrArray) conditions = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (; where != NULL && *where != NULL; where++)
    if (applies_to_points (table, *where))
      g_ptr_array_add (conditions, *where);
  return qd_sample_table_select (table, (GStrv) conditions->pdata, NULL);
}

/* Reads the values as those of samples are read. A row that is then skipped has none. */
static gboolean
read_observed (QdSitePoints *points,
               const QdSampleReader *places,
               const QdSampleTable *table,
               int column,
               GError **error)
{
  g_auto (QdSampleReader) reader = qd_sample_reader_start (table, places->params, places->job);

  memcpy (reader.columns, places->columns, sizeof reader.columns);
  reader.columns[QD_ROLE_VALUE] = column;
  reader.is_quiet = TRUE;
  if (!qd_sample_reader_read_rows (&reader, error) || !qd_sample_reader_drop_nodata (&reader, error)
      || (points->observed = qd_try_alloc_unfilled (points->n, sizeof (double), error)) == NULL)
    return FALSE;

  for (guint i = 0, next = 0; i < points->n; i++)
    points->observed[i] = next < reader.n
                                  && qd_sample_reader_get_line (&reader, next)
                                         == qd_sample_reader_get_line (places, i)
                              ? reader.rows[next++][QD_ROLE_VALUE]
                              : NAN;
  return TRUE;
}

QdSitePoints *
qd_site_points_read (const QdSampleTable *table,
                     QdSamples *samples,
                     const QdSampleParams *params,
                     GStrv where,
                     QdJob *job,
                     GError **error)
{
  g_autoptr (QdSitePoints) points = g_atomic_rc_box_new0 (QdSitePoints);
  g_auto (QdSampleReader) reader = qd_sample_reader_start (table, params, job);
  const int value =
      qd_site_find_same_column (table->cells, samples, samples->columns[QD_ROLE_VALUE]);
  g_autoptr (QdSampleTable) observations = value >= 0 ? select_observations (table, where) : NULL;

  if (!choose_extras (&reader, samples, error)
      || (points->coordinates = qd_site_read_places (samples, QD_SITE_POINTS, &reader, error))
             == NULL
      || !check_heights (&reader, samples, error))
    return NULL;

  points->name = g_filename_display_basename (table->path);
  points->n = reader.n;
  points->stamp = qd_stamp_new ();
  points->labels = qd_sample_reader_list_labels (&reader, &points->label_name);
  points->z = g_steal_pointer (&reader.extras[QD_EXTRA_Z]);
  for (guint i = 0; i < QD_MAX_DRIFT_VARIABLES; i++)
    {
      points->drift[i] = g_steal_pointer (&reader.extras[QD_EXTRA_DRIFT + i]);
      points->drift_stamps[i] = qd_stamp_new ();
    }
  if (observations != NULL && !qd_sample_reader_uses_column (&reader, value)
      && qd_column_holds_results (observations->cells, value)
      && !read_observed (points, &reader, observations, value, error))
    return NULL;
  return g_steal_pointer (&points);
}

#include "qd-sample-reader.h"
#include "qd-text.h"

void
qd_sample_record_clear (QdSampleRecord *record)
{
  g_free (record->converted_from);
  g_free (record->selection);
  g_free (record->unit);
  g_strfreev (record->other_selections);
}

static void
clear_samples (gpointer data)
{
  QdSamples *samples = data;

  g_free (samples->path);
  g_free (samples->name);
  g_free (samples->problem);
  g_strfreev (samples->column_names);
  g_clear_pointer (&samples->crs, qd_crs_free);
  g_strfreev (samples->layers);
  qd_sample_record_clear (&samples->record);
  g_clear_pointer (&samples->hull, g_array_unref);
  g_free (samples->coordinates);
  qd_memory_free (samples->samples);
  g_free (samples->last_variogram);
  g_mutex_clear (&samples->lock);
}

QdSamples *
qd_samples_ref (QdSamples *samples)
{
  return g_atomic_rc_box_acquire (samples);
}

void
qd_samples_unref (QdSamples *samples)
{
  g_atomic_rc_box_release_full (samples, clear_samples);
}

QdSamples *
qd_samples_new_empty (void)
{
  QdSamples *samples = g_atomic_rc_box_new0 (QdSamples);

  g_mutex_init (&samples->lock);
  samples->stamp = qd_stamp_new ();
  return samples;
}

QdSamples *
qd_samples_new (const double (*rows)[QD_N_ROLES],
                guint n,
                gboolean lonlat,
                QdJob *job,
                GError **error)
{
  g_autoptr (QdSamples) samples = qd_samples_new_empty ();

  samples->n = n;
  samples->lonlat = lonlat;
  if ((samples->coordinates = qd_try_alloc (n, sizeof (QdCoordinates), error)) == NULL
      || (samples->samples = qd_job_alloc (job, n, sizeof (QdKrigingSample), error)) == NULL)
    return NULL;

  for (guint i = 0; i < n; i++)
    {
      samples->coordinates[i] = (QdCoordinates){ rows[i][QD_ROLE_X], rows[i][QD_ROLE_Y] };
      samples->samples[i] = qd_kriging_place (lonlat, rows[i][QD_ROLE_X], rows[i][QD_ROLE_Y]);
      samples->samples[i].value = rows[i][QD_ROLE_VALUE];
    }
  return qd_samples_measure (samples, job, error) ? g_steal_pointer (&samples) : NULL;
}

const char *
qd_samples_get_crs (const QdSamples *samples)
{
  if (samples->crs != NULL)
    return samples->crs->wkt;
  return samples->lonlat ? QD_GIS_LONLAT : NULL;
}

const char *
qd_samples_name_values (const QdSamples *samples)
{
  return samples->has_header ? samples->column_names[samples->columns[QD_ROLE_VALUE]] : _ ("value");
}

char *
qd_samples_describe_values (const QdSamples *samples)
{
  const char *name = qd_samples_name_values (samples);

  if (samples->is_log && samples->log_offset != 0)
    return g_strdup_printf ("ln(%s + %s)", name, qd_label_number (samples->log_offset, 6).text);
  return samples->is_log ? g_strdup_printf ("ln(%s)", name) : g_strdup (name);
}

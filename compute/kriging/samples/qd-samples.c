#include "qd-samples.h"

#include "qd-text.h"

void
qd_sample_record_clear (QdSampleRecord *record)
{
  g_free (record->converted_from);
  g_free (record->selection);
  g_free (record->unit);
}

static void
clear_samples (gpointer data)
{
  QdSamples *samples = data;

  g_strfreev (samples->files);
  g_free (samples->name);
  g_strfreev (samples->column_names);
  g_clear_pointer (&samples->crs, qd_crs_free);
  qd_sample_record_clear (&samples->record);
  g_clear_pointer (&samples->hull, g_array_unref);
  g_free (samples->error_variances);
  for (guint i = 0; i < QD_MAX_DRIFT_VARIABLES; i++)
    {
      g_free (samples->drift[i]);
      g_free (samples->drift_names[i]);
    }
  g_free (samples->lines);
  g_free (samples->measurements);
  g_free (samples->holes);
  g_free (samples->transform.measurements);
  g_free (samples->transform.scores);
  g_free (samples->coordinates);
  qd_memory_free (samples->samples);
}

void
qd_samples_unref (QdSamples *samples)
{
  g_atomic_rc_box_release_full (samples, clear_samples);
}

gboolean
qd_samples_is_in_bulk (const QdSamples *samples, guint i)
{
  const QdExtent *bulk = &samples->bulk;
  const QdCoordinates place = samples->coordinates[i];
  const double x = samples->lonlat ? qd_longitude_from (place.x, bulk->x_min - 1e-9) : place.x;

  return x >= bulk->x_min && x <= bulk->x_max && place.y >= bulk->y_min && place.y <= bulk->y_max;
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

  if (samples->transform.kind == QD_TRANSFORM_LOG && samples->transform.log_offset != 0)
    return g_strdup_printf ("ln(%s + %s)", name,
                            qd_label_number (samples->transform.log_offset, 6).text);
  return samples->transform.kind == QD_TRANSFORM_LOG ? g_strdup_printf ("ln(%s)", name)
                                                     : g_strdup (name);
}

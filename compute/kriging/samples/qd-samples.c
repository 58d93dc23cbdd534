#include "qd-samples.h"

#include "qd-text.h"

void
qd_sample_record_clear (QdSampleRecord *record)
{
  g_clear_pointer (&record->left_out, g_array_unref);
  g_clear_pointer (&record->converted_from, qd_crs_free);
  g_free (record->selection);
  g_free (record->unit);
  g_free (record->boundary);
  g_free (record->boundary_crs);
  g_free (record->points_crs);
  for (guint i = 0; i < QD_MAX_DRIFT_VARIABLES; i++)
    g_free (record->rasters[i]);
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
  g_free (samples->n_repeats);
  g_free (samples->measurements);
  g_free (samples->holes);
  g_strfreev (samples->labels);
  g_free (samples->label_name);
  qd_transform_clear (&samples->transform);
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
  const QdTransform *transform = &samples->transform;

  switch (transform->kind)
    {
    case QD_TRANSFORM_LOG:
      return transform->log_offset != 0 ? g_strdup_printf (
                 "ln(%s + %s)", name, qd_label_number (transform->log_offset, 6).text)
                                        : g_strdup_printf ("ln(%s)", name);
    case QD_TRANSFORM_INDICATOR:
      return g_strdup_printf (_ ("%s (indicator above %s)"), name,
                              qd_label_number (transform->limit, 6).text);
    case QD_TRANSFORM_NORMAL_SCORES:
      return g_strdup_printf (_ ("%s (normal score)"), name);
    default:
      return g_strdup (name);
    }
}

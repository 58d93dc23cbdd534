#include "qd-sample-listing.h"

#include "qd-kriging-histograms.h"

QdSampleListing *
qd_sample_listing_new (QdSamples *samples,
                       QdCrossValidation *validation,
                       QdListedColumn sorted_by,
                       gboolean is_descending)
{
  const QdSampleListing self = { g_atomic_rc_box_acquire (samples),
                                 validation != NULL ? g_atomic_rc_box_acquire (validation) : NULL,
                                 sorted_by, is_descending };

  return g_memdup2 (&self, sizeof self);
}

void
qd_sample_listing_free (QdSampleListing *self)
{
  qd_samples_unref (self->samples);
  g_clear_pointer (&self->validation, qd_cross_validation_unref);
  g_free (self->order);
  g_free (self->errors);
  g_free (self);
}

static QdLeftOutRow
get_sample (const QdSamples *samples, guint i)
{
  if (i >= samples->n)
    return g_array_index (samples->record.left_out, QdLeftOutRow, i - samples->n);
  return (QdLeftOutRow){ samples->coordinates[i], samples->samples[i].z,
                         qd_samples_get_measurement (samples, i), samples->lines[i] };
}

/* NaN where there is none. */
static double
get_number (const QdSampleListing *self, guint i, QdListedColumn column)
{
  const QdLeftOutRow sample = get_sample (self->samples, i);
  const double numbers[QD_N_LISTED] = {
    [QD_LISTED_USE] = i < self->samples->n,
    [QD_LISTED_LINE] = sample.line,
    [QD_LISTED_X] = sample.place.x,
    [QD_LISTED_Y] = sample.place.y,
    [QD_LISTED_Z] = self->samples->record.has_depths ? -sample.z : sample.z,
    [QD_LISTED_VALUE] = sample.measurement,
    [QD_LISTED_ERROR] = self->errors != NULL ? self->errors[i] : NAN,
  };

  return numbers[column];
}

static const char *
get_label (const QdSamples *samples, guint i)
{
  return samples->labels != NULL && i < samples->n ? samples->labels[i] : "";
}

/* Rows without a number come last, whichever way the others go. */
static int
compare_samples (gconstpointer first, gconstpointer second, gpointer data)
{
  const QdSampleListing *self = data;
  const guint i = *(const guint *) first, k = *(const guint *) second;
  const double a = get_number (self, i, self->sorted_by), b = get_number (self, k, self->sorted_by);
  const int order = self->sorted_by == QD_LISTED_LABEL
                        ? strverscmp (get_label (self->samples, i), get_label (self->samples, k))
                        : (a > b) - (a < b);

  return isnan (a) || isnan (b) ? !!isnan (a) - !!isnan (b) : self->is_descending ? -order : order;
}

static void
find_errors (QdSampleListing *self)
{
  const QdTransform *transform = &self->samples->transform;

  for (guint i = 0; i < self->n; i++)
    self->errors[i] = NAN;
  for (guint i = 0; i < self->validation->scores.n; i++)
    {
      const QdValidationPoint *point = &self->validation->points[i];

      self->errors[point->sample] =
          qd_transform_back (transform, self->samples->samples[point->sample].value)
          - qd_transform_back (transform, point->prediction);
    }
}

gboolean
qd_sample_listing_fill (QdSampleListing *self, GError **error)
{
  const GArray *left_out = self->samples->record.left_out;
  g_autofree double *measurements = qd_samples_dup_measurements (self->samples, error);
  g_autoptr (GArray) order = NULL;

  self->n = self->samples->n + (left_out != NULL ? left_out->len : 0);
  if (measurements == NULL
      || !qd_check_room ((gsize) self->n * (2 * sizeof *self->order + sizeof *self->errors), error))
    return FALSE;

  if (self->validation != NULL)
    {
      self->errors = g_new (double, self->n);
      find_errors (self);
    }
  order = g_array_sized_new (FALSE, FALSE, sizeof (guint), self->n);
  for (guint i = 0; i < self->n; i++)
    g_array_append_val (order, i);
  g_array_sort_with_data (order, compare_samples, self);
  self->order = g_array_steal (order, NULL);
  self->histogram = qd_histogram_count (measurements, self->samples->n);
  return TRUE;
}

gboolean
qd_sample_listing_has_column (const QdSampleListing *self, QdListedColumn column)
{
  return column == QD_LISTED_LABEL ? self->samples->labels != NULL
         : column == QD_LISTED_Z   ? self->samples->is_3d
                                   : column != QD_LISTED_ERROR || self->validation != NULL;
}

const char *
qd_sample_listing_name_column (const QdSampleListing *self, QdListedColumn column)
{
  const QdSamples *samples = self->samples;
  const char *const names[QD_N_LISTED] = {
    [QD_LISTED_USE] = _ ("Use"),
    [QD_LISTED_LINE] = _ ("Line"),
    [QD_LISTED_LABEL] = samples->label_name,
    [QD_LISTED_VALUE] = qd_samples_name_values (samples),
    [QD_LISTED_ERROR] = _ ("Error"),
    [QD_LISTED_X] = "x",
    [QD_LISTED_Y] = "y",
    [QD_LISTED_Z] =
        samples->is_3d ? samples->column_names[samples->extra_columns[QD_EXTRA_Z]] : NULL,
  };

  return names[column];
}

char *
qd_sample_listing_describe (const QdSampleListing *self, guint row, QdListedColumn column)
{
  const double number = get_number (self, self->order[row], column);

  if (column == QD_LISTED_LABEL)
    return g_strdup (get_label (self->samples, self->order[row]));
  if (isnan (number))
    return g_strdup ("");
  return column == QD_LISTED_ERROR
             ? g_strdup (qd_label_number (number, 3).text)
             : g_strdup_printf (column == QD_LISTED_VALUE ? "%.6g" : "%.9g", number + 0.0);
}

QdLeftOutRow
qd_sample_listing_get (const QdSampleListing *self, guint row)
{
  return get_sample (self->samples, self->order[row]);
}

static guint
find_row (const QdSampleListing *self, guint i)
{
  for (guint row = 0; row < self->n; row++)
    if (self->order[row] == i)
      return row;
  return G_MAXUINT;
}

guint
qd_sample_listing_find (const QdSampleListing *self, guint line)
{
  for (guint i = 0; i < self->n && line > 0; i++)
    if (get_sample (self->samples, i).line == line)
      return find_row (self, i);
  return G_MAXUINT;
}

guint
qd_sample_listing_pick (const QdSampleListing *self,
                        const QdKrigingSurface *surface,
                        const QdView *view,
                        QdPoint pixel)
{
  double least = INFINITY;
  guint nearest = G_MAXUINT;

  for (guint i = 0; i < self->n; i++)
    {
      const QdLeftOutRow sample = get_sample (self->samples, i);
      QdPoint at;

      if (qd_kriging_place_on_map (surface, sample.place, sample.z, view, &at)
          && fabs (at.x - pixel.x) < least && hypot (at.x - pixel.x, at.y - pixel.y) < least)
        {
          least = hypot (at.x - pixel.x, at.y - pixel.y);
          nearest = i;
        }
    }
  return find_row (self, nearest);
}

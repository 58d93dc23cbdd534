#include "qd-release.h"

#include "qd-alloc.h"
#include "qd-chunks.h"
#include "qd-file.h"
#include "qd-flow-dates.h"
#include "qd-flow-probe.h"
#include "qd-question.h"
#include "qd-text.h"

/* A disc is given up on when this many places in a row are dry. */
#define MAX_TRIES 20000

static void
clear_point (gpointer point)
{
  g_free (((QdReleasePoint *) point)->name);
}

static void
clear_release (gpointer data)
{
  QdRelease *self = data;

  g_clear_pointer (&self->slice, qd_flow_slice_unref);
  g_array_unref (self->points);
  g_free (self->particles);
}

void
qd_release_unref (QdRelease *self)
{
  g_atomic_rc_box_release_full (self, clear_release);
}

static gboolean
list_points (QdRelease *self,
             const QdReleaseParams *params,
             char **time,
             QdJob *job,
             GError **error)
{
  for (GStrv text = params->places; text != NULL && *text != NULL; text++)
    {
      double numbers[2];

      if (!qd_parse_numbers (*text, ",", numbers, 2))
        return qd_fail (error, QD_ERROR_USAGE, _ ("The release “%s” is not LON,LAT."), *text);
      g_array_append_val (self->points, ((QdReleasePoint){ { numbers[0], numbers[1] } }));
    }
  if (params->path != NULL
      && !qd_release_table_read (params->path, params->encoding, self->ground->is_flat,
                                 self->points, time, job, error))
    {
      qd_file_prefix_error (error, params->path);
      return FALSE;
    }
  return self->points->len > 0
         || qd_fail (error, QD_ERROR_USAGE, _ ("There is no place to release particles at."));
}

/* A date before the middle of a first mean stands for that step. */
static gboolean
find_start (const QdFlowSeries *series, const char *time, int step, double *seconds, GError **error)
{
  const gboolean is_date = time != NULL && !qd_text_to_double (time, seconds);

  if (is_date ? !qd_flow_series_find_moment (series, time, seconds, error)
              : !qd_flow_series_find_step (series, time, &step, error))
    return FALSE;
  *seconds = is_date ? MAX (*seconds, qd_drift_get_time (series, 0, 0))
                     : qd_drift_get_time (series, step, 0);
  return TRUE;
}

static gboolean
read_start (QdRelease *self,
            QdFlowReader *reader,
            QdFlowSliceParams at,
            const char *time,
            const char *listed_time,
            QdJob *job,
            GError **error)
{
  const QdFlowSeries *series = qd_flow_reader_get_series (reader);
  double listed_s, position;

  if (!find_start (series, time != NULL ? time : listed_time, at.time, &self->start_s, error)
      || (listed_time != NULL && !find_start (series, listed_time, 0, &listed_s, error)))
    return FALSE;
  if (listed_time != NULL && listed_s != self->start_s)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("The time “%s” is not the one in the table of releases, “%s”."), time,
                    listed_time);

  position = qd_drift_find_position (series, self->start_s);
  at.time = position;
  self->slice = qd_flow_slice_read (reader, &at, position - at.time, job, error);
  return self->slice != NULL;
}

static gboolean
is_wet (const QdRelease *self, QdLonLat place)
{
  return fabs (place.longitude) <= 1e6 && fabs (place.latitude) <= 90
         && !isnan (qd_flow_field_probe (self->slice->field, place).east);
}

static gboolean
refuse_point (const QdRelease *self, guint index, guint n_dry, GError **error)
{
  const QdReleasePoint *point = &g_array_index (self->points, QdReleasePoint, index);
  const QdFlowGrid *grid = self->slice->series->grid;
  const QdLonLat place = qd_release_get_centre (self, index);
  const QdExtent all = qd_flow_get_coordinates (self->ground, grid->extent);
  g_autoptr (GString) name = g_string_new (NULL), text = g_string_new (NULL);

  qd_text_append_double (name, point->given.longitude);
  qd_text_append_double (g_string_append_c (name, ','), point->given.latitude);
  if (point->name != NULL)
    g_string_append_printf (name, _ (" (“%s”)"), point->name);
  else if (point->line > 0)
    g_string_append_printf (name, _ (" (line %u)"), point->line);

  if (qd_flow_grid_overlaps (grid, &(QdExtent){ place.longitude - 1e-9, place.latitude - 1e-9,
                                                place.longitude + 1e-9, place.latitude + 1e-9 }))
    g_string_printf (text, _ ("The release at %s is on land, or where the file has no current."),
                     name->str);
  else
    g_string_printf (text, _ ("The release at %s is outside the grid, which covers %g,%g,%g,%g."),
                     name->str, all.x_min, all.y_min, all.x_max, all.y_max);
  if (is_wet (self,
              qd_ground_find_place (self->ground, point->given.latitude, point->given.longitude)))
    g_string_append_printf (text, " %s", _ ("With its two numbers swapped it is in the water."));
  if (n_dry > 1)
    g_string_append_printf (g_string_append_c (text, ' '),
                            _ ("Releases without a current: %u of %u."), n_dry, self->points->len);
  if (self->ground->is_flat || qd_flow_grid_is_regular (grid)
      || MAX (fabs (place.longitude), fabs (place.latitude)) <= 360)
    return qd_fail (error, QD_ERROR_INPUT, "%s", text->str);

  (void) qd_ask (error, "%s", text->str);
  qd_offer (error, _ ("The places are in the grid’s own metres"), "flat", "true", NULL);
  return FALSE;
}

static gboolean
check_points (const QdRelease *self, GError **error)
{
  guint n_dry = 0, first = 0;

  for (guint i = 0; i < self->points->len; i++)
    if (!is_wet (self, qd_release_get_centre (self, i)) && n_dry++ == 0)
      first = i;
  return n_dry == 0 || refuse_point (self, first, n_dry, error);
}

/* Points from 0° to 180° fit both usual ranges, and then the grid's decides. */
static void
choose_turn (QdRelease *self)
{
  double low = INFINITY, high = -INFINITY;
  QdVector3 sum = { 0 };

  for (guint i = 0; i < self->points->len; i++)
    {
      const double longitude = qd_release_get_centre (self, i).longitude;

      low = MIN (low, longitude);
      high = MAX (high, longitude);
      sum = qd_vector_add (sum, 1, qd_vector_at (longitude, 0));
    }
  if (low >= 0 && high < 360 && (high >= 180 || self->slice->series->grid->extent.x_max > 182))
    self->west = 0;
  else
    self->west = low >= -180 && high < 180 ? -180 : round ((low + high) / 2) - 180;
  self->middle = qd_longitude_from (qd_vector_to_degrees (sum).longitude, self->west);
}

/* Equal areas are equally likely: those of a cap go with the square of its chord. */
static gboolean
draw_place (const QdRelease *self, QdLonLat centre, GRand *rand, QdLonLat *place)
{
  const QdVector3 up = qd_vector_at (centre.longitude, centre.latitude),
                  east = qd_vector_at (centre.longitude + 90, 0),
                  north = qd_vector_cross (up, east);
  const double half_chord = sin (MIN (1000 * self->radius_km / self->ground->radius_m, G_PI) / 2);

  for (int i = 0; i < MAX_TRIES; i++)
    {
      const double drop = 2 * half_chord * half_chord * g_rand_double (rand),
                   across = sqrt (drop * (2 - drop)), angle = 2 * G_PI * g_rand_double (rand);
      const QdVector3 moved =
          qd_vector_add (qd_vector_add (up, -drop, up), across * cos (angle), east);

      *place = qd_vector_to_degrees (qd_vector_add (moved, across * sin (angle), north));
      if (is_wet (self, *place))
        return TRUE;
    }
  return FALSE;
}

static gboolean
scatter (QdRelease *self, int seed, QdJob *job, GError **error)
{
  const QdChunks chunks = qd_chunks_cut (self->n_particles, qd_job_get_threads (job));
  gboolean fits = TRUE;

#pragma omp parallel for schedule(dynamic) num_threads(chunks.threads) reduction(&& : fits)
  for (guint number = 0; number < chunks.n; number++)
    {
      const QdChunk chunk = qd_chunks_get (chunks, number);
      g_autoptr (GRand) rand = g_rand_new_with_seed_array ((guint32[]){ seed, number }, 2);

      for (gsize i = chunk.first; i < chunk.end && fits; i++)
        {
          self->particles[i] = qd_release_get_centre (self, i / self->count);
          fits = self->radius_km == 0
                 || (!qd_job_check_cancelled (job, NULL)
                     && draw_place (self, self->particles[i], rand, &self->particles[i]));
        }
    }
  return !qd_job_check_cancelled (job, error)
         && (fits
             || qd_fail (error, QD_ERROR_USAGE,
                         _ ("Hardly any of a disc of %g km is water. Choose a smaller radius."),
                         self->radius_km));
}

QdRelease *
qd_release_new (QdFlowReader *reader,
                const QdFlowSliceParams *at,
                const char *time,
                const QdReleaseParams *params,
                int seed,
                QdJob *job,
                GError **error)
{
  g_autoptr (QdRelease) self = g_atomic_rc_box_new (QdRelease);
  g_autofree char *listed_time = NULL;

  *self = (QdRelease){ .ground = &qd_flow_reader_get_series (reader)->grid->ground,
                       .points = g_array_new (FALSE, FALSE, sizeof (QdReleasePoint)),
                       .count = params->count,
                       .radius_km = params->radius_km };
  g_array_set_clear_func (self->points, clear_point);
  if (!list_points (self, params, &listed_time, job, error)
      || !read_start (self, reader, *at, time, listed_time, job, error)
      || !check_points (self, error))
    return NULL;

  choose_turn (self);
  for (guint i = 0; i < self->points->len; i++)
    self->longest_name =
        MAX (self->longest_name, strlen (qd_release_get_name (self, (gsize) i * self->count)));
  self->n_particles = (gsize) self->count * self->points->len;
  self->particles = qd_try_alloc_unfilled (self->n_particles, sizeof (QdLonLat), error);
  return self->particles != NULL && scatter (self, seed, job, error) ? g_steal_pointer (&self)
                                                                     : NULL;
}

QdDrifter *
qd_release_start (const QdRelease *self, const QdDriftParams *params, QdJob *job, GError **error)
{
  const QdDriftSource source = { self->slice->reader, self->slice->which.level, self->start_s,
                                 .progress = 1 };

  return qd_drifter_new (&source, self->particles, self->n_particles, params, job, error);
}

#include "qd-trails.h"

#define TRAILS_OF_A_CLOUD 24
#define MAX_MOMENTS 1024

/* A drift is framed by this part of its size on each side, in a picture of about this shape. */
#define MARGIN 0.15
#define LEAST_SHAPE 1.25
#define MOST_SHAPE 1.6

/* A short drift is shown among so many cells, unless it would then be less than this part of the
 * picture. */
#define CELLS_SHOWN 28
#define LEAST_PART 0.125

static void
clear_trails (gpointer data)
{
  QdTrails *self = data;

  qd_release_unref (self->release);
  g_clear_pointer (&self->cloud, qd_cloud_unref);
  g_free (self->past);
}

void
qd_trails_unref (QdTrails *self)
{
  g_atomic_rc_box_release_full (self, clear_trails);
}

/* The interval doubles as the trails grow, so earlier moments are among those of @before. */
static gboolean
record_moment (QdTrails *self,
               gsize moment,
               const QdTrails *before,
               QdDrifter *drifter,
               QdJob *job,
               GError **error)
{
  const gsize earlier =
      before != NULL ? moment * lround (self->interval_s / before->interval_s) : 0;
  g_autoptr (QdCloud) sample = NULL;

  if ((before == NULL || earlier >= before->n_moments)
      && (sample = qd_drifter_sample (drifter, moment * self->interval_s, self->stride, job, error))
             == NULL)
    return FALSE;

  memcpy (self->past + moment * self->n_trails,
          sample != NULL ? sample->places : before->past + earlier * self->n_trails,
          self->n_trails * sizeof (QdLonLat));
  return TRUE;
}

QdTrails *
qd_trails_advance (const QdTrails *before,
                   QdRelease *release,
                   QdDrifter *drifter,
                   double elapsed_s,
                   QdJob *job,
                   GError **error)
{
  const gsize n = release->n_particles;
  g_autoptr (QdTrails) self = g_atomic_rc_box_new (QdTrails);

  *self = (QdTrails){ g_atomic_rc_box_acquire (release),
                      .stride = n <= QD_FEW_PARTICLES ? 1 : n / TRAILS_OF_A_CLOUD,
                      .interval_s = qd_drifter_get_step_s (drifter),
                      .is_backward = signbit (elapsed_s) != 0 };
  elapsed_s = fabs (elapsed_s);
  while (elapsed_s / self->interval_s >= MAX_MOMENTS)
    self->interval_s *= 2;
  self->n_trails = qd_div_up (n, self->stride);
  self->n_moments = floor (elapsed_s / self->interval_s) + 1;
  self->past = g_new (QdLonLat, self->n_moments * self->n_trails);

  for (gsize moment = 0; moment < self->n_moments; moment++)
    if (!record_moment (self, moment, before, drifter, job, error))
      return NULL;
  self->cloud = qd_drifter_advance (drifter, elapsed_s, job, error);
  return self->cloud != NULL ? g_steal_pointer (&self) : NULL;
}

GArray *
qd_trails_dup_line (const QdTrails *self, gsize trail)
{
  GArray *line = g_array_sized_new (FALSE, FALSE, sizeof (QdLonLat), self->n_moments + 1);
  double last = self->release->middle;

  for (gsize moment = 0; moment <= self->n_moments; moment++)
    {
      QdLonLat place = moment < self->n_moments ? self->past[moment * self->n_trails + trail]
                                                : self->cloud->places[trail * self->stride];

      last = place.longitude = qd_longitude_from (place.longitude, last - 180);
      g_array_append_val (line, place);
    }
  return line;
}

/* Centres @length on the span from @low to @high, and then moves and cuts it to fit the bounds. */
static void
fit_span (double *low, double *high, double length, double lowest, double highest)
{
  length = MIN (length, highest - lowest);
  *low = CLAMP ((*low + *high - length) / 2, lowest, highest - length);
  *high = *low + length;
}

QdExtent
qd_trails_find_extent (const QdTrails *self, QdSize size)
{
  const QdRelease *release = self->release;
  const QdFlowGrid *grid = release->slice->series->grid;
  const double middle = grid->x.is_periodic ? release->middle
                                            : (grid->extent.x_min + grid->extent.x_max) / 2,
               reach = MIN (qd_extent_width (&grid->extent), 360) / 2;
  const double shape = size.width > 0 ? (double) size.width / size.height : 0;
  QdExtent box = QD_EXTENT_EMPTY;
  double shortening, width, height;

  qd_extent_add_places (&box, release->particles, release->n_particles, middle);
  qd_extent_add_places (&box, self->past, self->n_moments * self->n_trails, middle);
  qd_extent_add_places (&box, self->cloud->places, self->cloud->n, middle);

  shortening = MAX (cos ((box.y_min + box.y_max) / 2 * QD_RADIANS_PER_DEGREE), 0.15);
  width = (1 + 2 * MARGIN) * qd_extent_width (&box) * shortening;
  height = (1 + 2 * MARGIN) * qd_extent_height (&box);
  height = MAX (height, CLAMP (hypot (width, height) / LEAST_PART, 3 * grid->spacing,
                               CELLS_SHOWN * grid->spacing));
  fit_span (&box.x_min, &box.x_max,
            MAX (width, (shape > 0 ? shape : LEAST_SHAPE) * height) / shortening, middle - reach,
            middle + reach);
  fit_span (&box.y_min, &box.y_max, MAX (height, width / (shape > 0 ? shape : MOST_SHAPE)),
            grid->extent.y_min, grid->extent.y_max);
  return qd_flow_get_coordinates (release->ground, box);
}

void
qd_extent_add_places (QdExtent *extent, const QdLonLat *places, gsize n, double middle)
{
  for (gsize i = 0; i < n; i++)
    {
      const double x = qd_longitude_from (places[i].longitude, middle - 180),
                   y = places[i].latitude;

      *extent = (QdExtent){ MIN (extent->x_min, x), MIN (extent->y_min, y), MAX (extent->x_max, x),
                            MAX (extent->y_max, y) };
    }
}

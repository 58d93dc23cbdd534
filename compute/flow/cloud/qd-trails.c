#include "qd-trails.h"

#define TRAILS_OF_A_CLOUD 24
#define MAX_MOMENTS 1024

/* Stopping a cloud costs as much as a step, so once its trails have enough points it is stopped
 * only after so many steps. */
#define ENOUGH_MOMENTS 64
#define STEPS_TO_A_STOP 8

/* A drift is framed by this part of its size on each side, in a picture of about this shape. */
#define MARGIN 0.15
#define RIM 0.025 /* beyond the grid */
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
QdTrails *
qd_trails_advance (const QdTrails *before,
                   QdRelease *release,
                   QdDrifter *drifter,
                   double elapsed_s,
                   QdJob *job,
                   GError **error)
{
  const gsize n = release->n_particles;
  const double step_s = qd_drifter_get_step_s (drifter);
  g_autoptr (QdTrails) self = g_atomic_rc_box_new (QdTrails);

  *self = (QdTrails){ g_atomic_rc_box_acquire (release),
                      .stride = n <= QD_FEW_PARTICLES ? 1 : n / TRAILS_OF_A_CLOUD,
                      .interval_s = step_s, .is_backward = signbit (elapsed_s) != 0 };
  elapsed_s = fabs (elapsed_s);
  while (elapsed_s / self->interval_s
         >= (self->stride > 1 && self->interval_s < STEPS_TO_A_STOP * step_s ? ENOUGH_MOMENTS
                                                                             : MAX_MOMENTS))
    self->interval_s *= 2;
  self->n_trails = qd_div_up (n, self->stride);
  self->n_moments = floor (elapsed_s / self->interval_s) + 1;
  self->past = g_new (QdLonLat, self->n_moments * self->n_trails);

  for (gsize moment = 0; moment < self->n_moments; moment++)
    {
      const gsize earlier =
          before != NULL ? moment * lround (self->interval_s / before->interval_s) : 0;
      const gboolean is_known = before != NULL && earlier < before->n_moments;
      g_autoptr (QdCloud) sample = is_known ? NULL
                                            : qd_drifter_sample (drifter, moment * self->interval_s,
                                                                 self->stride, job, error);

      if (!is_known && sample == NULL)
        return NULL;
      memcpy (self->past + moment * self->n_trails,
              is_known ? before->past + earlier * self->n_trails : sample->places,
              self->n_trails * sizeof (QdLonLat));
    }
  self->cloud = qd_drifter_advance (drifter, elapsed_s, job, error);
  return self->cloud != NULL ? g_steal_pointer (&self) : NULL;
}

/* Centres @length on the span from @low to @high, and then moves and cuts it to fit the bounds. */
static void
fit_span (double *low, double *high, double length, double lowest, double highest)
{
  length = MIN (length, highest - lowest);
  *low = CLAMP ((*low + *high - length) / 2, lowest, highest - length);
  *high = *low + length;
}

/* It keeps to the grid, but shows the edge over which particles have left. */
QdExtent
qd_trails_find_extent (const QdTrails *self)
{
  const QdRelease *release = self->release;
  const QdFlowGrid *grid = release->slice->series->grid;
  const double middle =
      grid->x.is_periodic ? release->middle : (grid->extent.x_min + grid->extent.x_max) / 2;
  QdExtent box =
      qd_extent_add_places (QD_EXTENT_EMPTY, release->particles, release->n_particles, middle);
  double shortening, width, height, to_pole, rim, reach;

  box = qd_extent_add_places (box, self->past, self->n_moments * self->n_trails, middle);
  box = qd_extent_add_places (box, self->cloud->places, self->cloud->n, middle);

  shortening = MAX (cos ((box.y_min + box.y_max) / 2 * QD_RADIANS_PER_DEGREE), 0.15);
  width = (1 + 2 * MARGIN) * qd_extent_width (&box) * shortening;
  height = (1 + 2 * MARGIN) * qd_extent_height (&box);
  height = MAX (height, CLAMP (hypot (width, height) / LEAST_PART, 3 * grid->spacing,
                               CELLS_SHOWN * grid->spacing));
  to_pole = 90 - MAX (box.y_min, -box.y_max);
  rim = self->cloud->counts[QD_PARTICLE_OUTSIDE] > 0 ? RIM * height : 0;
  reach = MIN (qd_extent_width (&grid->extent) / 2 + rim / shortening, 180);
  fit_span (&box.x_min, &box.x_max, MAX (width, LEAST_SHAPE * height) / shortening, middle - reach,
            middle + reach);
  fit_span (&box.y_min, &box.y_max, MAX (height, MIN (width / MOST_SHAPE, to_pole)),
            MAX (grid->extent.y_min - rim, -90), MIN (grid->extent.y_max + rim, 90));
  return box;
}

QdExtent
qd_extent_add_places (QdExtent extent, const QdLonLat *places, gsize n, double middle)
{
  for (gsize i = 0; i < n; i++)
    {
      const double x = qd_longitude_from (places[i].longitude, middle - 180),
                   y = places[i].latitude;

      extent = (QdExtent){ MIN (extent.x_min, x), MIN (extent.y_min, y), MAX (extent.x_max, x),
                           MAX (extent.y_max, y) };
    }
  return extent;
}

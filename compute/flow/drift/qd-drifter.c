/* Steps are counted from the release, whatever the fields' times. A moment between two steps is
 * reached by a shorter one that is then forgotten. */

#include "qd-drifter.h"

#include "qd-flow-mesh.h"

/* A leg is one run of the kernel. It ends at so many steps, or when its fields fill these bytes. */
#define MAX_STEPS 256
#define WINDOW_BYTES 4e6
#define MAX_PAIRS 16

/* The start, the middle and the end of a step may each have their own. */
#define MIN_PAIRS 3

/* In an automatic step, fast water crosses at most this part of a fine cell. */
#define CELL_SHARE 0.2

/* In radians. A longer move, or a wider random one, could overflow a place. */
#define LONGEST_MOVE 0.6
#define WIDEST_SPREAD 0.02

struct _QdDrifter
{
  QdDriftSource source;
  QdDriftParams params; /* with its step */
  QdParticles particles;
  gint64 steps_done;
  int sense;

  /* The fields, in the order in which the drift meets them. Pair i is fields i and i + 1. */
  int first_step, n_fields;
  double *times; /* elapsed seconds */

  /* The pairs in memory. */
  QdDriftNode *nodes;
  gsize pair_nodes; /* with room for the marks of a mesh's triangles */
  int pairs[MAX_PAIRS], n_pairs, max_pairs;
  guint64 stamp;
};

static gsize
count_triangles (const QdFlowGrid *grid)
{
  return grid->cells != NULL ? grid->cells->n_triangles : 0;
}

static void
list_times (QdDrifter *self, const QdFlowSeries *series)
{
  const QdDriftSource *source = &self->source;
  const double duration_s = fabs (self->params.days) * QD_DAY_S * (1 - 1e-6); /* as it was typed */
  int most = source->n_fields;

  if (most == 0 && series != NULL)
    {
      self->first_step = qd_drift_find_step (series, source->start_s, self->sense);
      most = self->sense > 0 ? series->n_steps - self->first_step : self->first_step + 1;
    }
  self->times = g_new (double, most);
  for (int i = 0; i < most && (i == 0 || self->times[i - 1] < duration_s); i++)
    self->times[self->n_fields++] =
        source->n_fields > 0
            ? i * source->interval_s
            : self->sense
                  * (qd_drift_get_time (series, self->first_step + self->sense * i, 0)
                     - source->start_s);
}

QdDrifter *
qd_drifter_new (const QdDriftSource *source,
                const QdLonLat *places,
                gsize n,
                const QdDriftParams *params,
                QdJob *job,
                GError **error)
{
  const QdFlowSeries *series =
      source->reader != NULL ? qd_flow_reader_get_series (source->reader) : NULL;
  QdFlowGrid *grid = series != NULL ? series->grid : source->fields[0]->grid;
  g_autoptr (QdDrifter) self = g_new (QdDrifter, 1);
  const QdFlowFaces *faces = source->is_smooth ? qd_flow_mesh_get_faces (grid) : NULL;
  const gsize n_values =
      faces != NULL ? (gsize) faces->n_nodes : (gsize) grid->columns * grid->rows;

  *self = (QdDrifter){ *source, *params, .sense = params->days < 0 ? -1 : 1,
                       .pair_nodes =
                           n_values + qd_div_up (count_triangles (grid), sizeof (QdDriftNode)) };
  if (series != NULL)
    self->source.reader = g_atomic_rc_box_acquire (source->reader);
  if (source->n_fields == 0 && !qd_drift_check_days (series, source->start_s, params->days, error))
    return NULL;

  self->params.diffusivity = fmax (params->diffusivity, 0);
  if (isnan (params->step_s) && series != NULL)
    self->params.step_s = qd_drift_choose_step (series, CELL_SHARE, self->params.diffusivity);
  list_times (self, series);
  self->max_pairs = CLAMP (WINDOW_BYTES / sizeof (QdDriftNode) / self->pair_nodes, 1, MAX_PAIRS);
  if (!qd_particles_init (&self->particles, grid, places, n, job, error))
    return NULL;

  self->particles.sea.marks = n_values;
  self->particles.sea.cells.has_face_values &= faces == NULL;
  self->nodes = qd_job_alloc (
      job, CLAMP (self->n_fields - 1, 1, MAX (self->max_pairs, MIN_PAIRS)) * self->pair_nodes,
      sizeof (QdDriftNode), error);
  return self->nodes != NULL ? g_steal_pointer (&self) : NULL;
}

void
qd_drifter_free (QdDrifter *self)
{
  g_clear_pointer (&self->source.reader, qd_flow_reader_unref);
  qd_particles_clear (&self->particles);
  qd_memory_free (self->nodes);
  g_free (self->times);
  g_free (self);
}

double
qd_drifter_get_step_s (const QdDrifter *self)
{
  return self->params.step_s;
}

const QdParticle *
qd_drifter_get_released (const QdDrifter *self)
{
  return self->particles.released;
}

static QdFlowField *
read_field (QdDrifter *self, int index, QdJob *job, GError **error)
{
  const QdFlowSliceParams which = { self->first_step + self->sense * index, self->source.level };
  const double start_ms = qd_now_ms ();
  g_autoptr (GError) problem = NULL;
  QdFlowField *field = self->source.n_fields > 0
                           ? g_atomic_rc_box_acquire (self->source.fields[index])
                           : qd_flow_reader_read (self->source.reader, which, job, &problem);

  qd_job_count_reading (job, start_ms);
  if (problem != NULL && qd_flow_skip_damage (NULL, problem, error))
    g_set_error (
        error, QD_ERROR, QD_ERROR_INPUT,
        _ ("%s Nothing can drift through that step. There are %s days up to it."), problem->message,
        qd_label_number (index > 0 ? MAX (self->times[index - 1], 0) / QD_DAY_S : 0, 7).text);
  return field;
}

static inline QdDriftCurrent
get_current (const QdDrifter *self, const QdFlowField *field, gsize i)
{
  const QdFlowLattice *lattice = self->source.is_smooth ? &field->raster : &field->native;

  if (qd_flow_is_wet (&lattice->nodes[i]))
    return (QdDriftCurrent){ lattice->nodes[i].east, lattice->nodes[i].north };
  return (QdDriftCurrent){ NAN, lattice->marks != NULL && (lattice->marks[i] & QD_FLOW_GAP)
                                    ? QD_PARTICLE_IN_GAP
                                    : QD_PARTICLE_BEACHED };
}

static gboolean
check_step (const QdDrifter *self, double speed, GError **error)
{
  const double radius_m = self->particles.grid->ground.radius_m;
  const double step_s = MIN (self->params.step_s, fabs (self->params.days) * QD_DAY_S);
  const double longest = fmin (LONGEST_MOVE * radius_m / speed,
                               pow (WIDEST_SPREAD * radius_m, 2) / (2 * self->params.diffusivity));

  return step_s <= longest
         || qd_fail (error, QD_ERROR_USAGE,
                     _ ("A step of %s s would throw particles too far. Take one well below %s s."),
                     qd_label_number (step_s, 7).text, qd_label_number (longest, 3).text);
}

static gboolean
add_pair (QdDrifter *self, int pair, QdJob *job, GError **error)
{
  g_autoptr (QdFlowField) first = read_field (self, pair, job, error);
  g_autoptr (QdFlowField) second =
      first != NULL ? read_field (self, MIN (pair + 1, self->n_fields - 1), job, error) : NULL;
  QdDriftNode *nodes = self->nodes + self->n_pairs * self->pair_nodes;

  if (second == NULL
      || !check_step (self, fmax (fmax (first->max_speed, second->max_speed), 0), error))
    return FALSE;

#pragma omp parallel for num_threads(                                                              \
    qd_flow_limit_threads(qd_job_get_threads(job), self->pair_nodes))
  for (int i = 0; i < self->particles.sea.marks; i++)
    nodes[i] = (QdDriftNode){ { get_current (self, first, i), get_current (self, second, i) } };
  for (gsize i = 0; i < count_triangles (first->grid); i++)
    ((guint8 *) (nodes + self->particles.sea.marks))[i] =
        first->triangle_marks[i] | second->triangle_marks[i];
  self->pairs[self->n_pairs++] = pair;
  self->stamp = qd_stamp_new ();
  return TRUE;
}

/* At a field's own time either pair gives the same bits, so a step keeps to the one that it is in.
 */
static QdDriftMoment
find_moment (const QdDrifter *self, double elapsed_s, gboolean is_end)
{
  const double *times = self->times;
  int pair = 0;

  if (self->n_fields < 2)
    return (QdDriftMoment){ 0 };
  for (int n = self->n_fields - 1; n > 1; n -= n / 2)
    if (is_end ? times[pair + n / 2] < elapsed_s : times[pair + n / 2] <= elapsed_s)
      pair += n / 2;
  return (QdDriftMoment){ pair, CLAMP ((elapsed_s - times[pair]) / (times[pair + 1] - times[pair]),
                                       0, 1) };
}

/* Step @number, cut short at @limit_s. Its moments have the numbers of their pairs. */
static QdDriftStep
plan_step (const QdDrifter *self, gint64 number, double limit_s)
{
  const double start_s = number * self->params.step_s,
               end_s = CLAMP (limit_s, start_s, (number + 1) * self->params.step_s);
  const double per_metre = QD_FLOW_RADIUS / self->particles.grid->ground.radius_m;

  return (QdDriftStep){
    { find_moment (self, start_s, FALSE), find_moment (self, (start_s + end_s) / 2, FALSE),
      find_moment (self, end_s, end_s > start_s) },
    start_s,
    end_s - start_s,
    self->sense * (end_s - start_s) * per_metre,
    sqrt (2 * self->params.diffusivity * (end_s - start_s)) * per_metre,
    qd_flow_hash (qd_flow_hash (self->params.seed + 1U) + (guint32) number),
    (((guint32) number * 0x9E3779B9U + 0x80000000U) >> 8) * 0x1p-24,
  };
}

/* Its place in memory, or else the next free one. */
static int
find_pair (const QdDrifter *self, int pair)
{
  int i = 0;

  while (i < self->n_pairs && self->pairs[i] != pair)
    i++;
  return i;
}

/* Whether the pairs of @step are in memory, or fit there. */
static gboolean
has_room (const QdDrifter *self, const QdDriftStep *step)
{
  int missing = 0;

  for (int i = 0; i < 3; i++)
    missing += (i == 0 || step->at[i].pair != step->at[i - 1].pair)
               && find_pair (self, step->at[i].pair) == self->n_pairs;
  return missing == 0 || self->n_pairs + missing <= self->max_pairs;
}

/* Takes up to @n_steps. One that @limit_s cuts short is not kept. */
static const QdParticle *
run_leg (QdDrifter *self, int n_steps, double limit_s, QdJob *job, GError **error)
{
  QdDriftStep steps[MAX_STEPS];
  QdDriftLeg leg = { steps, .nodes = self->nodes };
  const QdParticle *particles;

  for (QdDriftStep *step = steps; leg.n_steps < n_steps; leg.n_steps++, step++)
    {
      *step = plan_step (self, self->steps_done + leg.n_steps, limit_s);
      if (!has_room (self, step) && leg.n_steps > 0)
        break;
      if (!has_room (self, step))
        self->n_pairs = 0;

      for (int i = 0; i < 3; i++)
        {
          const int slot = find_pair (self, step->at[i].pair);

          if (slot == self->n_pairs && !add_pair (self, step->at[i].pair, job, error))
            return NULL;
          step->at[i].pair = slot * self->pair_nodes;
        }
      leg.progress +=
          self->source.progress * step->duration_s / MAX (fabs (self->params.days) * QD_DAY_S, 1);
    }

  leg.n_nodes = self->n_pairs * self->pair_nodes;
  leg.stamp = self->stamp;
  particles = qd_particles_carry (&self->particles, &leg, isinf (limit_s), job, error);
  if (particles != NULL && isinf (limit_s))
    self->steps_done += leg.n_steps;
  return particles;
}

static double
limit_time (const QdDrifter *self, double elapsed_s)
{
  return MIN (fabs (elapsed_s), fabs (self->params.days) * QD_DAY_S);
}

const QdParticle *
qd_drifter_carry (QdDrifter *self, double elapsed_s, QdJob *job, GError **error)
{
  const double limit_s = limit_time (self, elapsed_s), steps = limit_s / self->params.step_s;
  const gint64 whole = MIN (steps + 1e-6, 1e18);

  if (whole < self->steps_done)
    {
      qd_particles_rewind (&self->particles);
      self->steps_done = 0;
    }
  while (self->steps_done < whole)
    if (run_leg (self, MIN (whole - self->steps_done, MAX_STEPS), INFINITY, job, error) == NULL)
      return NULL;

  /* Even at the release, the kernel has to tell which particles are dry. */
  return whole > 0 && steps - whole < 1e-6 ? self->particles.now
                                           : run_leg (self, 1, limit_s, job, error);
}

static void
clear_cloud (gpointer data)
{
  QdCloud *cloud = data;

  qd_memory_free (cloud->places);
}

void
qd_cloud_unref (QdCloud *cloud)
{
  g_atomic_rc_box_release_full (cloud, clear_cloud);
}

QdCloud *
qd_drifter_sample (QdDrifter *self, double elapsed_s, gsize stride, QdJob *job, GError **error)
{
  const QdParticle *particles = qd_drifter_carry (self, elapsed_s, job, error);
  const gsize n = qd_div_up (self->particles.n, stride);
  QdLonLat *places = particles != NULL
                         ? qd_memory_new (n * (sizeof *places + sizeof (float) + 1), NULL, error)
                         : NULL;
  gsize counts[QD_N_PARTICLE_STATES] = { 0 };
  QdCloud *cloud;

  if (places == NULL)
    return NULL;

  cloud = g_atomic_rc_box_new (QdCloud);
  *cloud = (QdCloud){ n, places, .stopped_s = (float *) (places + n),
                      .elapsed_s = limit_time (self, elapsed_s) };
  cloud->states = (guint8 *) (cloud->stopped_s + n);
#pragma omp parallel for reduction(+ : counts) num_threads(qd_flow_limit_threads(qd_job_get_threads(job), 10 * n))
  for (gsize i = 0; i < n; i++)
    {
      const QdParticle *particle = &particles[i * stride];

      places[i] = qd_particles_get_place (&self->particles, particle);
      cloud->states[i] = particle->state;
      cloud->stopped_s[i] = particle->stopped_s;
      counts[particle->state]++;
    }
  memcpy (cloud->counts, counts, sizeof counts);
  return cloud;
}

QdCloud *
qd_drifter_advance (QdDrifter *self, double elapsed_s, QdJob *job, GError **error)
{
  return qd_drifter_sample (self, elapsed_s, 1, job, error);
}

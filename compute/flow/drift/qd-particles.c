#include "qd-particles.h"

/* An axis is even if no node is more than this part of a cell from where it then would be. */
#define UNEVENNESS 1e-3

/* What a step of one particle costs a core. */
#define AXES_STEP_NS 25
#define CELLS_STEP_NS 80

const QdProgram qd_drift_program = { "flow-drift" };

/* The last ones, so that a convolution on the same queue keeps its own. */
enum
{
  SLOT_PARTICLES = QD_QUEUE_SLOTS - 5,
  SLOT_UNCOMMITTED,
  SLOT_STEPS,
  SLOT_NODES,
  SLOT_TABLES,
};

typedef struct
{
  QdParticles *particles;
  const QdDriftLeg *leg;
  QdDriftRun run;
  gboolean commits;
  QdQueue *holder; /* before the run */
} Carrying;

static QdDriftPoint
make_point (double longitude, double latitude)
{
  const QdVector3 v = qd_vector_at (longitude, latitude);

  return (QdDriftPoint){ lrint (v.x * QD_FLOW_RADIUS), lrint (v.y * QD_FLOW_RADIUS),
                         lrint (v.z * QD_FLOW_RADIUS) };
}

static double
get_angle (const QdFlowAxis *axis, int node, double middle)
{
  return (axis->degrees[node % axis->count] + (node == axis->count ? 360 : 0) - middle)
         * QD_RADIANS_PER_DEGREE;
}

/* Adds an uneven axis to the @tables. An end that @is_closed lets nothing out. */
static QdDriftAxis
lay_out_axis (const QdFlowAxis *axis, double middle, const gboolean is_closed[2], GArray *tables)
{
  const int cells = axis->count - !axis->is_periodic, table = tables->len;
  const double first = get_angle (axis, 0, middle),
               width = (get_angle (axis, cells, middle) - first) / cells;
  gboolean is_even = TRUE;

  for (int i = 0; i < cells; i++)
    {
      const double angle = get_angle (axis, i, middle);

      is_even &= fabs (angle - first - i * width) <= UNEVENNESS * width;
      g_array_append_val (tables,
                          ((QdDriftCell){ angle, 1 / (get_angle (axis, i + 1, middle) - angle) }));
    }
  return (QdDriftAxis){ axis->count,
                        cells,
                        is_even ? -1 : table,
                        is_even ? first : 0,
                        is_even ? 1 / width : 1,
                        is_closed[0] ? -G_MAXFLOAT : -0.5,
                        is_closed[1] ? G_MAXFLOAT : cells + 0.5 };
}

/* A global grid whose last row is within a cell of the pole has no edge there. */
static gboolean
reaches_pole (const QdFlowGrid *grid, int sign)
{
  const double edge = sign > 0 ? grid->extent.y_max : -grid->extent.y_min,
               last = sign * grid->y.degrees[sign > 0 ? grid->y.count - 1 : 0];

  return edge + (grid->x.is_periodic ? edge - last : 0) > 89.999;
}

/* A wide grid is measured from the Earth's centre, since differences could overflow. */
static void
lay_out_axes (QdParticles *self)
{
  const QdFlowGrid *grid = self->grid;
  const QdExtent *extent = &grid->extent;
  const gboolean wraps = grid->x.is_periodic, is_wide = qd_extent_width (extent) > 90;
  const double latitude = is_wide ? 0 : (extent->y_min + extent->y_max) / 2;
  GArray *tables = self->axis_cells = g_array_new (FALSE, FALSE, sizeof (QdDriftCell));
  QdDriftAxes *axes = &self->sea.axes;

  self->longitude = wraps ? grid->x.degrees[0] + 180 : (extent->x_min + extent->x_max) / 2;
  axes->x = lay_out_axis (&grid->x, self->longitude, (gboolean[]){ wraps, wraps }, tables);
  axes->y = lay_out_axis (&grid->y, latitude,
                          (gboolean[]){ reaches_pole (grid, -1), reaches_pole (grid, 1) }, tables);
  axes->middle = is_wide ? (QdDriftPoint){ 0 } : make_point (0, latitude);
  axes->sine = sin (latitude * QD_RADIANS_PER_DEGREE);
  axes->cosine = cos (latitude * QD_RADIANS_PER_DEGREE);
  self->sea.tables = (const QdFlowPoint *) tables->data;
  self->tables_bytes = tables->len * sizeof (QdDriftCell);
  self->tables_stamp = qd_stamp_new ();
}

gboolean
qd_particles_init (QdParticles *self,
                   QdFlowGrid *grid,
                   const QdLonLat *places,
                   gsize n,
                   QdJob *job,
                   GError **error)
{
  *self = (QdParticles){ g_atomic_rc_box_acquire (grid), .n = n };
  if (!qd_job_set_up (job, &qd_drift_program, error)
      || (self->now = self->released = qd_job_alloc (job, n, sizeof (QdParticle), error)) == NULL)
    return FALSE;

  if (grid->cells != NULL)
    {
      self->sea = (QdDriftSea){ TRUE, .cells = grid->cells->layout, .tables = grid->cells->tables };
      self->tables_bytes = grid->cells->bytes;
      self->tables_stamp = grid->cells->stamp;
    }
  else
    lay_out_axes (self);

#pragma omp parallel for num_threads(qd_flow_limit_threads(qd_job_get_threads(job), 10 * n))
  for (gsize i = 0; i < n; i++)
    self->released[i] =
        isnan (places[i].longitude + places[i].latitude)
            ? (QdParticle){ .triangle = -1, QD_PARTICLE_OUTSIDE }
            : (QdParticle){ make_point (places[i].longitude - self->longitude, places[i].latitude),
                            -1 };
  return TRUE;
}

void
qd_particles_clear (QdParticles *self)
{
  g_clear_pointer (&self->grid, qd_flow_grid_unref);
  g_clear_pointer (&self->axis_cells, g_array_unref);
  qd_memory_free (self->released);
  qd_memory_free (self->arrays[0]);
  qd_memory_free (self->arrays[1]);
}

void
qd_particles_rewind (QdParticles *self)
{
  self->now = self->released;
  self->holder = NULL;
}

QdLonLat
qd_particles_get_place (const QdParticles *self, const QdParticle *particle)
{
  const QdLonLat place =
      qd_vector_to_degrees ((QdVector3){ particle->place.x, particle->place.y, particle->place.z });

  return (QdLonLat){ place.longitude + self->longitude, place.latitude };
}

static void
carry_tile (gpointer run, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  qd_drift_dsp (level)->carry (run, tile.first, tile.count);
}

static void
copy_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const QdDriftRun *run = data;

  memcpy (run->to + tile.first, run->from + tile.first, tile.count * sizeof (QdParticle));
}

/* The copy has no weight, so a timing estimate that skips some particles still leaves them valid.
 */
static gboolean
run_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  QdDriftRun *run = &((Carrying *) data)->run;

  return qd_cpu_lane_loop (lane, &(QdLoop){ copy_tile, 256 * QD_DRIFT_BLOCK }, run, range, error)
         && qd_cpu_lane_loop (lane, &(QdLoop){ carry_tile, QD_DRIFT_BLOCK, .weight = 1 }, run,
                              range, error);
}

/* A device that takes all the particles keeps them for the next leg. The host has them too, so any
 * other lane can go on. */
static gboolean
run_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  const Carrying *carrying = data;
  const QdDriftLeg *leg = carrying->leg;
  QdParticles *self = carrying->particles;
  const gboolean has_all = range.count == self->n;
  const guint64 stamp = has_all && carrying->holder == queue ? self->stamp : qd_stamp_new ();
  const gsize bytes = range.count * sizeof (QdParticle);
  QdBuffer *from = qd_queue_send (queue, SLOT_PARTICLES, stamp, self->now + range.first, bytes);
  QdBuffer *to = carrying->commits ? from : qd_queue_buffer (queue, SLOT_UNCOMMITTED, bytes);
  QdBuffer *tables =
      qd_queue_send (queue, SLOT_TABLES, self->tables_stamp, self->sea.tables, self->tables_bytes);
  QdBuffer *nodes =
      qd_queue_send (queue, SLOT_NODES, leg->stamp, leg->nodes, leg->n_nodes * sizeof *leg->nodes);
  QdBuffer *steps =
      qd_queue_send (queue, SLOT_STEPS, 0, leg->steps, leg->n_steps * sizeof *leg->steps);

  qd_queue_launch (queue, self->sea.has_cells ? "qd_drift_on_cells" : "qd_drift_on_axes",
                   &(QdLaunch){ { range.count, 1 }, { 128, 1 }, &qd_drift_program },
                   QD_ARGS (QD_STRUCT (self->sea.axes), QD_STRUCT (self->sea.cells),
                            QD_U32 (self->sea.marks), QD_BUF (tables), QD_BUF (nodes),
                            QD_BUF (steps), QD_U32 (leg->n_steps), QD_BUF (from), QD_BUF (to),
                            QD_U32 (range.first), QD_U32 (range.count)));
  qd_queue_download (queue, to, 0, carrying->run.to + range.first, bytes);
  if (!qd_queue_wait (queue, error))
    return FALSE;

  if (has_all)
    {
      self->holder = queue;
      self->stamp = stamp;
    }
  return TRUE;
}

const QdParticle *
qd_particles_carry (QdParticles *self,
                    const QdDriftLeg *leg,
                    gboolean commits,
                    QdJob *job,
                    GError **error)
{
  QdParticle **to = &self->arrays[self->now == self->arrays[0]];
  QdDriftSea sea = self->sea;
  const double bytes = 2.0 * self->n * sizeof (QdParticle);
  const QdWork work = {
    .name = sea.has_cells ? "drift on cells" : "drift",
    .n_units = self->n,
    .grain = QD_DRIFT_BLOCK,
    .cpu_ns =
        (double) self->n * (leg->n_steps + 1) * (sea.has_cells ? CELLS_STEP_NS : AXES_STEP_NS),
    .bus_bytes = bytes + (double) leg->n_nodes * sizeof (QdDriftNode),
    .progress = leg->progress,
    .may_estimate = TRUE,
    .run_cpu = run_cpu,
    .run_device = run_device,
    .device_bytes = bytes,
    .program = &qd_drift_program,
  };

  sea.nodes = leg->nodes;
  if (!qd_job_set_up (job, &qd_drift_program, error)
      || (*to == NULL && (*to = qd_job_alloc (job, self->n, sizeof (QdParticle), error)) == NULL)
      || !qd_job_run (job, &work,
                      &(Carrying){ self,
                                   leg,
                                   { sea, leg->steps, leg->n_steps, self->now, *to },
                                   commits,
                                   g_steal_pointer (&self->holder) },
                      error))
    return NULL;

  if (commits)
    self->now = *to;
  return *to;
}

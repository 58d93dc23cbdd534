#include "qd-simulation-passes.h"

#include "qd-kriging-programs.h"
#include "qd-kriging-tables.h"
#include "simulate/qd-simulation-dsp.h"

/* The cells of a band, and the bundles of a GPU's pass. More make neither any faster. */
#define CPU_BAND_CELLS (1 << 18)
#define GPU_BAND_CELLS (1 << 20)
#define GPU_BUNDLES 4

#define GROUP 64

/* With more cells than this for each sample, looking for samples that none uses does not pay. */
#define CELLS_PER_SAMPLE 16

/* The rough costs on one core, in each realisation: of a wave at a place and in a tile, of a
 * sample's correlation with a cell, and of all else for a cell. */
#define WAVE_NS 0.9
#define TILED_WAVE_NS 0.05
#define CORRELATION_NS 0.25
#define CELL_NS 25

#define ARRAY_SLOT(Type, name) gpointer name;

/* For each array, memory or a QdBuffer. Their order numbers the device's slots. */
typedef struct
{
  QD_SIMULATION_ARRAYS (ARRAY_SLOT)
} Arrays;

#define N_ARRAYS (sizeof (Arrays) / sizeof (gpointer))
#define SLOT(name) (offsetof (Arrays, name) / sizeof (gpointer))

typedef struct
{
  const QdSimulator *simulator;
  const QdSimulationOrder *order;
  QdJob *job;
  GMutex lock; /* of the order's totals */
} Work;

/* A lane at work on one band. Like a queue, it does nothing after its first error. */
typedef struct
{
  const Work *work;
  QdCpuLane *cpu; /* one of these is NULL */
  QdQueue *queue;
  const QdSimulationDsp *dsp;
  guint max_count; /* of a pass */
  QdTally *totals; /* NULL if no summary is made */

  QdRange rows, cells;
  QdSimulationPass pass;
  double step_weight; /* for the progress */
  QdTally *tallies;
  guint32 *used;
  guint n_used;
  union
  {
    Arrays arrays;
    gpointer slots[N_ARRAYS];
  };
  GError *error;
} Lane;

static void
send (Lane *self, guint slot, guint64 stamp, gconstpointer data, gsize size)
{
  self->slots[slot] =
      self->queue != NULL ? qd_queue_send (self->queue, slot, stamp, data, size) : (gpointer) data;
}

static gpointer
allocate (Lane *self, gsize size)
{
  return self->error == NULL ? qd_memory_new (size, NULL, &self->error) : NULL;
}

static void
reserve (Lane *self, guint slot, gsize size)
{
  self->slots[slot] =
      self->queue != NULL ? qd_queue_buffer (self->queue, slot, size) : allocate (self, size);
}

static void
fetch (Lane *self, guint slot, gsize offset, gpointer target, gsize size)
{
  if (self->error == NULL && self->queue != NULL)
    qd_queue_download (self->queue, self->slots[slot], offset, target, size);
  else if (self->error == NULL)
    memcpy (target, (char *) self->slots[slot] + offset, size);
}

static gboolean
wait_for_lane (Lane *self)
{
  if (self->queue != NULL)
    qd_queue_wait (self->queue, self->error == NULL ? &self->error : NULL);
  return self->error == NULL;
}

typedef struct
{
  const char *kernel;
  QdSimulationStep *function;
  guint n_items, n_layers;
  guint tile_items; /* that a thread of the CPU takes at a time */
  QdSimulation simulation;
} Step;

static void
run_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const Step *step = data;

  step->function (&step->simulation, tile.first, tile.first + tile.count, step->n_layers, scratch);
}

#define ARRAY_VALUE(Type, name) , self->arrays.name
#define ARRAY_ARGUMENT(Type, name) , QD_BUF (self->arrays.name)

static void
run_step (Lane *self, Step *step)
{
  const gboolean takes_tiles = step->function == self->dsp->sum_tiles;

  if (self->error != NULL)
    return;

  self->pass.n_items = step->n_items;
  if (self->queue != NULL)
    qd_queue_launch (
        self->queue, step->kernel,
        &(QdLaunch){ { (gsize) step->n_items * (takes_tiles ? QD_TILE_GROUP : 1), step->n_layers },
                     { takes_tiles ? QD_TILE_GROUP : GROUP, 1 },
                     &qd_simulation_program },
        QD_ARGS (QD_STRUCT (self->pass) QD_SIMULATION_ARRAYS (ARRAY_ARGUMENT)));
  else
    {
      step->simulation = (QdSimulation){ self->pass QD_SIMULATION_ARRAYS (ARRAY_VALUE) };
      qd_cpu_lane_loop (self->cpu,
                        &(QdLoop){ run_tile, step->tile_items,
                                   takes_tiles ? QD_TILE_SCRATCH_BYTES : 0, self->step_weight },
                        step, (QdRange){ 0, step->n_items }, &self->error);
    }
}

#define STEP(name, ...)                                                                            \
  run_step (self, &(Step){ "qd_simulation_" #name, self->dsp->name, __VA_ARGS__ })

static gboolean
is_global (const QdSimulator *simulator)
{
  return simulator->kriged->predictor->panels != NULL;
}

/* Leaves the kriging errors of the pass in the values. */
static void
realise (Lane *self)
{
  const QdSimulator *simulator = self->work->simulator;
  const QdSimulationPass *pass = &self->pass;
  const guint n_bundles = qd_div_up (pass->count, QD_BUNDLE);

  STEP (draw, simulator->plan->n_waves, pass->count, 32);
  STEP (observe, self->n_used, pass->count, 24);
  if (simulator->has_tiles && self->dsp->sum_tiles != NULL)
    STEP (sum_tiles,
          qd_div_up (simulator->plan->width, pass->tile_columns)
              * qd_div_up (self->rows.count, QD_TILE_ROWS) * pass->count,
          1, 1);
  else
    STEP (sum, pass->n_cells, pass->count, 24);
  if (is_global (simulator))
    {
      STEP (project, pass->n_terms, n_bundles, 16);
      STEP (solve, pass->n_terms, n_bundles, 16);
      STEP (correlate, pass->n_cells, n_bundles, 64);
    }
  STEP (condition, pass->n_cells, n_bundles, 512);
}

static void
add_tallies (QdTally *totals, const QdTally *tallies, guint n, double scale)
{
  for (guint i = 0; i < n; i++)
    totals[i] = (QdTally){ totals[i].size + scale * tallies[i].size,
                           totals[i].size_above + scale * tallies[i].size_above,
                           totals[i].sum + scale * tallies[i].sum };
}

static void
summarise (Lane *self)
{
  const QdKrigingTargets *targets = self->work->simulator->kriged->targets;
  const QdSimulationPass *pass = &self->pass;
  const gboolean is_last = pass->first + pass->count == pass->n_realisations;

  STEP (record, pass->n_cells, 1, 1024);
  STEP (tally, self->rows.count, pass->count, 4);
  fetch (self, SLOT (tallies), 0, self->tallies, self->rows.count * pass->count * sizeof (QdTally));
  if (is_last)
    STEP (finish, pass->n_cells, 1, 512);
  for (gsize i = 0; is_last && i < QD_SUMMARY_QUANTILE + pass->n_quantiles; i++)
    fetch (self, SLOT (summaries), i * pass->stride * sizeof (double),
           self->work->order->summaries[i] + self->cells.first, pass->n_cells * sizeof (double));
  if (!wait_for_lane (self))
    return;

  for (gsize row = 0; row < self->rows.count; row++)
    add_tallies (self->totals + pass->first, self->tallies + row * pass->count, pass->count,
                 qd_kriging_targets_measure_cell (targets, self->rows.first + row));
}

static void
fetch_values (Lane *self)
{
  const QdSimulationOrder *order = self->work->order;
  const QdRange all = qd_simulator_get_cells (self->work->simulator, order->rows);
  double *values = order->values + (self->pass.first - order->pass.first) * all.count
                   + (self->cells.first - all.first);

  STEP (transform, self->pass.n_cells, self->pass.count, 512);
  for (gsize i = 0; i < self->pass.count; i++)
    fetch (self, SLOT (values), i * self->pass.stride * sizeof (double), values + i * all.count,
           self->cells.count * sizeof (double));
  wait_for_lane (self);
}

static void
list_used_samples (Lane *self)
{
  const QdSimulator *simulator = self->work->simulator;
  const gsize n = simulator->kriged->samples->n, n_weights = simulator->plan->n_weights;
  const gboolean takes_all = is_global (simulator) || self->cells.count > CELLS_PER_SAMPLE * n;

  memset (self->used, 0, n * sizeof *self->used);
  for (gsize i = self->cells.first; i < self->cells.first + self->cells.count && !takes_all; i++)
    for (gsize k = 0; k < n_weights && simulator->cells[i].deviation > 0; k++)
      self->used[simulator->weights.neighbours[i * n_weights + k]] = TRUE;

  self->n_used = 0;
  for (guint i = 0; i < n; i++)
    if (takes_all || self->used[i])
      self->used[self->n_used++] = i;
}

static void
send_inputs (Lane *self)
{
  const QdSimulator *simulator = self->work->simulator;
  const QdKrigingProblem *problem = &simulator->kriged->predictor->problem;
  const QdSimulationPlan *plan = simulator->plan;
  const gsize first = self->cells.first, n = self->cells.count;
  const guint64 stamp = simulator->stamp, cell_stamp = n == simulator->n_cells ? stamp : 0;

  send (self, SLOT (plan), stamp, plan, sizeof *plan);
  send (self, SLOT (tables), stamp, problem->tables, qd_kriging_measure_tables (problem));
  send (self, SLOT (knots), stamp, simulator->knots, plan->n_knots * sizeof (QdScoreKnot));
  send (self, SLOT (panels), stamp, problem->panels,
        is_global (simulator)
            ? QD_PANEL_START (qd_kriging_count_panels (&problem->plan) + 1) * sizeof (double)
            : 0);
  send (self, SLOT (samples), stamp, simulator->samples,
        problem->plan.n_samples * sizeof (QdSimulationPlace));
  send (self, SLOT (used), cell_stamp, self->used, self->n_used * sizeof (guint32));
  send (self, SLOT (cells), cell_stamp, simulator->cells + first, n * sizeof (QdSimulationPlace));
  send (self, SLOT (neighbours), cell_stamp,
        simulator->weights.neighbours + first * plan->n_weights,
        n * plan->n_weights * sizeof (guint32));
  send (self, SLOT (weights), cell_stamp, simulator->weights.weights + first * plan->n_weights,
        n * plan->n_weights * sizeof (double));
}

static void
reserve_arrays (Lane *self)
{
  const QdSimulator *simulator = self->work->simulator;
  const gsize count = self->max_count, stride = self->pass.stride,
              n_summed = self->totals != NULL ? stride : 0,
              term_bytes =
                  qd_div_up (count, QD_BUNDLE) * QD_BUNDLE * self->pass.n_terms * sizeof (double);

  reserve (self, SLOT (waves), count * simulator->plan->n_waves * sizeof (QdWave));
  reserve (self, SLOT (terms), (is_global (simulator) ? 2 : 1) * term_bytes);
  reserve (self, SLOT (values), count * stride * sizeof (double));
  reserve (self, SLOT (codes), n_summed * QD_CELL_CODES * sizeof (guint16));
  reserve (self, SLOT (summaries),
           n_summed * (QD_SUMMARY_QUANTILE + self->pass.n_quantiles) * sizeof (double));
  reserve (self, SLOT (tallies), count * self->rows.count * sizeof (QdTally));
}

/* The band is that @share of the lane's range. */
static void
run_band (Lane *self, double share)
{
  const QdSimulator *simulator = self->work->simulator;
  const QdSimulationOrder *order = self->work->order;
  const guint end = order->pass.first + order->pass.count,
              n_steps = (self->totals != NULL ? 6 : 5) + (is_global (simulator) ? 3 : 0);
  QdSimulationPass *pass = &self->pass;

  self->cells = qd_simulator_get_cells (simulator, self->rows);
  pass->n_cells = self->cells.count;
  /* An odd number of cache lines, so that a cell's values do not compete for one set. */
  pass->stride = (qd_div_up (pass->n_cells, 8) | 1) * 8;
  list_used_samples (self);
  send_inputs (self);
  reserve_arrays (self);

  for (guint first = order->pass.first; first < end && self->error == NULL; first += pass->count)
    {
      pass->first = first;
      pass->count = MIN (self->max_count, end - first);
      self->step_weight = share * pass->count / order->pass.count / n_steps;
      realise (self);
      (self->totals != NULL ? summarise : fetch_values) (self);
    }
  for (guint slot = SLOT (waves); slot < N_ARRAYS && self->queue == NULL; slot++)
    qd_memory_free (self->slots[slot]);
}

/* A range that fails is done again, so its totals count only once all of it is done. */
static gboolean
run_range (Work *work, Lane *self, QdRange range, gsize band_cells, guint columns, GError **error)
{
  const QdSimulationOrder *order = work->order;
  const QdSimulationPlan *plan = work->simulator->plan;
  const gsize n_bands = qd_div_up (range.count, MAX (band_cells / plan->width, 1)),
              band_rows = qd_div_up (range.count, n_bands);
  qd_automemory guint32 *used = allocate (self, plan->kriging.n_samples * sizeof *used);
  qd_automemory QdTally *tallies = allocate (self, band_rows * self->max_count * sizeof *tallies);
  g_autofree QdTally *totals = NULL;

  if (order->totals != NULL && self->error == NULL)
    totals = qd_try_alloc (order->pass.count, sizeof *totals, &self->error);
  self->used = used;
  self->tallies = tallies;
  self->totals = totals;
  self->max_count = MIN (self->max_count, order->pass.count);
  self->pass = order->pass;
  self->pass.n_realisations = order->pass.count;
  self->pass.n_terms = plan->kriging.n_samples + plan->kriging.n_drift;
  self->pass.tile_columns = qd_div_up (plan->width, qd_div_up (plan->width, columns));
  for (gsize done = 0; done < range.count && self->error == NULL; done += band_rows)
    {
      self->rows =
          (QdRange){ order->rows.first + range.first + done, MIN (band_rows, range.count - done) };
      run_band (self, (double) self->rows.count / range.count);
    }
  if (self->error != NULL)
    {
      g_propagate_error (error, self->error);
      return FALSE;
    }

  QD_LOCK_SCOPE (&work->lock);
  add_tallies (order->totals, totals, totals != NULL ? order->pass.count : 0, 1);
  return TRUE;
}

static gboolean
run_on_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  Work *work = data;

  return run_range (
      work,
      &(Lane){ work, lane, NULL, qd_simulation_dsp (qd_job_get_cpu_level (work->job)), QD_BUNDLE },
      range, CPU_BAND_CELLS, QD_CPU_TILE_COLUMNS, error);
}

/* A device has every step that the tuned code has. Half of its room is for the samples' terms. */
static gboolean
run_on_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  Work *work = data;
  const QdSimulationPlan *plan = work->simulator->plan;
  const gboolean is_gpu = qd_device_get_info (qd_queue_get_device (queue))->is_gpu;
  const gsize room = MIN (qd_queue_get_room (queue) / 2, G_MAXUINT32),
              bundle_bytes = sizeof (double) * QD_BUNDLE * plan->kriging.n_samples,
              count = QD_BUNDLE * CLAMP (room / bundle_bytes, 1, is_gpu ? GPU_BUNDLES : 1),
              cell_bytes = sizeof (QdSimulationPlace) + QD_CELL_CODES * sizeof (guint16)
                           + plan->n_weights * sizeof (guint32)
                           + (plan->n_weights + count + G_N_ELEMENTS (work->order->summaries))
                                 * sizeof (double);

  return run_range (work, &(Lane){ work, NULL, queue, qd_simulation_dsp (QD_CPU_PORTABLE), count },
                    range, MIN (room / cell_bytes, is_gpu ? GPU_BAND_CELLS : CPU_BAND_CELLS),
                    QD_DEVICE_TILE_COLUMNS, error);
}

gboolean
qd_simulator_run (const QdSimulator *simulator,
                  const QdSimulationOrder *order,
                  QdJob *job,
                  GError **error)
{
  const QdSimulationPlan *plan = simulator->plan;
  const double n_cells = qd_simulator_get_cells (simulator, order->rows).count,
               n_samples = plan->kriging.n_samples;
  const double cell_ns = CELL_NS + plan->n_waves * (simulator->has_tiles ? TILED_WAVE_NS : WAVE_NS)
                         + (is_global (simulator) ? n_samples * CORRELATION_NS : 0),
               sample_ns = plan->n_waves * WAVE_NS;
  const QdWork description = {
    .name = order->values != NULL ? "realisations" : "simulation",
    .n_units = order->rows.count,
    .grain = simulator->has_tiles ? QD_TILE_ROWS : 1,
    .cpu_ns = order->pass.count
              * (n_cells * cell_ns + MIN (n_samples, n_cells * plan->kriging.nmax) * sample_ns),
    .bus_bytes = n_cells
                 * (sizeof (QdSimulationPlace) + plan->n_weights * 12
                    + sizeof (double) * (order->values != NULL ? order->pass.count : 6)),
    .progress = order->values != NULL ? 0 : 1 - qd_job_get_progress (job),
    .may_estimate = order->values == NULL,
    .run_cpu = run_on_cpu,
    .run_device = run_on_device,
    .needs_double = TRUE,
    .program = &qd_simulation_program,
  };
  Work work = { simulator, order, job };
  gboolean is_done;

  g_mutex_init (&work.lock);
  is_done = qd_job_run (job, &description, &work, error);
  g_mutex_clear (&work.lock);
  return is_done;
}

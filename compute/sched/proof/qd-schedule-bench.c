/* How long planning takes, and how the policies do on a published set-up of nine GPUs. */

#include "qd-bench.h"
#include "qd-dispatcher.h"

#define PLANNING_RUNS 7

/* Three cards of each kind, which reach 80% of these TFLOPS. */
static const double card_tflops[] = { 1.88, 3.49, 8.23 };
#define EFFICIENCY 0.8

/* A field of 45 × 55 at density 10, with 500 steps each way. The operations of a step are an
 * assumption, which scales all times alike. */
#define FIELD_FLOP (450.0 * 550 * 1000 * 50)

#define COARSE_PARTITIONS 36

static double
get_field_seconds (guint device)
{
  return FIELD_FLOP / (card_tflops[device % G_N_ELEMENTS (card_tflops)] * 1e12 * EFFICIENCY);
}

typedef enum
{
  EQUAL,
  FEW_SIZES,
  ALL_SIZES,
  UNRELATED,
  N_MIXES,
} Mix;

static const char *const mix_names[] = { "equal", "20 sizes", "all sizes", "unrelated" };

/* Sizes span a factor of 50. Transfers cost all cards the same, and the largest fields do not fit
 * the slowest. */
static QdCosts *
new_mix (Mix mix, guint n_tasks, guint n_devices)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (mix);
  QdCosts *costs = qd_costs_new (n_tasks, n_devices);

  for (guint task = 0; task < n_tasks; task++)
    {
      const double place = mix == EQUAL       ? 0
                           : mix == FEW_SIZES ? g_rand_int_range (rand, 0, 20) / 19.0
                                              : g_rand_double (rand),
                   size = pow (50, place);

      for (guint device = 0; device < n_devices; device++)
        qd_costs_set (costs, task, device,
                      mix == UNRELATED ? g_rand_double_range (rand, 0.001, 0.1)
                      : place > 0.9 && device % 3 == 0
                          ? INFINITY
                          : size * (get_field_seconds (device) + 1e-4) + 5e-5);
    }
  return costs;
}

static void
time_planning (QdBench *bench, Mix mix)
{
  g_autofree char *name = g_strdup_printf ("plan 2000x9 %s", mix_names[mix]);
  g_autoptr (QdJob) job = qd_job_new (&QD_TARGET (QD_BACKEND_SCALAR), NULL, NULL);
  g_autoptr (QdCosts) costs = new_mix (mix, 2000, 9);
  g_autoptr (QdPlan) greedy = qd_plan_new (costs, QD_POLICY_LPT), plan = NULL;
  QdTiming timings[PLANNING_RUNS];

  if (!qd_bench_wants (bench, name))
    return;

  for (guint i = 0; i < PLANNING_RUNS; i++)
    {
      g_clear_pointer (&plan, qd_plan_free);
      qd_job_begin (job);
      plan = qd_plan_new (costs, QD_POLICY_LST);
      qd_job_end (job, &timings[i]);
    }
  qd_bench_add_row (
      bench, name,
      &(QdBenchRow){
          .backend = QD_BACKEND_SCALAR,
          .threads = 1,
          .timing = qd_timing_pick_median (timings, PLANNING_RUNS),
          .agrees = plan->makespan <= greedy->makespan ? QD_AGREEMENT_YES : QD_AGREEMENT_NO,
          .figures = {
              { "gap_percent", 100 * qd_plan_gap (plan->makespan, plan->lower_bound) },
              { "lpt_gap_percent", 100 * qd_plan_gap (greedy->makespan, plan->lower_bound) } } });
}

typedef struct
{
  const char *name;
  QdPolicy policy;
  gboolean is_coarse;   /* a task is a partition of many fields */
  gboolean is_fixed;    /* no device takes another's work */
  gboolean has_laggard; /* one of the fastest cards takes 20% longer than planned */
} Scenario;

/* The first two are the baselines. */
static const Scenario scenarios[] = {
  { "fifo 36 partitions", QD_POLICY_FIFO, .is_coarse = TRUE },
  { "fifo", QD_POLICY_FIFO },
  { "even", QD_POLICY_EVEN },
  { "lpt", QD_POLICY_LPT },
  { "lst", QD_POLICY_LST },
  { "lst laggard fixed", QD_POLICY_LST, .is_fixed = TRUE, .has_laggard = TRUE },
  { "lst laggard", QD_POLICY_LST, .has_laggard = TRUE },
};

static QdCosts *
new_published (guint n_fields, guint n_tasks, guint n_devices)
{
  QdCosts *costs = qd_costs_new (n_tasks, n_devices);

  for (guint task = 0; task < n_tasks; task++)
    {
      const guint fields = n_fields * (task + 1) / n_tasks - n_fields * task / n_tasks;

      for (guint device = 0; device < n_devices; device++)
        qd_costs_set (costs, task, device, fields * get_field_seconds (device));
    }
  return costs;
}

static QdTiming
simulate (const Scenario *scenario, guint n_fields, guint n_devices)
{
  g_autoptr (QdCosts) costs =
      new_published (n_fields, scenario->is_coarse ? COARSE_PARTITIONS : n_fields, n_devices);
  g_autoptr (QdPlan) plan = qd_plan_new (costs, scenario->policy);
  g_autoptr (QdDispatcher) dispatcher =
      qd_dispatcher_new (costs, plan, scenario->is_fixed ? QD_POLICY_EVEN : scenario->policy);
  QdTiming timing = { .backend = QD_BACKEND_SCALAR, .n_runs = 1, .n_lanes = n_devices };
  double slowness[QD_MAX_LANES], busy[QD_MAX_LANES];

  for (guint i = 0; i < n_devices; i++)
    slowness[i] = scenario->has_laggard && i == n_devices - 1 ? 1.2 : 1;
  timing.total_ms = timing.fastest_ms = timing.slowest_ms =
      1000 * qd_dispatcher_simulate (dispatcher, slowness, busy);

  g_snprintf (timing.device, sizeof timing.device, "%u simulated GPUs", n_devices);
  for (guint i = 0; i < n_devices; i++)
    {
      timing.lanes[i] =
          (QdLaneTiming){ .share = busy[i] / slowness[i] / get_field_seconds (i) / n_fields,
                          .busy_ms = 1000 * busy[i] };
      g_snprintf (timing.lanes[i].device, QD_NAME_LENGTH, "Simulated GPU of %.2f TFLOPS",
                  card_tflops[i % G_N_ELEMENTS (card_tflops)]);
      timing.kernel_ms += 1000 * busy[i];
    }
  return timing;
}

static void
replay (QdBench *bench, guint n_fields, guint n_devices)
{
  const double coarse_ms = simulate (&scenarios[0], n_fields, n_devices).total_ms,
               fine_ms = simulate (&scenarios[1], n_fields, n_devices).total_ms;

  for (const Scenario *scenario = scenarios; scenario < scenarios + G_N_ELEMENTS (scenarios);
       scenario++)
    {
      g_autofree char *name =
          g_strdup_printf ("simulation %ux%u %s", n_fields, n_devices, scenario->name);
      QdBenchRow row = { .backend = QD_BACKEND_SCALAR, .threads = 1, .is_simulated = TRUE };

      if (!qd_bench_wants (bench, name))
        continue;
      row.timing = simulate (scenario, n_fields, n_devices);
      row.figures[0] =
          (QdBenchFigure){ "occupancy", row.timing.kernel_ms / n_devices / row.timing.total_ms };
      row.figures[1] = (QdBenchFigure){ "over_partitions", row.timing.total_ms / coarse_ms };
      row.figures[2] = (QdBenchFigure){ "over_fifo", row.timing.total_ms / fine_ms };
      qd_bench_add_row (bench, name, &row);
    }
}

static gboolean
run (QdBench *bench, GError **error)
{
  if (!qd_bench_has_backend (bench, QD_BACKEND_SCALAR)
      && !qd_bench_has_backend (bench, QD_BACKEND_OPENMP))
    return TRUE;

  for (Mix mix = 0; mix < N_MIXES; mix++)
    time_planning (bench, mix);
  for (guint n_fields = 1000; n_fields <= 2000; n_fields += 1000)
    for (guint n_devices = 3; n_devices <= 9; n_devices += 3)
      replay (bench, n_fields, n_devices);
  return TRUE;
}

const QdProof qd_schedule_proof = { "schedule", &qd_probe_program, .bench = run };

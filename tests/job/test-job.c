/* The job runner and the kernel checker, on a device that fails on request. */

#include "qd-checker.h"
#include "qd-fake-driver.h"
#include "qd-job-private.h"

#include <omp.h>

#define N_VALUES 10007
#define GRAIN 64

static const QdProgram program = { "fake" };

/* Triples the numbers from 0 up. */
typedef struct
{
  guint32 *results;
  GCancellable *cancel_at_first_tile;
  gulong tile_delay_us;
  gboolean overruns;
  gint n_tiles, n_sorts;
  gsize lowest_on_cpu;
} Task;

static void
triple_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  Task *task = data;

  g_atomic_int_inc (&task->n_tiles);
  g_cancellable_cancel (task->cancel_at_first_tile);
  if (task->tile_delay_us > 0)
    g_usleep (task->tile_delay_us);
  for (gsize i = tile.first; i < tile.first + tile.count; i++)
    task->results[i] = 3 * i;
  if (task->overruns && level != QD_CPU_SCALAR)
    task->results[N_VALUES] = 0;
}

static gboolean
run_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  Task *task = data;

  task->lowest_on_cpu = MIN (task->lowest_on_cpu, range.first);
  return qd_cpu_lane_loop (lane, &(QdLoop){ triple_tile, GRAIN, 0, 1 }, data, range, error);
}

static gboolean
run_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  const Task *task = data;
  g_autofree guint32 *values = g_new (guint32, range.count);
  QdBuffer *buffer;

  for (gsize i = 0; i < range.count; i++)
    values[i] = range.first + i;
  if (task->tile_delay_us > 0)
    g_usleep (task->tile_delay_us);

  buffer = qd_queue_send (queue, 0, 0, values, range.count * sizeof *values);
  qd_queue_launch (queue, "fake_triple", QD_LAUNCH_1D (range.count, 32),
                   QD_ARGS (QD_BUF (buffer), QD_U32 (range.count)));
  qd_queue_download (queue, buffer, 0, task->results + range.first, range.count * sizeof *values);
  return qd_queue_wait (queue, error);
}

/* Claims to be heavy, so that auto wants the GPU. */
static const QdWork heavy_work = { "triple",
                                   N_VALUES,
                                   GRAIN,
                                   .cpu_ns = 1e10,
                                   .progress = 1,
                                   .may_estimate = TRUE,
                                   .run_cpu = run_cpu,
                                   .run_device = run_device };

static gboolean
run (QdJob *job, const QdWork *work, Task *task, QdTiming *timing, GError **error)
{
  g_autofree guint32 *results = g_new0 (guint32, N_VALUES);
  gboolean done;

  task->results = results;
  done = qd_job_set_up (job, &program, error);
  qd_job_begin (job);
  done = done && qd_job_run (job, work, task, error);
  qd_job_end (job, timing);

  for (guint i = 0; done && !timing->is_estimate && i < N_VALUES; i++)
    g_assert_cmpuint (results[i], ==, 3 * i);
  return done;
}

static QdJob *
job_new (QdBackend backend)
{
  return qd_job_new (&QD_TARGET (backend), &(QdJobOptions){ .max_grains = 8 }, NULL);
}

static void
assert_warning (QdJob *job, const char *part)
{
  g_auto (GStrv) warnings = qd_job_dup_warnings (job);

  g_assert_cmpuint (g_strv_length (warnings), ==, part != NULL);
  g_assert_true (part == NULL || strstr (warnings[0], part) != NULL);
}

/* Devices and measured speeds last as long as the process, so each test gets one of its own. */
static gboolean
in_own_process (void)
{
  if (g_test_subprocess ())
    return TRUE;
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
  g_test_trap_assert_passed ();
  return FALSE;
}

static void
start_devices (void)
{
  g_ptr_array_unref (qd_devices_list_gpus ());
}

static void
test_auto_takes_the_gpu_for_heavy_work (void)
{
  g_autoptr (QdJob) job = job_new (QD_BACKEND_AUTO);
  QdTiming timing;

  if (!in_own_process ())
    return;
  g_assert_true (run (job, &heavy_work, &(Task){ 0 }, &timing, NULL));
  g_assert_cmpint (timing.backend, ==, QD_BACKEND_CUDA);
  g_assert_cmpstr (timing.device, ==, "Fake GPU");
  g_assert_cmpfloat_with_epsilon (qd_job_get_progress (job), 1, 1e-9);
  assert_warning (job, NULL);
}

static void
test_auto_starts_no_driver_for_light_work (void)
{
  g_autoptr (QdJob) job = job_new (QD_BACKEND_AUTO);
  QdWork light_work = heavy_work;
  QdTiming timing;

  if (!in_own_process ())
    return;
  light_work.cpu_ns = 1e4;
  g_assert_true (run (job, &light_work, &(Task){ 0 }, &timing, NULL));
  g_assert_cmpint (timing.backend, ==, QD_BACKEND_OPENMP);
  g_assert_false (qd_devices_are_started ());
}

/* Every step would take one thread @step_ms. The choice is only made here, and nothing is run. */
static gboolean
starts_driver (guint n_steps, double step_ms, double bus_bytes)
{
  g_autoptr (QdJob) job =
      qd_job_new (&(QdTarget){ QD_BACKEND_AUTO, QD_PARAM_UNSET, 1 }, NULL, NULL);
  QdWork step = heavy_work;

  step.cpu_ns = step_ms * 1e6;
  step.bus_bytes = bus_bytes;
  g_assert_true (qd_job_set_up (job, &program, NULL));
  for (guint i = 0; i < n_steps; i++)
    {
      qd_job_set_progress (job, (double) i / n_steps);
      qd_job_choose_lanes (job, &step);
    }
  return qd_devices_are_started ();
}

static void
test_the_whole_command_must_repay_the_driver (void)
{
  if (!in_own_process ())
    return;
  g_assert_false (starts_driver (1, 100, 0));
  g_assert_false (starts_driver (1, 700, 0)); /* a GPU's first run would lose what it gains */
  g_assert_false (
      starts_driver (10, 100, 0)); /* too little is left when it proves to be a stream */
  g_assert_false (starts_driver (100, 100, 4e9)); /* the copies would take longer than the CPU */
  g_assert_true (starts_driver (100, 100, 0));
}

static void
test_auto_finishes_on_the_cpu (gconstpointer data)
{
  const QdFault fault = GPOINTER_TO_INT (data);
  const gboolean is_midway = fault >= QD_FAULT_UPLOAD;
  g_autoptr (QdJob) job = job_new (QD_BACKEND_AUTO);
  QdTiming timing;

  if (!in_own_process ())
    return;
  start_devices ();
  qd_fake_driver_fail (fault, is_midway ? 3 : 0);
  g_assert_true (run (job, &heavy_work, &(Task){ 0 }, &timing, NULL));
  g_assert_true (is_midway ? timing.backend != QD_BACKEND_HYBRID
                           : timing.backend == QD_BACKEND_OPENMP);
  g_assert_cmpuint (timing.n_lanes, ==, 1 + is_midway);
  assert_warning (job, "The fake GPU failed. The CPU does the work instead.");
}

static void
test_a_named_backend_fails (gconstpointer fault)
{
  g_autoptr (QdJob) job = job_new (QD_BACKEND_CUDA);
  g_autoptr (QdJob) next_job = job_new (QD_BACKEND_CUDA);
  g_autoptr (GError) error = NULL;
  Task task = { 0 };
  QdTiming timing;

  if (!in_own_process ())
    return;
  start_devices ();
  qd_fake_driver_fail (GPOINTER_TO_INT (fault), 0);
  g_assert_false (run (job, &heavy_work, &task, &timing, &error));
  g_assert_error (error, QD_ERROR, QD_ERROR_DEVICE);
  g_assert_cmpint (task.n_tiles, ==, 0);

  qd_fake_driver_fail (QD_FAULT_NONE, 0);
  g_assert_true (run (next_job, &heavy_work, &task, &timing, NULL));
}

static void
test_a_device_that_miscounts_is_not_used (void)
{
  g_autoptr (QdJob) named = job_new (QD_BACKEND_CUDA);
  g_autoptr (QdJob) automatic = job_new (QD_BACKEND_AUTO);
  g_autoptr (GError) error = NULL;
  QdTiming timing;

  if (!in_own_process ())
    return;
  qd_fake_driver_fail (QD_FAULT_WRONG_ANSWER, 0);
  g_assert_false (run (named, &heavy_work, &(Task){ 0 }, &timing, &error));
  g_assert_nonnull (strstr (error->message, "wrong answer"));
  g_assert_true (run (automatic, &heavy_work, &(Task){ 0 }, &timing, NULL));
  g_assert_cmpint (timing.backend, ==, QD_BACKEND_OPENMP);
}

static void
test_hybrid_shares_the_work (void)
{
  g_autoptr (QdJob) job =
      qd_job_new (&QD_TARGET (QD_BACKEND_HYBRID), &(QdJobOptions){ .max_grains = 1 }, NULL);
  QdTiming timing;

  if (!in_own_process ())
    return;
  g_assert_true (run (job, &heavy_work, &(Task){ .tile_delay_us = 2000 }, &timing, NULL));
  g_assert_cmpuint (timing.n_lanes, ==, 2);
  g_assert_cmpfloat (MIN (timing.lanes[0].share, timing.lanes[1].share), >, 0);
  g_assert_cmpfloat_with_epsilon (timing.lanes[0].share + timing.lanes[1].share, 1, 1e-9);
}

static void
test_sharing_needs_no_second_thread (void)
{
  g_autoptr (QdJob) job = job_new (QD_BACKEND_HYBRID);
  QdTiming timing;

  if (!in_own_process ())
    return;
  omp_set_max_active_levels (0);
  g_assert_true (run (job, &heavy_work, &(Task){ 0 }, &timing, NULL));
  g_assert_cmpuint (timing.n_lanes, ==, 2);
}

static void
test_every_thread_of_a_shared_cpu_works (void)
{
  g_autoptr (QdJob) job = qd_job_new (&(QdTarget){ QD_BACKEND_HYBRID, QD_PARAM_UNSET, 3 },
                                      &(QdJobOptions){ QD_QUEUE_TRACED, .max_grains = 8 }, NULL);
  g_autoptr (GArray) timeline = NULL;
  guint threads = 0;
  QdTiming timing;

  if (!in_own_process ())
    return;
  g_assert_true (run (job, &heavy_work, &(Task){ .tile_delay_us = 50000 }, &timing, NULL));
  timeline = qd_job_dup_timeline (job);
  for (const QdSpan *span = (QdSpan *) timeline->data;
       span < (QdSpan *) timeline->data + timeline->len; span++)
    if (span->lane == 1)
      threads |= 1U << span->track;
  g_assert_cmphex (threads, ==, 7);
}

/* A slower time counts when it comes twice. */
static void
tell_time (QdJob *job, guint lane, QdSpeedKind kind, double ms)
{
  for (int i = 0; i < 2; i++)
    qd_speed_record (job, &heavy_work, lane, kind, ms);
}

static void
test_the_choice_follows_the_measurements (void)
{
  static const struct
  {
    double cpu_ms, device_ms, together_ms; /* 0 for untried */
    QdLaneChoice hybrid, automatic;
  } cases[] = {
    { 10, 12, 0, QD_ON_BOTH, QD_ON_BOTH },          { 70, 10, 0, QD_ON_BOTH, QD_ON_DEVICES },
    { 900, 10, 9.9, QD_ON_DEVICES, QD_ON_DEVICES }, { 0.05, 0.06, 0.04, QD_ON_CPU, QD_ON_CPU },
    { 70, 10, 9, QD_ON_BOTH, QD_ON_BOTH },          { 10, 12, 11, QD_ON_CPU, QD_ON_CPU },
    { 12, 10, 11, QD_ON_DEVICES, QD_ON_DEVICES },
  };
  g_autoptr (QdJob) hybrid = qd_job_new (&QD_TARGET (QD_BACKEND_HYBRID), NULL, NULL);
  g_autoptr (QdJob) automatic = qd_job_new (&QD_TARGET (QD_BACKEND_AUTO), NULL, NULL);

  if (!in_own_process ())
    return;
  g_assert_true (qd_job_set_up (hybrid, &program, NULL));
  g_assert_true (qd_job_set_up (automatic, &program, NULL));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      tell_time (hybrid, 0, QD_SPEED_ALONE, cases[i].cpu_ms);
      tell_time (hybrid, 1, QD_SPEED_ALONE, cases[i].device_ms);
      if (cases[i].together_ms > 0)
        tell_time (hybrid, 1, QD_SPEED_TOGETHER, cases[i].together_ms);
      g_assert_cmpint (qd_job_choose_lanes (hybrid, &heavy_work), ==, cases[i].hybrid);
      g_assert_cmpint (qd_job_choose_lanes (automatic, &heavy_work), ==, cases[i].automatic);
    }

  /* One disturbed run changes nothing, and one fast run counts at once. */
  qd_speed_record (automatic, &heavy_work, 1, QD_SPEED_ALONE, 500);
  g_assert_cmpint (qd_job_choose_lanes (automatic, &heavy_work), ==, QD_ON_DEVICES);
  qd_speed_record (automatic, &heavy_work, 0, QD_SPEED_ALONE, 1);
  g_assert_cmpint (qd_job_choose_lanes (automatic, &heavy_work), ==, QD_ON_CPU);
}

static void
count_sorting (gpointer data)
{
  ((Task *) data)->n_sorts++;
}

static void
test_the_cpu_can_take_the_end (void)
{
  g_autoptr (QdJob) job = job_new (QD_BACKEND_HYBRID);
  QdWork work = heavy_work;
  Task task = { .tile_delay_us = 500, .lowest_on_cpu = N_VALUES };
  QdTiming timing;

  if (!in_own_process ())
    return;
  work.sort_for_sharing = count_sorting;
  g_assert_true (run (job, &work, &task, &timing, NULL));
  g_assert_cmpint (task.n_sorts, ==, 1);
  g_assert_cmpuint (task.lowest_on_cpu % GRAIN, ==, 0);
  g_assert_cmpfloat_with_epsilon (timing.lanes[0].share * N_VALUES, task.lowest_on_cpu, 1e-6);
}

static void
test_cancelling_stops_between_tiles (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (QdJob) job = qd_job_new (&QD_TARGET (QD_BACKEND_SCALAR), NULL, cancellable);
  g_autoptr (GError) error = NULL;
  Task task = { .cancel_at_first_tile = cancellable };
  QdTiming timing;

  g_assert_false (run (job, &heavy_work, &task, &timing, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint (task.n_tiles, ==, 1);
}

static void
test_an_estimate_says_so (void)
{
  g_autoptr (QdJob) job =
      qd_job_new (&QD_TARGET (QD_BACKEND_SCALAR), &(QdJobOptions){ .estimate_after_ms = 5 }, NULL);
  const guint all_tiles = qd_div_up (N_VALUES, GRAIN);
  Task task = { .tile_delay_us = 1000 };
  QdTiming timing;

  g_assert_true (run (job, &heavy_work, &task, &timing, NULL));
  g_assert_true (timing.is_estimate);
  g_assert_cmpint (task.n_tiles, <=, 6);
  g_assert_cmpfloat (timing.total_ms, >=, all_tiles);
}

static void
test_stamped_data_stays_on_the_device (void)
{
  static const struct
  {
    guint64 stamp;
    QdQueueFlags flags;
    guint uploads;
  } steps[] = { { 1, 0, 1 }, { 1, 0, 0 }, { 2, 0, 1 }, { 2, QD_QUEUE_COLD, 1 },
                { 0, 0, 1 }, { 0, 0, 1 } };
  g_autoptr (GPtrArray) gpus = NULL;

  if (!in_own_process ())
    return;
  gpus = qd_devices_list_gpus ();
  for (guint i = 0; i < G_N_ELEMENTS (steps); i++)
    {
      g_autoptr (QdQueue) queue =
          qd_queue_acquire (gpus->pdata[0], &qd_probe_program, steps[i].flags, NULL);
      const guint before = qd_fake_driver_count_uploads ();

      qd_queue_send (queue, 1, steps[i].stamp, "data", 4);
      g_assert_cmpuint (qd_fake_driver_count_uploads () - before, ==, steps[i].uploads);
    }
}

static gboolean cpu_overruns;

static GBytes *
run_case (gconstpointer data, QdJob *job, GError **error)
{
  qd_automemory guint32 *results = qd_job_alloc (job, N_VALUES, sizeof *results, error);

  return qd_job_run (job, &heavy_work, &(Task){ results, .overruns = cpu_overruns }, error)
             ? g_bytes_new (results, N_VALUES * sizeof *results)
             : NULL;
}

static void
check (QdChecker *checker)
{
  qd_checker_compare (checker, &(QdCheck){ run_case }, NULL, "triple");
}

static guint
count_failures (QdBackend backend)
{
  const QdProof proof = { "fake", .program = &program, .check = check };
  const QdCheckCounts counts = qd_checker_run ((const QdProof *[]){ &proof, NULL },
                                               &(QdCheckerOptions){ .only = QD_TARGET (backend) });

  g_assert_cmpuint (counts.passed + counts.failed, >, 0);
  return counts.failed;
}

static void
test_the_checker_catches_planted_faults (void)
{
  if (!in_own_process ())
    return;
  g_assert_cmpuint (count_failures (QD_BACKEND_AUTO), ==, 0);

  qd_fake_driver_fail (QD_FAULT_WRONG_ANSWER, 0);
  g_assert_cmpuint (count_failures (QD_BACKEND_CUDA), ==, 1);
  qd_fake_driver_fail (QD_FAULT_OVERRUN, 0);
  g_assert_cmpuint (count_failures (QD_BACKEND_CUDA), ==, 1);
  cpu_overruns = TRUE;
  g_assert_cmpuint (count_failures (QD_BACKEND_OPENMP), ==, qd_cpu_best_level ());
}

static void
test_a_lasting_fault_is_told_once (void)
{
  g_autoptr (QdJob) first = job_new (QD_BACKEND_AUTO), second = job_new (QD_BACKEND_AUTO);
  g_autoptr (QdJob) named = job_new (QD_BACKEND_CUDA);
  g_autoptr (GError) error = NULL;
  QdTiming timing;
  guint n_uploads;

  if (!in_own_process ())
    return;
  start_devices ();
  qd_fake_driver_fail (QD_FAULT_LASTING, 0);
  g_assert_true (run (first, &heavy_work, &(Task){ 0 }, &timing, NULL));
  assert_warning (first, "switched off");

  n_uploads = qd_fake_driver_count_uploads ();
  g_assert_true (run (second, &heavy_work, &(Task){ 0 }, &timing, NULL));
  assert_warning (second, NULL);
  g_assert_false (run (named, &heavy_work, &(Task){ 0 }, &timing, &error));
  g_assert_nonnull (strstr (error->message, "switched off"));
  g_assert_cmpuint (qd_fake_driver_count_uploads (), ==, n_uploads);
}

static void
test_idle_queues_give_memory_back (void)
{
  static const QdProgram programs[6] = { { "fake" } };
  g_autoptr (GPtrArray) gpus = NULL;
  gsize room;

  if (!in_own_process ())
    return;
  gpus = qd_devices_list_gpus ();
  room = qd_device_get_room (gpus->pdata[0]);
  for (guint i = 0; i < G_N_ELEMENTS (programs); i++)
    {
      QdQueue *queue = qd_queue_acquire (gpus->pdata[0], &programs[i], 0, NULL);

      qd_queue_buffer (queue, 0, room / 3);
      qd_queue_release (queue);
      g_assert_cmpuint (qd_fake_driver_count_bytes (), >, room / 3);
      g_assert_cmpuint (qd_fake_driver_count_bytes (), <, room);
    }

  qd_devices_release_memory ();
  g_assert_cmpuint (qd_fake_driver_count_bytes (), ==, 0);
}

int
main (int argc, char **argv)
{
  static const char *const faults[] = {
    [QD_FAULT_BUILD] = "build", "allocate", "upload", "launch", "download", "wait"
  };

  g_test_init (&argc, &argv, NULL);
  qd_fake_driver_install ();

  g_test_add_func ("/job/auto/heavy", test_auto_takes_the_gpu_for_heavy_work);
  g_test_add_func ("/job/auto/light", test_auto_starts_no_driver_for_light_work);
  g_test_add_func ("/job/auto/whole-command", test_the_whole_command_must_repay_the_driver);
  for (QdFault fault = QD_FAULT_BUILD; fault <= QD_FAULT_WAIT; fault++)
    {
      g_autofree char *fallback = g_strconcat ("/job/fallback/", faults[fault], NULL);
      g_autofree char *named = g_strconcat ("/job/named/", faults[fault], NULL);

      g_test_add_data_func (fallback, GINT_TO_POINTER (fault), test_auto_finishes_on_the_cpu);
      g_test_add_data_func (named, GINT_TO_POINTER (fault), test_a_named_backend_fails);
    }
  g_test_add_func ("/job/probe", test_a_device_that_miscounts_is_not_used);
  g_test_add_func ("/job/hybrid", test_hybrid_shares_the_work);
  g_test_add_func ("/job/hybrid-on-one-thread", test_sharing_needs_no_second_thread);
  g_test_add_func ("/job/hybrid-threads", test_every_thread_of_a_shared_cpu_works);
  g_test_add_func ("/job/choice", test_the_choice_follows_the_measurements);
  g_test_add_func ("/job/both-ends", test_the_cpu_can_take_the_end);
  g_test_add_func ("/job/cancel", test_cancelling_stops_between_tiles);
  g_test_add_func ("/job/estimate", test_an_estimate_says_so);
  g_test_add_func ("/queue/resident", test_stamped_data_stays_on_the_device);
  g_test_add_func ("/job/lasting-fault", test_a_lasting_fault_is_told_once);
  g_test_add_func ("/queue/idle", test_idle_queues_give_memory_back);
  g_test_add_func ("/checker/planted-faults", test_the_checker_catches_planted_faults);
  return g_test_run ();
}

#include "qd-ceilings.h"

#include <stdatomic.h>

#define MEGABYTE (1 << 20)
#define OPERATIONS_PER_UNIT (3 << 21)
#define DEVICE_THREADS_PER_UNIT 512

const char *const qd_ceiling_arithmetic_names[] = { "float", "double", "byte" };

static const QdProgram program = { "ceiling" };

/* The answer, 1 if all went right, is the result by which the backends agree. */
typedef struct
{
  QdWork work;
  QdArithmetic arithmetic;
  guint8 *source, *target;
  guint64 stamp;
  atomic_uint answer;
} Probe;

static void
copy_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  Probe *probe = data;

  memcpy (probe->target + tile.first * MEGABYTE, probe->source + tile.first * MEGABYTE,
          tile.count * MEGABYTE);
  probe->answer = probe->target[tile.first * MEGABYTE];
}

static gboolean
copy_on_cpu (gpointer probe, QdCpuLane *lane, QdRange range, GError **error)
{
  return qd_cpu_lane_loop (lane, &(QdLoop){ copy_tile, 4, 0, 1 }, probe, range, error);
}

static gboolean
finish (Probe *probe, QdQueue *queue, QdBuffer *answer, gsize size, GError **error)
{
  gboolean done;

  qd_queue_download (queue, answer, 0, probe->target, size);
  done = qd_queue_wait (queue, error);
  probe->answer = probe->target[0];
  return done;
}

static gboolean
copy_on_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  Probe *probe = data;
  const gsize size = range.count * MEGABYTE;
  QdBuffer *source = qd_queue_send (queue, 0, probe->stamp, probe->source,
                                    probe->work.n_units * MEGABYTE),
           *target = qd_queue_buffer (queue, 1, size);

  qd_queue_launch (queue, "qd_ceiling_copy", QD_LAUNCH_1D (size / 16, 256),
                   QD_ARGS (QD_BUF (source), QD_BUF (target)));
  return finish (probe, queue, target, 1, error);
}

static gboolean
cross_the_bus (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  Probe *probe = data;

  return finish (probe, queue, qd_queue_send (queue, 0, 0, probe->source, range.count * MEGABYTE),
                 range.count * MEGABYTE, error);
}

static void
compute_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  Probe *probe = data;

  probe->answer = qd_ceiling_dsp (level)->compute[probe->arithmetic](
      tile.count * OPERATIONS_PER_UNIT, probe->source[0]);
}

static gboolean
compute_on_cpu (gpointer probe, QdCpuLane *lane, QdRange range, GError **error)
{
  return qd_cpu_lane_loop (lane, &(QdLoop){ compute_tile, 1, 0, 1 }, probe, range, error);
}

static gboolean
compute_on_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  Probe *probe = data;
  g_autofree char *kernel =
      g_strconcat ("qd_ceiling_", qd_ceiling_arithmetic_names[probe->arithmetic], NULL);
  QdBuffer *answer = qd_queue_buffer (queue, 2, sizeof (guint32));

  qd_queue_launch (queue, kernel, QD_LAUNCH_1D (range.count * DEVICE_THREADS_PER_UNIT, 256),
                   QD_ARGS (QD_BUF (answer), QD_U32 (OPERATIONS_PER_UNIT / DEVICE_THREADS_PER_UNIT),
                            QD_U32 (1)));
  return finish (probe, queue, answer, 1, error);
}

static gpointer
run (gpointer data, gconstpointer params, QdJob *job, GError **error)
{
  Probe *probe = data;

  probe->answer = 0;
  return qd_job_run (job, &probe->work, probe, error)
             ? g_memdup2 (&(guint){ probe->answer }, sizeof (guint))
             : NULL;
}

static gboolean
agree (gconstpointer answer, gconstpointer other)
{
  return *(const guint *) answer == 1 && *(const guint *) other == 1;
}

static gboolean
measure (QdBench *bench,
         const char *name,
         Probe *probe,
         double per_unit,
         QdRungs rungs,
         GError **error)
{
  static const QdWorkload workload = {
    .program = &program, .run = run, .result_unref = g_free, .agree = agree
  };

  probe->work.name = name;
  probe->work.cpu_ns = 1e5 * probe->work.n_units;
  return qd_bench_measure (bench, name,
                           &(QdBenchCase){ &workload, probe, NULL, rungs,
                                           per_unit * probe->work.n_units, .is_resident = TRUE },
                           error);
}

static gboolean
measure_copies (QdBench *bench,
                const char *name,
                gsize megabytes,
                gboolean is_pinned,
                GError **error)
{
  const gboolean is_bus = !g_str_equal (name, QD_CEILING_COPY);
  const gsize size = 2 * megabytes * MEGABYTE;
  qd_automemory guint8 *memory = is_pinned ? qd_job_alloc (qd_bench_get_job (bench), size, 1, error)
                                           : qd_memory_new (size, NULL, error);
  Probe probe = { { .n_units = megabytes,
                    .grain = megabytes,
                    .run_cpu = copy_on_cpu,
                    .run_device = is_bus ? cross_the_bus : copy_on_device },
                  .source = memory,
                  .stamp = qd_stamp_new () };

  if (memory == NULL)
    return FALSE;
  memset (memory, 1, size / 2);
  probe.target = memory + size / 2;
  return measure (bench, name, &probe, is_bus ? MEGABYTE : 2 * MEGABYTE,
                  is_bus ? QD_RUNG_DEVICES : QD_RUNGS_TUNED, error);
}

/* A GPU needs far more work than a CPU to reach its speed. */
static gboolean
measure_arithmetic (QdBench *bench, QdArithmetic arithmetic, GError **error)
{
  QdDevice *device = qd_job_get_device (qd_bench_get_job (bench), 0);
  const char *name = qd_ceiling_arithmetic_names[arithmetic];
  guint8 bytes[2] = { 1 };
  Probe probe = {
    { .n_units = 256, .grain = 1, .run_cpu = compute_on_cpu, .run_device = compute_on_device },
    arithmetic,
    bytes,
    bytes + 1
  };

  if (!measure (bench, name, &probe, OPERATIONS_PER_UNIT, QD_RUNG_ONE_THREAD | QD_RUNG_ALL_THREADS,
                error))
    return FALSE;
  if (device == NULL
      || (arithmetic == QD_ARITHMETIC_DOUBLE && !qd_device_get_info (device)->has_double))
    return TRUE;
  probe.work.n_units = qd_device_get_info (device)->is_gpu ? 8192 : 32;
  return measure (bench, name, &probe, OPERATIONS_PER_UNIT, QD_RUNG_DEVICES, error);
}

static gboolean
measure_all (QdBench *bench, GError **error)
{
  for (QdArithmetic arithmetic = 0; arithmetic < QD_N_ARITHMETICS; arithmetic++)
    if (!measure_arithmetic (bench, arithmetic, error))
      return FALSE;
  return measure_copies (bench, QD_CEILING_COPY, 256, FALSE, error)
         && measure_copies (bench, QD_CEILING_BUS, 64, TRUE, error)
         && measure_copies (bench, QD_CEILING_PAGEABLE_BUS, 64, FALSE, error);
}

const QdProof qd_ceilings_proof = { "ceilings", &program, .bench = measure_all };

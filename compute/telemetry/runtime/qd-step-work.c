#include "qd-step-work.h"

/* A step has several loops, and each would wait for the slowest thread to wake. */
#define MIN_SHARED_NS 200e3

gsize
qd_choose_tile (gsize usual, gsize n_units, double cpu_ns)
{
  return cpu_ns < MIN_SHARED_NS ? MAX (n_units, 1) : usual;
}

typedef struct
{
  const QdLoop *loop;
  gpointer data;
} HostLoop;

static gboolean
run_host_loop (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  const HostLoop *host = data;

  return qd_cpu_lane_loop (lane, host->loop, host->data, range, error);
}

gboolean
qd_host_loop_run (const QdLoop *loop,
                  gsize n_units,
                  double cpu_ns,
                  gpointer data,
                  QdJob *job,
                  GError **error)
{
  return qd_job_run (job,
                     &(QdWork){ "telemetry-host", n_units, loop->tile_units,
                                cpu_ns < MIN_SHARED_NS ? 0 : cpu_ns, .run_cpu = run_host_loop },
                     &(HostLoop){ loop, data }, error);
}

#include "qd-timing.h"

#include "qd-text.h"

void
qd_timing_add_lane (QdTiming *timing, const char *device, double share, double busy_ms)
{
  QdLaneTiming *lane = &timing->lanes[timing->n_lanes++];

  *lane = (QdLaneTiming){ .share = share, .busy_ms = busy_ms };
  g_strlcpy (lane->device, device, sizeof lane->device);
  if (share > 0 && timing->device[0] != '\0')
    g_strlcat (timing->device, " + ", sizeof timing->device);
  if (share > 0)
    g_strlcat (timing->device, device, sizeof timing->device);
}

static int
compare_totals (gconstpointer a, gconstpointer b)
{
  const double x = ((const QdTiming *) a)->total_ms, y = ((const QdTiming *) b)->total_ms;

  return (x > y) - (x < y);
}

QdTiming
qd_timing_pick_median (QdTiming *timings, guint n)
{
  QdTiming median;

  qsort (timings, n, sizeof (QdTiming), compare_totals);
  median = timings[n / 2];
  median.n_runs = n;
  median.fastest_ms = timings[0].total_ms;
  median.slowest_ms = timings[n - 1].total_ms;
  return median;
}

char *
qd_timing_describe (const QdTiming *timing)
{
  if (timing->backend <= QD_BACKEND_OPENMP && timing->n_lanes <= 1)
    return g_strdup_printf (
        _ ("%s on %s: %s (host %s, kernel %s)"), qd_backend_get_label (timing->backend),
        timing->device, qd_label_duration (timing->total_ms).text,
        qd_label_duration (timing->host_ms).text, qd_label_duration (timing->kernel_ms).text);
  return g_strdup_printf (
      _ ("%s on %s: %s (host %s, upload %s, kernel %s, download %s; set-up %s apart)"),
      qd_backend_get_label (timing->backend), timing->device,
      qd_label_duration (timing->total_ms).text, qd_label_duration (timing->host_ms).text,
      qd_label_duration (timing->upload_ms).text, qd_label_duration (timing->kernel_ms).text,
      qd_label_duration (timing->download_ms).text, qd_label_duration (timing->setup_ms).text);
}

char *
qd_timing_describe_speedup (const QdTiming *timing, const QdTiming *baseline)
{
  const double ratio = baseline->total_ms / timing->total_ms;

  return g_strdup_printf (
      baseline->is_estimate ? _ ("%.*f× %s (%s, estimated)") : _ ("%.*f× %s (%s)"),
      ratio < 0.1  ? 3
      : ratio < 1  ? 2
      : ratio < 10 ? 1
                   : 0,
      ratio, qd_backend_get_label (baseline->backend), qd_label_duration (baseline->total_ms).text);
}

QdBackend
qd_timing_get_baseline (const QdTiming *timing)
{
  return timing->backend == QD_BACKEND_OPENMP ? QD_BACKEND_SCALAR : QD_BACKEND_OPENMP;
}

char *
qd_wait_describe (const QdWait *wait, const QdTiming *timing)
{
  return g_strdup_printf (
      _ ("Whole command: %s (reading %s, computing %s, writing %s)"),
      qd_label_duration (wait->wall_ms).text, qd_label_duration (wait->read_ms).text,
      qd_label_duration (timing->total_ms).text, qd_label_duration (wait->write_ms).text);
}

void
qd_json_add_timing (QdJson *json, const char *name, const QdTiming *timing, const QdWait *wait)
{
  qd_json_begin_object (json, name);
  qd_json_add_string (json, "backend", qd_backend_get_name (timing->backend));
  qd_json_add_string (json, "device", timing->device);
  qd_json_add_double (json, "setup_ms", timing->setup_ms);
  qd_json_add_double (json, "host_ms", timing->host_ms);
  qd_json_add_double (json, "upload_ms", timing->upload_ms);
  qd_json_add_double (json, "kernel_ms", timing->kernel_ms);
  qd_json_add_double (json, "download_ms", timing->download_ms);
  qd_json_add_double (json, "total_ms", timing->total_ms);
  if (wait != NULL)
    {
      qd_json_add_double (json, "read_ms", wait->read_ms);
      qd_json_add_double (json, "write_ms", wait->write_ms);
      qd_json_add_double (json, "wall_ms", wait->wall_ms);
    }
  qd_json_add_int (json, "runs", timing->n_runs);
  qd_json_add_double (json, "fastest_ms", timing->fastest_ms);
  qd_json_add_double (json, "slowest_ms", timing->slowest_ms);
  qd_json_add_double (json, "warm_up_ms", timing->warm_up_ms);
  qd_json_add_boolean (json, "estimated", timing->is_estimate);
  qd_json_add_boolean (json, "on_gpu", timing->is_on_gpu);

  qd_json_begin_array (json, "lanes");
  for (guint i = 0; i < timing->n_lanes; i++)
    {
      qd_json_begin_object (json, NULL);
      qd_json_add_string (json, "device", timing->lanes[i].device);
      qd_json_add_double (json, "share", timing->lanes[i].share);
      qd_json_add_double (json, "busy_ms", timing->lanes[i].busy_ms);
      qd_json_end_object (json);
    }
  qd_json_end_array (json);
  qd_json_end_object (json);
}

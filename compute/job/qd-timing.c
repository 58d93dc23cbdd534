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

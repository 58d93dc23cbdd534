/* The timing record: one type for every workload, shown by the window and the CLI alike. */

#pragma once

#include "qd-json.h"
#include "qd-target.h"

#define QD_MAX_LANES 10
#define QD_NAME_LENGTH 128

typedef struct
{
  char device[QD_NAME_LENGTH];
  double share; /* of the work that could run on any lane */
  double busy_ms;
} QdLaneTiming;

typedef struct
{
  QdBackend backend; /* what really ran: never auto */
  char device[QD_NAME_LENGTH];
  double setup_ms;  /* starting drivers and building kernels; not part of the total */
  double host_ms;   /* steps that stay on the CPU by design, such as building an index */
  double upload_ms; /* these three overlap on a device, so they can add up to more than the total */
  double kernel_ms;
  double download_ms;
  double total_ms;      /* wall time from inputs in host memory to results in host memory */
  gboolean is_estimate; /* scaled up from a part of the input */
  guint n_runs;         /* this record is the one with the median total */
  double fastest_ms, slowest_ms;
  double warm_up_ms;  /* 0 without one */
  gboolean is_on_gpu; /* and not on the CPU's cores alone, as OpenCL can be */
  guint n_lanes;
  QdLaneTiming lanes[QD_MAX_LANES];
} QdTiming;

/* The whole wait for a command, of which a QdTiming is the computing. Stages that overlap each
 * count in full, so the parts can add up to more than the whole. */
typedef struct
{
  double read_ms, write_ms;
  double wall_ms;
} QdWait;

/* A lane with a share is named in the record's device too. */
void qd_timing_add_lane (QdTiming *timing, const char *device, double share, double busy_ms);

/* The run with the median total, and the spread of all @n. Sorts them. */
QdTiming qd_timing_pick_median (QdTiming *timings, guint n);

/* One line: backend, device, total and phases. */
char *qd_timing_describe (const QdTiming *timing);

/* "21× OpenMP (50 ms)" */
char *qd_timing_describe_speedup (const QdTiming *timing, const QdTiming *baseline);

/* The backend that @timing should be judged against: the best CPU code, or for that, the textbook
 * loop. */
QdBackend qd_timing_get_baseline (const QdTiming *timing);

/* One line: the wall time, and the reading, computing and writing in it. */
char *qd_wait_describe (const QdWait *wait, const QdTiming *timing);

/* @wait may be NULL. */
void
qd_json_add_timing (QdJson *json, const char *name, const QdTiming *timing, const QdWait *wait);

#pragma once

#include "qd-job.h"

#include <stdatomic.h>

typedef struct
{
  QdDevice *device; /* NULL for the CPU */
  QdQueue *queue;
  gboolean has_failed;
  double cost; /* the cpu_ns of the ranges it finished */
  double busy_ms;
} QdLane;

struct _QdJob
{
  QdTarget target;
  QdJobOptions options;
  GCancellable *cancellable;
  const QdProgram *program;

  QdLane lanes[QD_MAX_LANES - 1]; /* the CPU first */
  guint n_lanes;
  gboolean has_looked_for_gpus;

  double begin_ms;
  double setup_ms;
  double late_setup_ms; /* the part of it that fell after the beginning */
  double in_work_ms;    /* wall time inside work that any lane could take */
  double skipped_ms;    /* what the tiles left out of an estimate would have taken */
  _Atomic double progress;

  GMutex lock; /* guards the rest */
  GPtrArray *warnings;
  GArray *timeline;
  double host_since_ms;
};

struct _QdCpuLane
{
  QdJob *job;
  const QdWork *work;
  int threads;
  double progress; /* of the job, that the current range is worth */
};

/* These do nothing unless the job is traced. Times are on the clock of qd_now_ms (). */
void qd_job_trace_thread (QdJob *job, guint thread, double start_ms);
void qd_job_trace_work (QdJob *job, double start_ms);
void qd_job_trace_device (QdJob *job, const QdLane *lane, guint index);
void qd_job_trace_end (QdJob *job, guint cpu_index);

void qd_job_add_progress (QdJob *job, double fraction);

/* Gives an automatic job a lane on the best GPU, starting the drivers if need be. */
void qd_job_add_gpu_lane (QdJob *job);

/* What @work is expected to take on a lane, from earlier runs in this process. Lanes that
 * share the work slow one another and get other parts of it, so those runs are kept apart. */
double
qd_speed_predict_ms (const QdWork *work, const QdLane *lane, int threads, gboolean is_shared);
void qd_speed_learn (const QdWork *work,
                     const QdLane *lane,
                     int threads,
                     gboolean is_shared,
                     double whole_ms);

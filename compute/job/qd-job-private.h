/* The inside of a job, for the files of this folder and their tests. */

#pragma once

#include "qd-job.h"
#include "qd-team.h"

#include <stdatomic.h>

/* No device answers sooner. */
#define QD_DEVICE_LATENCY_MS 0.04

static inline double
qd_work_get_cost (const QdWork *work)
{
  return MAX (work->cpu_ns, 1);
}

/* The CPU with its threads, or one device. */
typedef struct
{
  QdDevice *device; /* NULL for the CPU */
  QdQueue *queue;
  gboolean has_failed;
  double cost; /* the cpu_ns of the ranges it finished */
  double busy_ms;
} QdLane;

static inline gboolean
qd_lane_can_take (const QdLane *lane, const QdWork *work)
{
  return !lane->has_failed
         && (!work->needs_double || qd_device_get_info (lane->device)->has_double);
}

struct _QdJob
{
  QdTarget target;
  QdJobOptions options;
  GCancellable *cancellable;
  const QdProgram *program;

  QdLane lanes[QD_MAX_LANES - 1]; /* the CPU first */
  guint n_lanes;
  gboolean has_looked_for_gpus;
  guint n_steps;           /* that `auto` ran before it looked */
  double missed_saving_ms; /* what a GPU would have saved on those */
  gboolean has_shared;     /* the CPU and a device took parts of one work */
  gboolean has_declined;   /* a device did not suit a work */

  double begin_ms;
  double setup_ms;
  double late_setup_ms; /* the part of it that fell after the beginning */
  double in_work_ms;    /* wall time inside work that any lane could take */
  double skipped_ms;    /* what the tiles left out of an estimate would have taken */
  _Atomic double progress;

  GMutex lock; /* guards the rest */
  QdWait wait;
  GPtrArray *warnings;
  GArray *timeline;
  double host_since_ms;
};

struct _QdCpuLane
{
  QdJob *job;
  const QdWork *work;
  int threads;
  QdTeam *team;    /* NULL where no other lane is at work */
  double progress; /* of the job, that the current range is worth */
};

/* These do nothing unless the job is traced. Times are on the clock of qd_now_ms (). */
void qd_job_trace_thread (QdJob *job, guint thread, double start_ms);
void qd_job_trace_work (QdJob *job, double start_ms);
void qd_job_trace_device (QdJob *job, const QdLane *lane, guint index);
void qd_job_trace_end (QdJob *job, guint cpu_index);

void qd_job_add_progress (QdJob *job, double fraction);

/* Counts the time since @start_ms as set-up, which is no part of the total. */
void qd_job_count_setup (QdJob *job, double start_ms);

typedef enum
{
  QD_ON_CPU,
  QD_ON_DEVICES,
  QD_ON_BOTH,
} QdLaneChoice;

QdLaneChoice qd_job_choose_lanes (QdJob *job, const QdWork *work);

/* The most units of @work that @device should take in its next range. */
double qd_range_limit_get (QdDevice *device, const QdWork *work);
void qd_range_limit_update (QdDevice *device, const QdWork *work, QdRange range, double elapsed_ms);

typedef enum
{
  QD_SPEED_ALONE,
  QD_SPEED_SHARED,   /* of one lane, while the others compete for memory and cores */
  QD_SPEED_TOGETHER, /* the wall time of all the lanes, recorded under the first device */
} QdSpeedKind;

/* Each is about the whole of @work. QD_SPEED_TOGETHER has no model, and is 0 until it is timed. */
double qd_speed_model_gpu_ms (const QdWork *work);
double qd_speed_expect_ms (const QdJob *job, const QdWork *work, guint lane, QdSpeedKind kind);
void qd_speed_record (const QdJob *job,
                      const QdWork *work,
                      guint lane,
                      QdSpeedKind kind,
                      double whole_ms);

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
  gboolean has_shared;   /* the CPU and a device took parts of one work */
  gboolean has_declined; /* a device did not suit a work */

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

typedef struct _QdCrew QdCrew;

typedef struct
{
  void (*run) (gpointer data);
  gpointer data;
} QdTask;

/* Runs @leader on this thread and each of @n @drivers on another. Meanwhile the leader has *@crew,
 * of @cpu_threads with itself. */
void
qd_crew_run (QdCrew **crew, int cpu_threads, const QdTask *leader, const QdTask *drivers, int n);

/* For the leader: runs @task, and has every member that comes in time run it too. */
void qd_crew_share (QdCrew *crew, const QdTask *task);

struct _QdCpuLane
{
  QdJob *job;
  const QdWork *work;
  int threads;
  QdCrew *crew;    /* NULL where no other lane is at work */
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

typedef enum
{
  QD_PLAN_CPU,
  QD_PLAN_DEVICES,
  QD_PLAN_BOTH,
} QdPlan;

QdPlan qd_job_plan (QdJob *job, const QdWork *work);

/* The most units of @work that @device should take in its next range. */
double qd_pace_get_units (QdDevice *device, const QdWork *work);
void qd_pace_learn (QdDevice *device, const QdWork *work, QdRange range, double elapsed_ms);

typedef enum
{
  QD_SPEED_ALONE,
  QD_SPEED_SHARED,   /* lanes that share the work slow one another and get other parts of it */
  QD_SPEED_TOGETHER, /* the wall time of all the lanes, kept under the first device's name */
} QdSpeedKind;

/* What all of @work is expected to take on the job's @lane, from earlier runs. For
 * QD_SPEED_TOGETHER it is 0 until that has been tried at about this size. */
double qd_speed_predict_ms (const QdJob *job, const QdWork *work, guint lane, QdSpeedKind kind);
void qd_speed_learn (const QdJob *job,
                     const QdWork *work,
                     guint lane,
                     QdSpeedKind kind,
                     double whole_ms);

/* For a measurement that is beyond doubt: it replaces what was known. */
void
qd_speed_set (const QdJob *job, const QdWork *work, guint lane, QdSpeedKind kind, double whole_ms);

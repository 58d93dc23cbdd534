/* A job is one run of a workload on a target. It carries the cancellable, the progress, the
 * warnings and the clock, and spreads each piece of work over its lanes: the CPU, and a thread for
 * each device. */

#pragma once

#include "qd-cpu.h"
#include "qd-devices.h"
#include "qd-memory.h"
#include "qd-queue.h"
#include "qd-timeline.h"
#include "qd-timing.h"

typedef struct _QdJob QdJob;
typedef struct _QdCpuLane QdCpuLane;

/* Consecutive rows, frames or whatever else the work is counted in. */
typedef struct
{
  gsize first;
  gsize count;
} QdRange;

typedef struct
{
  const char *name; /* measured speeds are remembered under it */
  gsize n_units;
  gsize grain;      /* ranges start at multiples of this */
  double cpu_ns;    /* a rough cost of all units on one core, which the measurements then correct */
  double bus_bytes; /* what a device would copy for all units */
  double
      progress; /* the part of the job that this work is; 0 when the workload reports it itself */
  gboolean
      may_estimate; /* a baseline may run some ranges only, because no later step needs the rest */

  /* Both must leave the same results, and be safe to call again for a range that failed.
   * Without run_device the work stays on the CPU and counts as host time. If run_device fails with
   * QD_ERROR_UNSUITED, that range and the rest go to the CPU under every backend, with a warning.
   */
  gboolean (*run_cpu) (gpointer data, QdCpuLane *lane, QdRange range, GError **error);
  gboolean (*run_device) (gpointer data, QdQueue *queue, QdRange range, GError **error);

  double device_bytes;      /* what a device would hold for all units; its ranges are cut to fit */
  gboolean needs_double;    /* with devices that have none, it is as if there were no run_device */
  const QdProgram *program; /* seldom needed kernels beside the job's own, built at first use */

  /* Called before the CPU and devices share the work. It puts the units in order from those that
   * suit a device best, and the CPU then takes from the end. */
  void (*sort_for_sharing) (gpointer data);
} QdWork;

/* The rarely needed settings of a job. */
typedef struct
{
  QdQueueFlags queue_flags; /* with QD_QUEUE_GUARDED, qd_job_alloc () is guarded too */
  QdCpuLevel max_level;     /* 0 for the best that this CPU has */
  double estimate_after_ms; /* if not 0, a CPU loop that would take longer is cut short and its time
                               scaled up; the result is then void */
  gsize max_grains;         /* if not 0, no range is longer than this many grains */
  gboolean is_pageable;     /* qd_job_alloc () pins nothing */
  gboolean runs_once;       /* it pins no large block, which one transfer would not repay */
  gboolean is_unusual;      /* its times are not recorded, since they say nothing of other jobs */
} QdJobOptions;

/* Jobs are reference counted so that another thread can watch their progress. */
QdJob *qd_job_new (const QdTarget *target, const QdJobOptions *options, GCancellable *cancellable);
QdJob *qd_job_ref (QdJob *job);
void qd_job_unref (QdJob *job);

/* Readies the lanes for @program. Fails if a backend that was asked for by name is unavailable,
 * with QD_ERROR_UNSUITED if it lacks doubles. `auto` and `hybrid` pass over such devices.
 * May be called more than once; only the first does anything. */
gboolean qd_job_set_up (QdJob *job, const QdProgram *program, GError **error);

/* Gives an `auto` job lanes on the @wanted best GPUs, if their drivers are running already or a
 * @saving_ms on the rest of the command repays starting them. */
void qd_job_consider_gpus (QdJob *job, double saving_ms, guint wanted);

/* Whether the backend is `auto` or `hybrid`, which may move work between lanes. */
gboolean qd_job_may_choose (const QdJob *job);

/* Whether other lanes may redo the work on which a device gave @error. If so, the job warns of it.
 * They may if the device does not suit the work, or if it failed and was not asked for by name. */
gboolean qd_job_excuse_device (QdJob *job, const GError *error);

/* Warns if the job is `hybrid` and its device is really the CPU. */
void qd_job_warn_of_shared_cores (QdJob *job);

/* Start and stop the clock. A job can be run many times. */
void qd_job_begin (QdJob *job);
void qd_job_end (QdJob *job, QdTiming *timing);

/* Each counts the time since @start_ms, on the clock of qd_now_ms (). Safe on any thread. */
void qd_job_count_reading (QdJob *job, double start_ms);
void qd_job_count_writing (QdJob *job, double start_ms);

/* What those have counted since the job was made. The wall time is the caller's to fill in. */
QdWait qd_job_get_wait (QdJob *job);

/* With QD_QUEUE_TRACED, the timeline of the run that ended last. */
GArray *qd_job_dup_timeline (QdJob *job);

gboolean qd_job_run (QdJob *job, const QdWork *work, gpointer data, GError **error);

/* Memory that this job's device copies fastest. Free it with qd_memory_free (). */
gpointer qd_job_alloc (QdJob *job, gsize count, gsize size, GError **error);

/* The level and the threads for steps that a workload runs on the CPU by itself. */
QdCpuLevel qd_job_get_cpu_level (QdJob *job);
int qd_job_get_threads (QdJob *job);

QdBackend qd_job_get_backend (QdJob *job);
const QdTarget *qd_job_get_target (QdJob *job);

/* The devices that have been set up, from 0; NULL after the last. */
QdDevice *qd_job_get_device (QdJob *job, guint index);

/* Whether the devices left all of the last run to the CPU, because they did not suit it. */
gboolean qd_job_was_declined (QdJob *job);

GCancellable *qd_job_get_cancellable (QdJob *job);
gboolean qd_job_check_cancelled (QdJob *job, GError **error);

/* From 0 to 1. Safe on any thread. */
void qd_job_set_progress (QdJob *job, double fraction);
double qd_job_get_progress (QdJob *job);

/* For a stream of many small works, of which @fraction is done: whether an estimate has run long
 * enough. If so the rest is counted as skipped, and the caller stops. */
gboolean qd_job_cut_short (QdJob *job, double fraction);

/* Something that the user should know about a result. Repeats are dropped. */
void qd_job_warn (QdJob *job, const char *format, ...) G_GNUC_PRINTF (2, 3);
GStrv qd_job_dup_warnings (QdJob *job);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdJob, qd_job_unref)

/* Inside run_cpu: calls @body for tiles of @range on all the lane's threads, and stops early when
 * the job is cancelled. @weight is this loop's part of what run_cpu does, for the progress.
 * @scratch_bytes of aligned memory are lent to each thread. */
typedef struct
{
  void (*body) (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch);
  gsize tile_units;
  gsize scratch_bytes;
  double weight;
} QdLoop;

gboolean qd_cpu_lane_loop (QdCpuLane *lane,
                           const QdLoop *loop,
                           gpointer data,
                           QdRange range,
                           GError **error);

/* Many like tasks over all the lanes of a job: each is read, computed whole on one lane and
 * written, and the three stages overlap. The lanes are measured, the scheduler makes a plan, and a
 * task that a device fails is redone on another lane. */

#pragma once

#include "qd-job.h"
#include "qd-plan.h"

#define QD_BATCH_BINS 512

typedef struct _QdBatch QdBatch;

/* Every function but append is called on several threads at once. */
typedef struct
{
  const QdProgram *program;
  guint n_tasks;
  QdPolicy policy;
  gsize item_bytes; /* about how much memory a task holds until it is written */

  /* What one task takes on the one lane of @job, transfers included; INFINITY if it does not fit.
   */
  gboolean (*measure) (gpointer data, QdJob *job, double *seconds, GError **error);

  /* Leaves @item NULL if the task needs no work. */
  gboolean (*read) (gpointer data, guint task, QdJob *job, gpointer *item, GError **error);
  gboolean (*compute) (gpointer data, gpointer item, QdJob *job, GError **error);

  /* Either may be NULL. Append follows write, on the caller's thread and in the order of the tasks.
   */
  gboolean (*write) (gpointer data, gpointer item, GError **error);
  gboolean (*append) (gpointer data, gpointer item, GError **error);
  GDestroyNotify free_item;
} QdBatchWork;

/* Seconds of work, in all and in each bin of time. */
typedef struct
{
  double busy;
  float bins[QD_BATCH_BINS];
} QdMeter;

typedef struct
{
  char device[QD_NAME_LENGTH];
  QdBackend backend;
  double task_seconds; /* as measured beforehand */
  guint n_planned, n_done;
  gboolean has_failed;
  QdMeter meter; /* while it has a task to compute */
} QdBatchLane;

/* Times are in seconds. */
typedef struct
{
  guint n_tasks, n_done;
  gboolean is_running;
  double elapsed, left, bin_width;

  /* What each policy would take to compute the batch at the measured speeds, and what none can
   * beat. */
  QdPolicy policy;
  double forecasts[QD_N_POLICIES], lower_bound;

  guint n_lanes; /* 0 until they are measured */
  QdBatchLane lanes[QD_MAX_LANES];
  QdMeter reading, writing;
  double writing_seconds; /* in which any task was being written; the meter weighs it by how many */
} QdBatchStatus;

/* @job names the lanes, takes the warnings and the progress, and can cancel. */
QdBatch *qd_batch_new (QdJob *job);
void qd_batch_free (QdBatch *batch);

QdJob *qd_batch_get_job (QdBatch *batch);

/* Chooses the lanes and measures them. Under auto, GPUs are started only if the work repays it. */
gboolean qd_batch_measure (QdBatch *batch, const QdBatchWork *work, gpointer data, GError **error);

/* Plans, and runs. @work may have other tasks than when it was measured. */
gboolean qd_batch_run (QdBatch *batch, const QdBatchWork *work, gpointer data, GError **error);

/* Safe on any thread. */
void qd_batch_get_status (QdBatch *batch, QdBatchStatus *status);

/* Of the last run. Its total counts reading and writing; measuring counts as set-up. */
void qd_batch_get_timing (QdBatch *batch, QdTiming *timing);

/* The part of the time so far that @meter was busy. */
static inline double
qd_batch_get_occupancy (const QdBatchStatus *status, const QdMeter *meter)
{
  return status->elapsed > 0 ? MIN (meter->busy / status->elapsed, 1) : 0;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdBatch, qd_batch_free)

#pragma once

#include "qd-batch.h"

/* Of all the tasks under way. */
#define QD_BATCH_MAX_BYTES ((gsize) 1 << 30)

/* How a lane computes. */
typedef struct
{
  QdTarget target;
  guint n_slots; /* tasks that it computes at once */
  guint n_computing;
} QdBatchEngine;

struct _QdBatch
{
  QdJob *job;
  double setup_ms;

  GMutex lock; /* guards the rest */
  QdBatchStatus status;
  QdBatchEngine engines[QD_MAX_LANES]; /* one for each lane of the status */
  double start_ms;
  guint n_reading, n_writing, n_writers;
  gboolean is_appending;
  double phase_ms[QD_N_PHASES];
  gboolean has_used_gpu;
};

/* Brings the meters up to now, and returns the seconds since the start. Call it, with the lock
 * held, before changing what is busy. */
double qd_batch_advance (QdBatch *batch);

/* A job that runs on one lane alone. */
QdJob *
qd_batch_new_job (QdBatch *batch, const QdTarget *target, const QdProgram *program, GError **error);

/* Where a job should run. */

#pragma once

#include "qd-params.h"

typedef enum
{
  QD_BACKEND_AUTO,
  QD_BACKEND_SCALAR,
  QD_BACKEND_OPENMP,
  QD_BACKEND_OPENCL,
  QD_BACKEND_CUDA,
  QD_BACKEND_HYBRID,
  QD_N_BACKENDS,
} QdBackend;

typedef struct
{
  int backend; /* a QdBackend */
  int device;  /* within the backend; QD_PARAM_UNSET for the best, or for all under hybrid */
  int threads; /* QD_PARAM_UNSET for every core */
} QdTarget;

#define QD_TARGET(backend) ((QdTarget){ (backend), QD_PARAM_UNSET, QD_PARAM_UNSET })

extern const QdParamTable qd_target_params;

const char *qd_backend_get_name (QdBackend backend);
const char *qd_backend_get_label (QdBackend backend);
QdBackend qd_backend_from_name (const char *name);

/* The threads that the CPU lane has on this target. */
int qd_target_get_threads (const QdTarget *target);

/* "AMD EPYC, 2 threads, AVX2" */
char *qd_target_describe_cpu (const QdTarget *target);

/* One row of the list of backends. */
typedef struct
{
  QdTarget target;
  char *name;
  char *problem; /* why it is unavailable, or NULL */
} QdTargetStatus;

/* Tries the CPU backends and every device. Starts the drivers, and so blocks. */
GArray *qd_targets_survey (void);

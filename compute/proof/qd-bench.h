/* The benchmark runner. A workload hands it cases on generated input; it times each on a ladder of
 * backends, warm, and checks that the results agree. A rung of the ladder is one backend with one
 * number of threads. */

#pragma once

#include "qd-proof.h"

typedef enum
{
  QD_RUNG_SCALAR = 1 << 0,
  QD_RUNG_ONE_THREAD = 1 << 1,
  QD_RUNG_SOME_THREADS = 1 << 2, /* 2, 4, 8 and so on, below the number of cores */
  QD_RUNG_ALL_THREADS = 1 << 3,
  QD_RUNG_DEVICES = 1 << 4, /* OpenCL and CUDA */
  QD_RUNG_HYBRID = 1 << 5,

  QD_RUNGS_TUNED = QD_RUNG_ONE_THREAD | QD_RUNG_ALL_THREADS | QD_RUNG_DEVICES,
  QD_RUNGS_USUAL = QD_RUNG_SCALAR | QD_RUNGS_TUNED | QD_RUNG_HYBRID,
} QdRungs;

typedef struct
{
  /* Its program, fetch, run and agree are used. A step that is timed alone brings a QdWorkload of
   * its own with just those. */
  const QdWorkload *workload;
  gpointer source;
  gconstpointer params;
  QdRungs rungs;
  double bytes;         /* if not 0, a rate is reported too */
  gboolean is_resident; /* what a device already holds is not sent again */
  gboolean is_traced;   /* its rows get a timeline */
} QdBenchCase;

typedef enum
{
  QD_AGREEMENT_UNKNOWN, /* an estimate has no result */
  QD_AGREEMENT_YES,
  QD_AGREEMENT_NO,
} QdAgreement;

/* Something other than a time that a case finds. */
typedef struct
{
  const char *name; /* static, and never translated; NULL where there is none */
  double value;
} QdBenchFigure;

typedef struct
{
  char *workload;
  char *name;
  QdBackend backend;
  int threads;
  double bytes;
  QdTiming timing;
  QdAgreement agrees;    /* with the result of OpenMP on all threads */
  gboolean is_simulated; /* the times are those of a model */
  QdBenchFigure figures[3];
  GArray *timeline; /* or NULL */
} QdBenchRow;

QdBenchRow qd_bench_row_copy (const QdBenchRow *row);
void qd_bench_row_clear (QdBenchRow *row);

typedef struct
{
  gboolean is_quick;
  QdTarget only;       /* auto for every backend */
  const char *pattern; /* if not NULL, only the cases whose name matches this glob */
  int runs;            /* 0 for as many as fit in a short while */
  void (*report) (const QdBenchRow *row, gpointer data);
  gpointer data;

  /* Optional: changes a case before it is measured. */
  void (*adjust) (const char *workload, const char *name, QdBenchCase *test);
  gboolean is_pageable; /* nothing is pinned, and the names end in QD_PAGEABLE_SUFFIX */
} QdBenchOptions;

#define QD_PAGEABLE_SUFFIX ", pageable"

/* Reports the rows of @proof's cases, or of one case. @job takes the warnings and can cancel. */
gboolean
qd_bench_run (const QdProof *proof, const QdBenchOptions *options, QdJob *job, GError **error);
gboolean qd_bench_run_case (const char *name,
                            const QdBenchCase *test,
                            const QdBenchOptions *options,
                            QdJob *job,
                            GError **error);

/* A shell pattern, with ksh's extensions. NULL matches every name. */
gboolean qd_bench_name_matches (const char *pattern, const char *name);

/* The rest is for a workload's bench function. */

/* A quick run should take some ten seconds a workload on two cores. */
gboolean qd_bench_is_quick (QdBench *bench);

/* For making inputs: its memory is pinned where there is a GPU. */
QdJob *qd_bench_get_job (QdBench *bench);

/* Whether a case of this name would be measured, and so needs its input made. */
gboolean qd_bench_wants (QdBench *bench, const char *name);

/* Names are stable and never translated: scripts select by them. */
gboolean
qd_bench_measure (QdBench *bench, const char *name, const QdBenchCase *given, GError **error);

/* For a case that times itself: whether to run it on @backend, and then its row, less the names. */
gboolean qd_bench_has_backend (QdBench *bench, QdBackend backend);
void qd_bench_add_row (QdBench *bench, const char *name, const QdBenchRow *row);

/* What shows that a workload is right and fast: its example, its checks and its benchmarks. Each
 * workload has one in its proof/ folder. The workload's own code knows nothing of it. */

#pragma once

#include "qd-workload.h"

typedef struct _QdBench QdBench;
typedef struct _QdChecker QdChecker;

typedef struct
{
  const char *name; /* the workload's */
  const QdProgram *program;

  /* Writes the synthetic example, about @scale times its usual size. Returns the files to load. */
  GStrv (*write_example) (const char *folder, int scale, GError **error);

  void (*check) (QdChecker *checker);
  gboolean (*bench) (QdBench *bench, GError **error);
} QdProof;

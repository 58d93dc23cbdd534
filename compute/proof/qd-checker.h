/* The kernel checker. A workload hands it cases; it runs each at every CPU level and on every
 * device, inside guard bytes and cut into several ranges, and compares the output with the scalar
 * reference's. */

#pragma once

#include "qd-proof.h"

typedef enum
{
  QD_CHECK_PASSED,
  QD_CHECK_FAILED,
  QD_CHECK_SKIPPED,
} QdCheckOutcome;

typedef struct
{
  /* For slow simulators, and for tools that find stray accesses themselves: the small cases only,
   * and device buffers of their exact size in place of guard bytes. */
  gboolean for_sanitizer;
  QdTarget only; /* auto for everything */
  void (*report) (QdCheckOutcome outcome, const char *what, const char *detail, gpointer data);
  gpointer data;
} QdCheckerOptions;

typedef struct
{
  GBytes *(*run) (gconstpointer data, QdJob *job, GError **error);
  double tolerance; /* 0: the bytes must be equal. Otherwise they are doubles, which may differ by
                       this much. */
  gboolean is_large;
  const QdProgram *program; /* NULL for the workload's own */
} QdCheck;

typedef struct
{
  guint passed, failed, skipped;
} QdCheckCounts;

/* @proofs ends with NULL. */
QdCheckCounts qd_checker_run (const QdProof *const *proofs, const QdCheckerOptions *options);

/* For a workload's check function. */
void qd_checker_compare (QdChecker *checker,
                         const QdCheck *check,
                         gconstpointer data,
                         const char *format,
                         ...) G_GNUC_PRINTF (4, 5);

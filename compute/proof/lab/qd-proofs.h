/* The list of proofs. */

#pragma once

#include "qd-proof.h"

/* One for each workload, and then the scheduler's, which has only benchmarks. Ends with NULL. */
extern const QdProof *const qd_proofs[];

const QdProof *qd_proofs_find (const char *name);

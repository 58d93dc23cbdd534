#include "qd-proofs.h"

#define DECLARE(name) extern const QdProof qd_##name##_proof;
#define ROW(name) &qd_##name##_proof,

QD_FOR_EACH_WORKLOAD (DECLARE)
DECLARE (schedule)

const QdProof *const qd_proofs[] = { QD_FOR_EACH_WORKLOAD (ROW) ROW (schedule) NULL };

const QdProof *
qd_proofs_find (const char *name)
{
  const QdProof *const *row = qd_proofs;

  while (*row != NULL && !g_str_equal ((*row)->name, name))
    row++;
  return *row;
}

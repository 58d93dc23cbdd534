/* The last two steps of kriging.cl in single precision, for cards with slow doubles. */

#define QD_SINGLE 1

#include "qd-kriging-local.h"

/* clang-format off */
QD_DEFINE_SOLVER (few_single, QD_KRIGING_FEW, QD_KRIGING_FEW)
QD_DEFINE_SOLVER (many_single, QD_KRIGING_MAX_NEIGHBOURS, QD_SYSTEM_ORDER (plan.nmax))
/* clang-format on */

/* The Matérn correlation of any order, 2^(1−κ) / Γ(κ) · r^κ · K_κ(r). */

#pragma once

#include "qd-base.h"

#define QD_MATERN_MIN_KAPPA 0.05
#define QD_MATERN_MAX_KAPPA 10

double qd_matern (double kappa, double r);

/* The QdKrigingCurve that the kernels read it from. The last one made is kept. */
GBytes *qd_matern_tabulate (double kappa);

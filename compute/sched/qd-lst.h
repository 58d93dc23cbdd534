/* The algorithm of Lenstra, Shmoys and Tardos, "Approximation algorithms for scheduling unrelated
 * parallel machines" (1990).
 *
 * It finds the least deadline T that can be met by splitting tasks, each over devices where it
 * costs at most T. Whole tasks then stay where they are, and every device takes at most one of the
 * split ones, so none works longer than 2 T. */

#pragma once

#include "qd-plan.h"

/* Sets @bound to T. The search begins at the plan @start. */
QdPlan *qd_lst_plan (const QdCosts *costs, const QdPlan *start, double *bound);

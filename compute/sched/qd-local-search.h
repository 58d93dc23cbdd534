/* Improves a plan by moving a task off the busiest device, or by swapping it for another's. */

#pragma once

#include "qd-plan.h"

/* Goes on for as long as that helps, and the makespan is above @bound. */
void qd_local_search_improve (QdPlan *plan, const QdCosts *costs, double bound);

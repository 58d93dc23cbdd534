/* The linear relaxation of scheduling: the shortest schedule in which tasks may be split, but go
 * only where they cost at most a limit. */

#pragma once

#include "qd-plan.h"
#include "qd-task-groups.h"

/* The part of a group's tasks that one device does. */
typedef struct
{
  guint group, device;
  double part;
} QdShare;

/* Returns the shares at a vertex of the linear program, in order of group. No such schedule is
 * shorter than @bound. Every task must fit within @limit somewhere. The search begins at @start. */
GArray *
qd_relaxation_solve (const QdTaskGroups *groups, double limit, const QdPlan *start, double *bound);

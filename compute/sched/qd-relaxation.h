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

typedef struct
{
  double bound;   /* no such schedule is shorter */
  GArray *shares; /* of a vertex of the linear program, in order of group */
} QdRelaxation;

/* Every task must fit within @limit somewhere. The search begins at the plan @start. */
void qd_relaxation_solve (QdRelaxation *relaxation,
                          const QdTaskGroups *groups,
                          double limit,
                          const QdPlan *start);
void qd_relaxation_clear (QdRelaxation *relaxation);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdRelaxation, qd_relaxation_clear)

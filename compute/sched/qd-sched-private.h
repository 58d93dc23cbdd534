#pragma once

#include "qd-plan.h"

/* Tasks with equal costs everywhere are of one kind, and can stand in for each other. */
typedef struct
{
  QdCosts *costs; /* a row for each kind */
  guint *of_task;
  guint *tasks;  /* kind after kind, each in order */
  guint *starts; /* of each kind in those, and then their end */
} QdKinds;

void qd_kinds_init (QdKinds *kinds, const QdCosts *costs);
void qd_kinds_clear (QdKinds *kinds);

static inline guint
qd_kinds_count (const QdKinds *kinds, guint kind)
{
  return kinds->starts[kind + 1] - kinds->starts[kind];
}

/* The part of a kind's tasks that one device does. */
typedef struct
{
  guint kind, device;
  double part;
} QdShare;

/* The shortest schedule in which tasks may be split, but go only where they cost at most a limit.
 */
typedef struct
{
  double bound;   /* no such schedule is shorter */
  GArray *shares; /* of a vertex of the linear program, in order of kind */
} QdRelaxation;

/* Every task must fit within @limit somewhere. The search begins at the plan @start. */
void qd_relaxation_solve (QdRelaxation *relaxation,
                          const QdKinds *kinds,
                          double limit,
                          const QdPlan *start);
void qd_relaxation_clear (QdRelaxation *relaxation);

/* With no task assigned. */
QdPlan *qd_plan_new_empty (const QdCosts *costs);
void qd_plan_assign (QdPlan *plan, const QdCosts *costs, guint task, guint device);

/* The device that would end @task first, after the load that it has. */
guint qd_plan_find_earliest (const QdPlan *plan, const QdCosts *costs, guint task);

/* Sums the loads afresh, in order of task. */
void qd_plan_add_up (QdPlan *plan, const QdCosts *costs);

/* The plan of Lenstra, Shmoys and Tardos as published, and in @bound the least deadline that the
 * linear program meets. */
QdPlan *qd_plan_new_rounded (const QdCosts *costs, const QdPlan *start, double *bound);

/* Moves or swaps tasks off the busiest device for as long as that helps. */
void qd_plan_improve (QdPlan *plan, const QdCosts *costs, double bound);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdKinds, qd_kinds_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdRelaxation, qd_relaxation_clear)

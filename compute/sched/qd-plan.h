/* Which device does which task. Planning is a pure function of the costs: the same matrix gives the
 * same plan. */

#pragma once

#include "qd-costs.h"
#include "qd-params.h"

typedef enum
{
  QD_POLICY_EVEN, /* as many tasks for each device */
  QD_POLICY_FIFO, /* the next task for whichever device falls idle */
  QD_POLICY_LPT,  /* the longest task first, where it ends earliest */
  QD_POLICY_LST,  /* the linear program, rounded and improved; never worse than LPT */
  QD_N_POLICIES,
} QdPolicy;

extern const QdParamChoice qd_policies[];

typedef struct
{
  guint *devices; /* for each task */
  double *loads;  /* seconds, for each device */
  double makespan;
  double lower_bound; /* no plan is shorter; only LST finds one, and the others leave 0 */
} QdPlan;

/* Every task must have a finite cost somewhere. */
QdPlan *qd_plan_new (const QdCosts *costs, QdPolicy policy);
void qd_plan_free (QdPlan *plan);

/* How far @makespan is above @bound, as a fraction of it. */
static inline double
qd_plan_gap (double makespan, double bound)
{
  return makespan > bound ? makespan / bound - 1 : 0;
}

/* The rest is for the policies, which are in qd-policies.c. */

/* With no task assigned. */
QdPlan *qd_plan_new_empty (const QdCosts *costs);
void qd_plan_assign (QdPlan *plan, const QdCosts *costs, guint task, guint device);

/* The device that would end @task first, after the load that it has. */
guint qd_plan_find_earliest (const QdPlan *plan, const QdCosts *costs, guint task);

/* Sums the loads afresh, in order of task. */
void qd_plan_add_up (QdPlan *plan, const QdCosts *costs);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdPlan, qd_plan_free)

#include "qd-plan.h"

QdPlan *
qd_plan_new_empty (const QdCosts *costs)
{
  QdPlan *plan = g_new (QdPlan, 1);

  *plan = (QdPlan){ g_new0 (guint, costs->n_tasks), g_new0 (double, costs->n_devices) };
  return plan;
}

void
qd_plan_free (QdPlan *plan)
{
  g_free (plan->devices);
  g_free (plan->loads);
  g_free (plan);
}

void
qd_plan_assign (QdPlan *plan, const QdCosts *costs, guint task, guint device)
{
  plan->devices[task] = device;
  plan->loads[device] += qd_costs_get (costs, task, device);
  plan->makespan = MAX (plan->makespan, plan->loads[device]);
}

void
qd_plan_add_up (QdPlan *plan, const QdCosts *costs)
{
  memset (plan->loads, 0, sizeof (double) * costs->n_devices);
  plan->makespan = 0;
  for (guint task = 0; task < costs->n_tasks; task++)
    qd_plan_assign (plan, costs, task, plan->devices[task]);
}

guint
qd_plan_find_earliest (const QdPlan *plan, const QdCosts *costs, guint task)
{
  guint best = 0;

  for (guint device = 1; device < costs->n_devices; device++)
    if (plan->loads[device] + qd_costs_get (costs, task, device)
        < plan->loads[best] + qd_costs_get (costs, task, best))
      best = device;
  return best;
}

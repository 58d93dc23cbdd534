/* The four policies that make a plan. */

#include "qd-local-search.h"
#include "qd-lst.h"

const QdParamChoice qd_policies[] = {
  [QD_POLICY_EVEN] = { "even", N_ ("Even shares") },
  [QD_POLICY_FIFO] = { "fifo", N_ ("First come") },
  [QD_POLICY_LPT] = { "lpt", N_ ("Longest first") },
  [QD_POLICY_LST] = { "lst", N_ ("Linear program") },
  { NULL },
};

/* Each task in turn goes to the device that has least so far: by count, or else by time. */
static QdPlan *
plan_in_order (const QdCosts *costs, gboolean by_count)
{
  QdPlan *plan = qd_plan_new_empty (costs);
  g_autofree double *counts = g_new0 (double, costs->n_devices);
  const double *held = by_count ? counts : plan->loads;

  for (guint task = 0; task < costs->n_tasks; task++)
    {
      guint best = 0;

      for (guint device = 1; device < costs->n_devices; device++)
        if (isfinite (qd_costs_get (costs, task, device))
            && (isinf (qd_costs_get (costs, task, best)) || held[device] < held[best]))
          best = device;
      qd_plan_assign (plan, costs, task, best);
      counts[best]++;
    }
  return plan;
}

typedef struct
{
  guint task;
  double seconds;
} Length;

static int
compare_lengths (gconstpointer a, gconstpointer b, gpointer unused)
{
  const Length *one = a, *other = b;

  return (one->seconds < other->seconds) - (one->seconds > other->seconds);
}

static QdPlan *
plan_longest_first (const QdCosts *costs)
{
  QdPlan *plan = qd_plan_new_empty (costs);
  g_autofree Length *order = g_new (Length, costs->n_tasks);

  for (guint task = 0; task < costs->n_tasks; task++)
    order[task] = (Length){ task, qd_costs_get_least (costs, task) };
  g_qsort_with_data (order, costs->n_tasks, sizeof (Length), compare_lengths, NULL);

  for (guint i = 0; i < costs->n_tasks; i++)
    qd_plan_assign (plan, costs, order[i].task, qd_plan_find_earliest (plan, costs, order[i].task));
  qd_plan_add_up (plan, costs);
  return plan;
}

/* Rounding brings the guarantee of twice the optimum, but seldom beats LPT until it is improved. */
static QdPlan *
plan_by_linear_program (const QdCosts *costs)
{
  g_autoptr (QdPlan) greedy = plan_longest_first (costs);
  g_autoptr (QdPlan) rounded = NULL;
  QdPlan *best;
  double bound;

  if (greedy->makespan == 0)
    return g_steal_pointer (&greedy);

  rounded = qd_lst_plan (costs, greedy, &bound);
  qd_local_search_improve (rounded, costs, bound);
  qd_local_search_improve (greedy, costs, bound);
  best =
      rounded->makespan < greedy->makespan ? g_steal_pointer (&rounded) : g_steal_pointer (&greedy);
  best->lower_bound = MIN (bound, best->makespan);
  return best;
}

QdPlan *
qd_plan_new (const QdCosts *costs, QdPolicy policy)
{
  switch (policy)
    {
    case QD_POLICY_LST:
      return plan_by_linear_program (costs);
    case QD_POLICY_LPT:
      return plan_longest_first (costs);
    default:
      return plan_in_order (costs, policy == QD_POLICY_EVEN);
    }
}

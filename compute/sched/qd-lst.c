#include "qd-lst.h"

#include "qd-relaxation.h"
#include "qd-sort.h"

#define SLACK 1e-7
#define NO_GROUP G_MAXUINT

static double
find_largest_used (const GArray *shares, const QdTaskGroups *groups)
{
  double largest = 0;

  for (guint i = 0; i < shares->len; i++)
    {
      const QdShare *share = &g_array_index (shares, QdShare, i);

      largest = MAX (largest, qd_costs_get (groups->costs, share->group, share->device));
    }
  return largest;
}

/* @low, and the costs above it up to @high, in order. Only at those does the program change. */
static GArray *
list_limits (const QdCosts *costs, double low, double high)
{
  GArray *limits = g_array_new (FALSE, FALSE, sizeof (double));
  guint n = 1;

  g_array_append_val (limits, low);
  for (gsize i = 0; i < (gsize) costs->n_tasks * costs->n_devices; i++)
    if (costs->seconds[i] > low && costs->seconds[i] <= high)
      g_array_append_val (limits, costs->seconds[i]);
  qd_sort_doubles ((double *) limits->data, limits->len);

  for (guint i = 1; i < limits->len; i++)
    if (g_array_index (limits, double, i) > g_array_index (limits, double, n - 1))
      g_array_index (limits, double, n++) = g_array_index (limits, double, i);
  return g_array_set_size (limits, n);
}

/* Returns the least deadline, and sets @shares to its solution. One program is enough unless that
 * uses a cost above the deadline that it finds. */
static double
find_deadline (const QdTaskGroups *groups, const QdPlan *start, GArray **shares)
{
  g_autoptr (GArray) limits = NULL;
  double bound, deadline;
  guint low = 0, high;

  *shares = qd_relaxation_solve (groups, start->makespan, start, &bound);
  deadline = bound;
  for (guint group = 0; group < groups->costs->n_tasks; group++)
    deadline = fmax (deadline, qd_costs_get_least (groups->costs, group));
  if (find_largest_used (*shares, groups) <= deadline)
    return deadline;

  /* The first limit whose program ends before the next limit. */
  limits = list_limits (groups->costs, deadline, start->makespan);
  for (high = limits->len - 1; low < high;)
    {
      const guint middle = (low + high) / 2;
      const double *limit = &g_array_index (limits, double, middle);
      double trial_bound;
      g_autoptr (GArray) trial = qd_relaxation_solve (groups, limit[0], start, &trial_bound);

      if (MAX (trial_bound, limit[0]) >= limit[1])
        low = middle + 1;
      else
        {
          high = middle;
          bound = trial_bound;
          g_array_unref (*shares);
          *shares = g_steal_pointer (&trial);
        }
    }
  return MAX (bound, g_array_index (limits, double, low));
}

typedef struct
{
  GArray *splits; /* the shares that hold part of a task */
  guint *takes;   /* the group of which each device takes a split task, or NO_GROUP */
  gboolean *is_visited;
} Matching;

/* Finds a device for one more split task of @group, by an augmenting path. */
static gboolean
match (Matching *matching, guint group)
{
  for (guint i = 0; i < matching->splits->len; i++)
    {
      const QdShare *split = &g_array_index (matching->splits, QdShare, i);
      guint *taken = &matching->takes[split->device];

      if (split->group != group || *taken == group || matching->is_visited[split->device])
        continue;
      matching->is_visited[split->device] = TRUE;
      if (*taken == NO_GROUP || match (matching, *taken))
        {
          *taken = group;
          return TRUE;
        }
    }
  return FALSE;
}

static QdPlan *
round_shares (const QdCosts *costs, const QdTaskGroups *groups, const GArray *shares)
{
  const guint n_groups = groups->costs->n_tasks, m = costs->n_devices;
  g_autofree guint *next = g_memdup2 (groups->starts, sizeof (guint) * n_groups);
  g_autofree guint *takes = g_new (guint, m);
  g_autofree gboolean *is_visited = g_new (gboolean, m);
  g_autoptr (GArray) splits = g_array_new (FALSE, FALSE, sizeof (QdShare));
  QdPlan *plan = qd_plan_new_empty (costs);

  for (guint i = 0; i < shares->len; i++)
    {
      const QdShare *share = &g_array_index (shares, QdShare, i);
      const double amount = share->part * qd_task_groups_get_size (groups, share->group),
                   whole = floor (amount + SLACK);

      for (guint n = whole; n > 0 && next[share->group] < groups->starts[share->group + 1]; n--)
        qd_plan_assign (plan, costs, groups->tasks[next[share->group]++], share->device);
      if (amount > whole)
        g_array_append_val (splits, *share);
    }

  for (guint device = 0; device < m; device++)
    takes[device] = NO_GROUP;
  for (guint group = 0; group < n_groups; group++)
    for (guint i = next[group]; i < groups->starts[group + 1]; i++)
      match (&(Matching){ splits, takes, memset (is_visited, 0, sizeof (gboolean) * m) }, group);
  for (guint device = 0; device < m; device++)
    if (takes[device] != NO_GROUP)
      qd_plan_assign (plan, costs, groups->tasks[next[takes[device]]++], device);

  /* At an exact vertex the matching is complete. Rounding errors must not lose a task either. */
  for (guint group = 0; group < n_groups; group++)
    for (guint i = next[group]; i < groups->starts[group + 1]; i++)
      qd_plan_assign (plan, costs, groups->tasks[i],
                      qd_plan_find_earliest (plan, costs, groups->tasks[i]));
  return plan;
}

QdPlan *
qd_lst_plan (const QdCosts *costs, const QdPlan *start, double *bound)
{
  g_auto (QdTaskGroups) groups = { 0 };
  g_autoptr (GArray) shares = NULL;

  qd_task_groups_init (&groups, costs);
  *bound = find_deadline (&groups, start, &shares);
  return round_shares (costs, &groups, shares);
}

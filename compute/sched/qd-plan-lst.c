/* Lenstra, Shmoys and Tardos, "Approximation algorithms for scheduling unrelated parallel machines"
 * (1990).
 *
 * Find the least deadline T that can be met by splitting tasks, each over devices where it costs at
 * most T. Whole tasks then stay where they are, and every device takes at most one of the split
 * ones, so none works longer than 2 T. */

#include "qd-sched-private.h"
#include "qd-sort.h"

#define SLACK 1e-7
#define NO_KIND G_MAXUINT

static double
find_largest_used (const QdRelaxation *relaxation, const QdKinds *kinds)
{
  double largest = 0;

  for (guint i = 0; i < relaxation->shares->len; i++)
    {
      const QdShare *share = &g_array_index (relaxation->shares, QdShare, i);

      largest = MAX (largest, qd_costs_get (kinds->costs, share->kind, share->device));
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

/* Returns the least deadline and leaves its solution in @relaxation. One program is enough unless
 * its solution uses a cost above the deadline that it finds. */
static double
find_deadline (QdRelaxation *relaxation, const QdKinds *kinds, const QdPlan *start)
{
  g_autoptr (GArray) limits = NULL;
  double deadline;
  guint low = 0, high;

  qd_relaxation_solve (relaxation, kinds, start->makespan, start);
  deadline = relaxation->bound;
  for (guint kind = 0; kind < kinds->costs->n_tasks; kind++)
    deadline = fmax (deadline, qd_costs_get_least (kinds->costs, kind));
  if (find_largest_used (relaxation, kinds) <= deadline)
    return deadline;

  /* The first limit whose program ends before the next limit. */
  limits = list_limits (kinds->costs, deadline, start->makespan);
  for (high = limits->len - 1; low < high;)
    {
      const guint middle = (low + high) / 2;
      const double *limit = &g_array_index (limits, double, middle);
      g_auto (QdRelaxation) trial = { 0 };

      qd_relaxation_solve (&trial, kinds, limit[0], start);
      if (MAX (trial.bound, limit[0]) >= limit[1])
        low = middle + 1;
      else
        {
          high = middle;
          qd_relaxation_clear (relaxation);
          *relaxation = (QdRelaxation){ trial.bound, g_steal_pointer (&trial.shares) };
        }
    }
  return MAX (relaxation->bound, g_array_index (limits, double, low));
}

typedef struct
{
  GArray *splits; /* the shares that hold part of a task */
  guint *takes;   /* the kind of which each device takes a split task, or NO_KIND */
  gboolean *is_visited;
} Matching;

/* Finds a device for one more split task of @kind, by an augmenting path. */
static gboolean
match (Matching *matching, guint kind)
{
  for (guint i = 0; i < matching->splits->len; i++)
    {
      const QdShare *split = &g_array_index (matching->splits, QdShare, i);
      guint *taken = &matching->takes[split->device];

      if (split->kind != kind || *taken == kind || matching->is_visited[split->device])
        continue;
      matching->is_visited[split->device] = TRUE;
      if (*taken == NO_KIND || match (matching, *taken))
        {
          *taken = kind;
          return TRUE;
        }
    }
  return FALSE;
}

static QdPlan *
round_shares (const QdCosts *costs, const QdKinds *kinds, const GArray *shares)
{
  const guint n_kinds = kinds->costs->n_tasks, m = costs->n_devices;
  g_autofree guint *next = g_memdup2 (kinds->starts, sizeof (guint) * n_kinds);
  g_autofree guint *takes = g_new (guint, m);
  g_autofree gboolean *is_visited = g_new (gboolean, m);
  g_autoptr (GArray) splits = g_array_new (FALSE, FALSE, sizeof (QdShare));
  QdPlan *plan = qd_plan_new_empty (costs);

  for (guint i = 0; i < shares->len; i++)
    {
      const QdShare *share = &g_array_index (shares, QdShare, i);
      const double amount = share->part * qd_kinds_count (kinds, share->kind),
                   whole = floor (amount + SLACK);

      for (guint n = whole; n > 0 && next[share->kind] < kinds->starts[share->kind + 1]; n--)
        qd_plan_assign (plan, costs, kinds->tasks[next[share->kind]++], share->device);
      if (amount > whole)
        g_array_append_val (splits, *share);
    }

  for (guint device = 0; device < m; device++)
    takes[device] = NO_KIND;
  for (guint kind = 0; kind < n_kinds; kind++)
    for (guint i = next[kind]; i < kinds->starts[kind + 1]; i++)
      match (&(Matching){ splits, takes, memset (is_visited, 0, sizeof (gboolean) * m) }, kind);
  for (guint device = 0; device < m; device++)
    if (takes[device] != NO_KIND)
      qd_plan_assign (plan, costs, kinds->tasks[next[takes[device]]++], device);

  /* At an exact vertex the matching is complete. Rounding errors must not lose a task either. */
  for (guint kind = 0; kind < n_kinds; kind++)
    for (guint i = next[kind]; i < kinds->starts[kind + 1]; i++)
      qd_plan_assign (plan, costs, kinds->tasks[i],
                      qd_plan_find_earliest (plan, costs, kinds->tasks[i]));
  return plan;
}

QdPlan *
qd_plan_new_rounded (const QdCosts *costs, const QdPlan *start, double *bound)
{
  g_auto (QdKinds) kinds = { 0 };
  g_auto (QdRelaxation) relaxation = { 0 };

  qd_kinds_init (&kinds, costs);
  *bound = find_deadline (&relaxation, &kinds, start);
  return round_shares (costs, &kinds, relaxation.shares);
}

#include "qd-local-search.h"

/* Effort is counted in pairs of tasks, not in time, so that the plan is the same on any machine. */
#define BASE_EFFORT 2000000
#define EFFORT_PER_COST 50

/* The search ends this near the bound, because no cost is known so precisely. */
#define CLOSE_ENOUGH 1e-5

/* A step must gain more than the rounding error of the loads. */
#define LEAST_GAIN 1e-11

#define NO_TASK G_MAXUINT

/* A task, with its costs on the two devices that may exchange it. */
typedef struct
{
  guint task;
  double on_busiest, on_other;
} Candidate;

typedef struct
{
  const QdCosts *costs;
  QdPlan *plan;
  gint64 effort;
  guint *by_load; /* the devices, the idlest first */
  Candidate *given, *taken;
} Search;

/* The tasks of @owner, without repeats of the same costs in a row. */
static guint
list_candidates (const Search *search,
                 guint owner,
                 guint busiest,
                 guint other,
                 Candidate *candidates)
{
  guint n = 0;

  for (guint task = 0; task < search->costs->n_tasks; task++)
    if (search->plan->devices[task] == owner)
      {
        candidates[n] = (Candidate){ task, qd_costs_get (search->costs, task, busiest),
                                     qd_costs_get (search->costs, task, other) };
        n += n == 0 || candidates[n].on_busiest != candidates[n - 1].on_busiest
             || candidates[n].on_other != candidates[n - 1].on_other;
      }
  return n;
}

static void
move (Search *search, guint task, guint device)
{
  const guint from = search->plan->devices[task];

  search->plan->loads[from] -= qd_costs_get (search->costs, task, from);
  qd_plan_assign (search->plan, search->costs, task, device);
}

/* Makes the exchange after which the later of the two devices ends earliest, if there is one that
 * helps. */
static gboolean
exchange (Search *search, guint busiest, guint other)
{
  const double *loads = search->plan->loads;
  const guint n_given = list_candidates (search, busiest, busiest, other, search->given);
  const guint n_taken = list_candidates (search, other, busiest, other, search->taken + 1) + 1;
  double best = loads[busiest] * (1 - LEAST_GAIN);
  guint give = NO_TASK, take = NO_TASK;

  search->effort -= search->costs->n_tasks;
  search->taken[0] = (Candidate){ NO_TASK };
  for (guint i = 0; i < n_given && search->effort > 0; i++, search->effort -= n_taken)
    {
      const double here = loads[busiest] - search->given[i].on_busiest,
                   there = loads[other] + search->given[i].on_other;

      for (const Candidate *taken = search->taken; taken < search->taken + n_taken; taken++)
        {
          const double end = MAX (here + taken->on_busiest, there - taken->on_other);

          if (end < best)
            {
              best = end;
              give = search->given[i].task;
              take = taken->task;
            }
        }
    }

  if (give != NO_TASK)
    move (search, give, other);
  if (take != NO_TASK)
    move (search, take, busiest);
  return give != NO_TASK;
}

static int
compare_loads (gconstpointer a, gconstpointer b, gpointer loads)
{
  const double one = ((double *) loads)[*(const guint *) a],
               other = ((double *) loads)[*(const guint *) b];

  return (one > other) - (one < other);
}

static gboolean
step (Search *search, double bound)
{
  const guint last = search->costs->n_devices - 1;

  g_qsort_with_data (search->by_load, last + 1, sizeof (guint), compare_loads, search->plan->loads);
  if (search->plan->loads[search->by_load[last]] <= bound * (1 + CLOSE_ENOUGH))
    return FALSE;

  for (guint i = 0; i < last && search->effort > 0; i++)
    if (exchange (search, search->by_load[last], search->by_load[i]))
      return TRUE;
  return FALSE;
}

void
qd_local_search_improve (QdPlan *plan, const QdCosts *costs, double bound)
{
  g_autofree guint *by_load = g_new (guint, costs->n_devices);
  g_autofree Candidate *given = g_new (Candidate, costs->n_tasks),
                       *taken = g_new (Candidate, costs->n_tasks + 1);
  Search search = {
    costs,   plan,  BASE_EFFORT + (gint64) EFFORT_PER_COST * costs->n_tasks * costs->n_devices,
    by_load, given, taken
  };

  for (guint device = 0; device < costs->n_devices; device++)
    by_load[device] = device;
  while (step (&search, bound))
    continue;
  qd_plan_add_up (plan, costs);
}

/* The plans against brute force, and the dispatcher on devices that are not as they were thought.
 */

#include "qd-dispatcher.h"
#include "qd-lst.h"

#define ROUNDING (1 + 1e-9)

/* Seeds take turns: unrelated costs, related ones, small whole numbers with many ties, and twelve
 * orders of magnitude. */
static QdCosts *
new_random (guint seed, guint most_tasks, guint most_devices)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  const guint n = g_rand_int_range (rand, 1, most_tasks + 1),
              m = g_rand_int_range (rand, 1, most_devices + 1);
  QdCosts *costs = qd_costs_new (n, m);

  for (guint task = 0; task < n; task++)
    {
      const double size = g_rand_double_range (rand, 1, 20);
      const guint allowed = g_rand_int_range (rand, 0, m);
      const gboolean repeats = task > 0 && seed % 3 == 0 && g_rand_boolean (rand);

      for (guint device = 0; device < m; device++)
        {
          const double choices[] = { g_rand_double_range (rand, 1, 100), size / (1 + device),
                                     g_rand_int_range (rand, 0, 4),
                                     pow (10, g_rand_double_range (rand, -6, 6)) };
          const gboolean is_barred = seed % 5 < 2 && device != allowed && g_rand_boolean (rand);

          qd_costs_set (costs, task, device,
                        repeats     ? qd_costs_get (costs, task - 1, device)
                        : is_barred ? INFINITY
                                    : choices[seed % 4]);
        }
    }
  return costs;
}

static double
find_optimum (const QdCosts *costs, guint task, double *loads, double longest, double best)
{
  if (task == costs->n_tasks || longest >= best)
    return MIN (longest, best);

  for (guint device = 0; device < costs->n_devices; device++)
    {
      const double before = loads[device];

      loads[device] += qd_costs_get (costs, task, device);
      best = find_optimum (costs, task + 1, loads, MAX (longest, loads[device]), best);
      loads[device] = before;
    }
  return best;
}

/* The loads were summed as tasks were assigned, so a task that was lost or given twice shows. */
static void
check_plan (const QdPlan *plan, const QdCosts *costs)
{
  g_autofree double *loads = g_new0 (double, costs->n_devices);
  double longest = 0;

  for (guint task = 0; task < costs->n_tasks; task++)
    {
      g_assert_cmpuint (plan->devices[task], <, costs->n_devices);
      loads[plan->devices[task]] += qd_costs_get (costs, task, plan->devices[task]);
      longest = MAX (longest, loads[plan->devices[task]]);
    }
  g_assert_true (isfinite (longest));
  g_assert_cmpfloat (fabs (plan->makespan - longest), <=, 1e-12 * longest);
  for (guint device = 0; device < costs->n_devices; device++)
    g_assert_cmpfloat (fabs (plan->loads[device] - loads[device]), <=, 1e-12 * loads[device]);
}

/* Returns the bound as the linear program gave it. */
static double
check_policies (const QdCosts *costs)
{
  g_autoptr (QdPlan) even = qd_plan_new (costs, QD_POLICY_EVEN),
                     fifo = qd_plan_new (costs, QD_POLICY_FIFO);
  g_autoptr (QdPlan) lpt = qd_plan_new (costs, QD_POLICY_LPT),
                     lst = qd_plan_new (costs, QD_POLICY_LST);
  g_autoptr (QdPlan) rounded = NULL;
  double bound = 0;

  check_plan (even, costs);
  check_plan (fifo, costs);
  check_plan (lpt, costs);
  check_plan (lst, costs);
  g_assert_cmpfloat (lst->makespan, <=, lpt->makespan);
  if (lpt->makespan == 0)
    return 0;

  rounded = qd_lst_plan (costs, lpt, &bound);
  check_plan (rounded, costs);
  g_assert_cmpfloat (rounded->makespan, <=, 2 * bound * ROUNDING);
  g_assert_cmpfloat (lst->makespan, <=, rounded->makespan * ROUNDING);
  g_assert_cmpfloat (bound, <=, lst->makespan * ROUNDING);
  return bound;
}

static void
test_brute_force (void)
{
  for (guint seed = 0; seed < 6000; seed++)
    {
      g_autoptr (QdCosts) costs = new_random (seed, 9, 4);

      g_assert_cmpfloat (check_policies (costs), <=,
                         find_optimum (costs, 0, (double[4]){ 0 }, 0, INFINITY) * ROUNDING);
    }
}

static void
test_larger (void)
{
  for (guint seed = 0; seed < 120; seed++)
    {
      g_autoptr (QdCosts) costs = new_random (seed, seed < 60 ? 60 : 500, 24);

      check_policies (costs);
    }
}

/* A size times a speed, as a table prints it: every task is all but tied between all devices. */
static void
test_near_ties (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (QdCosts) costs = qd_costs_new (4000, 9);
  g_autoptr (QdPlan) plan = NULL;
  double work = 0, rate = 0;

  for (guint task = 0; task < costs->n_tasks; task++)
    {
      const double size = g_rand_double_range (rand, 1, 10);

      work += size;
      for (guint device = 0; device < costs->n_devices; device++)
        qd_costs_set (costs, task, device, round (1e6 * size * sqrt (2 + device)) / 1e6);
    }
  for (guint device = 0; device < costs->n_devices; device++)
    rate += 1 / sqrt (2 + device);

  plan = qd_plan_new (costs, QD_POLICY_LST);
  check_plan (plan, costs);
  g_assert_cmpfloat_with_epsilon (plan->lower_bound * rate / work, 1, 1e-7);
  g_assert_cmpfloat (qd_plan_gap (plan->makespan, plan->lower_bound), <, 1e-4);
}

static QdCosts *
new_equal (guint n_tasks, const double *seconds, guint n_devices)
{
  QdCosts *costs = qd_costs_new (n_tasks, n_devices);

  for (guint i = 0; i < n_tasks * n_devices; i++)
    costs->seconds[i] = seconds[i % n_devices];
  return costs;
}

static QdDispatcher *
new_dispatcher (const QdCosts *costs, QdPolicy planned, QdPolicy run)
{
  g_autoptr (QdPlan) plan = qd_plan_new (costs, planned);

  return qd_dispatcher_new (costs, plan, run);
}

static void
test_stealing (void)
{
  const double slowness[] = { 1, 1, 1.2 }, best = 1400 / (1 / 4.0 + 1 / 2.0 + 1 / 1.2);
  g_autoptr (QdCosts) costs = new_equal (1400, (double[]){ 4, 2, 1 }, 3);
  g_autoptr (QdDispatcher) fixed = new_dispatcher (costs, QD_POLICY_LST, QD_POLICY_EVEN),
                           stealing = new_dispatcher (costs, QD_POLICY_LST, QD_POLICY_LST);
  double busy[3];

  g_assert_cmpfloat_with_epsilon (qd_dispatcher_simulate (fixed, slowness, busy), 1.2 * 800, 1e-6);
  g_assert_cmpfloat (qd_dispatcher_simulate (stealing, slowness, busy), <, best + 2);
  g_assert_cmpfloat_with_epsilon (busy[0] / 4 + busy[1] / 2 + busy[2] / 1.2, 1400, 1e-6);
}

static void
test_slow_device_leaves_the_end (void)
{
  g_autoptr (QdCosts) costs = new_equal (100, (double[]){ 30, 1 }, 2);
  g_autoptr (QdDispatcher) dispatcher = new_dispatcher (costs, QD_POLICY_LST, QD_POLICY_LST);
  double busy[2];

  g_assert_cmpfloat (qd_dispatcher_simulate (dispatcher, (double[]){ 2, 1 }, busy), ==, 99);
}

static void
test_simulation_follows_the_plan (void)
{
  for (guint seed = 0; seed < 400; seed++)
    {
      const QdPolicy policy = seed / 100;
      g_autoptr (QdCosts) costs = new_random (seed, 40, 4);
      g_autoptr (QdPlan) plan = qd_plan_new (costs, policy),
                         best = qd_plan_new (costs, QD_POLICY_LST);
      g_autoptr (QdDispatcher) dispatcher = qd_dispatcher_new (costs, plan, policy);
      double busy[4];
      const double end = qd_dispatcher_simulate (dispatcher, (double[]){ 1, 1, 1, 1 }, busy);
      guint task;

      g_assert_cmpfloat (end * ROUNDING, >=, best->lower_bound);
      if (policy != QD_POLICY_FIFO)
        g_assert_cmpfloat (end, <=, plan->makespan * ROUNDING);
      for (guint device = 0; device < costs->n_devices; device++)
        g_assert_false (qd_dispatcher_take (dispatcher, device, end, &task));
    }
}

static void
test_failure (void)
{
  g_autoptr (QdCosts) costs = new_equal (10, (double[]){ 1, 1 }, 2);

  for (QdPolicy policy = 0; policy < QD_N_POLICIES; policy++)
    {
      g_autoptr (QdDispatcher) dispatcher = new_dispatcher (costs, policy, policy);
      guint task;

      g_assert_true (qd_dispatcher_take (dispatcher, 1, 0, &task));
      g_assert_true (qd_dispatcher_fail (dispatcher, 1, task));
      g_assert_false (qd_dispatcher_take (dispatcher, 1, 0, &task));
      for (guint i = 0; i < 10; i++)
        {
          g_assert_true (qd_dispatcher_take (dispatcher, 0, 0, &task));
          g_assert_cmpuint (task, ==, i);
        }
      g_assert_false (qd_dispatcher_fail (dispatcher, 0, task));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/plan/brute-force", test_brute_force);
  g_test_add_func ("/plan/larger", test_larger);
  g_test_add_func ("/plan/near-ties", test_near_ties);
  g_test_add_func ("/dispatcher/stealing", test_stealing);
  g_test_add_func ("/dispatcher/slow-device-leaves-the-end", test_slow_device_leaves_the_end);
  g_test_add_func ("/dispatcher/simulation-follows-the-plan", test_simulation_follows_the_plan);
  g_test_add_func ("/dispatcher/failure", test_failure);
  return g_test_run ();
}

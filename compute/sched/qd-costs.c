#include "qd-sched-private.h"

QdCosts *
qd_costs_new (guint n_tasks, guint n_devices)
{
  QdCosts *costs = g_malloc0 (sizeof (QdCosts) + sizeof (double) * n_tasks * n_devices);

  costs->n_tasks = n_tasks;
  costs->n_devices = n_devices;
  return costs;
}

guint
qd_costs_find_fastest (const QdCosts *costs, guint task)
{
  guint fastest = 0;

  for (guint device = 1; device < costs->n_devices; device++)
    if (qd_costs_get (costs, task, device) < qd_costs_get (costs, task, fastest))
      fastest = device;
  return fastest;
}

double
qd_costs_get_least (const QdCosts *costs, guint task)
{
  return qd_costs_get (costs, task, qd_costs_find_fastest (costs, task));
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  for (guint device = 0; device < ((const QdCosts *) data)->n_devices; device++)
    {
      const double one = qd_costs_get (data, *(const guint *) a, device),
                   other = qd_costs_get (data, *(const guint *) b, device);

      if (one != other)
        return one < other ? -1 : 1;
    }
  return 0;
}

void
qd_kinds_init (QdKinds *kinds, const QdCosts *costs)
{
  const guint n = costs->n_tasks;
  guint n_kinds = 0;

  *kinds = (QdKinds){ NULL, g_new (guint, n), g_new (guint, n), g_new (guint, n + 1) };
  for (guint task = 0; task < n; task++)
    kinds->tasks[task] = task;
  g_qsort_with_data (kinds->tasks, n, sizeof (guint), compare_rows, (gpointer) costs);

  for (guint i = 0; i < n; i++)
    {
      if (i == 0 || compare_rows (&kinds->tasks[i - 1], &kinds->tasks[i], (gpointer) costs) != 0)
        kinds->starts[n_kinds++] = i;
      kinds->of_task[kinds->tasks[i]] = n_kinds - 1;
    }
  kinds->starts[n_kinds] = n;

  kinds->costs = qd_costs_new (n_kinds, costs->n_devices);
  for (guint kind = 0; kind < n_kinds; kind++)
    for (guint device = 0; device < costs->n_devices; device++)
      qd_costs_set (kinds->costs, kind, device,
                    qd_costs_get (costs, kinds->tasks[kinds->starts[kind]], device));
}

void
qd_kinds_clear (QdKinds *kinds)
{
  g_free (kinds->costs);
  g_free (kinds->of_task);
  g_free (kinds->tasks);
  g_free (kinds->starts);
}

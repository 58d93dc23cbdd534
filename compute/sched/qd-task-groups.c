#include "qd-task-groups.h"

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
qd_task_groups_init (QdTaskGroups *groups, const QdCosts *costs)
{
  const guint n = costs->n_tasks;
  guint n_groups = 0;

  *groups = (QdTaskGroups){ NULL, g_new (guint, n), g_new (guint, n), g_new (guint, n + 1) };
  for (guint task = 0; task < n; task++)
    groups->tasks[task] = task;
  g_qsort_with_data (groups->tasks, n, sizeof (guint), compare_rows, (gpointer) costs);

  for (guint i = 0; i < n; i++)
    {
      if (i == 0 || compare_rows (&groups->tasks[i - 1], &groups->tasks[i], (gpointer) costs) != 0)
        groups->starts[n_groups++] = i;
      groups->of_task[groups->tasks[i]] = n_groups - 1;
    }
  groups->starts[n_groups] = n;

  groups->costs = qd_costs_new (n_groups, costs->n_devices);
  for (guint group = 0; group < n_groups; group++)
    for (guint device = 0; device < costs->n_devices; device++)
      qd_costs_set (groups->costs, group, device,
                    qd_costs_get (costs, groups->tasks[groups->starts[group]], device));
}

void
qd_task_groups_clear (QdTaskGroups *groups)
{
  g_free (groups->costs);
  g_free (groups->of_task);
  g_free (groups->tasks);
  g_free (groups->starts);
}

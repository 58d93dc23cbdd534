#include "qd-costs.h"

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

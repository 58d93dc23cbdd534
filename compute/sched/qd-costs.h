/* What each task costs on each device. */

#pragma once

#include "qd-base.h"

/* Sums of costs up to this cannot overflow. */
#define QD_MAX_COST 1e100

typedef struct
{
  guint n_tasks, n_devices;
  double seconds[]; /* a row for each task; INFINITY where it cannot run */
} QdCosts;

/* All zero. Free it with g_free (). */
QdCosts *qd_costs_new (guint n_tasks, guint n_devices);

/* Reads a table with a row for each task and a column for each device. @devices gets their names,
 * which are empty where it gives none. */
QdCosts *qd_costs_read (const char *path, const char *encoding, GStrv *devices, GError **error);

static inline double
qd_costs_get (const QdCosts *costs, guint task, guint device)
{
  return costs->seconds[(gsize) task * costs->n_devices + device];
}

static inline void
qd_costs_set (QdCosts *costs, guint task, guint device, double seconds)
{
  costs->seconds[(gsize) task * costs->n_devices + device] = seconds;
}

guint qd_costs_find_fastest (const QdCosts *costs, guint task);

/* The task's cost on its fastest device. */
double qd_costs_get_least (const QdCosts *costs, guint task);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdCosts, g_free)

/* Groups the tasks whose costs are equal on every device. They can stand in for each other. */

#pragma once

#include "qd-costs.h"

typedef struct
{
  QdCosts *costs; /* a row for each group, in rising order */
  guint *of_task; /* each task's group */
  guint *tasks;   /* group after group, each in order */
  guint *starts;  /* where each group begins in tasks, and where the last ends */
} QdTaskGroups;

void qd_task_groups_init (QdTaskGroups *groups, const QdCosts *costs);
void qd_task_groups_clear (QdTaskGroups *groups);

static inline guint
qd_task_groups_get_size (const QdTaskGroups *groups, guint group)
{
  return groups->starts[group + 1] - groups->starts[group];
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdTaskGroups, qd_task_groups_clear)

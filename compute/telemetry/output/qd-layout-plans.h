/* A plan is what an export works out once for a layout: where each of its fields goes. Every thread
 * keeps its own plans, as it has its own layouts. */

#pragma once

#include "qd-layout.h"

typedef struct _QdLayoutPlans QdLayoutPlans;

/* Appends at most two items for each field, and one for each sample. */
typedef void (*QdPlanFunc) (gconstpointer data, const QdLayout *layout, GArray *plan);

QdLayoutPlans *
qd_layout_plans_new (QdPlanFunc make_plan, gconstpointer data, guint item_size, int threads);
void qd_layout_plans_free (QdLayoutPlans *plans);

/* It lasts until this thread's next call. NULL if memory is short. */
const GArray *qd_layout_plans_get (QdLayoutPlans *plans, const QdLayout *layout);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdLayoutPlans, qd_layout_plans_free)

/* Hands out the tasks of a plan as devices ask for them, and adjusts the plan where the costs prove
 * wrong.
 *
 * Under LPT and LST an idle device takes queued work from the one that would end last, if it would
 * end that work sooner. Even shares stay as they are, and FIFO has one queue. Tasks of equal costs
 * go out in their order. The caller supplies the time, in seconds, and any lock. */

#pragma once

#include "qd-plan.h"

typedef struct _QdDispatcher QdDispatcher;

/* @costs must outlive it. */
QdDispatcher *qd_dispatcher_new (const QdCosts *costs, const QdPlan *plan, QdPolicy policy);
void qd_dispatcher_free (QdDispatcher *self);

/* Devices are named by their @index. FALSE if there is no task for it now. It may hold several
 * tasks at once. */
gboolean qd_dispatcher_take (QdDispatcher *self, guint index, double now, guint *task);

/* The device is done with the task, which kept it busy for @seconds; NaN if it needed no work. */
void qd_dispatcher_finish (QdDispatcher *self, guint index, guint task, double now, double seconds);

/* The device failed at the task, and gets no more. Its work goes to the others, and FALSE says that
 * some of it can run nowhere. */
gboolean qd_dispatcher_fail (QdDispatcher *self, guint index, guint task);

/* Plays the plan through on devices that take @slowness times their costs. Returns when the last
 * task ends, and fills @busy with the seconds of each device. */
double qd_dispatcher_simulate (QdDispatcher *self, const double *slowness, double *busy);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdDispatcher, qd_dispatcher_free)

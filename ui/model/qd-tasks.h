/* Runs the window's GTasks on threads, and knows when none is running. A speedup is measured only
 * then, and after a while the devices give their memory back. */

#pragma once

#include "qd-job.h"

/* g_task_run_in_thread (), except that the task's data is freed on the main thread. Give the task
 * no source object, whose last reference the worker might drop: pass a reference to the callback
 * instead. */
void qd_task_run (GTask *task, GTaskThreadFunc work);

/* The same on a thread that is kept, so that its OpenMP team is too. @thread is made on first use,
 * and always does the same @work. Free it with g_thread_pool_free (). */
void qd_task_run_on (GThreadPool **thread, GTask *task, GTaskThreadFunc work);

/* qd_task_run () for a task that needs the machine to itself. Any other work cancels it. */
void qd_task_run_alone (GTask *task, GTaskThreadFunc work);

/* Ends @task with @error, which it takes, or if that is NULL with @result, which the callback must
 * collect with g_task_propagate_pointer (). */
void qd_task_return (GTask *task, gpointer result, GError *error);

/* A job with a cancellable of its own, to give to its task. */
QdJob *qd_task_job_new (const QdTarget *target);

/* For work that loads the machine and is no task. Calls nest. */
void qd_tasks_mark_busy (void);
void qd_tasks_unmark_busy (void);

gboolean qd_tasks_are_idle (void);

/* Runs the main loop until all tasks have ended: drivers must not be unloaded under a kernel. */
void qd_tasks_drain (void);

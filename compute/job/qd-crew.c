/* Lanes that run at once are members of one OpenMP team, the same that works when the CPU is alone.
 * A thread beside the team would have to be woken, and would then fight a spinning member for its
 * core. The first member leads the CPU's lane, the last ones drive the devices, and those between
 * wait for the leader's loops. */

#include "qd-job-private.h"

#include <omp.h>

struct _QdCrew
{
  _Atomic (const QdTask *) task;
  atomic_uint n_posted; /* tasks so far */
  atomic_uint n_inside; /* members that may be running the task */
  atomic_bool is_dismissed;
};

static void
serve (QdCrew *crew)
{
  for (guint seen = 0; !crew->is_dismissed;)
    {
      const guint n_posted = crew->n_posted;
      const QdTask *task;

      if (n_posted == seen)
        {
          g_thread_yield ();
          continue;
        }
      seen = n_posted;
      crew->n_inside++;
      if ((task = crew->task) != NULL)
        task->run (task->data);
      crew->n_inside--;
    }
}

void
qd_crew_share (QdCrew *crew, const QdTask *task)
{
  crew->task = task;
  crew->n_posted++;
  task->run (task->data);
  crew->task = NULL;
  while (crew->n_inside > 0)
    g_thread_yield ();
}

void
qd_crew_run (QdCrew **crew, int cpu_threads, const QdTask *leader, const QdTask *drivers, int n)
{
  QdCrew ours = { .task = NULL };

  *crew = &ours;
#pragma omp parallel num_threads(cpu_threads + n)
  {
    /* OpenMP may grant fewer threads than were asked for. */
    const int member = omp_get_thread_num (), size = omp_get_num_threads ();
    const int first_driver = MAX (size - n, size > 1);

    if (member == 0)
      {
        leader->run (leader->data);
        ours.is_dismissed = TRUE;
      }
    else if (member < first_driver)
      serve (&ours);
    for (int i = member - first_driver; i >= 0 && i < n; i += size - first_driver)
      drivers[i].run (drivers[i].data);
  }
  *crew = NULL;
}

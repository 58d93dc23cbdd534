/* Lanes that run at once are members of one OpenMP team, the same that works when the CPU is alone.
 * A thread beside the team would have to be woken, and would then fight a spinning member for its
 * core. The first member leads the CPU's lane, the last ones drive the devices, and those between
 * wait for the leader's loops. */

#include "qd-team.h"

#include <omp.h>
#include <stdatomic.h>

struct _QdTeam
{
  _Atomic (const QdTeamTask *) task;
  atomic_uint n_posted; /* tasks so far */
  atomic_uint n_inside; /* members that may be running the task */
  atomic_bool is_finished;
};

static void
help_leader (QdTeam *team)
{
  for (guint seen = 0; !team->is_finished;)
    {
      const guint n_posted = team->n_posted;
      const QdTeamTask *task;

      if (n_posted == seen)
        {
          g_thread_yield ();
          continue;
        }
      seen = n_posted;
      team->n_inside++;
      if ((task = team->task) != NULL)
        task->run (task->data);
      team->n_inside--;
    }
}

void
qd_team_share (QdTeam *team, const QdTeamTask *task)
{
  team->task = task;
  team->n_posted++;
  task->run (task->data);
  team->task = NULL;
  while (team->n_inside > 0)
    g_thread_yield ();
}

void
qd_team_run (QdTeam **team,
             int cpu_threads,
             const QdTeamTask *leader,
             const QdTeamTask *others,
             int n)
{
  QdTeam state = { .task = NULL };

  *team = &state;
#pragma omp parallel num_threads(cpu_threads + n)
  {
    /* OpenMP may grant fewer threads than were asked for. */
    const int member = omp_get_thread_num (), size = omp_get_num_threads ();
    const int first_other = MAX (size - n, size > 1);

    if (member == 0)
      {
        leader->run (leader->data);
        state.is_finished = TRUE;
      }
    else if (member < first_other)
      help_leader (&state);
    for (int i = member - first_other; i >= 0 && i < n; i += size - first_other)
      others[i].run (others[i].data);
  }
  *team = NULL;
}

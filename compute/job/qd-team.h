/* Runs several lanes at once, as the members of one OpenMP team. */

#pragma once

#include <glib.h>

typedef struct _QdTeam QdTeam;

typedef struct
{
  void (*run) (gpointer data);
  gpointer data;
} QdTeamTask;

/* Runs @leader on this thread, and each of the @n @others on a thread of its own. Meanwhile *@team
 * gives the leader @cpu_threads, itself included, to share its loops with. */
void qd_team_run (QdTeam **team,
                  int cpu_threads,
                  const QdTeamTask *leader,
                  const QdTeamTask *others,
                  int n);

/* For the leader: runs @task, and has every member that comes in time run it too. */
void qd_team_share (QdTeam *team, const QdTeamTask *task);

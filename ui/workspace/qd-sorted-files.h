/* Files that are being opened, sorted by their content: for a pane, the lab, or as a workspace. */

#pragma once

#include "qd-report.h"
#include "qd-workspace.h"

typedef struct
{
  GStrv paths;                  /* absolute */
  const QdWorkload **workloads; /* one for each path; NULL where it is no pane's */
  GError *error;                /* the first */

  /* The first saved benchmark run among them. */
  QdReport *run;
  const char *run_path;

  /* The first workspace, the run that it names, and the backends that its panes can choose from. */
  QdWorkspace *workspace;
  const char *workspace_path;
  QdReport *workspace_run;
  GError *workspace_run_error;
  GArray *targets;

  const QdWorkload *preferred;
} QdSortedFiles;

/* Takes paths or file URIs. A file that several workloads could read goes to @preferred. */
void qd_sort_files_async (const char *const *paths,
                          const QdWorkload *preferred,
                          GAsyncReadyCallback callback,
                          gpointer data);

/* They last until the callback returns. */
QdSortedFiles *qd_sort_files_finish (GAsyncResult *result);

/* A workspace: what every pane has open and how it shows it, as one JSON file whose paths are
 * relative to itself. */

#pragma once

#include "qd-pane-state.h"

#define QD_WORKSPACE_FORMAT "quadrant-workspace"
#define QD_WORKSPACE_VERSION 2
#define QD_WORKSPACE_EXTENSION ".quadrant"

typedef struct
{
  GPtrArray *panes; /* QdPaneState */
  char *shown;      /* the page on show */
  gboolean is_presenting;

  char *lab_subject, *lab_chart;
  char *lab_page; /* the chart, or the pane that is shown in its place */
  char *lab_run;  /* the absolute path of the saved run on show, or NULL */
  QdBackend lab_traced;
  gboolean lab_studies_pane;

  GPtrArray *warnings; /* from reading */
} QdWorkspace;

QdWorkspace *qd_workspace_new (void);
void qd_workspace_free (QdWorkspace *workspace);

/* These block. @workloads ends with NULL. Writing copies pasted images beside the workspace. */
QdWorkspace *
qd_workspace_read (const char *path, const QdWorkload *const *workloads, GError **error);
gboolean qd_workspace_write (const QdWorkspace *workspace, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdWorkspace, qd_workspace_free)

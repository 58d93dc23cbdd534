/* A workspace: what every pane has open and how it shows it, as one JSON file whose paths are
 * relative to itself. */

#pragma once

#include "qd-json.h"
#include "qd-scene.h"

#define QD_WORKSPACE_FORMAT "quadrant-workspace"
#define QD_WORKSPACE_VERSION 1
#define QD_WORKSPACE_EXTENSION ".quadrant"

typedef struct
{
  const QdWorkload *workload;
  GStrv paths;    /* absolute; NULL for the example */
  GStrv settings; /* a name, its value as it would be typed, and so on */
  QdBackend backend;
  int device;
  double x, y, zoom; /* the camera of its picture */
  JsonNode *view;    /* an object with whatever else the pane keeps, or NULL; never changed */
  char *refusal;     /* why its files must not be given to the pane, or NULL */
} QdPaneState;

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

/* The camera is left at home. */
QdPaneState *qd_workspace_add (QdWorkspace *workspace, const QdScene *scene);

QdPaneState *qd_pane_state_copy (const QdPaneState *state);
void qd_pane_state_free (QdPaneState *state);

/* These block. @workloads ends with NULL. Writing copies pasted images beside the workspace. */
QdWorkspace *
qd_workspace_read (const char *path, const QdWorkload *const *workloads, GError **error);
gboolean qd_workspace_write (const QdWorkspace *workspace, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdWorkspace, qd_workspace_free)

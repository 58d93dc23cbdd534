/* What a workspace keeps of one pane, and how a model is saved to it and restored from it. */

#pragma once

#include "qd-camera.h"
#include "qd-json.h"
#include "qd-model.h"

/* An atomic reference-counted box. */
typedef struct
{
  const QdWorkload *workload;
  GStrv paths;    /* absolute; NULL for the example */
  GStrv settings; /* an option's name, its value as it would be typed, and so on */
  QdBackend backend;
  int device;
  QdCamera camera; /* of its picture */
  JsonNode *view;  /* an object with the view rows and whatever else the pane keeps; immutable */
  char *refusal;   /* why its files must not be given to the pane, or NULL */
} QdPaneState;

/* The model must have a scene. @view is an open object with the pane's own members. */
QdPaneState *qd_pane_state_new (QdModel *model, QdCamera camera, QdJson *view);
void qd_pane_state_unref (QdPaneState *state);

/* Opens the state's files in @model, with its backend and its settings. */
void qd_pane_state_open (const QdPaneState *state, QdModel *model);

/* Gives @model the settings and the view rows. Those that follow the canvas are optional. */
void qd_pane_state_apply (const QdPaneState *state, QdModel *model, gboolean with_camera_settings);

/* A setting that names an output is left out: opening a workspace must never write. */
gboolean qd_pane_state_keeps (const QdParamSpec *spec);

/* A JSON value as it would be typed. People edit workspaces, and will write 16 for "16". */
char *qd_pane_state_read_value (JsonNode *node);

/* The stages of the Flow pane's scenes. The input is a QdFlowMoment, the result its QdFlowPicture,
 * and the presentation a QdFlowShow. */

#pragma once

#include "qd-flow-drift.h"
#include "qd-model.h"

/* Immutable, and an atomic reference-counted box. */
typedef struct
{
  QdFlowSlice *slice;
  QdFlowView view; /* of a whole picture */

  /* Where the settings show particles: these, or else the problem. */
  QdFlowDrift *drift;
  QdTrails *trails;
  double drift_ms; /* that getting them here took, which is no part of the scene's timing */
  double step_s;
  GError *problem;
} QdFlowMoment;

typedef struct
{
  QdFlowPicture *picture; /* on the latest colour scale */
  cairo_surface_t *marks; /* arrows and particles, drawn to lie over it; may be NULL */
} QdFlowShow;

void qd_flow_stages_install (QdModelClass *klass);

static inline const QdFlowSettings *
qd_flow_get_settings (gpointer model)
{
  return qd_model_get_params (model);
}

/* NULL until the first scene, like the next. */
static inline const QdFlowMoment *
qd_flow_get_moment (gpointer model)
{
  return qd_model_get_scene (model) != NULL ? qd_model_get_scene (model)->input : NULL;
}

static inline const QdFlowSeries *
qd_flow_get_series (gpointer model)
{
  return qd_flow_get_moment (model) != NULL ? qd_flow_get_moment (model)->slice->series : NULL;
}

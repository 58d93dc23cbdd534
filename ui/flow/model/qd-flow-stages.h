/* The stages of the Flow pane's scenes. The input is a QdFlowMoment, the result its QdFlowPicture,
 * and the presentation that picture on the latest colour scale. */

#pragma once

#include "qd-flow-drift.h"
#include "qd-model.h"

/* Immutable, and an atomic reference-counted box. */
typedef struct
{
  QdFlowSlice *slice;

  /* While time plays, a scale that follows the view would flicker. */
  gboolean holds_scale;
  QdFlowScale held_scale;

  /* Where the settings show particles: these, or else the problem. */
  QdFlowDrift *drift;
  QdTrails *trails;
  cairo_surface_t *particles; /* drawn to lie over the picture */
  double drift_ms; /* that getting them here took, which is no part of the scene's timing */
  double step_s;
  GError *problem;
} QdFlowMoment;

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

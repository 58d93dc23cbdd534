/* The options of the flow and drift commands, and the rows that only the pane has. */

#pragma once

#include "qd-flow.h"

typedef enum
{
  QD_FLOW_TOOL_PROBE,
  QD_FLOW_TOOL_DRIFT,
  QD_FLOW_TOOL_SECTION,
} QdFlowTool;

typedef struct
{
  QdFlowParams params;
  double blend; /* how far the moment is from the time step towards the next */
  gboolean is_playing, is_backward, is_still;
  int tool;       /* QdFlowTool */
  double density; /* pixels of the picture to one of the lettering */

  int released;            /* the time step at which all particles start */
  double fitted_radius_km; /* suits the view in which the first were released */
  double steady_days;      /* since the release, where there are no time steps to tell */
} QdFlowSettings;

static inline gboolean
qd_flow_has_releases (const QdFlowParams *params)
{
  return params->release.places != NULL || params->release.path != NULL;
}

/* A mean has no moment for particles to be at, so they wait. */
static inline gboolean
qd_flow_shows_particles (const QdFlowSettings *settings)
{
  return qd_flow_has_releases (&settings->params) && !settings->params.film.is_mean;
}

static inline double
qd_flow_get_radius_km (const QdFlowSettings *settings)
{
  return isnan (settings->params.release.radius_km) ? settings->fitted_radius_km
                                                    : settings->params.release.radius_km;
}

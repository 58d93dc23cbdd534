/* The options of the flow and drift commands, and the rows that only the pane has. */

#pragma once

#include "qd-flow.h"

/* Enough to show a cloud's shape, and few enough for any machine to play. */
#define QD_FLOW_USUAL_COUNT 5000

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

/* With what is automatic chosen. A table may have any number of places, so each gets one particle.
 */
static inline QdReleaseParams
qd_flow_choose_release (const QdFlowSettings *settings)
{
  QdReleaseParams release = settings->params.release;

  if (release.count == QD_PARAM_UNSET)
    release.count = release.path != NULL ? 1 : QD_FLOW_USUAL_COUNT;
  if (isnan (release.radius_km))
    release.radius_km = release.path != NULL ? 0 : settings->fitted_radius_km;
  return release;
}

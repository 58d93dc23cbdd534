/* Moves a flow model through time. A position counts time steps and may lie between two; where
 * particles drift in steady currents, it counts their days. */

#pragma once

#include "qd-flow-stages.h"

#define QD_FLOW_MAX_STEADY_DAYS 365

double qd_flow_get_position (gpointer model);
void qd_flow_seek (gpointer model, double position);

/* The first and the last position, which are equal if there is nothing to play. */
void qd_flow_get_span (gpointer model, double span[2]);

/* Where the particles start. */
double qd_flow_get_release_position (gpointer model);

/* Part of the model. It plays while the setting "playing" is on. */
typedef struct
{
  QdModel *model;
  double stepped_at_ms;
  double stride; /* the most steps to a frame */
  guint id;
} QdFlowPlayback;

void qd_flow_playback_init (QdFlowPlayback *self, QdModel *model);
void qd_flow_playback_clear (QdFlowPlayback *self);

/* Its part of the model's adjust. */
void qd_flow_playback_adjust (QdModel *model, QdFlowSettings *wanted);

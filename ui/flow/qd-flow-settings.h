/* What the Flow pane adds to the workload's options, and the workload's functions that use it. */

#pragma once

#include "qd-flow.h"
#include "qd-model.h"

typedef struct
{
  QdFlowParams params;
  double blend;        /* how far the moment is from the time step towards the next */
  int draft;           /* pixels on show along each one that is computed */
  QdFlowLonLat centre; /* of the globe, once the pane has placed it; NaN before */
  gboolean is_playing, is_still;
} QdFlowSettings;

/* Gives a model class these rows and functions. */
void qd_flow_settings_install (QdModelClass *klass);

/* "LON,LAT", as an option takes it. */
char *qd_flow_format_place (QdFlowLonLat place);

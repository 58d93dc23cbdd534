/* What opening a file finds out, and reading it needs. */

#pragma once

#include "qd-flow-file.h"
#include "qd-flow-masks.h"
#include "qd-flow-pair.h"
#include "qd-flow-rotation.h"
#include "qd-netcdf-file.h"

struct _QdFlowFile
{
  QdFlowMetadata *metadata;
  GPtrArray *sources; /* QdNetcdfFile: every one that is open, grid files too */
  GPtrArray *variables[2];
  QdFlowPair pair;
  double to_m_per_s[2]; /* of a direction, to radians */
  float still_speed;    /* see QdFlowField */
  QdFlowTopology topologies[2];
  QdFlowGeometry geometry;
  QdFlowRotation rotation;
  GArray *masks[3];
  gboolean is_observed; /* by radar, so a missing value is a gap and not land */
};

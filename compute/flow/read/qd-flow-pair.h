/* Finds the two variables of a file that hold the currents, and what kind of current they are.
 * Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-names.h"

/* In the order in which they are preferred. */
typedef enum
{
  QD_FLOW_CURRENT,
  QD_FLOW_GEOSTROPHIC,
  QD_FLOW_DETIDED,
  QD_FLOW_DEPTH_MEAN,
  QD_FLOW_BOTTOM,
  QD_FLOW_OTHER_PART,
  QD_FLOW_TIDE,
  QD_FLOW_EKMAN,
  QD_FLOW_ANOMALY,
  QD_FLOW_STOKES_DRIFT,
  QD_FLOW_ICE_DRIFT,
  QD_FLOW_WIND,
} QdFlowQuantity;

typedef struct
{
  const QdVariable *components[2];
  QdFlowQuantity quantity;
  const char *title; /* of that quantity; not yet translated */
  int heading; /* 0 for u and v. For a speed and a direction: 1 if that is towards, -1 if from */
  const QdVariable *runner_up; /* another u of the same standard name, or NULL */
} QdFlowPair;

/* Finds each component in its own @variables, which may be the same. */
gboolean qd_flow_find_pair (GPtrArray *const variables[2],
                            const QdFlowReadParams *params,
                            QdFlowPair *pair,
                            GError **error);

/* The eastward (0) or the northward (1) current alone: @name or, if that is NULL, the likeliest. */
const QdVariable *
qd_flow_find_component (const GPtrArray *variables, int component, const char *name);

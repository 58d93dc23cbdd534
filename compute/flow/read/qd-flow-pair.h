/* Finds the two variables of a file that hold the currents, and what kind of current they are.
 * Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-names.h"

typedef enum
{
  QD_FLOW_OF_WATER,
  QD_FLOW_OF_ICE,
  QD_FLOW_OF_AIR,
} QdFlowMedium;

typedef struct
{
  const QdVariable *components[2];
  int quantity;      /* lower is preferred; 0 for the whole current of an ocean */
  int rank;          /* among pairs of one quantity; lower is likelier */
  const char *title; /* of that quantity; not yet translated */
  QdFlowMedium medium;
  int heading; /* 0 for u and v. For a speed and a direction: 1 if that is towards, -1 if from */
  const QdVariable *runner_up; /* another u of the same standard name, or NULL */
} QdFlowPair;

/* Finds each component in its own @variables, which may be the same. @pair starts zeroed. */
gboolean qd_flow_find_pair (GPtrArray *const variables[2],
                            const QdFlowReadParams *params,
                            QdFlowPair *pair,
                            GError **error);

/* The eastward (0) or the northward (1) current alone: @name or, if that is NULL, the likeliest. */
const QdVariable *
qd_flow_find_component (const GPtrArray *variables, int component, const char *name);

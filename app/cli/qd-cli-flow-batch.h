#pragma once

#include "qd-cli.h"
#include "qd-flow.h"

/* Runs and reports the batch of a flow command. Returns the first frame's result, without its
 * picture. */
QdFlowResult *qd_call_run_film (QdCall *call, GError **error);

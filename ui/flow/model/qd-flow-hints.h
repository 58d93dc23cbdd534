/* What the series and the other settings say about each control of the Flow pane. */

#pragma once

#include "qd-model.h"

/* Keeps the hints of @model up to date from now on. */
void qd_flow_hints_attach (QdModel *model);

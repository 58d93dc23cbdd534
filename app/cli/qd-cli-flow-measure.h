/* The flow command's report on what it measured: the probes and the sections. */

#pragma once

#include "qd-cli.h"
#include "qd-flow.h"

void qd_cli_add_pair (QdJson *json, const char *name, double first, double second);

gboolean qd_cli_report_measures (QdCall *call, const QdFlowPicture *picture, GError **error);

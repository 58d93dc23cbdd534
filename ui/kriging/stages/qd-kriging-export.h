/* What leaves the Kriging pane: its files, and the command that writes the same. */

#pragma once

#include "qd-model.h"

/* Sets the parts of @klass's workload and presenter that do so. */
void qd_kriging_export_install (QdModelClass *klass);

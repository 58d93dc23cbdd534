/* Which controls of a volume the Kriging pane shows, and with what ranges and automatic values. */

#pragma once

#include "qd-model.h"

/* Keeps those hints up to date. */
void qd_kriging_cut_hints_attach (QdModel *model);

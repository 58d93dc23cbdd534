/* Warns of what the user would not expect of a surface, and says what would change it. */

#pragma once

#include "qd-kriging-surface.h"

void
qd_kriging_advise (const QdKrigingSurface *surface, const QdKrigingUnitsParams *params, QdJob *job);

/* The strip under every pane: the backend, the phases, the total, the speedup, and Compare. */

#pragma once

#include <adwaita.h>

#include "qd-model.h"

#define QD_TYPE_TIMING_STRIP (qd_timing_strip_get_type ())
G_DECLARE_FINAL_TYPE (QdTimingStrip, qd_timing_strip, QD, TIMING_STRIP, AdwBin)

void qd_timing_strip_set_model (QdTimingStrip *self, QdModel *model);

/* @targets is from qd_targets_survey (). Until it is set, only auto is on offer. */
void qd_timing_strip_set_targets (QdTimingStrip *self, GArray *targets);

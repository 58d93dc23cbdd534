/* The strip under every pane: the backend, the phases, the total, the speedup, and Compare. */

#pragma once

#include "qd-model-view.h"

#define QD_TYPE_TIMING_STRIP (qd_timing_strip_get_type ())
G_DECLARE_FINAL_TYPE (QdTimingStrip, qd_timing_strip, QD, TIMING_STRIP, QdModelView)

/* A timing as a bar, split by phase. */

#pragma once

#include <adwaita.h>

#include "qd-timing.h"

#define QD_TYPE_PHASE_BAR (qd_phase_bar_get_type ())
G_DECLARE_FINAL_TYPE (QdPhaseBar, qd_phase_bar, QD, PHASE_BAR, GtkDrawingArea)

/* The bar takes @fraction of the widget's width, with each phase's name and time under it. */
void qd_phase_bar_set_timing (QdPhaseBar *self, const QdTiming *timing, double fraction);

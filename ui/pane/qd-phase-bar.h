/* A timing as a bar, split by phase. */

#pragma once

#include <adwaita.h>

#include "qd-timing.h"

/* The bar takes @fraction of @area's width, with each phase's name and time under it. */
void qd_phase_bar_show (GtkDrawingArea *area, const QdTiming *timing, double fraction);

/* Draws a section: its line on a map, and the current across it. */

#pragma once

#include "qd-flow-probe.h"
#include "qd-flow-section.h"
#include "qd-viewport.h"

/* With an arrow to the positive side, and @label, which may be NULL, at its start. */
void qd_flow_section_draw_line (cairo_t *cr,
                                const QdViewport *viewport,
                                QdLonLat from,
                                QdLonLat to,
                                const char *label);

/* Against distance and, where there are layers, depth. Title, axes and legend lie in @area.
 * A bare one leaves the title and the note to its caller. */
void qd_flow_section_draw_plot (const QdFlowSection *section,
                                QdFlowUnits units,
                                gboolean is_bare,
                                cairo_t *cr,
                                const QdRect *area,
                                const QdTheme *theme);

/* Names the looks of a picture other than its currents and its land. */

#pragma once

#include "qd-flow-picture.h"

/* Only those on show. They stand in a line under @row, and what does not fit in a corner of @frame.
 */
void qd_flow_draw_key (cairo_t *cr,
                       const QdFlowPicture *picture,
                       const QdRect *row,
                       const QdRect *frame,
                       const QdTheme *theme);

/* Names the looks of a picture other than its currents and its land. */

#pragma once

#include "qd-flow-picture.h"

/* In a row under the labels of @frame. It has only what the picture shows. */
void qd_flow_draw_key (cairo_t *cr,
                       const QdFlowPicture *picture,
                       const QdRect *frame,
                       const QdTheme *theme);

/* A batch as a picture: how busy each lane has been over time, and the policies side by side. */

#pragma once

#include "qd-batch.h"
#include "qd-paint.h"

double qd_batch_chart_get_height (const QdBatchStatus *status);
void qd_batch_chart_draw (cairo_t *cr,
                          const QdRect *area,
                          const QdTheme *theme,
                          const QdBatchStatus *status);

/* What the chart shows, in lines of text. */
char *qd_batch_describe (const QdBatchStatus *status);

/* Plots stacked on one time axis: the same picture in the window and in a file. */

#pragma once

#include "qd-pass.h"
#include "qd-plot.h"

#define QD_USUAL_STRIPS 4
#define QD_MAX_STRIPS 8

/* The line of one series. However many values go in, it keeps only the first, the lowest, the
 * highest and the last of each short stretch of time. */
typedef struct
{
  const QdSeries *series;
  GArray *points; /* QdPoint; NaN breaks the line */
  double bins_per_unit, bin;
  guint bin_start; /* the first point of the last bin */
  gboolean has_gap;
} QdTrace;

typedef struct
{
  const QdPass *pass;
  double start, end;
  double now; /* where a replay has got to, or NaN */
  QdTrace traces[QD_MAX_STRIPS];
  guint n_traces;
} QdStripChart;

/* An empty chart from @start to @end. The pass is borrowed. */
QdStripChart *
qd_strip_chart_new (const QdPass *pass, const GPtrArray *series, double start, double end);
void qd_strip_chart_free (QdStripChart *chart);

/* Packets must come in order of arrival. */
void qd_strip_chart_add_packet (QdStripChart *chart, const QdPacket *packet, double time);

QdView qd_strip_chart_get_view (const QdStripChart *chart, guint index, const QdRect *area);

/* With a @cursor time that is not NaN, the values shown are those at the cursor. */
void qd_strip_chart_draw (const QdStripChart *chart,
                          cairo_t *cr,
                          const QdRect *area,
                          const QdTheme *theme,
                          double cursor);

/* "2021-04-09 00:12:07", "00:12:07" or "packet 727", as the pass's time base has it. */
QdLabel qd_pass_label_time (const QdPass *pass, double time, gboolean with_date);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdStripChart, qd_strip_chart_free)

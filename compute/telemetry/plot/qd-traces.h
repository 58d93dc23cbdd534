/* What is plotted, and the thinned lines of it. */

#pragma once

#include "qd-pass.h"
#include "qd-plot.h"

#define QD_USUAL_PLOTS 4
#define QD_MAX_PLOTS 8

/* Series from the top down. One that is overlaid shares the strip of the one before. */
typedef struct
{
  const QdSeries *series[QD_MAX_PLOTS];
  gboolean is_overlaid[QD_MAX_PLOTS];
  guint count;
} QdPlots;

/* Reads "A+B,APID/C": two strips, the first with two lines. NULL gives a choice of series that
 * change. */
gboolean qd_plots_parse (QdPlots *plots, const QdPass *pass, const char *text, GError **error);
char *qd_plots_format (const QdPlots *plots);

/* The line of one series. However many values go in, it keeps only the first, the lowest, the
 * highest and the last of each short stretch of time. If time goes back and forth so
 * often that even this is too much, each stretch gets one upright stroke for all its later values.
 */
typedef struct
{
  const QdSeries *series;
  GArray *points; /* QdPoint; NaN breaks the line */
  double bins_per_unit, bin, furthest_bin;
  guint bin_start; /* the first point of the last bin */
  gboolean has_gap;
  guint64 layout_id; /* of the last packet, and where that has the series */
  const QdPacketField *field;
  GHashTable *strokes; /* once the line is full: by bin, where its points have the extremes */
} QdTrace;

typedef struct
{
  const QdPass *pass;
  QdPlots plots;
  double start, end;
  double now; /* where a replay has got to, or NaN */
  QdTrace traces[QD_MAX_PLOTS];
} QdTraces;

/* Empty lines, fine enough for showing from @start to @end. The pass is borrowed. */
QdTraces *qd_traces_new (const QdPass *pass, const QdPlots *plots, double start, double end);
QdTraces *qd_traces_copy (const QdTraces *traces);
void qd_traces_free (QdTraces *traces);

/* Packets must come in order of arrival. */
void qd_traces_add_packet (QdTraces *traces, const QdPacket *packet, double time);

/* Drops what is out of sight before @time, but for the point that each line comes in from. */
void qd_traces_drop_before (QdTraces *traces, double time);

/* The lines of the whole pass, for which it is decoded again. */
QdTraces *qd_pass_trace (const QdPass *pass, const QdPlots *plots, QdJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdTraces, qd_traces_free)

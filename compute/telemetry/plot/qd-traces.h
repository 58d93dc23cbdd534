/* The lines of plotted series, thinned to what a picture can show. */

#pragma once

#include "qd-plot.h"
#include "qd-plots.h"

/* The line of one series. It keeps only the first, the lowest, the highest and the last value of
 * each bin, a short stretch of time. Time that goes back and forth can still make it too long. From
 * then on, each bin gets one vertical stroke from its lowest value to its highest. */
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
  QdPlots plots;
  double start, end;
  double now; /* where a replay has got to, or NaN */
  QdTrace traces[QD_MAX_PLOTS];
} QdTraces;

/* Empty lines, fine enough for showing from @start to @end. */
QdTraces *qd_traces_new (const QdPlots *plots, double start, double end);
QdTraces *qd_traces_copy (const QdTraces *traces);
void qd_traces_free (QdTraces *traces);

/* Packets must come in order of arrival. */
void qd_traces_add_packet (QdTraces *traces, const QdPacket *packet, double time);

/* Drops what is out of sight before @time, but for the point that each line comes in from. */
void qd_traces_drop_before (QdTraces *traces, double time);

/* The lines of the whole pass, for which it is decoded again. */
QdTraces *qd_traces_decode (const QdPlots *plots, QdJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdTraces, qd_traces_free)

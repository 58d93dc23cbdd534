/* FTLE as a colouring. It belongs to no field, but is computed for the pixels of each picture. */

#pragma once

#include "qd-flow-view.h"
#include "qd-ftle.h"

/* Readies @view if @slice is coloured by FTLE. Fails unless the series has the @days, which may be
 * NaN for the suggested ones. */
gboolean
qd_flow_choose_ftle (QdFlowView *view, const QdFlowSlice *slice, double days, GError **error);

/* For a film: gives it one number of @days, and leaves out the @steps at either end that lack them.
 */
gboolean qd_flow_choose_ftle_steps (const QdFlowSeries *series,
                                    double *days,
                                    QdRange *steps,
                                    QdJob *job,
                                    GError **error);

/* The scale for the days of @view: that of the whole series or, if it @follows_view, of this moment
 * and region. */
gboolean qd_flow_fit_ftle_scale (QdFlowView *view,
                                 const QdFlowSlice *slice,
                                 gboolean follows_view,
                                 QdJob *job,
                                 GError **error);

/* Immutable, and an atomic reference-counted box. */
typedef struct
{
  float *values; /* for each pixel */
  double lowest, highest;
} QdFlowFtle;

QdFlowFtle *
qd_flow_ftle_new (const QdFlowSlice *slice, const QdFlowView *view, QdJob *job, GError **error);
void qd_flow_ftle_unref (QdFlowFtle *ftle);

/* Gives @texels their colours, and marks the water that has no value among the @gaps. */
void qd_flow_ftle_colour (const QdFlowFtle *ftle,
                          const QdFlowView *view,
                          int threads,
                          guint32 *texels,
                          guint8 *gaps);

/* The quantity and its unit, for a legend. */
char *qd_flow_describe_ftle (const QdFlowSlice *slice, double days);

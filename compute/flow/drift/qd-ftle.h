/* The finite-time Lyapunov exponent: the logarithm of the largest singular value of the flow map's
 * gradient, in ground distances, per day. It is NaN where particles do not stay afloat. */

#pragma once

#include "qd-drifter.h"
#include "qd-flow-slice.h"
#include "qd-viewport.h"

/* A picture needs no third decimal, and takes steps this many times as long as a plan's. */
#define QD_FTLE_HASTE 3

typedef struct
{
  QdDriftSource source;
  QdDriftParams params;
} QdFtle;

/* The days that suit a series when none are given. */
double qd_ftle_suggest_days (const QdFlowSeries *series);

/* From the moment of @slice, which must outlast the result; a mean is held steady. @days of NaN are
 * the suggested ones, taken backwards where only that fits. */
QdFtle qd_ftle_plan (const QdFlowSlice *slice, double days);

/* A value for each of @places, from four neighbours. Free them with qd_memory_free (). */
float *
qd_ftle_measure (const QdFtle *ftle, const QdLonLat *places, gsize n, QdJob *job, GError **error);

/* The same for each pixel of a frame at 0, 0, from the pixels round it. */
float *
qd_ftle_measure_pixels (const QdFtle *ftle, const QdViewport *viewport, QdJob *job, GError **error);

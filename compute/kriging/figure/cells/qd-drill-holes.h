/* Strings samples along their drill holes, in whatever order the table has them. */

#pragma once

#include "qd-samples.h"

/* The numbers of all the samples, hole by hole, and each hole from one end to the other. */
guint *qd_drill_holes_sort (const QdSamples *samples);

static inline gboolean
qd_drill_holes_join (const QdSamples *samples, guint i, guint j)
{
  return samples->holes != NULL && samples->holes[i] == samples->holes[j];
}

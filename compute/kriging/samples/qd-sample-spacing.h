/* How far apart samples are, whether they lie on lines, and in which direction they vary least. */

#pragma once

#include "qd-samples.h"

/* A step of qd_samples_new (): fills in the fields from median_spacing to lies_on_lines. */
gboolean qd_samples_measure_spacing (QdSamples *samples, QdJob *job, GError **error);

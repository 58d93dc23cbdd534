/* Turns the rows of a table into samples. */

#pragma once

#include "qd-sample-params.h"
#include "qd-sample-table.h"
#include "qd-samples.h"

QdSamples *qd_samples_read (const QdSampleTable *table,
                            const QdSampleParams *params,
                            QdJob *job,
                            GError **error);

/* Reads the samples of a table, and then the other files of their site. */

#pragma once

#include "qd-samples-read.h"
#include "qd-site.h"

QdSite *qd_site_read (QdSampleTable *table,
                      const QdSampleParams *samples,
                      const QdSiteParams *params,
                      QdJob *job,
                      GError **error);

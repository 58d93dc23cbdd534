#include "qd-site-read.h"

QdSite *
qd_site_read (QdSampleTable *table,
              const QdSampleParams *samples,
              const QdSiteParams *params,
              QdJob *job,
              GError **error)
{
  return qd_site_new (qd_samples_read (table, samples, job, error));
}

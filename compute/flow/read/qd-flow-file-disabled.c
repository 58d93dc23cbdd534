/* Takes the place of the reader in a build without netCDF-C. No file ever opens. */

#include "qd-flow-file.h"

void
qd_flow_file_summarise (const char *path,
                        const QdFlowReadParams *params,
                        QdFlowFileSummary *summary)
{
}

QdFlowFile *
qd_flow_file_open (const char *const paths[2],
                   const GPtrArray *grid_paths,
                   const QdFlowReadParams *params,
                   QdFlowGrid *known,
                   GHashTable *projections,
                   QdFlowMetadata **metadata,
                   QdJob *job,
                   GError **error)
{
  return qd_fail_null (
      error, QD_ERROR_INPUT,
      _ ("This build cannot read or write NetCDF. Install netCDF-C (libnetcdf-dev) and build again."));
}

void
qd_flow_file_close (QdFlowFile *file)
{
  g_return_if_reached ();
}

gboolean
qd_flow_file_read (const QdFlowFile *file,
                   int time,
                   QdFlowRequest *request,
                   QdJob *job,
                   GError **error)
{
  g_return_val_if_reached (FALSE);
}

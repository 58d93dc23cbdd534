/* Takes the place of the reader and the writer in a build without netCDF-C. No file ever opens. */

#include "qd-flow-file.h"

static gboolean
refuse (GError **error)
{
  return qd_fail (
      error, QD_ERROR_INPUT,
      _ ("This build cannot read or write NetCDF. Install netCDF-C (libnetcdf-dev) and build again."));
}

gboolean
qd_flow_file_survey (const char *path,
                     const QdFlowReading *reading,
                     QdFlowSurvey *survey,
                     GError **error)
{
  return refuse (error);
}

QdFlowFile *
qd_flow_file_open (const char *const paths[2],
                   const GPtrArray *grid_paths,
                   const QdFlowReading *reading,
                   QdFlowGrid *known,
                   QdJob *job,
                   GError **error)
{
  refuse (error);
  return NULL;
}

gboolean
qd_flow_file_write (const char *path, const QdFlowSynthesis *synthesis, GError **error)
{
  return refuse (error);
}

void
qd_flow_file_close (QdFlowFile *file)
{
  g_return_if_reached ();
}

QdFlowContents *
qd_flow_file_get_contents (const QdFlowFile *file)
{
  g_return_val_if_reached (NULL);
}

QdFlowField *
qd_flow_file_read (const QdFlowFile *file,
                   int time,
                   int level,
                   const char *tint,
                   QdJob *job,
                   GError **error)
{
  g_return_val_if_reached (NULL);
}

gboolean
qd_flow_file_probe (const QdFlowFile *file,
                    int time,
                    int level,
                    const QdFlowCoverage *coverage,
                    QdFlowLonLat place,
                    QdFlowNode *current,
                    GError **error)
{
  g_return_val_if_reached (FALSE);
}

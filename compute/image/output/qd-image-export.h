/* Filters and writes all the planes of a stack in turn, so that memory holds only a few. */

#pragma once

#include "qd-image-result.h"

typedef struct
{
  gboolean reduce_depth;
  double black, white; /* NaN to choose them from the samples */
} QdDepthOptions;

/* Gives the result for a plane. @job has the export's target, and a clock of its own. */
typedef QdImageResult *(*QdPlaneFunc) (guint index, QdJob *job, gpointer data, GError **error);

typedef struct
{
  QdImageResult *known; /* of one plane. The others are filtered like it */
  const char *path;     /* NULL writes nothing */
  QdDepthOptions depth;

  /* Optional: gives the results, for a caller that times or measures each. */
  QdPlaneFunc filter_plane;
  gpointer data;

  QdDataType type; /* set by the export: that of the written samples */
} QdImageExport;

gboolean qd_image_export (QdImageExport *export, QdJob *job, GError **error);

/* Reads currents from NetCDF: one file, or one for each component. Any thread may call these. */

#pragma once

#include "qd-flow-land-mask.h"
#include "qd-flow-layer.h"
#include "qd-flow-metadata.h"

/* What a file has, even if it does not open as currents. */
typedef struct
{
  gboolean has[2]; /* each of the components */
  QdFlowDate start;
  gboolean is_grid; /* it has coordinates, masks or angles, and nothing that changes with time */
} QdFlowFileSummary;

/* Leaves @summary as it is if the file cannot be read. */
void qd_flow_file_summarise (const char *path,
                             const QdFlowReadParams *params,
                             QdFlowFileSummary *summary);

typedef struct _QdFlowFile QdFlowFile;

/* The second path is NULL unless v has a file of its own. @known, which may be NULL, is the grid
 * that is expected. @projections, which may be NULL too, keeps what PROJ gave for the next file of
 * a series: it owns its keys, which are text, and its values. @params must outlive the file, which
 * owns the @metadata. */
QdFlowFile *qd_flow_file_open (const char *const paths[2],
                               const GPtrArray *grid_paths,
                               const QdFlowReadParams *params,
                               QdFlowGrid *known,
                               GHashTable *projections,
                               QdFlowMetadata **metadata,
                               QdJob *job,
                               GError **error);
void qd_flow_file_close (QdFlowFile *file);

/* Asks for a field, which is not yet finished. or for the nodes of a @layer. */
typedef struct
{
  int level;
  const char *scalar; /* for a field: the variable to colour by, or NULL */
  QdFlowLayer *layer;
  const QdFlowLandMask *land; /* for a layer; may be NULL */

  QdFlowField *field;
} QdFlowRequest;

gboolean qd_flow_file_read (const QdFlowFile *file,
                            int time,
                            QdFlowRequest *request,
                            QdJob *job,
                            GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowFile, qd_flow_file_close)

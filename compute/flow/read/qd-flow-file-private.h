/* What opening a file finds out, and reading it needs. */

#pragma once

#include "qd-flow-file.h"
#include "qd-flow-masks.h"
#include "qd-flow-pair.h"
#include "qd-flow-rotation.h"
#include "qd-netcdf-file.h"

struct _QdFlowFile
{
  QdFlowMetadata *metadata;
  GPtrArray *sources; /* QdNetcdfFile: every one that is open, grid files too */
  GPtrArray *variables[2];
  QdFlowPair pair;
  double to_m_per_s[2]; /* of a direction, to radians */
  float still_speed;    /* see QdFlowField */
  QdFlowTopology topologies[2];
  QdFlowGeometry geometry;
  QdFlowRotation rotation;
  GArray *masks[3];
  gboolean is_observed; /* by radar, so a missing value is a gap and not land */
};

/* Rows of the cells in use, in the file's order. NaN in the first is a cell with no current. */
typedef struct
{
  QdFlowStrip strip;
  QdFlowRows east, north;
  gboolean keeps_faces;
  float (*faces)[4];  /* then, of a staggered grid: u before and after each cell, and v */
  gboolean is_masked; /* a mask says that what it does not reject is water */
  gsize wet_cells, still_cells;
  double max_speed;
} QdFlowCurrents;

static inline void
qd_flow_rows_clear (QdFlowRows *rows)
{
  g_free (rows->values);
  g_free (rows->reasons);
}

static inline void
qd_flow_currents_clear (QdFlowCurrents *currents)
{
  qd_flow_rows_clear (&currents->east);
  qd_flow_rows_clear (&currents->north);
  g_free (currents->faces);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdFlowRows, qd_flow_rows_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdFlowCurrents, qd_flow_currents_clear)

static inline int
qd_flow_find_stored (const QdFlowGrid *grid, const QdFlowAxis *axis, int index)
{
  return qd_flow_grid_is_regular (grid) ? axis->stored_at[index] : index;
}

gboolean
qd_flow_file_read_currents (const QdFlowFile *file, QdFlowCurrents *currents, GError **error);
guint8 qd_flow_file_mark_dry (const QdFlowFile *file, const QdFlowCurrents *currents, gsize i);
QdFlowField *qd_flow_file_read_field (const QdFlowFile *file,
                                      QdFlowStrip all,
                                      const char *scalar,
                                      QdJob *job,
                                      GError **error);

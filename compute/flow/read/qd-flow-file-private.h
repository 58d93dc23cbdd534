#pragma once

#include "qd-flow-masks.h"
#include "qd-flow-geometry.h"
#include "qd-flow-pair.h"

struct _QdFlowFile
{
  QdFlowContents *contents;
  GPtrArray *sources; /* QdNetcdfFile: every one that is open, grid files too */
  GPtrArray *variables[2];
  QdFlowPair pair;
  QdFlowLayout components[2];
  double to_m_per_s[2]; /* of a direction, to radians */
  float still_speed;    /* see QdFlowField */
  QdFlowGeometry geometry;
  GArray *filters[2], *centre_filters; /* the last only on a staggered grid */
  gboolean is_observed;                /* where it has no value, it did not look */
};

/* Fills the times of @contents. Steps that cannot be dated stay undated, with a warning. */
gboolean qd_flow_read_times (const QdFlowLayout *layout,
                             QdFlowContents *contents,
                             QdJob *job,
                             GError **error);

/* Whether @variables are those of a grid file. */
gboolean qd_flow_is_grid_file (const GPtrArray *variables);

/* Adds the places, masks and angles of @grid to the @variables of @component. Each grid file has
 * its own @number, from 1. Returns FALSE if it is of another grid. */
gboolean qd_flow_borrow_grid (GPtrArray *variables,
                              const QdVariable *component,
                              const GPtrArray *grid,
                              int number);

/* Finds and applies the variables that say where there is no current: land masks and quality flags.
 * Hold qd_netcdf_lock () round every call. */

#pragma once

#include "qd-flow-geometry.h"

#define QD_FLOW_MAX_FLAG_VALUES 32

/* The third array of qd_flow_find_masks (). */
#define QD_FLOW_CENTRES 2

/* Why a value was rejected. */
enum
{
  QD_FLOW_BY_MASK = 1 << 0,
  QD_FLOW_BY_FLAG = 1 << 1,
};

typedef struct
{
  const QdVariable *variable;
  guint8 reason;

  /* A value is rejected if it equals one of these, after an AND with any bits that are given. */
  double rejected[QD_FLOW_MAX_FLAG_VALUES];
  guint32 bits[QD_FLOW_MAX_FLAG_VALUES];
  int n_rejected;
  gboolean rejects_missing;

  gboolean is_unlabelled; /* a mask that does not say which of 0 and 1 is land */
  gboolean is_depth;      /* of the water, which rejects where there is none */
  gboolean is_averaged;   /* from a mesh's other places, all of which must then reject */
  gboolean has_levels;
  gboolean proves_water; /* it is on the currents' own points, so all that it keeps is water */
} QdFlowMask;

gboolean qd_flow_is_mask (const QdVariable *variable);

/* Makes arrays of QdFlowMask for u, for v and for the centres of a staggered grid. */
void qd_flow_find_masks (const QdFlowGeometry *geometry, GArray *masks[3]);

/* Some rows of a map, and why any of its values are rejected. */
typedef struct
{
  QdFlowStrip strip;
  double *values;
  guint8 *reasons;
  gboolean shows_land; /* the values tell which side of an unlabelled mask is land */
} QdFlowRows;

/* Makes the reasons of @rows. Without values, unlabelled masks do not count. */
gboolean qd_flow_apply_masks (const QdFlowLayout *layout,
                              const GArray *masks,
                              QdFlowRows *rows,
                              GError **error);

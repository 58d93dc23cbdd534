/* Masks and quality flags: the variables that say where there is no current. Hold qd_netcdf_lock ()
 * round every call. */

#pragma once

#include "qd-flow-geometry.h"

#define QD_FLOW_MAX_FLAG_VALUES 32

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

  /* A value is rejected if it is one of these, after keeping only their bits if those are not 0. */
  double rejected[QD_FLOW_MAX_FLAG_VALUES];
  guint32 bits[QD_FLOW_MAX_FLAG_VALUES];
  int n_rejected;
  gboolean rejects_missing;

  gboolean is_unlabelled; /* a mask that does not say which of 0 and 1 is land */
  gboolean has_levels;
  gboolean proves_water; /* it lies on the very points that it is applied to */
} QdFlowFilter;

gboolean qd_flow_is_mask (const QdVariable *variable);

/* Fills arrays of QdFlowFilter for the two @components and, on a staggered grid, the centres. */
void qd_flow_find_filters (const QdFlowLayout components[2],
                           const QdFlowGeometry *geometry,
                           GArray *const filters[2],
                           GArray *centre_filters);

/* Adds to the @reasons of a strip. An unlabelled mask counts only if the @values, which may be
 * NULL, show which side is land; @is_proven is then set. */
gboolean qd_flow_apply_filters (const QdFlowLayout *layout,
                                const GArray *filters,
                                const QdFlowStrip *strip,
                                const double *values,
                                guint8 *reasons,
                                gboolean *is_proven,
                                GError **error);

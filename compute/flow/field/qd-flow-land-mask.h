/* The land of one level, inferred from several time steps. A node that has a current at any time is
 * water, and a block that is exactly zero at all times is land. */

#pragma once

#include "qd-flow-field.h"

typedef struct
{
  QdFlowLattice seen; /* without nodes; its marks say what each node has been seen to be */
  gboolean has_zero_land, has_masked_land;
} QdFlowLandMask;

/* Takes note of a field that is not yet finished. @land starts zeroed. */
void qd_flow_land_mask_add (QdFlowLandMask *land, const QdFlowField *field);

/* After the last one, finds the land that is stored as zero. With @is_known, another level has
 * shown that the file stores it so. */
void qd_flow_land_mask_finish (QdFlowLandMask *land, gboolean is_staggered, gboolean is_known);

/* Makes that land dry in a field that is not yet finished, and marks the gaps. This also carries
 * over a file's mask whose land side showed in some steps only. */
void qd_flow_land_mask_apply (const QdFlowLandMask *land, QdFlowField *field);

/* The same for the @node and the @mark at one index. No current is still at a speed of NaN. */
void qd_flow_land_mask_apply_at (const QdFlowLandMask *land,
                                 gsize i,
                                 float still_speed,
                                 QdFlowNode *node,
                                 guint8 *mark);

void qd_flow_land_mask_free (QdFlowLandMask *land);

/* Whether a field has a block of zeros that no mask accounts for. */
gboolean qd_flow_field_may_have_zero_land (const QdFlowField *field);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowLandMask, qd_flow_land_mask_free)

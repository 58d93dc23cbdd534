/* What several steps together say of a level's nodes: one that has a current at another time is no
 * land, and a block that is exactly zero at all times is. */

#pragma once

#include "qd-flow-field.h"

typedef struct
{
  QdFlowLattice shape; /* its marks are this module's own, and it has no nodes */
  gboolean has_zero_land, has_masked_land;
} QdFlowCoverage;

QdFlowCoverage *qd_flow_coverage_new (void);
void qd_flow_coverage_free (QdFlowCoverage *coverage);

/* Fields are given as they are read, before they are finished. */
void qd_flow_coverage_add (QdFlowCoverage *coverage, const QdFlowField *field);

/* After the last one, finds the land that is stored as zero. With @is_known, another level has
 * shown that the file stores it so. */
void
qd_flow_coverage_find_land (QdFlowCoverage *coverage, gboolean is_staggered, gboolean is_known);

/* Makes that land dry, and marks the gaps. A mask that does not say which side is land may prove it
 * in some steps only, and is then carried over to the others. */
void qd_flow_coverage_apply (const QdFlowCoverage *coverage, QdFlowField *field);

/* The first of those for one row. Returns how many nodes it dried. @coverage may be NULL. */
gsize qd_flow_coverage_dry_row (const QdFlowCoverage *coverage,
                                int row,
                                float still_speed,
                                QdFlowNode *nodes);

/* Whether a field has a block of zeros that no mask accounts for. */
gboolean qd_flow_field_may_have_zero_land (const QdFlowField *field);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowCoverage, qd_flow_coverage_free)

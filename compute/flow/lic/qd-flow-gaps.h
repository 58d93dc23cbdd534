/* The look of what is missing: hatching where water has no current, and a grey texture where it has
 * no value to be coloured by. Few fields have either, so it is put on the finished pixels. */

#pragma once

#include "qd-flow-field.h"
#include "qd-flow-view.h"
#include "qd-paint.h"

/* A step of finishing a field, before its coast is shaped. Counts the marks, and drops them if none
 * needs drawing. */
void qd_flow_field_settle_marks (QdFlowField *field);

/* QD_FLOW_GAP and QD_FLOW_UNTINTED for each pixel of @view. The field must have marks. */
guint8 *qd_flow_find_gaps (const QdFlowField *field, const QdFlowView *view, GError **error);

/* Goes over the @pixels that qd_flow_shade () made of @texels. @gaps may be NULL. */
void qd_flow_shade_gaps (const QdFlowView *view,
                         const guint32 *texels,
                         const guint8 *gaps,
                         double phase,
                         const QdTheme *theme,
                         guint32 *pixels);

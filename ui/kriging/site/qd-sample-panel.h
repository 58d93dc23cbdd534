/* The table and the histogram of the samples. It does nothing while it is hidden.
 *
 * Signal: selected (gboolean is_by_user), when another row or none is. */

#pragma once

#include "qd-canvas.h"
#include "qd-map-places.h"
#include "qd-model-view.h"

#define QD_TYPE_SAMPLE_PANEL (qd_sample_panel_get_type ())
G_DECLARE_FINAL_TYPE (QdSamplePanel, qd_sample_panel, QD, SAMPLE_PANEL, QdModelView)

/* FALSE if no row is selected, or the panel is hidden. */
gboolean qd_sample_panel_get_selected (QdSamplePanel *self, QdLeftOutRow *sample);

/* Selects the sample that is nearest to a @pixel of the map of @surface. FALSE if none is in view,
 * or the panel is hidden. */
gboolean qd_sample_panel_pick (QdSamplePanel *self,
                               const QdKrigingSurface *surface,
                               const QdView *view,
                               QdPoint pixel);

/* The shell that every pane shares: the sidebar with what was read, the error bar, the progress and
 * the timing strip. A workload's pane derives from it. Its template sets the "model", and has one
 * <child type="content"> and a <child type="sidebar"> for each QdGroup.
 *
 * Each boolean or whole number that the model lets one set is also an action, as "model.still" is.
 */

#pragma once

#include "qd-canvas.h"
#include "qd-model-view.h"
#include "qd-pane-state.h"

#define QD_TYPE_PANE (qd_pane_get_type ())
G_DECLARE_DERIVABLE_TYPE (QdPane, qd_pane, QD, PANE, QdModelView)

struct _QdPaneClass
{
  QdModelViewClass parent_class;

  gboolean belongs_to_lab; /* it is a page of the Speed Lab */

  /* Optional: what a workspace keeps besides the model's rows and the camera. One adds members to
   * an open object; the other finds them in the state's view, once its files are open. */
  void (*save_view) (QdPane *self, QdJson *json);
  void (*restore_view) (QdPane *self, const QdPaneState *state);
};

QdModel *qd_pane_get_model (QdPane *self);

/* Its workload's. */
const char *qd_pane_get_name (QdPane *self);

/* Gives the keys to the canvas on show, unless the user is typing in the pane. */
void qd_pane_focus_picture (QdPane *self);

/* NULL opens the example, as does showing a pane that has nothing open. */
void qd_pane_open (QdPane *self, const char *const *paths);
void qd_pane_ensure_opened (QdPane *self);

/* The pane's files, settings and view, with the camera of the canvas named "picture". NULL if it
 * has nothing open. */
QdPaneState *qd_pane_save (QdPane *self);
void qd_pane_restore (QdPane *self, QdPaneState *state);

/* The shell that every pane shares: the sidebar with what was read, the error bar, the progress,
 * the timing strip, and a model. A workload's pane derives from it, fills in the class, and adds
 * its canvas and controls in `constructed`, after chaining up. */

#pragma once

#include "qd-canvas.h"
#include "qd-control.h"
#include "qd-workspace.h"

#define QD_TYPE_PANE (qd_pane_get_type ())
G_DECLARE_DERIVABLE_TYPE (QdPane, qd_pane, QD, PANE, AdwBin)

struct _QdPaneClass
{
  AdwBinClass parent_class;

  const QdWorkload *workload;
  const QdPresenter *presenter; /* optional */

  gboolean belongs_to_lab; /* it is a page of the Speed Lab */

  /* Optional: the settings that follow the canvas, separated by spaces. A workspace leaves them to
   * it. */
  const char *camera_settings;

  /* A line or two of plain text on what was read. */
  char *(*describe) (QdPane *self, const QdScene *scene);

  void (*scene_changed) (QdPane *self, QdScene *scene, gboolean is_new_file);

  /* Optional: for settings that only redraw. */
  void (*params_changed) (QdPane *self);

  /* Optional: to combine @paths with the files that are open. The default opens just them. */
  void (*open) (QdPane *self, const char *const *paths);

  /* Optional: what a workspace keeps besides the settings and the camera. One adds members to an
   * open object; the other finds them in the state's view, once its files are open. */
  void (*save_view) (QdPane *self, QdJson *json);
  void (*restore_view) (QdPane *self, const QdPaneState *state);
};

QdModel *qd_pane_get_model (QdPane *self);

/* What fills the pane once there is a scene. */
void qd_pane_set_content (QdPane *self, GtkWidget *content);

/* A titled list of rows at the end of the sidebar. A folded one starts closed. */
GtkListBox *qd_pane_add_group (QdPane *self, const char *title, gboolean is_folded);

/* Appends the control for a parameter to @group. */
QdControl *qd_pane_add_control (QdPane *self, GtkListBox *group, const char *name);

/* Any other widget at the end of the sidebar, on a card under @title. With vexpand it takes the
 * room that is left. */
void qd_pane_add_card (QdPane *self, const char *title, GtkWidget *widget);

/* Gives the keys to the canvas on show, unless the user is typing in the pane. */
void qd_pane_focus_picture (QdPane *self);

/* For the window. A pane that is first shown with nothing open opens its example. */
void qd_pane_open (QdPane *self, const char *const *paths);
void qd_pane_ensure_opened (QdPane *self);
void qd_pane_set_targets (QdPane *self, GArray *targets);

/* The pane's files, settings, view and, of the canvas named "picture", the camera. */
void qd_pane_save (QdPane *self, QdWorkspace *workspace);
void qd_pane_restore (QdPane *self, const QdWorkspace *workspace);

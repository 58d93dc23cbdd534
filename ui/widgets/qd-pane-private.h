#pragma once

#include "qd-pane.h"
#include "qd-question-card.h"
#include "qd-timing-strip.h"

typedef struct
{
  GtkBox *sidebar, *warnings;
  GtkLabel *file_name, *summary, *error_label;
  GtkWidget *synthetic, *progress_box;
  GtkRevealer *error_bar;
  QdQuestionCard *question;
  GtkProgressBar *progress;
  GtkStack *pages;
  QdTimingStrip *strip;

  QdModel *model;
  gboolean was_opened, was_asking;
  GArray *targets;
  QdPaneState *restoring; /* from a workspace, until its files are open */
  GStrv shown_warnings;
  double busy_since_ms;
  guint progress_id, focus_id;
} QdPanePrivate;

QdPanePrivate *qd_pane_get_private (QdPane *self);

/* After each new scene. */
void qd_pane_finish_restoring (QdPane *self, gboolean is_new_file);

/* The text of a list row: a title with a value beside it, over a dim line of the same form. A list
 * view keeps 200 rows ready, which as labels would stall the window; this lays text out only when
 * it is drawn. */

#pragma once

#include <adwaita.h>

#include "qd-dictionary.h"

#define QD_TYPE_ROW_TEXT (qd_row_text_get_type ())
G_DECLARE_FINAL_TYPE (QdRowText, qd_row_text, QD, ROW_TEXT, GtkWidget)

/* Plain text, owned; any may be NULL. */
typedef struct
{
  char *title, *value, *note, *detail, *tooltip;
  QdAlarmLevel alarm; /* colours the value */
} QdRowContent;

/* @fill is called whenever the row is drawn. */
GtkWidget *qd_row_text_new (void (*fill) (gpointer data, QdRowContent *content), gpointer data);

/* For a row that now shows something else. A title of more than one line wraps. */
void qd_row_text_reset (GtkWidget *row, const char *accessible_label, int title_lines);

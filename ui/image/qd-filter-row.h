/* The row that edits one filter of the model's chain: the one with the row's index in its list. */

#pragma once

#include <gtk/gtk.h>

#define QD_TYPE_FILTER_ROW (qd_filter_row_get_type ())
G_DECLARE_FINAL_TYPE (QdFilterRow, qd_filter_row, QD, FILTER_ROW, GtkListBoxRow)

/* Shows that filter. A row past the chain's end hides, so that a slider is never replaced under the
 * pointer. */
void qd_filter_row_update (QdFilterRow *self);

/* A row of the sidebar: the property "title", and after it the widget in the property "editor". */

#pragma once

#include <adwaita.h>

#define QD_TYPE_ROW (qd_row_get_type ())
G_DECLARE_DERIVABLE_TYPE (QdRow, qd_row, QD, ROW, AdwPreferencesRow)

struct _QdRowClass
{
  AdwPreferencesRowClass parent_class;
};

/* Replaces the editor. The title must be set first: it labels the editor for screen readers. */
void qd_row_set_editor (QdRow *self, GtkWidget *editor);

/* Shortens the long texts of a drop-down of strings, which would otherwise widen the sidebar. A row
 * does this to its editor. */
void qd_drop_down_shorten (GtkDropDown *drop_down);

/* Sets the items of such a drop-down, unless it has these already. */
void qd_drop_down_set_texts (GtkDropDown *drop_down, const char *const *texts);

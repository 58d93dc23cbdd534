/* The row that edits one structure of the model. An empty field is fitted, and shows that value. A
 * model of one structure has sliders for the rest, so its row has only the anisotropy. */

#pragma once

#include "qd-model.h"
#include "qd-row.h"

#define QD_TYPE_STRUCTURE_ROW (qd_structure_row_get_type ())
G_DECLARE_FINAL_TYPE (QdStructureRow, qd_structure_row, QD, STRUCTURE_ROW, QdRow)

QdStructureRow *qd_structure_row_new (guint index);

/* Shows the settings and the fit of @model. It hides itself if they lack its structure.
 */
void qd_structure_row_update (QdStructureRow *self, QdModel *model);

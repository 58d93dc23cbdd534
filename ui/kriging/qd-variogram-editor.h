/* The variogram of a QdKrigingModel, with handles on the curve that set its nugget, sill and range.
 */

#pragma once

#include "qd-model-view.h"

#define QD_TYPE_VARIOGRAM_EDITOR (qd_variogram_editor_get_type ())
G_DECLARE_FINAL_TYPE (QdVariogramEditor, qd_variogram_editor, QD, VARIOGRAM_EDITOR, QdModelView)

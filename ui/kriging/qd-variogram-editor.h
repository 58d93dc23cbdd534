/* The variogram of a model's scene, with handles on the curve that set its nugget, sill and range.
 */

#pragma once

#include "qd-canvas.h"
#include "qd-model.h"

QdCanvas *qd_variogram_editor_new (QdModel *model);

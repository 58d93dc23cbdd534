/* The diagram of a QdKrigingModel, a relief or a volume. A drag or the arrow keys turn it, and the
 * wheel zooms. Without OpenGL it sends the model back to the map, with the reason as its error. */

#pragma once

#include "qd-model-view.h"

#define QD_TYPE_RELIEF (qd_relief_get_type ())
G_DECLARE_FINAL_TYPE (QdRelief, qd_relief, QD, RELIEF, QdModelView)

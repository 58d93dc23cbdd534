/* The part of the sidebar for the variogram and its model. Nested structures, the anisotropy, the
 * bins and the variogram map are folded away. */

#pragma once

#include "qd-model-view.h"

#define QD_TYPE_VARIOGRAM_GROUP (qd_variogram_group_get_type ())
G_DECLARE_FINAL_TYPE (QdVariogramGroup, qd_variogram_group, QD, VARIOGRAM_GROUP, QdModelView)

/* The variograms of a QdKrigingModel, with handles that set the nugget, the sills and the ranges.
 */

#pragma once

#include "qd-canvas.h"

/* Becomes the delegate of a @canvas in the pane, which redraws it when the model changes. */
void qd_variogram_editor_attach (QdCanvas *canvas);

/* qd_flow_shade () with the shader flow.frag. */

#pragma once

#include "qd-flow-shade.h"
#include "qd-shader.h"

/* Fills a target of the picture's size. Its texels are uploaded once for each @stamp. The shader
 * can hold two pictures, and @place, 0 or 1, says which this one replaces. */
void qd_flow_shade_gl (QdShader *shader,
                       const QdFlowPicture *picture,
                       guint64 stamp,
                       guint place,
                       double phase,
                       const QdTheme *theme);

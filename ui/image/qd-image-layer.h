/* One picture of the viewer, such as the image after filtering, and its drawing with image.frag.
 *
 * The shader never gets more of an image than two texels each way for a pixel of the screen. That
 * is all of a small one. Of a large one it keeps an overview and the last detail, which stand in
 * while the view moves. */

#pragma once

#include "qd-image-render.h"
#include "qd-shader.h"

#define QD_MAX_IMAGE_LAYERS 3

/* Texels that the shader holds. */
typedef struct
{
  guint64 stamp; /* 0 for none */
  QdTexelReader reader;
  QdTexelGrid grid;
} QdImagePatch;

/* Starts out zeroed but for its number. */
typedef struct
{
  guint number; /* tells apart the layers that share a shader */
  QdPixels *pixels, *base;
  QdRenderOptions options;
  QdExtent extent; /* that the pixels cover, in the canvas's coordinates */

  QdImagePatch overview, detail;
  guint64 stamp;
} QdImageLayer;

/* Returns whether that changes its picture. @base replaces that of @options. */
gboolean qd_image_layer_set (QdImageLayer *layer,
                             QdPixels *pixels,
                             QdPixels *base,
                             const QdRenderOptions *options,
                             const QdExtent *extent);
void qd_image_layer_clear (QdImageLayer *layer);

/* qd_pixels_render () of what @view shows. */
cairo_surface_t *
qd_image_layer_render (const QdImageLayer *layer, const QdView *view, double scale);

/* Gives the shader the ICC profile of @plane, once for each @stamp. It serves all layers. */
void qd_image_shader_set_profile (QdShader *shader, const QdPixels *plane, guint64 stamp);

/* Draws the columns from @left to @right of @view, whose frame is the shader's target. While the
 * view @is_moving it makes do with the texels that it has, and returns FALSE if they are too few
 * for the true picture. */
gboolean qd_image_layer_shade (QdImageLayer *layer,
                               QdShader *shader,
                               const QdView *view,
                               double left,
                               double right,
                               gboolean is_moving);

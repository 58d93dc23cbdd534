/* Makes textures for a widget's snapshot with a fragment shader. Where it cannot, the widget makes
 * the same textures on the CPU. */

#pragma once

#include <gtk/gtk.h>

#include "qd-shader.h"

/* A realized context for our shaders, whose textures GTK can show. */
GdkGLContext *qd_gl_context_new (GError **error);

/* Has GTK draw with cairo where OpenGL would only be emulated on the CPU, which is several times
 * slower. GSK_RENDERER overrides it. Call it before the first window. */
void qd_gl_avoid_emulation (void);

/* Starts out zeroed but for the name. */
typedef struct
{
  const char *fragment; /* a file of shaders/ */
  QdShader *shader;     /* NULL until it is first used */
  gboolean has_failed;
  GLuint target;
  QdSize size;
} QdGlLayer;

void qd_gl_layer_clear (QdGlLayer *layer);

/* It is not if GTK draws @widget without the GPU, nor ever after a failure. */
gboolean qd_gl_layer_is_usable (const QdGlLayer *layer, GtkWidget *widget);

/* The shader, ready to draw a picture of @size; or NULL. */
QdShader *qd_gl_layer_begin (QdGlLayer *layer, GtkWidget *widget, QdSize size);

/* The picture, or NULL if it failed. */
GdkTexture *qd_gl_layer_end (QdGlLayer *layer);

/* Builds the programs in shaders/, and draws rectangles with a fragment shader and its textures.
 * It works in OpenGL 3.3 and OpenGL ES 3.0. Every call needs the context to be current. */

#pragma once

#include <epoxy/gl.h>

#include "qd-extent.h"
#include "qd-paint.h"

#define QD_SHADER_SLOTS 12

/* From two files of shaders/. Returns 0 with @error set. */
GLuint qd_gl_build_program (const char *vertex, const char *fragment, GError **error);

typedef struct _QdShader QdShader;

QdShader *qd_shader_new (const char *fragment, GError **error);
void qd_shader_free (QdShader *shader);

/* Makes @target a clear RGBA texture of @size, to be drawn in. Its first row is the top. */
void qd_shader_begin (QdShader *shader, GLuint target, QdSize size);

/* Waits for the picture, which another context may then use. Fails if anything since
 * qd_shader_begin () did, such as a texture that is too large. */
gboolean qd_shader_end (QdShader *shader, GError **error);

/* Gives the texture in @slot to the sampler @name. Returns TRUE unless it holds the data that
 * @stamp names; one of the loading functions must then follow. A stamp of 0 names no data. */
gboolean qd_shader_bind (QdShader *shader, const char *name, guint slot, guint64 stamp);

/* A texture for a usampler2D. */
typedef struct
{
  QdSize size;
  int channels;  /* 1, 2 or 4 */
  int word_size; /* 1, 2 or 4 bytes. A float is passed by its bits. */
} QdTextureFormat;

void qd_shader_load (QdShader *shader, QdTextureFormat format, gconstpointer texels);

/* The same for cairo's pixels or other 32-bit words. */
void qd_shader_load_words (QdShader *shader, QdSize size, gconstpointer words);

/* The same without a copy: @fill writes the texels into the driver's memory. */
void qd_shader_load_with (QdShader *shader,
                          QdTextureFormat format,
                          void (*fill) (gpointer texels, gconstpointer data),
                          gconstpointer data);

/* For a sampler3D, which interpolates: @side cubed triples. */
void qd_shader_load_cube (QdShader *shader, int side, const float *colors);

/* For glUniform (). */
GLint qd_shader_find (QdShader *shader, const char *uniform);

void qd_shader_set_int (QdShader *shader, const char *uniform, int value);

/* Sets a vec4 to the scale and the offset that turn gl_FragCoord into the coordinates of a texture
 * of @size that covers @place. */
void qd_shader_set_place (QdShader *shader, const char *uniform, const QdRect *place, QdSize size);

/* Replaces the pixels whose centres lie in @rect. */
void qd_shader_draw (QdShader *shader, const QdRect *rect);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdShader, qd_shader_free)

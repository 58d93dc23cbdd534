#include "qd-shader.h"

#include <gio/gio.h>

#define SHADERS "/app/quadrant/Quadrant/shaders/"

#define DESKTOP_HEADER "#version 330 core\n"
#define ES_HEADER                                                                                  \
  "#version 300 es\nprecision highp float;\nprecision highp int;\nprecision highp sampler2D;\n"    \
  "precision highp usampler2D;\nprecision highp sampler3D;\n"

typedef struct
{
  GLuint texture;
  GLenum kind; /* 0 until it is loaded */
  guint64 stamp;
  QdTextureFormat format;
} Slot;

struct _QdShader
{
  GLuint program, vertices, framebuffer, buffer;
  gsize buffer_size;
  Slot slots[QD_SHADER_SLOTS], *bound;
  QdSize size;
};

static GBytes *
find_source (const char *name)
{
  g_autofree char *path = g_strconcat (SHADERS, name, NULL);

  return g_resources_lookup_data (path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
}

static void
attach_shader (GLuint program, GLenum type, const char *name)
{
  g_autoptr (GBytes) common = find_source ("common.glsl"), own = find_source (name);
  const char *parts[] = { epoxy_is_desktop_gl () ? DESKTOP_HEADER : ES_HEADER,
                          g_bytes_get_data (common, NULL), g_bytes_get_data (own, NULL) };
  const GLint lengths[] = { -1, g_bytes_get_size (common), g_bytes_get_size (own) };
  const GLuint shader = glCreateShader (type);

  glShaderSource (shader, G_N_ELEMENTS (parts), parts, lengths);
  glCompileShader (shader);
  glAttachShader (program, shader);
  glDeleteShader (shader);
}

GLuint
qd_gl_build_program (const char *vertex, const char *fragment, GError **error)
{
  char log[512] = "";
  GLuint program;
  GLint is_linked;

  if (epoxy_gl_version () < (epoxy_is_desktop_gl () ? 33 : 30))
    return qd_fail (error, QD_ERROR_DEVICE, _ ("It needs OpenGL 3.3 or OpenGL ES 3.0."));

  program = glCreateProgram ();
  attach_shader (program, GL_VERTEX_SHADER, vertex);
  attach_shader (program, GL_FRAGMENT_SHADER, fragment);
  glLinkProgram (program);
  glGetProgramiv (program, GL_LINK_STATUS, &is_linked);
  if (is_linked)
    return program;

  glGetProgramInfoLog (program, sizeof log, NULL, log);
  glDeleteProgram (program);
  return qd_fail (error, QD_ERROR_DEVICE, _ ("The graphics driver refused its shaders: %s"), log);
}

QdShader *
qd_shader_new (const char *fragment, GError **error)
{
  const GLuint program = qd_gl_build_program ("rectangle.vert", fragment, error);
  QdShader *shader;

  if (program == 0)
    return NULL;

  shader = g_new0 (QdShader, 1);
  shader->program = program;
  glGenVertexArrays (1, &shader->vertices);
  glGenFramebuffers (1, &shader->framebuffer);
  glGenBuffers (1, &shader->buffer);
  for (guint i = 0; i < QD_SHADER_SLOTS; i++)
    glGenTextures (1, &shader->slots[i].texture);
  return shader;
}

void
qd_shader_free (QdShader *shader)
{
  glUseProgram (0);
  glDeleteProgram (shader->program);
  glDeleteVertexArrays (1, &shader->vertices);
  glDeleteFramebuffers (1, &shader->framebuffer);
  glDeleteBuffers (1, &shader->buffer);
  for (guint i = 0; i < QD_SHADER_SLOTS; i++)
    glDeleteTextures (1, &shader->slots[i].texture);
  g_free (shader);
}

static void
set_filter (GLenum kind, GLint filter)
{
  glTexParameteri (kind, GL_TEXTURE_MIN_FILTER, filter);
  glTexParameteri (kind, GL_TEXTURE_MAG_FILTER, filter);
  glTexParameteri (kind, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri (kind, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  glTexParameteri (kind, GL_TEXTURE_WRAP_R, GL_CLAMP_TO_EDGE);
}

void
qd_shader_begin (QdShader *shader, GLuint target, QdSize size)
{
  /* GTK leaves the errors of its own questions about a texture. */
  glGetError ();

  glActiveTexture (GL_TEXTURE0 + QD_SHADER_SLOTS);
  glBindTexture (GL_TEXTURE_2D, target);
  set_filter (GL_TEXTURE_2D, GL_LINEAR);
  glTexImage2D (GL_TEXTURE_2D, 0, GL_RGBA8, size.width, size.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                NULL);
  glBindFramebuffer (GL_FRAMEBUFFER, shader->framebuffer);
  glFramebufferTexture2D (GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, target, 0);
  glViewport (0, 0, size.width, size.height);
  glClear (GL_COLOR_BUFFER_BIT);

  glUseProgram (shader->program);
  glBindVertexArray (shader->vertices);
  glPixelStorei (GL_UNPACK_ALIGNMENT, 1);
  shader->size = size;
}

gboolean
qd_shader_end (QdShader *shader, GError **error)
{
  GLenum code;

  glFinish ();
  code = glGetError ();
  return code == GL_NO_ERROR || qd_fail (error, QD_ERROR_DEVICE, "OpenGL: 0x%04X", code);
}

gboolean
qd_shader_bind (QdShader *shader, const char *name, guint slot, guint64 stamp)
{
  const guint64 held = shader->slots[slot].stamp;

  shader->bound = &shader->slots[slot];
  shader->bound->stamp = stamp;
  qd_shader_set_int (shader, name, slot);

  /* Shaders take turns in one context, so the binding may be another's. */
  glActiveTexture (GL_TEXTURE0 + slot);
  if (shader->bound->kind != 0)
    glBindTexture (shader->bound->kind, shader->bound->texture);
  else
    glBindTexture (GL_TEXTURE_2D, 0);
  return stamp != held && stamp != 0;
}

static void
prepare_slot (Slot *slot, GLenum kind, GLint filter)
{
  slot->kind = kind;
  glBindTexture (kind, slot->texture);
  set_filter (kind, filter);
}

void
qd_shader_load (QdShader *shader, QdTextureFormat format, gconstpointer texels)
{
  static const GLenum stored[3][3] = { { GL_R8UI, GL_RG8UI, GL_RGBA8UI },
                                       { GL_R16UI, GL_RG16UI, GL_RGBA16UI },
                                       { GL_R32UI, GL_RG32UI, GL_RGBA32UI } };
  static const GLenum layouts[] = { GL_RED_INTEGER, GL_RG_INTEGER, GL_RGBA_INTEGER },
                      words[] = { GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT, GL_UNSIGNED_INT };
  const int layout = format.channels / 2, word = format.word_size / 2;

  prepare_slot (shader->bound, GL_TEXTURE_2D, GL_NEAREST);
  if (memcmp (&format, &shader->bound->format, sizeof format) == 0)
    glTexSubImage2D (GL_TEXTURE_2D, 0, 0, 0, format.size.width, format.size.height, layouts[layout],
                     words[word], texels);
  else
    glTexImage2D (GL_TEXTURE_2D, 0, stored[word][layout], format.size.width, format.size.height, 0,
                  layouts[layout], words[word], texels);
  shader->bound->format = format;
}

void
qd_shader_load_words (QdShader *shader, QdSize size, gconstpointer words)
{
  qd_shader_load (shader, (QdTextureFormat){ size, 1, sizeof (guint32) }, words);
}

void
qd_shader_load_with (QdShader *shader,
                     QdTextureFormat format,
                     void (*fill) (gpointer texels, gconstpointer data),
                     gconstpointer data)
{
  const gsize size =
      (gsize) format.size.width * format.size.height * format.channels * format.word_size;
  gpointer texels;

  glBindBuffer (GL_PIXEL_UNPACK_BUFFER, shader->buffer);
  if (size > shader->buffer_size)
    glBufferData (GL_PIXEL_UNPACK_BUFFER, shader->buffer_size = size, NULL, GL_STREAM_DRAW);
  texels = glMapBufferRange (GL_PIXEL_UNPACK_BUFFER, 0, size,
                             GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_RANGE_BIT);
  if (texels != NULL)
    {
      fill (texels, data);
      glUnmapBuffer (GL_PIXEL_UNPACK_BUFFER);
      qd_shader_load (shader, format, NULL);
    }
  glBindBuffer (GL_PIXEL_UNPACK_BUFFER, 0);
}

void
qd_shader_load_cube (QdShader *shader, int side, const float *colors)
{
  prepare_slot (shader->bound, GL_TEXTURE_3D, GL_LINEAR);
  glTexImage3D (GL_TEXTURE_3D, 0, GL_RGB16F, side, side, side, 0, GL_RGB, GL_FLOAT, colors);
}

GLint
qd_shader_find (QdShader *shader, const char *uniform)
{
  return glGetUniformLocation (shader->program, uniform);
}

void
qd_shader_set_int (QdShader *shader, const char *uniform, int value)
{
  glUniform1i (qd_shader_find (shader, uniform), value);
}

void
qd_shader_set_place (QdShader *shader, const char *uniform, const QdRect *place, QdSize size)
{
  const double across = size.width / place->width, down = size.height / place->height;

  glUniform4f (qd_shader_find (shader, uniform), across, down, -place->x * across,
               -place->y * down);
}

static float
find_edge (double position, int length)
{
  return CLAMP (round (position) / length, 0, 1);
}

void
qd_shader_draw (QdShader *shader, const QdRect *rect)
{
  const QdSize size = shader->size;

  glUniform4f (qd_shader_find (shader, "bounds"), find_edge (rect->x, size.width),
               find_edge (rect->y, size.height), find_edge (rect->x + rect->width, size.width),
               find_edge (rect->y + rect->height, size.height));
  glDrawArrays (GL_TRIANGLE_STRIP, 0, 4);
}

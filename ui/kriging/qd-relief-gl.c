#include "qd-relief-gl.h"

#include "qd-shader.h"

#define SAMPLES 4

enum
{
  HEIGHTS,
  COLORS,
  N_TEXTURES
};

struct _QdReliefGl
{
  GLuint program, vertices, textures[N_TEXTURES];
  QdSize points;
  float contours[2];

  /* GTK's own framebuffer has one sample a pixel, which leaves ridges jagged. */
  GLuint framebuffer, color, depth;
  QdSize size;
};

QdReliefGl *
qd_relief_gl_new (GError **error)
{
  const GLuint program = qd_gl_build_program ("relief.vert", "relief.frag", error);
  QdReliefGl *gl;

  if (program == 0)
    return NULL;

  gl = g_new0 (QdReliefGl, 1);
  gl->program = program;
  glGenVertexArrays (1, &gl->vertices);
  glGenTextures (N_TEXTURES, gl->textures);
  glGenFramebuffers (1, &gl->framebuffer);
  glGenRenderbuffers (1, &gl->color);
  glGenRenderbuffers (1, &gl->depth);
  return gl;
}

void
qd_relief_gl_free (QdReliefGl *gl)
{
  glDeleteProgram (gl->program);
  glDeleteVertexArrays (1, &gl->vertices);
  glDeleteTextures (N_TEXTURES, gl->textures);
  glDeleteFramebuffers (1, &gl->framebuffer);
  glDeleteRenderbuffers (1, &gl->color);
  glDeleteRenderbuffers (1, &gl->depth);
  g_free (gl);
}

static void
bind_texture (const QdReliefGl *gl, int which)
{
  glActiveTexture (GL_TEXTURE0 + which);
  glBindTexture (GL_TEXTURE_2D, gl->textures[which]);
  glTexParameteri (GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, which == COLORS ? GL_LINEAR : GL_NEAREST);
  glTexParameteri (GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, which == COLORS ? GL_LINEAR : GL_NEAREST);
  glTexParameteri (GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri (GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

/* A huge grid is shrunk first: a texture has limits, and its upload holds up the window. */
static void
load_colors (cairo_surface_t *image)
{
  const int width = cairo_image_surface_get_width (image),
            height = cairo_image_surface_get_height (image),
            step = qd_div_up (MAX (width, height), 2048);
  const int columns = qd_div_up (width, step), rows = qd_div_up (height, step);
  g_autofree guint32 *shrunk = step > 1 ? g_new (guint32, columns * rows) : NULL;

  for (int i = 0; shrunk != NULL && i < columns * rows; i++)
    shrunk[i] = qd_surface_row (image, i / columns * step)[i % columns * step];
  glTexImage2D (GL_TEXTURE_2D, 0, GL_RGBA8, columns, rows, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                shrunk != NULL ? shrunk : qd_surface_row (image, 0));
}

void
qd_relief_gl_load (QdReliefGl *gl, const QdKrigingFigure *figure, const QdReliefScene *scene)
{
  const QdContourField *field = &figure->field;
  const QdTicks *levels = figure->contours != NULL && figure->contours->levels.count > 0
                                  && !isnan (figure->contours->levels.step)
                              ? &figure->contours->levels
                              : NULL;
  const int n_points = field->size.width * field->size.height;
  g_autofree float (*heights)[2] = g_malloc0_n (n_points, sizeof *heights);

  for (int i = 0; i < n_points; i++)
    if (!isnan (field->values[i]))
      {
        heights[i][0] = (field->values[i] - scene->low) / (scene->high - scene->low);
        heights[i][1] = 1;
      }

  bind_texture (gl, HEIGHTS);
  glTexImage2D (GL_TEXTURE_2D, 0, GL_RG32F, field->size.width, field->size.height, 0, GL_RG,
                GL_FLOAT, heights);
  bind_texture (gl, COLORS);
  load_colors (figure->image);

  gl->points = field->size;
  gl->contours[0] = levels != NULL ? (scene->high - scene->low) / levels->step : 0;
  gl->contours[1] = levels != NULL ? (scene->low - levels->first) / levels->step : 0;
}

static void
attach_buffer (GLuint buffer, GLenum attachment, GLenum format, QdSize size)
{
  glBindRenderbuffer (GL_RENDERBUFFER, buffer);
  glRenderbufferStorageMultisample (GL_RENDERBUFFER, SAMPLES, format, size.width, size.height);
  glFramebufferRenderbuffer (GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
}

static void
draw_surface (const QdReliefGl *gl, const QdReliefScene *scene)
{
  glClearColor (0, 0, 0, 0);
  glClear (GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glEnable (GL_DEPTH_TEST);

  glUseProgram (gl->program);
  bind_texture (gl, COLORS);
  bind_texture (gl, HEIGHTS);
  glUniform1i (glGetUniformLocation (gl->program, "heights"), HEIGHTS);
  glUniform1i (glGetUniformLocation (gl->program, "colors"), COLORS);
  glUniformMatrix4fv (glGetUniformLocation (gl->program, "camera"), 1, GL_FALSE,
                      &scene->camera[0][0]);
  glUniform3fv (glGetUniformLocation (gl->program, "box"), 1, scene->box);
  glUniform3fv (glGetUniformLocation (gl->program, "light"), 1, scene->light);
  glUniform3fv (glGetUniformLocation (gl->program, "eye"), 1, scene->eye);
  glUniform2fv (glGetUniformLocation (gl->program, "contours"), 1, gl->contours);

  glBindVertexArray (gl->vertices);
  glDrawArraysInstanced (GL_TRIANGLE_STRIP, 0, 2 * gl->points.width,
                         MAX (gl->points.height - 1, 0));
}

void
qd_relief_gl_draw (QdReliefGl *gl, const QdReliefScene *scene)
{
  GLint target, viewport[4];

  glGetIntegerv (GL_DRAW_FRAMEBUFFER_BINDING, &target);
  glGetIntegerv (GL_VIEWPORT, viewport);
  glBindFramebuffer (GL_FRAMEBUFFER, gl->framebuffer);
  if (gl->size.width != viewport[2] || gl->size.height != viewport[3])
    {
      gl->size = (QdSize){ viewport[2], viewport[3] };
      attach_buffer (gl->color, GL_COLOR_ATTACHMENT0, GL_RGBA8, gl->size);
      attach_buffer (gl->depth, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24, gl->size);
    }

  draw_surface (gl, scene);

  glBindFramebuffer (GL_DRAW_FRAMEBUFFER, target);
  glBlitFramebuffer (0, 0, viewport[2], viewport[3], 0, 0, viewport[2], viewport[3],
                     GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glBindFramebuffer (GL_FRAMEBUFFER, target);
}

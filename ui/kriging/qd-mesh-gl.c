#include "qd-mesh-gl.h"

#include "qd-shader.h"

#define SAMPLES 4
#define N QD_DIAGRAM_N_MESHES

struct _QdMeshGl
{
  GLuint program, arrays[N], vertices[N], corners[N], textures[N];
  guint n_corners[N];

  /* GTK's own framebuffer has one sample a pixel, which leaves edges jagged. */
  GLuint framebuffer, color, depth;
  QdSize size;
};

QdMeshGl *
qd_mesh_gl_new (GError **error)
{
  const GLuint program = qd_gl_build_program ("mesh.vert", "mesh.frag", error);
  QdMeshGl *gl;

  if (program == 0)
    return NULL;

  gl = g_new0 (QdMeshGl, 1);
  gl->program = program;
  glGenVertexArrays (N, gl->arrays);
  glGenBuffers (N, gl->vertices);
  glGenBuffers (N, gl->corners);
  glGenTextures (N, gl->textures);
  glGenFramebuffers (1, &gl->framebuffer);
  glGenRenderbuffers (1, &gl->color);
  glGenRenderbuffers (1, &gl->depth);
  return gl;
}

void
qd_mesh_gl_free (QdMeshGl *gl)
{
  glDeleteProgram (gl->program);
  glDeleteVertexArrays (N, gl->arrays);
  glDeleteBuffers (N, gl->vertices);
  glDeleteBuffers (N, gl->corners);
  glDeleteTextures (N, gl->textures);
  glDeleteFramebuffers (1, &gl->framebuffer);
  glDeleteRenderbuffers (1, &gl->color);
  glDeleteRenderbuffers (1, &gl->depth);
  g_free (gl);
}

/* A mesh without an @image gets one white pixel. */
static void
load_texture (cairo_surface_t *image)
{
  static const guint32 white = 0xFFFFFFFF;

  glTexParameteri (GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri (GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri (GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  glTexImage2D (GL_TEXTURE_2D, 0, GL_RGBA8,
                image != NULL ? cairo_image_surface_get_width (image) : 1,
                image != NULL ? cairo_image_surface_get_height (image) : 1, 0, GL_RGBA,
                GL_UNSIGNED_BYTE, image != NULL ? qd_surface_row (image, 0) : &white);
}

static void
describe_attribute (GLuint location, GLint count, GLenum type, gsize offset)
{
  glEnableVertexAttribArray (location);
  glVertexAttribPointer (location, count, type, GL_TRUE, sizeof (QdVertex),
                         GSIZE_TO_POINTER (offset));
}

void
qd_mesh_gl_load (QdMeshGl *gl, const QdDiagram *diagram)
{
  for (guint i = 0; i < N; i++)
    {
      const QdMesh *mesh = &diagram->meshes[i];

      gl->n_corners[i] = mesh->n_corners;
      glBindVertexArray (gl->arrays[i]);
      glBindBuffer (GL_ARRAY_BUFFER, gl->vertices[i]);
      glBufferData (GL_ARRAY_BUFFER, mesh->n_vertices * sizeof (QdVertex), mesh->vertices,
                    GL_STATIC_DRAW);
      glBindBuffer (GL_ELEMENT_ARRAY_BUFFER, gl->corners[i]);
      glBufferData (GL_ELEMENT_ARRAY_BUFFER, mesh->n_corners * sizeof (guint), mesh->corners,
                    GL_STATIC_DRAW);
      describe_attribute (0, 3, GL_FLOAT, offsetof (QdVertex, position));
      describe_attribute (1, 3, GL_FLOAT, offsetof (QdVertex, normal));
      describe_attribute (2, 2, GL_FLOAT, offsetof (QdVertex, texel));
      describe_attribute (3, 4, GL_UNSIGNED_BYTE, offsetof (QdVertex, color));
      glBindTexture (GL_TEXTURE_2D, gl->textures[i]);
      load_texture (mesh->texture);
    }
}

static void
attach_buffer (GLuint buffer, GLenum attachment, GLenum format, QdSize size)
{
  glBindRenderbuffer (GL_RENDERBUFFER, buffer);
  glRenderbufferStorageMultisample (GL_RENDERBUFFER, SAMPLES, format, size.width, size.height);
  glFramebufferRenderbuffer (GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
}

static void
bind_buffers (QdMeshGl *gl, QdSize size)
{
  glBindFramebuffer (GL_FRAMEBUFFER, gl->framebuffer);
  if (gl->size.width != size.width || gl->size.height != size.height)
    {
      gl->size = size;
      attach_buffer (gl->color, GL_COLOR_ATTACHMENT0, GL_RGBA8, size);
      attach_buffer (gl->depth, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24, size);
    }
}

/* The driver lets go of the large buffers once it has drawn into others. */
void
qd_mesh_gl_rest (QdMeshGl *gl)
{
  bind_buffers (gl, (QdSize){ 1, 1 });
  glClear (GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glFlush ();
}

static void
draw_meshes (const QdMeshGl *gl, const QdMeshProjection *projection)
{
  glClearColor (0, 0, 0, 0);
  glClear (GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glEnable (GL_DEPTH_TEST);
  glEnable (GL_BLEND);
  glBlendFunc (GL_ONE, GL_ONE_MINUS_SRC_ALPHA);

  glUseProgram (gl->program);
  glUniform4fv (glGetUniformLocation (gl->program, "rows"), 3, projection->rows[0]);
  glUniform2f (glGetUniformLocation (gl->program, "frame"), projection->frame.width,
               projection->frame.height);
  glUniform3fv (glGetUniformLocation (gl->program, "light"), 1, projection->light);
  glUniform2f (glGetUniformLocation (gl->program, "strengths"), QD_AMBIENT_LIGHT, QD_DIRECT_LIGHT);
  for (guint i = 0; i < N; i++)
    {
      glBindVertexArray (gl->arrays[i]);
      glBindTexture (GL_TEXTURE_2D, gl->textures[i]);
      glDrawElements (GL_TRIANGLES, gl->n_corners[i], GL_UNSIGNED_INT, NULL);
    }
}

void
qd_mesh_gl_draw (QdMeshGl *gl, const QdMeshProjection *projection)
{
  GLint target, viewport[4];

  glGetIntegerv (GL_DRAW_FRAMEBUFFER_BINDING, &target);
  glGetIntegerv (GL_VIEWPORT, viewport);
  bind_buffers (gl, (QdSize){ viewport[2], viewport[3] });
  draw_meshes (gl, projection);

  glBindFramebuffer (GL_DRAW_FRAMEBUFFER, target);
  glBlitFramebuffer (0, 0, viewport[2], viewport[3], 0, 0, viewport[2], viewport[3],
                     GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glBindFramebuffer (GL_FRAMEBUFFER, target);
}

#include "qd-gl-layer.h"

#include "qd-snapshot.h"

/* All layers draw in one context, which lasts as long as the program. */
static GdkGLContext *context;

/* The textures that GTK has done with. It says so in the middle of its own drawing, when our
 * context must not be made current to delete them. */
static GSList *spare_targets;

static GdkGLContext *
try_context (int minor_version, GError **error)
{
  g_autoptr (GdkGLContext) tried =
      gdk_display_create_gl_context (gdk_display_get_default (), error);

  if (tried == NULL)
    return NULL;
  if (minor_version > 0)
    gdk_gl_context_set_required_version (tried, 3, minor_version);
  return gdk_gl_context_realize (tried, error) ? g_steal_pointer (&tried) : NULL;
}

/* GTK chooses between OpenGL and OpenGL ES. Of the first it asks for 3.2, and NVIDIA's driver gives
 * no more than is asked for. */
GdkGLContext *
qd_gl_context_new (GError **error)
{
  g_autoptr (GdkGLContext) usual = try_context (0, error);
  GdkGLContext *newer = NULL;

  if (usual == NULL)
    return NULL;

  gdk_gl_context_make_current (usual);
  if (epoxy_is_desktop_gl () && epoxy_gl_version () < 33)
    newer = try_context (3, NULL);
  return newer != NULL ? newer : g_steal_pointer (&usual);
}

static gboolean
make_current (GError **error)
{
  if (context == NULL && (context = qd_gl_context_new (error)) == NULL)
    return FALSE;

  gdk_gl_context_make_current (context);
  return TRUE;
}

/* GTK looks at this key of the display. The variable would pass to every program that we start. */
void
qd_gl_avoid_emulation (void)
{
  if (g_getenv ("GSK_RENDERER") == NULL && make_current (NULL)
      && g_str_has_prefix ((const char *) glGetString (GL_RENDERER), "llvmpipe"))
    g_object_set_data (G_OBJECT (gdk_display_get_default ()), "gsk-renderer", "cairo");
}

static void
keep_target (gpointer target)
{
  spare_targets = g_slist_prepend (spare_targets, target);
}

static GLuint
take_target (void)
{
  GLuint target;

  if (spare_targets == NULL)
    glGenTextures (1, &target);
  else
    {
      target = GPOINTER_TO_UINT (spare_targets->data);
      spare_targets = g_slist_delete_link (spare_targets, spare_targets);
    }
  return target;
}

void
qd_gl_layer_clear (QdGlLayer *layer)
{
  if (layer->shader == NULL)
    return;

  make_current (NULL);
  g_clear_pointer (&layer->shader, qd_shader_free);
  while (spare_targets != NULL)
    glDeleteTextures (1, &(GLuint){ take_target () });
}

static void
give_up (QdGlLayer *layer, const GError *error)
{
  g_debug ("The CPU stands in for %s. %s", layer->fragment, error->message);
  qd_gl_layer_clear (layer);
  layer->has_failed = TRUE;
}

/* GTK's cairo renderer would have to read every picture back from the GPU. */
gboolean
qd_gl_layer_is_usable (const QdGlLayer *layer, GtkWidget *widget)
{
  return !layer->has_failed && !qd_widget_is_drawn_by_cairo (widget);
}

QdShader *
qd_gl_layer_begin (QdGlLayer *layer, GtkWidget *widget, QdSize size)
{
  g_autoptr (GError) error = NULL;

  if (!qd_gl_layer_is_usable (layer, widget))
    return NULL;

  if (make_current (&error) && layer->shader == NULL)
    layer->shader = qd_shader_new (layer->fragment, &error);
  if (error != NULL)
    {
      give_up (layer, error);
      return NULL;
    }

  layer->target = take_target ();
  layer->size = size;
  qd_shader_begin (layer->shader, layer->target, size);
  return layer->shader;
}

GdkTexture *
qd_gl_layer_end (QdGlLayer *layer)
{
  g_autoptr (GError) error = NULL;

  if (qd_shader_end (layer->shader, &error))
    return gdk_gl_texture_new (context, layer->target, layer->size.width, layer->size.height,
                               keep_target, GUINT_TO_POINTER (layer->target));

  keep_target (GUINT_TO_POINTER (layer->target));
  give_up (layer, error);
  return NULL;
}

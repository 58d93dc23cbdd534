#include "qd-stack.h"

guint
qd_stack_get_default_plane (const QdStack *stack)
{
  guint index = 0;

  for (const QdAxis *axis = stack->axes; axis < stack->axes + stack->n_axes; axis++)
    index = index * axis->length + (axis->name == 'Z' ? axis->length / 2 : 0);
  return index;
}

void
qd_stack_add_axis (QdStack *stack, char name, guint length)
{
  if (length > 1 && stack->n_axes < QD_MAX_AXES)
    stack->axes[stack->n_axes++] = (QdAxis){ name, length };
}

char *
qd_stack_describe (const QdStack *stack)
{
  GString *text = g_string_new (NULL);

  for (const QdAxis *axis = stack->axes; axis < stack->axes + stack->n_axes; axis++)
    g_string_append_printf (g_string_append (text, text->len > 0 ? " × " : ""),
                            stack->delays != NULL ? _ ("%u frames")
                            : axis->name == 'T'   ? _ ("%u time points")
                            : axis->name == 'Z'   ? _ ("%u slices")
                            : axis->name == 'C'   ? _ ("%u channels")
                                                  : _ ("%u planes"),
                            axis->length);
  return g_string_free (text, FALSE);
}

char *
qd_stack_describe_plane (const QdStack *stack, guint index)
{
  GString *text = g_string_new (NULL);
  guint step = stack->n_planes;

  for (const QdAxis *axis = stack->axes; axis < stack->axes + stack->n_axes; axis++)
    {
      step /= axis->length;
      g_string_append_printf (g_string_append (text, text->len > 0 ? " · " : ""),
                              stack->delays != NULL ? _ ("Frame %u of %u")
                              : axis->name == 'T'   ? _ ("Time point %u of %u")
                              : axis->name == 'Z'   ? _ ("Slice %u of %u")
                              : axis->name == 'C'   ? _ ("Channel %u of %u")
                                                    : _ ("Plane %u of %u"),
                              index / step % axis->length + 1, axis->length);
    }
  return g_string_free (text, FALSE);
}

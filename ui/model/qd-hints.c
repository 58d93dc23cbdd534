#include "qd-hints.h"

#include "qd-encoding.h"

#include <gobject/gvaluecollector.h>

static void
hint_free (gpointer data)
{
  g_autofree QdHint *hint = data;

  qd_params_free (hint->table, hint->automatic);
  g_strfreev (hint->options);
  g_free (hint->numbers);
}

static GStrv
list_choices (const QdParamSpec *spec)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (const QdParamChoice *choice = spec->choices; choice->name != NULL; choice++)
    g_strv_builder_add (names, choice->name);
  return g_strv_builder_end (names);
}

/* A hint starts as the row's own limits and choices. */
QdHint *
qd_model_get_hint (QdModel *model, const char *name)
{
  const QdParamSpec *spec = qd_model_find_param (model, name);
  QdHint *hint = g_object_get_data (G_OBJECT (model), name);

  if (hint != NULL)
    return hint;

  hint = g_new (QdHint, 1);
  *hint =
      (QdHint){ qd_model_get_workload (model)->params, .min = isfinite (spec->min) ? spec->min : 0,
                .max = isfinite (spec->max) ? spec->max : 1 };
  if (spec->type == QD_PARAM_CHOICE || spec->choices == qd_encoding_choices)
    hint->options = list_choices (spec);
  g_object_set_data_full (G_OBJECT (model), name, hint, hint_free);
  return hint;
}

static void
announce (QdModel *model, const char *name)
{
  g_signal_emit (model, g_signal_lookup ("hint-changed", QD_TYPE_MODEL),
                 g_quark_from_string (name));
}

void
qd_model_copy_automatic (QdModel *model, const char *name, gconstpointer params)
{
  const QdParamSpec *spec = qd_model_find_param (model, name);
  QdHint *hint = qd_model_get_hint (model, name);

  if (hint->automatic == NULL)
    hint->automatic = qd_params_new (hint->table);
  if (params != NULL)
    qd_param_copy (spec, hint->automatic, params);
  else
    qd_param_unset (spec, hint->automatic);
  announce (model, name);
}

void
qd_model_set_automatic (QdModel *model, const char *name, ...)
{
  gpointer params = qd_model_dup_params (model);
  va_list arguments;

  va_start (arguments, name);
  for (; name != NULL; name = va_arg (arguments, const char *))
    {
      const GType type =
          g_object_class_find_property (G_OBJECT_GET_CLASS (model), name)->value_type;
      g_auto (GValue) value = G_VALUE_INIT;
      g_autofree char *problem = NULL;

      G_VALUE_COLLECT_INIT (&value, type, arguments, 0, &problem);
      qd_param_set_value (qd_model_find_param (model, name), params, &value);
      qd_model_copy_automatic (model, name, params);
    }
  va_end (arguments);
  qd_params_free (qd_model_get_workload (model)->params, params);
}

void
qd_model_set_range (QdModel *model, const char *name, double min, double max)
{
  QdHint *hint = qd_model_get_hint (model, name);

  if (!(min < max))
    return;
  hint->min = min;
  hint->max = max;
  announce (model, name);
}

void
qd_model_set_options (QdModel *model,
                      const char *name,
                      const char *const *options,
                      const int *numbers)
{
  QdHint *hint = qd_model_get_hint (model, name);

  g_strfreev (hint->options);
  g_free (hint->numbers);
  hint->options = g_strdupv ((GStrv) options);
  hint->numbers = g_memdup2 (numbers, g_strv_length (hint->options) * sizeof *numbers);
  announce (model, name);
}

void
qd_model_set_optional (QdModel *model, const char *name)
{
  qd_model_get_hint (model, name)->is_optional = TRUE;
  announce (model, name);
}

void
qd_model_set_applies (QdModel *model, const char *name, gboolean applies)
{
  QdHint *hint = qd_model_get_hint (model, name);

  if (hint->is_hidden == !applies)
    return;
  hint->is_hidden = !applies;
  announce (model, name);
}

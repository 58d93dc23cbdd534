/* The command line that gives a scene's result. */

#include "qd-scene.h"

#include "qd-input-files.h"
#include "qd-path.h"
#include "qd-text.h"

static void
append_word (GString *line, const char *prefix, const char *word)
{
  g_autofree char *quoted = qd_text_quote_for_shell (word);

  g_string_append_printf (line, " %s%s", prefix, quoted);
}

static void
append_options (GString *line, const QdParamTable *table, gconstpointer values)
{
  gpointer initial = qd_params_new (table);

  QD_FOR_EACH_PARAM (spec, table)
    {
      g_autofree char *value = qd_param_format (spec, values);
      g_autofree char *option = g_strdup_printf ("--%s=", spec->name);
      g_auto (GStrv) items = NULL;

      if (spec->help == NULL || value == NULL || qd_param_equal (spec, values, initial))
        continue;

      if (qd_param_names_input (spec))
        {
          g_autofree char *absolute = qd_path_make_absolute (value, NULL);

          append_word (line, option, absolute);
          continue;
        }

      items =
          spec->type == QD_PARAM_LIST ? qd_param_split_list (value) : g_strsplit (value, " ", 1);
      if (spec->type == QD_PARAM_FLAG)
        g_string_append_printf (line, " --%s", spec->name);
      else
        for (guint i = 0; items[i] != NULL; i++)
          append_word (line, option, items[i]);
    }
  qd_params_free (table, initial);
}

char *
qd_scene_dup_command (const QdScene *scene)
{
  const QdParamTable *table = scene->workload->params;
  GString *line = g_string_new ("quadrant-cli ");
  gpointer params = qd_params_copy (table, scene->params);

  if (scene->presenter->pin_params != NULL)
    scene->presenter->pin_params (scene, params);
  g_string_append (line, scene->presenter->choose_command != NULL
                             ? scene->presenter->choose_command (params)
                             : scene->workload->command);
  append_options (line, table, params);
  qd_params_free (table, params);
  append_options (line, &qd_target_params, &scene->target);
  g_string_append_printf (line, " -o %s%s", scene->workload->name,
                          qd_scene_get_usual_format (scene));

  QD_FOR_EACH_PARAM (spec, table)
    if (spec->flags & QD_PARAM_ARGUMENT)
      {
        g_autofree char *value = qd_param_format (spec, scene->params);

        append_word (line, "-- ", value != NULL ? value : "");
      }
  for (guint i = 0; scene->paths[i] != NULL; i++)
    {
      g_autofree char *absolute = qd_path_make_absolute (scene->paths[i], NULL);

      append_word (line, "", absolute);
    }
  return g_string_free (line, FALSE);
}

/* The command line that gives a scene's result. */

#include "qd-scene.h"

#include "qd-command-line.h"
#include "qd-input-files.h"
#include "qd-path.h"

static void
make_inputs_absolute (const QdParamTable *table, gpointer params)
{
  QD_FOR_EACH_PARAM (spec, table)
    {
      g_autofree char *path = qd_param_names_input (spec) ? qd_param_format (spec, params) : NULL;
      g_autofree char *absolute = path != NULL ? qd_path_make_absolute (path, NULL) : NULL;

      if (absolute != NULL)
        qd_param_replace (spec, params, absolute, NULL);
    }
}

char *
qd_scene_dup_command (const QdScene *scene)
{
  const QdParamTable *table = scene->workload->params;
  GString *line = g_string_new ("quadrant-cli ");
  gpointer params = qd_params_copy (table, scene->params);

  if (scene->presenter->pin_params != NULL)
    scene->presenter->pin_params (scene, params);
  make_inputs_absolute (table, params);
  g_string_append (line, scene->presenter->choose_command != NULL
                             ? scene->presenter->choose_command (params)
                             : scene->workload->command);
  qd_command_line_add_options (line, table, params);
  qd_params_free (table, params);
  qd_command_line_add_options (line, &qd_target_params, &scene->target);
  g_string_append_printf (line, " -o %s%s", scene->workload->name,
                          qd_scene_get_usual_format (scene));

  QD_FOR_EACH_PARAM (spec, table)
    if (spec->flags & QD_PARAM_ARGUMENT)
      {
        g_autofree char *value = qd_param_format (spec, scene->params);

        qd_command_line_add_word (line, "-- ", value != NULL ? value : "");
      }
  for (guint i = 0; scene->paths[i] != NULL; i++)
    {
      g_autofree char *absolute = qd_path_make_absolute (scene->paths[i], NULL);

      qd_command_line_add_word (line, "", absolute);
    }
  return g_string_free (line, FALSE);
}

/* The command line that gives a scene's result. */

#include "qd-scene.h"

static void
append_word (GString *line, const char *prefix, const char *word)
{
  const gboolean is_plain =
      *word != '\0'
      && word[strspn (word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.,:/@")] == '\0';

  g_string_append_printf (line, " %s", prefix);
  if (!g_utf8_validate (word, -1, NULL))
    {
      g_string_append (line, "$'");
      for (const guint8 *byte = (const guint8 *) word; *byte != '\0'; byte++)
        g_string_append_printf (
            line, g_ascii_isalnum (*byte) || strchr ("/._-", *byte) != NULL ? "%c" : "\\x%02x",
            *byte);
      g_string_append_c (line, '\'');
    }
  else
    {
      g_autofree char *quoted = is_plain ? g_strdup (word) : g_shell_quote (word);

      g_string_append (line, quoted);
    }
}

static void
append_options (GString *line, const QdParamTable *table, gconstpointer values)
{
  gpointer initial = qd_params_new (table);

  for (const QdParamSpec *spec = table->specs; spec < table->specs + table->n_specs; spec++)
    {
      g_autofree char *value = qd_param_format (spec, values);
      g_autofree char *usual = qd_param_format (spec, initial);
      g_autofree char *option = g_strdup_printf ("--%s=", spec->name);
      g_auto (GStrv) items = NULL;

      if (spec->help == NULL || value == NULL || g_strcmp0 (value, usual) == 0)
        continue;

      items = g_strsplit (value, " ", spec->type == QD_PARAM_LIST ? -1 : 1);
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

  if (scene->workload->pin_params != NULL)
    scene->workload->pin_params (scene->result, params);
  g_string_append (line, scene->workload->command);
  append_options (line, table, params);
  qd_params_free (table, params);
  append_options (line, &qd_target_params, &scene->target);
  g_string_append_printf (line, " -o %s%s", scene->workload->name,
                          qd_scene_get_usual_format (scene));

  for (const QdParamSpec *spec = table->specs; spec < table->specs + table->n_specs; spec++)
    if (spec->flags & QD_PARAM_ARGUMENT)
      {
        g_autofree char *value = qd_param_format (spec, scene->params);

        append_word (line, "-- ", value != NULL ? value : "");
      }
  for (guint i = 0; scene->paths[i] != NULL; i++)
    {
      g_autofree char *absolute = g_canonicalize_filename (scene->paths[i], NULL);

      append_word (line, "", absolute);
    }
  return g_string_free (line, FALSE);
}

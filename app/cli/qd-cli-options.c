#include "qd-cli-options.h"

typedef struct
{
  const QdOptionSet *sets;
  guint n_sets;
  GHashTable *given;
  GStringChunk *texts;
} Group;

static void
group_free (gpointer data)
{
  Group *group = data;

  g_string_chunk_free (group->texts);
  g_free (group);
}

static gboolean
parse_option (const char *option, const char *value, gpointer data, GError **error)
{
  const Group *group = data;

  for (const QdOptionSet *set = group->sets; set < group->sets + group->n_sets; set++)
    {
      const QdParamSpec *spec =
          set->table != NULL
              ? qd_params_find (set->table, g_str_equal (option, "-o") ? "output" : option + 2)
              : NULL;

      if (spec == NULL)
        continue;
      /* As a shell variable that is not set leaves it. */
      if (qd_param_names_files (spec) && g_strcmp0 (value, "") == 0)
        return qd_fail (error, QD_ERROR_USAGE, _ ("%s: the name is empty."), option);
      if (!qd_param_parse (spec, set->values, value != NULL ? value : "true", error))
        {
          g_prefix_error (error, "%s: ", option);
          return FALSE;
        }
      g_hash_table_add (group->given, (gpointer) spec->name);
    }
  return TRUE;
}

static void
add_option (GOptionGroup *options, Group *group, const QdParamSpec *spec)
{
  g_autofree char *argument = qd_param_describe_argument (spec);
  g_autofree char *help = spec->initial != NULL && spec->type != QD_PARAM_FLAG
                              ? g_strdup_printf ("%s (%s)", _ (spec->help), spec->initial)
                              : g_strdup (_ (spec->help));
  const GOptionEntry entries[] = {
    {
        .long_name = spec->name,
        .short_name = g_str_equal (spec->name, "output") ? 'o' : '\0',
        .flags = spec->type == QD_PARAM_FLAG   ? G_OPTION_FLAG_NO_ARG
                 : qd_param_names_files (spec) ? G_OPTION_FLAG_FILENAME
                                               : 0,
        .arg = G_OPTION_ARG_CALLBACK,
        .arg_data = parse_option,
        .description = g_string_chunk_insert (group->texts, help),
        .arg_description =
            spec->type == QD_PARAM_FLAG ? NULL : g_string_chunk_insert (group->texts, argument),
    },
    G_OPTION_ENTRY_NULL,
  };

  g_option_group_add_entries (options, entries);
}

GOptionGroup *
qd_option_group_new (const QdOptionSet *sets, guint n_sets, GHashTable *given)
{
  Group *group = g_new (Group, 1);
  GOptionGroup *options = g_option_group_new ("main", "", "", group, group_free);

  *group = (Group){ sets, n_sets, given, g_string_chunk_new (1024) };
  for (const QdOptionSet *set = sets; set < sets + n_sets; set++)
    for (guint i = 0; set->table != NULL && i < set->table->n_specs; i++)
      if (set->table->specs[i].help != NULL)
        add_option (options, group, &set->table->specs[i]);
  return options;
}

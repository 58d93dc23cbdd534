#include "qd-cli-options.h"

#include "qd-question.h"
#include "qd-text.h"

#define MAX_LISTED_ANSWERS 24
#define MAX_ALIGNED_CHARACTERS 40

typedef struct
{
  const QdOptionSet *sets;
  guint n_sets;
  GHashTable *given;
  GStringChunk *texts;
} Group;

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
      /* An empty name usually comes from a shell variable that is not set. */
      if (qd_param_names_files (spec) && g_strcmp0 (value, "") == 0)
        return qd_fail (error, QD_ERROR_USAGE, _ ("%s: the name is empty."), option);
      if (!qd_param_parse (spec, set->values, value != NULL ? value : "true", error))
        {
          /* A row's own check names the setting. */
          if (spec->check == NULL)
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

gboolean
qd_options_parse (GOptionContext *context,
                  const QdOptionSet *sets,
                  guint n_sets,
                  GHashTable *given,
                  GStrv *argv,
                  GError **error)
{
  g_autoptr (GStringChunk) texts = g_string_chunk_new (1024);
  Group group = { sets, n_sets, given, texts };
  GOptionGroup *options = g_option_group_new ("main", "", "", &group, NULL);

  for (const QdOptionSet *set = sets; set < sets + n_sets; set++)
    for (guint i = 0; set->table != NULL && i < set->table->n_specs; i++)
      if (set->table->specs[i].help != NULL)
        add_option (options, &group, &set->table->specs[i]);
  g_option_context_set_main_group (context, options);
  return g_option_context_parse_strv (context, argv, error);
}

/* As it can be pasted into a shell. */
static char *
format_options (const QdAnswer *answer, const QdParamTable *table)
{
  GString *text = g_string_new (NULL);

  for (char **setting = answer->settings; *setting != NULL; setting += 2)
    {
      const QdParamSpec *spec = table != NULL ? qd_params_find (table, setting[0]) : NULL;
      g_autofree char *value =
          answer->is_typed ? g_strdup (setting[1]) : qd_text_quote_for_shell (setting[1]);

      g_string_append_printf (text, "%s--%s", text->len > 0 ? " " : "", setting[0]);
      if (spec == NULL || spec->type != QD_PARAM_FLAG)
        g_string_append_printf (text, "%c%s", *value == '-' ? '=' : ' ', value);
    }
  return g_string_free (text, FALSE);
}

void
qd_options_print_answers (const GError *error, const QdParamTable *table)
{
  const GPtrArray *answers = qd_question_get_answers (error);
  g_autoptr (GPtrArray) options = g_ptr_array_new_with_free_func (g_free);
  glong width = 0;

  if (answers == NULL || answers->len == 0)
    return;

  for (guint i = 0; i < answers->len; i++)
    {
      g_ptr_array_add (options, format_options (answers->pdata[i], table));
      width = MAX (width, MIN (g_utf8_strlen (options->pdata[i], -1), MAX_ALIGNED_CHARACTERS));
    }

  g_printerr ("%s\n", _ ("Run the command again with one of these:"));
  for (guint i = 0; i < answers->len; i++)
    {
      const guint n_left_out = answers->len - MIN (answers->len, MAX_LISTED_ANSWERS);
      const int padding = MAX (width - g_utf8_strlen (options->pdata[i], -1), 0);

      /* Those in the middle are left out, since the last answers are often of another kind. */
      if (i == MAX_LISTED_ANSWERS / 2 && n_left_out > 1)
        {
          g_printerr (_ ("  … and %u more\n"), n_left_out);
          i += n_left_out - 1;
        }
      else
        g_printerr ("  %s%*s  %s\n", (const char *) options->pdata[i], padding, "",
                    ((const QdAnswer *) answers->pdata[i])->label);
    }
}

#include "qd-cli-question.h"

#include "qd-question.h"
#include "qd-text.h"

#define MAX_LISTED_ANSWERS 24
#define MAX_ALIGNED_CHARACTERS 40

/* As it can be pasted into a shell. */
static char *
spell_options (const QdAnswer *answer, const QdParamTable *table)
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
qd_print_answers (const GError *error, const QdParamTable *table)
{
  const GPtrArray *answers = qd_question_get_answers (error);
  g_autoptr (GPtrArray) options = g_ptr_array_new_with_free_func (g_free);
  glong width = 0;

  if (answers == NULL || answers->len == 0)
    return;

  for (guint i = 0; i < answers->len; i++)
    {
      g_ptr_array_add (options, spell_options (answers->pdata[i], table));
      width = MAX (width, MIN (g_utf8_strlen (options->pdata[i], -1), MAX_ALIGNED_CHARACTERS));
    }

  g_printerr ("%s\n", _ ("Run the command again with one of these:"));
  for (guint i = 0; i < answers->len; i++)
    {
      const guint n_left_out = answers->len - MIN (answers->len, MAX_LISTED_ANSWERS);
      const int padding = MAX (width - g_utf8_strlen (options->pdata[i], -1), 0);

      /* The middle goes, since the last answers are often of another kind. */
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

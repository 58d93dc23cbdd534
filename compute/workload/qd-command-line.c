#include "qd-command-line.h"

#include "qd-text.h"

void
qd_command_line_add_word (GString *line, const char *prefix, const char *word)
{
  g_autofree char *quoted = qd_text_quote_for_shell (word);

  g_string_append_printf (line, " %s%s", prefix, quoted);
}

void
qd_command_line_add_options (GString *line, const QdParamTable *table, gconstpointer values)
{
  gpointer initial = qd_params_new (table);

  QD_FOR_EACH_PARAM (spec, table)
    {
      g_autofree char *value = qd_param_format (spec, values);
      g_autofree char *option = g_strdup_printf ("--%s=", spec->name);
      g_auto (GStrv) items = NULL;

      /* A row with the field of the one before it is another name for that. */
      if (spec->help == NULL || value == NULL || qd_param_equal (spec, values, initial)
          || (spec > table->specs && spec->offset == spec[-1].offset))
        continue;

      items =
          spec->type == QD_PARAM_LIST ? qd_param_split_list (value) : g_strsplit (value, " ", 1);
      if (spec->type == QD_PARAM_FLAG)
        g_string_append_printf (line, " --%s", spec->name);
      else
        for (guint i = 0; items[i] != NULL; i++)
          qd_command_line_add_word (line, option, items[i]);
    }
  qd_params_free (table, initial);
}

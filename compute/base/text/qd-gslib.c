#include "qd-gslib.h"

#include "qd-number.h"
#include "qd-text.h"

static const char *
next_line (const char *line)
{
  line = strchrnul (line, '\n');
  return line + (*line != '\0');
}

/* How many numbers stand on @line; 0 if anything else does. */
static guint
count_plain_numbers (const char *line)
{
  guint count = 0;
  double number;

  while (*(line += strspn (line, " \t,;")) != '\n' && *line != '\0')
    {
      const gsize length = strcspn (line, " \t,;\n");
      g_autofree char *word = g_strndup (line, length);

      if (!(qd_number_parse (word, '.', &number) || qd_text_is_one_of (word, "na nan")))
        return 0;
      count++;
      line += length;
    }
  return count;
}

GStrv
qd_gslib_take_header (char *text, guint max_columns)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  const char *line = next_line (text);
  char *end;
  const guint64 n = g_ascii_strtoull (line, &end, 10);

  if (n < 2 || n > max_columns || end > next_line (line) || strchr (" \t\n", *end) == NULL)
    return NULL;
  for (guint i = 0; i < n; i++)
    {
      g_autofree char *name = NULL;

      line = next_line (line);
      name = g_strstrip (g_strndup (line, next_line (line) - line));
      if (*name == '\0' || count_plain_numbers (name) > 1)
        return NULL;
      g_strv_builder_add (names, name);
    }
  line = next_line (line);
  if (count_plain_numbers (line + strspn (line, "\n")) < n)
    return NULL;

  for (char *c = text; c < line; c++)
    *c = *c == '\n' ? '\n' : ' ';
  return g_strv_builder_end (names);
}

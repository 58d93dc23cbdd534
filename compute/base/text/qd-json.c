#include "qd-json.h"

struct _QdJson
{
  GString *text; /* on one line, and without the last brace */
};

QdJson *
qd_json_new (void)
{
  return g_memdup2 (&(QdJson){ g_string_new ("{") }, sizeof (QdJson));
}

void
qd_json_free (QdJson *json)
{
  g_string_free (json->text, TRUE);
  g_free (json);
}

/* Every control character is escaped, also those from 7F to 9F, which terminals obey. */
static GString *
append_quoted (GString *text, const char *value)
{
  g_autofree char *valid = g_utf8_make_valid (value, -1);

  g_string_append_c (text, '"');
  for (const char *at = valid; *at != '\0'; at = g_utf8_next_char (at))
    if (*at == '"' || *at == '\\' || *at == '\n')
      g_string_append_printf (text, "\\%c", *at == '\n' ? 'n' : *at);
    else if (g_unichar_iscntrl (g_utf8_get_char (at)))
      g_string_append_printf (text, "\\u%04x", g_utf8_get_char (at));
    else
      g_string_append_unichar (text, g_utf8_get_char (at));
  return g_string_append_c (text, '"');
}

/* Returns the text, ready for the value. */
static GString *
begin_value (QdJson *json, const char *name)
{
  if (strchr ("{[", json->text->str[json->text->len - 1]) == NULL)
    g_string_append_c (json->text, ',');
  if (name != NULL)
    g_string_append_c (append_quoted (json->text, name), ':');
  return json->text;
}

void
qd_json_begin_object (QdJson *json, const char *name)
{
  g_string_append_c (begin_value (json, name), '{');
}

void
qd_json_begin_array (QdJson *json, const char *name)
{
  g_string_append_c (begin_value (json, name), '[');
}

void
qd_json_end_object (QdJson *json)
{
  g_string_append_c (json->text, '}');
}

void
qd_json_end_array (QdJson *json)
{
  g_string_append_c (json->text, ']');
}

void
qd_json_add_null (QdJson *json, const char *name)
{
  g_string_append (begin_value (json, name), "null");
}

void
qd_json_add_boolean (QdJson *json, const char *name, gboolean value)
{
  g_string_append (begin_value (json, name), value ? "true" : "false");
}

void
qd_json_add_int (QdJson *json, const char *name, __int128 value)
{
  GString *text = g_string_append (begin_value (json, name), value < 0 ? "-" : "");
  const gsize start = text->len;

  do
    g_string_insert_c (text, start, '0' + ABS ((int) (value % 10)));
  while ((value /= 10) != 0);
}

void
qd_json_add_double (QdJson *json, const char *name, double value)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_dtostr (digits, sizeof digits, value);
  if (isfinite (value))
    g_string_append_printf (begin_value (json, name), "%s%s", digits,
                            strpbrk (digits, ".e") == NULL ? ".0" : "");
  else
    qd_json_add_null (json, name);
}

void
qd_json_add_string (QdJson *json, const char *name, const char *value)
{
  if (value != NULL)
    append_quoted (begin_value (json, name), value);
  else
    qd_json_add_null (json, name);
}

void
qd_json_add_strings (QdJson *json, const char *name, const char *const *values)
{
  qd_json_begin_array (json, name);
  for (guint i = 0; values != NULL && values[i] != NULL; i++)
    qd_json_add_string (json, NULL, values[i]);
  qd_json_end_array (json);
}

static void
add_member (JsonObject *object, const char *name, JsonNode *node, gpointer json)
{
  qd_json_add_node (json, name, node);
}

void
qd_json_add_node (QdJson *json, const char *name, JsonNode *node)
{
  if (JSON_NODE_HOLDS_OBJECT (node))
    {
      qd_json_begin_object (json, name);
      json_object_foreach_member (json_node_get_object (node), add_member, json);
      qd_json_end_object (json);
    }
  else if (JSON_NODE_HOLDS_ARRAY (node))
    {
      qd_json_begin_array (json, name);
      for (guint i = 0; i < json_array_get_length (json_node_get_array (node)); i++)
        qd_json_add_node (json, NULL, json_array_get_element (json_node_get_array (node), i));
      qd_json_end_array (json);
    }
  else if (json_node_get_value_type (node) == G_TYPE_DOUBLE)
    qd_json_add_double (json, name, json_node_get_double (node));
  else if (json_node_get_value_type (node) == G_TYPE_INT64)
    qd_json_add_int (json, name, json_node_get_int (node));
  else if (json_node_get_value_type (node) == G_TYPE_BOOLEAN)
    qd_json_add_boolean (json, name, json_node_get_boolean (node));
  else
    qd_json_add_string (json, name,
                        JSON_NODE_HOLDS_NULL (node) ? NULL : json_node_get_string (node));
}

/* One value on each line, indented by its depth. */
static char *
indent (const char *line)
{
  GString *text = g_string_new (NULL);
  gboolean is_quoted = FALSE;
  int depth = 0;

  for (const char *at = line; *at != '\0'; at++)
    {
      if (!is_quoted && strchr ("}]", *at) != NULL)
        g_string_append_printf (text, "\n%*s", 2 * --depth, "");
      g_string_append_c (text, *at);
      if (*at == '\\' || (!is_quoted && strchr ("{[", *at) != NULL && at[1] == *at + 2))
        g_string_append_c (text, *++at); /* an escaped character, or the end of {} or [] */
      else if (*at == '"')
        is_quoted = !is_quoted;
      else if (!is_quoted && strchr ("{[,", *at) != NULL)
        g_string_append_printf (text, "\n%*s", 2 * (depth += *at != ','), "");
      else if (!is_quoted && *at == ':')
        g_string_append_c (text, ' ');
    }
  return g_string_free (text, FALSE);
}

char *
qd_json_to_text (QdJson *json, gboolean is_pretty)
{
  g_autofree char *line = g_strconcat (json->text->str, "}", NULL);

  return is_pretty ? indent (line) : g_steal_pointer (&line);
}

JsonNode *
qd_json_to_node (QdJson *json)
{
  g_autofree char *text = qd_json_to_text (json, FALSE);

  return json_from_string (text, NULL);
}

/* Files of JSON that carry the name and version of their format. */

#include "qd-json.h"

#include "qd-file.h"
#include "qd-text.h"

#define MAX_MEGABYTES 32
#define MAX_DEPTH 32
#define MAX_VALUES 1000000

void
qd_json_add_format (QdJson *json, const char *format, int version)
{
  qd_json_add_string (json, "format", format);
  qd_json_add_int (json, "version", version);
}

gboolean
qd_json_write (QdJson *json, gboolean is_pretty, const char *path, GError **error)
{
  g_autofree char *text = qd_json_to_text (json, is_pretty);

  return qd_file_write (path, text, strlen (text), error);
}

static gboolean
head_has_text (const char *path, gsize size, const char *text)
{
  g_autoptr (GBytes) head = qd_file_read_head (path, size, NULL);

  return head != NULL
         && memmem (g_bytes_get_data (head, NULL), g_bytes_get_size (head), text, strlen (text))
                != NULL;
}

gboolean
qd_json_sniff (const char *path, const char *format)
{
  g_autofree char *quoted = g_strdup_printf ("\"%s\"", format);

  return g_file_test (path, G_FILE_TEST_IS_REGULAR) && head_has_text (path, 8, "{")
         && head_has_text (path, MAX_MEGABYTES << 20, quoted);
}

/* Limits the depth and the size, because JSON-GLib recurses for each level and takes some 200 bytes
 * for each value. It also accepts comments and single quotes, which could hide brackets from this
 * count, and leaks a second top-level value. So those are refused. */
static gboolean
check_shape (const char *text, GError **error)
{
  const char *start = text + strspn (text, " \t\r\n");
  gboolean is_quoted = FALSE;

  for (int depth = 0, n_values = 0; *text != '\0'; text++)
    if (is_quoted)
      {
        is_quoted = *text != '"';
        text += *text == '\\' && text[1] != '\0';
      }
    else if (depth <= 0 && !g_ascii_isspace (*text)
             && !(text == start && strchr ("{[", *text) != NULL))
      return qd_fail (error, QD_ERROR_INPUT, _ ("This is not one JSON object."));
    else if (*text == '"')
      is_quoted = TRUE;
    else if (*text == '\'' || *text == '/'
             || (depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}'))
                    > MAX_DEPTH)
      return qd_fail (error, QD_ERROR_INPUT, _ ("This is not plain JSON, nested at most %d deep."),
                      MAX_DEPTH);
    else if ((*text == ',' || *text == '[' || *text == '{') && ++n_values > MAX_VALUES)
      return qd_fail (error, QD_ERROR_INPUT, _ ("A saved file can hold at most %s values."),
                      qd_label_count (MAX_VALUES).text);
  return TRUE;
}

static JsonNode *
parse (GBytes *bytes, const char *format, int newest, GError **error)
{
  g_autofree char *whole = g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  /* RFC 8259 lets a reader skip a byte order mark, which editors on Windows add. */
  const char *text = whole + (g_str_has_prefix (whole, "\uFEFF") ? strlen ("\uFEFF") : 0);
  g_autoptr (JsonParser) parser = json_parser_new ();
  g_autoptr (GError) problem = NULL;
  JsonNode *root;
  double version;

  if (!check_shape (text, error))
    return NULL;
  if (!json_parser_load_from_data (parser, text, -1, &problem))
    {
      /* The parser quotes single bytes. */
      g_autofree char *cause = g_utf8_make_valid (problem->message, -1);

      return qd_fail_null (error, QD_ERROR_INPUT, _ ("The JSON is damaged: %s"), cause);
    }

  root = json_parser_get_root (parser);
  version = qd_json_get_number (qd_json_get (root, "version"), 0);
  if (!g_str_equal (qd_json_get_string (qd_json_get (root, "format"), ""), format) || version < 1)
    return qd_fail_null (error, QD_ERROR_INPUT, _ ("This is not a file in the format %s."), format);
  if (version > newest)
    return qd_fail_null (error, QD_ERROR_INPUT,
                         _ ("It has format version %g, which needs a newer Quadrant."), version);
  return json_node_ref (root);
}

JsonNode *
qd_json_read (const char *path, const char *format, int newest, GError **error)
{
  g_autoptr (GBytes) bytes = qd_file_read_at_most (path, MAX_MEGABYTES, error);
  JsonNode *root = bytes != NULL ? parse (bytes, format, newest, error) : NULL;

  if (bytes != NULL && root == NULL)
    qd_file_prefix_error (error, path);
  return root;
}

JsonNode *
qd_json_get (JsonNode *node, const char *name)
{
  return node != NULL && JSON_NODE_HOLDS_OBJECT (node)
             ? json_object_get_member (json_node_get_object (node), name)
             : NULL;
}

guint
qd_json_get_length (JsonNode *node)
{
  return node != NULL && JSON_NODE_HOLDS_ARRAY (node)
             ? json_array_get_length (json_node_get_array (node))
             : 0;
}

JsonNode *
qd_json_get_item (JsonNode *node, guint index)
{
  return index < qd_json_get_length (node)
             ? json_array_get_element (json_node_get_array (node), index)
             : NULL;
}

const char *
qd_json_get_string (JsonNode *node, const char *otherwise)
{
  const char *text =
      node != NULL && JSON_NODE_HOLDS_VALUE (node) ? json_node_get_string (node) : NULL;

  return text != NULL && g_utf8_validate (text, -1, NULL) ? text : otherwise;
}

double
qd_json_get_number (JsonNode *node, double otherwise)
{
  return node != NULL && JSON_NODE_HOLDS_VALUE (node)
                 && json_node_get_value_type (node) != G_TYPE_STRING
                 && isfinite (json_node_get_double (node))
             ? json_node_get_double (node)
             : otherwise;
}

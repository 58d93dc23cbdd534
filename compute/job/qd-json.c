#include "qd-json.h"

/* JSON-GLib stops at 64 bits, so a wider integer travels as a string behind this mark and loses its
 * quotes at the end. The mark is random: no text from a file can imitate it. */
static const char *
get_wide_mark (void)
{
  static char *mark;

  if (g_once_init_enter (&mark))
    g_once_init_leave (&mark, g_uuid_string_random ());
  return mark;
}

static JsonBuilder *
member (JsonBuilder *json, const char *name)
{
  g_autofree char *valid = name != NULL ? g_utf8_make_valid (name, -1) : NULL;

  return valid != NULL ? json_builder_set_member_name (json, valid) : json;
}

void
qd_json_begin_object (JsonBuilder *json, const char *name)
{
  json_builder_begin_object (member (json, name));
}

void
qd_json_begin_array (JsonBuilder *json, const char *name)
{
  json_builder_begin_array (member (json, name));
}

void
qd_json_add_null (JsonBuilder *json, const char *name)
{
  json_builder_add_null_value (member (json, name));
}

void
qd_json_add_boolean (JsonBuilder *json, const char *name, gboolean value)
{
  json_builder_add_boolean_value (member (json, name), value);
}

void
qd_json_add_int (JsonBuilder *json, const char *name, __int128 value)
{
  g_autoptr (GString) text = NULL;

  if (value >= G_MININT64 && value <= G_MAXINT64)
    {
      json_builder_add_int_value (member (json, name), (gint64) value);
      return;
    }

  text = g_string_new (NULL);
  for (__int128 rest = value; rest != 0; rest /= 10)
    g_string_prepend_c (text, '0' + ABS ((int) (rest % 10)));
  if (value < 0)
    g_string_prepend_c (text, '-');
  qd_json_add_string (json, name, g_string_prepend (text, get_wide_mark ())->str);
}

void
qd_json_add_double (JsonBuilder *json, const char *name, double value)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *marked = NULL;

  /* JSON-GLib 1.6 would write 1e+20 as 1e+20.0, which is not JSON. */
  if (strchr (g_ascii_dtostr (digits, sizeof digits, value), 'e') != NULL)
    marked = g_strconcat (get_wide_mark (), digits, NULL);

  if (isfinite (value) && marked == NULL)
    json_builder_add_double_value (member (json, name), value);
  else
    qd_json_add_string (json, name, marked);
}

void
qd_json_add_string (JsonBuilder *json, const char *name, const char *value)
{
  g_autofree char *valid = value != NULL ? g_utf8_make_valid (value, -1) : NULL;

  if (valid != NULL)
    json_builder_add_string_value (member (json, name), valid);
  else
    qd_json_add_null (json, name);
}

void
qd_json_add_strings (JsonBuilder *json, const char *name, const char *const *values)
{
  qd_json_begin_array (json, name);
  for (guint i = 0; values != NULL && values[i] != NULL; i++)
    qd_json_add_string (json, NULL, values[i]);
  json_builder_end_array (json);
}

void
qd_json_add_timing (JsonBuilder *json, const char *name, const QdTiming *timing)
{
  qd_json_begin_object (json, name);
  qd_json_add_string (json, "backend", qd_backend_get_name (timing->backend));
  qd_json_add_string (json, "device", timing->device);
  qd_json_add_double (json, "setup_ms", timing->setup_ms);
  qd_json_add_double (json, "host_ms", timing->host_ms);
  qd_json_add_double (json, "upload_ms", timing->upload_ms);
  qd_json_add_double (json, "kernel_ms", timing->kernel_ms);
  qd_json_add_double (json, "download_ms", timing->download_ms);
  qd_json_add_double (json, "total_ms", timing->total_ms);
  qd_json_add_int (json, "runs", timing->n_runs);
  qd_json_add_double (json, "fastest_ms", timing->fastest_ms);
  qd_json_add_double (json, "slowest_ms", timing->slowest_ms);
  qd_json_add_double (json, "warm_up_ms", timing->warm_up_ms);
  qd_json_add_boolean (json, "estimated", timing->is_estimate);
  qd_json_add_boolean (json, "on_gpu", timing->is_on_gpu);

  qd_json_begin_array (json, "lanes");
  for (guint i = 0; i < timing->n_lanes; i++)
    {
      qd_json_begin_object (json, NULL);
      qd_json_add_string (json, "device", timing->lanes[i].device);
      qd_json_add_double (json, "share", timing->lanes[i].share);
      qd_json_add_double (json, "busy_ms", timing->lanes[i].busy_ms);
      json_builder_end_object (json);
    }
  json_builder_end_array (json);
  json_builder_end_object (json);
}

static gboolean
replace_match (const GMatchInfo *match, GString *text, gpointer unused)
{
  g_autofree char *digits = g_match_info_fetch (match, 1);
  g_autofree char *found = g_match_info_fetch (match, 0);

  if (digits != NULL && *digits != '\0')
    g_string_append (text, digits);
  else
    g_string_append_printf (text, "\\u%04x", g_utf8_get_char (found));
  return FALSE;
}

char *
qd_json_to_text (JsonBuilder *json, gboolean is_pretty)
{
  g_autoptr (JsonNode) root = json_builder_get_root (json);
  g_autofree char *text = json_to_string (root, is_pretty);
  /* JSON-GLib 1.6 also leaves the control characters 1F and 80 to 9F, which terminals obey. */
  g_autofree char *pattern =
      g_strdup_printf ("\"%s([-+.e0-9]+)\"|\\x1f|\\xc2[\\x80-\\x9f]", get_wide_mark ());
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);

  return g_regex_replace_eval (regex, text, -1, 0, 0, replace_match, NULL, NULL);
}

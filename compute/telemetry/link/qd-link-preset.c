/* A preset is a key file of link settings, under the names of their options. */

#include "qd-telemetry.h"

#include "qd-file.h"

#define GROUP "Quadrant link"
#define FORMAT 1
#define MAX_MEGABYTES 1

gboolean
qd_param_is_of_link (const QdParamSpec *spec)
{
  return spec->offset - offsetof (QdTelemetryParams, link) < sizeof (QdLink)
         || qd_text_is_one_of (spec->name, "ocf-channels packet-channels");
}

gboolean
qd_preset_sniff (const guint8 *head, gsize size)
{
  return g_strstr_len ((const char *) head, MIN (size, 256), "[" GROUP "]") != NULL;
}

gboolean
qd_preset_write (const QdCapture *capture, const char *path, GError **error)
{
  const QdParamTable *table = qd_telemetry_workload.params;
  g_autofree char *ocf_channels = qd_channels_format (capture->link.ocf_channels);
  g_autofree char *packet_channels = qd_channels_format (capture->link.packet_channels);
  const QdTelemetryParams values = { capture->link, .ocf_channels = ocf_channels,
                                     .packet_channels = packet_channels };
  g_autoptr (GString) text = g_string_new ("[" GROUP "]\nformat=" G_STRINGIFY (FORMAT) "\n");

  for (const QdParamSpec *spec = table->specs; spec < table->specs + table->n_specs; spec++)
    {
      const gboolean is_of_frames = !qd_text_is_one_of (spec->name, "input packet-prefix bit-rate");
      g_autofree char *value =
          qd_param_is_of_link (spec) && (!is_of_frames || capture->link.input != QD_INPUT_PACKETS)
              ? qd_param_format (spec, &values)
              : NULL;

      if (value != NULL && *value != '\0')
        g_string_append_printf (text, "%s=%s\n", spec->name, value);
    }
  /* A preset may be saved over the one that it came from. */
  return qd_file_check_not_input (path, (const char *[]){ capture->path, NULL }, error)
         && qd_file_check_not_input (path, (const char *const *) capture->dictionary_paths, error)
         && qd_file_write (path, text->str, text->len, error);
}

static gboolean
parse (GBytes *bytes, QdTelemetryParams *values, GError **error)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_auto (GStrv) keys = NULL;
  int format;

  if (!g_key_file_load_from_bytes (file, bytes, G_KEY_FILE_NONE, NULL))
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("This is not a preset of link settings, which is plain UTF-8 text that starts with [%s]."),
        GROUP);
  format = g_key_file_get_integer (file, GROUP, "format", NULL);
  if (format < 1)
    return qd_fail (error, QD_ERROR_INPUT, _ ("This is not a preset of link settings."));
  if (format > FORMAT)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("The preset has format %d, which needs a newer Quadrant."), format);

  keys = g_key_file_get_keys (file, GROUP, NULL, NULL);
  for (guint i = 0; keys[i] != NULL; i++)
    {
      const QdParamSpec *spec = qd_params_find (qd_telemetry_workload.params, keys[i]);
      g_autofree char *value = g_key_file_get_value (file, GROUP, keys[i], NULL);
      g_autoptr (GError) problem = NULL;

      if (g_str_equal (keys[i], "format"))
        continue;
      if (value == NULL || !g_utf8_validate (keys[i], -1, NULL)
          || !g_utf8_validate (value, -1, NULL))
        return qd_fail (error, QD_ERROR_INPUT, _ ("The preset is not UTF-8 text."));
      if (spec == NULL || !qd_param_is_of_link (spec))
        return qd_fail (error, QD_ERROR_INPUT, _ ("“%s” is not a link setting."), keys[i]);
      if (!qd_param_parse (spec, values, g_strstrip (value), &problem))
        return qd_fail (error, QD_ERROR_INPUT, "%s: %s", keys[i], problem->message);
    }
  return TRUE;
}

gboolean
qd_preset_apply (const char *path, QdLink *request, GError **error)
{
  const QdParamTable *table = qd_telemetry_workload.params;
  g_autoptr (GBytes) bytes = qd_file_read_at_most (path, MAX_MEGABYTES, error);
  QdTelemetryParams preset = { *request }, given = { *request };
  gboolean is_read;

  if (bytes == NULL)
    return FALSE;
  is_read = parse (bytes, &preset, error)
            && (request->ocf_channels != 0
                || qd_channels_parse (preset.ocf_channels, &preset.link.ocf_channels, error))
            && (request->packet_channels != 0
                || qd_channels_parse (preset.packet_channels, &preset.link.packet_channels, error));
  g_clear_pointer (&preset.ocf_channels, g_free);
  g_clear_pointer (&preset.packet_channels, g_free);
  if (!is_read)
    {
      qd_file_prefix_error (error, path);
      return FALSE;
    }
  for (const QdParamSpec *spec = table->specs; spec < table->specs + table->n_specs; spec++)
    {
      g_autofree char *value = qd_param_is_of_link (spec) ? qd_param_format (spec, &given) : NULL;

      if (value != NULL)
        qd_param_parse (spec, &preset, value, NULL);
    }
  *request = preset.link;
  return TRUE;
}

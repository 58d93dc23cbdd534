#include "qd-link-options.h"

#include "qd-file.h"
#include "qd-text.h"

#define GROUP "Quadrant link"
#define FORMAT 1
#define MAX_MEGABYTES 1

gboolean
qd_preset_sniff (const guint8 *head, gsize size)
{
  return g_strstr_len ((const char *) head, MIN (size, 256), "[" GROUP "]") != NULL;
}

char *
qd_preset_format (const QdLink *link, const QdParamTable *rows)
{
  g_autofree char *ocf_channels = qd_channels_format (link->ocf_channels);
  g_autofree char *packet_channels = qd_channels_format (link->packet_channels);
  const QdLinkOptions values = { *link, ocf_channels, packet_channels };
  GString *text = g_string_new ("[" GROUP "]\nformat=" G_STRINGIFY (FORMAT) "\n");

  QD_FOR_EACH_PARAM (spec, rows)
    {
      const gboolean applies = link->input != QD_INPUT_PACKETS
                               || qd_text_is_one_of (spec->name, "input packet-prefix bit-rate");
      g_autofree char *value =
          qd_preset_holds (spec) && applies ? qd_param_format (spec, &values) : NULL;

      if (value != NULL && *value != '\0')
        g_string_append_printf (text, "%s=%s\n", spec->name, value);
    }
  return g_string_free (text, FALSE);
}

static gboolean
parse (GBytes *bytes, const QdParamTable *rows, QdLinkOptions *values, GError **error)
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
      const QdParamSpec *spec = qd_params_find (rows, keys[i]);
      g_autofree char *value = g_key_file_get_value (file, GROUP, keys[i], NULL);
      g_autoptr (GError) problem = NULL;

      if (g_str_equal (keys[i], "format"))
        continue;
      if (value == NULL || !g_utf8_validate (keys[i], -1, NULL)
          || !g_utf8_validate (value, -1, NULL))
        return qd_fail (error, QD_ERROR_INPUT, _ ("The preset is not UTF-8 text."));
      if (spec == NULL || !qd_preset_holds (spec))
        return qd_fail (error, QD_ERROR_INPUT, _ ("“%s” is not a link setting."), keys[i]);
      if (!qd_param_parse (spec, values, g_strstrip (value), &problem))
        return qd_fail (error, QD_ERROR_INPUT, "%s: %s", keys[i], problem->message);
    }
  return TRUE;
}

static gboolean
apply_preset (const char *path, const QdParamTable *rows, QdLink *request, GError **error)
{
  g_autoptr (GBytes) bytes = qd_file_read_at_most (path, MAX_MEGABYTES, error);
  QdLinkOptions preset = { *request }, given = { *request };
  gboolean is_read;

  if (bytes == NULL)
    return FALSE;
  is_read =
      parse (bytes, rows, &preset, error)
      && (request->ocf_channels != 0
          || qd_channels_parse (preset.ocf_channels, &preset.settings.ocf_channels, error))
      && (request->packet_channels != 0
          || qd_channels_parse (preset.packet_channels, &preset.settings.packet_channels, error));
  g_clear_pointer (&preset.ocf_channels, g_free);
  g_clear_pointer (&preset.packet_channels, g_free);
  QD_FOR_EACH_PARAM (spec, rows)
    {
      g_autofree char *value = qd_preset_holds (spec) ? qd_param_format (spec, &given) : NULL;

      if (value != NULL)
        qd_param_parse (spec, &preset, value, NULL);
    }
  *request = preset.settings;
  if (!is_read)
    qd_file_prefix_error (error, path);
  return is_read;
}

gboolean
qd_link_options_resolve (const QdLinkOptions *options,
                         const QdParamTable *rows,
                         QdLink *request,
                         GError **error)
{
  *request = options->settings;
  request->has_fhec = options->fhec ? TRUE : request->has_fhec;
  request->has_ocf = options->ocf ? TRUE : request->has_ocf;
  request->has_fecf = options->fecf ? TRUE : request->has_fecf;
  return qd_channels_parse (options->ocf_channels, &request->ocf_channels, error)
         && qd_channels_parse (options->packet_channels, &request->packet_channels, error)
         && (options->preset == NULL || apply_preset (options->preset, rows, request, error));
}

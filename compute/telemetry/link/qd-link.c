#include "qd-link.h"

#define TIME_CODE_BITS 48

QdFrameFormat
qd_link_get_format (const QdLink *link)
{
  return (QdFrameFormat){
    .stride = qd_div_up (qd_link_get_coded_length (link), 16) * 16,
    .length = link->frame_length,
    .is_tm = link->frame_type == QD_FRAME_TM,
    .aos_header_bytes = QD_FRAME_HEADER_BYTES + link->has_fhec * QD_FHEC_BYTES + link->insert_zone,
    .aos_has_ocf = link->has_ocf,
    .has_fecf = link->has_fecf,
    .rs_interleave = link->rs_interleave,
  };
}

QdChannelSettings
qd_link_get_channels (const QdLink *link)
{
  return (QdChannelSettings){
    link->ocf_channels != 0 ? link->ocf_channels : link->has_ocf * G_MAXUINT64,
    link->packet_channels != 0 ? link->packet_channels : G_MAXUINT64,
  };
}

gboolean
qd_channels_parse (const char *text, guint64 *channels, GError **error)
{
  g_auto (GStrv) words = g_strsplit_set (text != NULL ? text : "", ", ", -1);
  guint64 channel;

  *channels = 0;
  for (guint i = 0; words[i] != NULL; i++)
    if (g_ascii_string_to_unsigned (words[i], 10, 0, 63, &channel, NULL))
      *channels |= (guint64) 1 << channel;
    else if (*words[i] != '\0')
      return qd_fail (error, QD_ERROR_USAGE,
                      _ ("“%s” is not a list of virtual channels from 0 to 63, such as 0,2."),
                      text);
  return TRUE;
}

char *
qd_channels_format (guint64 channels)
{
  GString *text = g_string_new (NULL);

  for (guint channel = 0; channel < QD_N_CHANNELS; channel++)
    if (qd_has_channel (channels, channel))
      g_string_append_printf (text, "%s%u", text->len > 0 ? "," : "", channel);
  return g_string_free (text, FALSE);
}

gboolean
qd_link_check (const QdLink *link, GError **error)
{
  const int depth = link->rs_interleave;

  if (link->input == QD_INPUT_PACKETS)
    return TRUE;
  if (depth > 0
      && (link->frame_length % depth != 0 || link->frame_length / depth > QD_RS_DATA_BYTES))
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("With a Reed-Solomon interleave of %d, the frame length must be a multiple of %d and at most %d."),
        depth, depth, depth * QD_RS_DATA_BYTES);
  if (link->frame_type == QD_FRAME_TM && (link->has_fhec || link->insert_zone > 0))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("TM frames have no header error control and no insert zone."));
  if (qd_link_get_format (link).aos_header_bytes + 2 + link->has_ocf * QD_OCF_BYTES
          + link->has_fecf * QD_FECF_BYTES
      >= (guint) link->frame_length)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("These settings leave no room for packets in a frame of %d bytes."),
                    link->frame_length);
  return TRUE;
}

static void
add_feature (GString *text, gboolean is_present, const char *name)
{
  if (is_present)
    g_string_append_printf (text, " · %s", name);
}

char *
qd_link_describe (const QdLink *link)
{
  g_autofree char *coding = g_strdup_printf (_ ("Reed-Solomon ×%d"), link->rs_interleave);
  g_autofree char *insert_zone = g_strdup_printf (_ ("insert zone of %d bytes"), link->insert_zone);
  g_autofree char *gap = g_strdup_printf (_ ("gap of %d bytes between frames"), link->frame_gap);
  GString *text;

  if (link->input == QD_INPUT_PACKETS && link->file_header > 0)
    return g_strdup_printf (_ ("Space packets, after a file header of %d bytes"),
                            link->file_header);
  if (link->input == QD_INPUT_PACKETS && link->packet_prefix > 0)
    return g_strdup_printf (_ ("Space packets, each after a prefix of %d bytes"),
                            link->packet_prefix);
  if (link->input == QD_INPUT_PACKETS)
    return g_strdup (_ ("Space packets"));

  text = g_string_new (NULL);
  g_string_printf (text, _ ("%s frames of %d bytes from spacecraft %d"),
                   link->frame_type == QD_FRAME_TM ? "TM" : "AOS", link->frame_length,
                   link->spacecraft);
  add_feature (text, link->input == QD_INPUT_CADU, _ ("sync marker"));
  add_feature (text, link->randomizer != QD_RANDOMIZER_NONE, _ ("randomized"));
  add_feature (text, link->rs_interleave > 0, coding);
  add_feature (text, link->rs_interleave > 0 && link->rs_basis == QD_RS_CONVENTIONAL,
               _ ("conventional basis"));
  add_feature (text, link->has_fhec, "FHEC");
  add_feature (text, link->insert_zone > 0, insert_zone);
  add_feature (text, link->has_ocf, "OCF");
  add_feature (text, link->has_fecf, "CRC");
  add_feature (text, link->frame_gap > 0, gap);
  return g_string_free (text, FALSE);
}

double
qd_link_read_frame_time (const QdLink *link, const guint8 *frame, const QdFrameHeader *header)
{
  const gboolean is_tm = link->frame_type == QD_FRAME_TM;
  const guint start = QD_FRAME_HEADER_BYTES + (is_tm ? 1 : link->has_fhec * QD_FHEC_BYTES)
                      + link->frame_time_offset;
  guint64 code;

  if (link->frame_time == QD_FRAME_TIME_NONE
      || start + TIME_CODE_BITS / 8 > header->zone_start - (is_tm ? 0u : 2u))
    return NAN;
  code = qd_field_read_bits (frame + start, 0, TIME_CODE_BITS);
  if (link->frame_time == QD_FRAME_TIME_CDS)
    return (guint32) code < (QD_SECONDS_PER_DAY + 1) * 1000
               ? (double) (code >> 32) * QD_SECONDS_PER_DAY + (guint32) code * 1e-3
               : NAN;
  return (link->frame_time == QD_FRAME_TIME_CUC ? code : qd_field_swap_bytes (code, TIME_CODE_BITS))
         * 0x1p-16;
}

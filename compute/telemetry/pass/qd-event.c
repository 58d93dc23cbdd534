#include "qd-event.h"

const char *
qd_event_kind_get_name (QdEventKind kind)
{
  static const char *const names[QD_N_EVENT_KINDS] = {
    "sync_lost",         "rs_failed",        "fhec_failed",
    "crc_failed",        "foreign",          "gap",
    "wrong_count",       "duplicate_frames", "reordered_frames",
    "broken_packet",     "skipped",          "trailing",
    "sequence_jump",     "sequence_reset",   "duplicate_packets",
    "reordered_packets", "incomplete_group", "packet_crc_failed",
    "spliced_packet",    "stray_time",       "violation"
  };

  return names[kind];
}

static char *
describe_violation (const QdEvent *event)
{
  static const char *const levels[QD_N_ALARM_LEVELS] = {
    NULL,          N_ ("Watch"),  N_ ("Warning"), N_ ("Distress"), N_ ("Critical"),
    N_ ("Severe"), N_ ("Invalid")
  };
  g_autofree char *value = qd_parameter_type_describe (event->parameter->type, event->value);

  if (isnan (event->value))
    return g_strdup_printf (qd_ngettext ("Invalid: %s has no value in %s sample",
                                         "Invalid: %s has no value in %s samples", event->count),
                            event->parameter->name, qd_label_count (event->count).text);
  return g_strdup_printf (
      qd_ngettext ("%s: %s at %s, %s value", "%s: %s from %s, %s values", event->count),
      _ (levels[event->level]), event->parameter->name, value, qd_label_count (event->count).text);
}

/* It takes the channel or the APID, if the event has one, and then the count as text. */
static const char *
get_format (const QdEvent *event)
{
  const guint64 n = event->count;

  switch (event->kind)
    {
    case QD_EVENT_SYNC_LOST:
      return n == 0 ? _ ("Sync slipped")
                    : qd_ngettext ("Sync lost for %s byte", "Sync lost for %s bytes", n);
    case QD_EVENT_RS_FAILED:
      return qd_ngettext ("%s frame beyond correction", "%s frames beyond correction", n);
    case QD_EVENT_FHEC_FAILED:
      return qd_ngettext ("%s header beyond correction", "%s headers beyond correction", n);
    case QD_EVENT_CRC_FAILED:
      return qd_ngettext ("%s frame failed its CRC", "%s frames failed their CRC", n);
    case QD_EVENT_FOREIGN:
      return qd_ngettext ("%s frame of another version or spacecraft",
                          "%s frames of another version or spacecraft", n);
    case QD_EVENT_SKIPPED:
      return qd_ngettext ("%s byte between packets skipped", "%s bytes between packets skipped", n);
    case QD_EVENT_TRAILING:
      return qd_ngettext ("%s byte left at the end", "%s bytes left at the end", n);
    case QD_EVENT_GAP:
      if (n == 0)
        return _ ("Channel %u: the count was reset or repeated");
      return event->is_minimum
                 ? qd_ngettext ("Channel %u: at least %s frame missing",
                                "Channel %u: at least %s frames missing", n)
                 : qd_ngettext ("Channel %u: %s frame missing", "Channel %u: %s frames missing", n);
    case QD_EVENT_WRONG_COUNT:
      return _ ("Channel %u: one frame has a wrong count");
    case QD_EVENT_DUPLICATE_FRAMES:
      return qd_ngettext ("Channel %u: %s duplicate frame", "Channel %u: %s duplicate frames", n);
    case QD_EVENT_REORDERED_FRAMES:
      return qd_ngettext ("Channel %u: %s frame came late", "Channel %u: %s frames came late", n);
    case QD_EVENT_BROKEN_PACKET:
      return _ ("Channel %u: a broken packet was dropped");
    case QD_EVENT_SEQUENCE_JUMP:
      return qd_ngettext ("APID %u: %s packet missing", "APID %u: %s packets missing", n);
    case QD_EVENT_SEQUENCE_RESET:
      return _ ("APID %u: the count was reset or repeated");
    case QD_EVENT_DUPLICATE_PACKETS:
      return qd_ngettext ("APID %u: %s duplicate packet", "APID %u: %s duplicate packets", n);
    case QD_EVENT_REORDERED_PACKETS:
      return qd_ngettext ("APID %u: %s packet came late", "APID %u: %s packets came late", n);
    case QD_EVENT_INCOMPLETE_GROUP:
      return _ ("APID %u: a group lacks a segment, and gives no values");
    case QD_EVENT_PACKET_CRC_FAILED:
      return _ ("APID %u: a packet failed its CRC, and gives no values");
    case QD_EVENT_SPLICED_PACKET:
      return _ (
          "APID %u: a packet may span a loss that the frame count hides, and gives no values");
    default:
      return _ ("APID %u: a packet’s time is far from those round it, and is not used");
    }
}

char *
qd_event_describe (const QdEvent *event)
{
  if (event->kind == QD_EVENT_VIOLATION)
    return describe_violation (event);
  if (qd_event_is_of_channel (event) || qd_event_is_of_apid (event))
    return g_strdup_printf (get_format (event), event->source, qd_label_count (event->count).text);
  return g_strdup_printf (get_format (event), qd_label_count (event->count).text);
}

#include "qd-event.h"

#include "qd-text.h"

/* A longer gap is a step back. The count of a TM frame is too short to tell one from the other. */
#define HALF_OF_AOS_COUNTS (1 << 23)

const char *
qd_event_kind_get_name (QdEventKind kind)
{
  static const char *const names[QD_N_EVENT_KINDS] = {
    "sync_lost",     "rs_failed", "fhec_failed", "crc_failed",    "foreign",        "gap",
    "broken_packet", "skipped",   "trailing",    "sequence_jump", "sequence_reset", "violation"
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

  return g_strdup_printf (
      qd_ngettext ("%s: %s at %s, %s value", "%s: %s from %s, %s values", event->count),
      _ (levels[event->level]), event->parameter->name, value, qd_label_count (event->count).text);
}

char *
qd_event_describe (const QdEvent *event)
{
  const guint64 n = event->count;
  const QdLabel count = qd_label_count (n);

  switch (event->kind)
    {
    case QD_EVENT_SYNC_LOST:
      return n == 0 ? g_strdup (_ ("Sync slipped"))
                    : g_strdup_printf (
                        qd_ngettext ("Sync lost for %s byte", "Sync lost for %s bytes", n),
                        count.text);
    case QD_EVENT_RS_FAILED:
      return g_strdup_printf (
          qd_ngettext ("%s frame beyond correction", "%s frames beyond correction", n), count.text);
    case QD_EVENT_FHEC_FAILED:
      return g_strdup_printf (
          qd_ngettext ("%s header beyond correction", "%s headers beyond correction", n),
          count.text);
    case QD_EVENT_CRC_FAILED:
      return g_strdup_printf (
          qd_ngettext ("%s frame failed its CRC", "%s frames failed their CRC", n), count.text);
    case QD_EVENT_FOREIGN:
      return g_strdup_printf (qd_ngettext ("%s frame of another version or spacecraft",
                                           "%s frames of another version or spacecraft", n),
                              count.text);
    case QD_EVENT_GAP:
      if (n > HALF_OF_AOS_COUNTS)
        return g_strdup_printf (_ ("Channel %u: the count was reset or repeated"), event->source);
      return g_strdup_printf (
          qd_ngettext ("Channel %u: %s frame missing", "Channel %u: %s frames missing", n),
          event->source, count.text);
    case QD_EVENT_BROKEN_PACKET:
      return g_strdup_printf (_ ("Channel %u: a broken packet was dropped"), event->source);
    case QD_EVENT_SKIPPED:
      return g_strdup_printf (
          qd_ngettext ("%s byte between packets skipped", "%s bytes between packets skipped", n),
          count.text);
    case QD_EVENT_TRAILING:
      return g_strdup_printf (
          qd_ngettext ("%s byte left at the end", "%s bytes left at the end", n), count.text);
    case QD_EVENT_SEQUENCE_JUMP:
      return g_strdup_printf (
          qd_ngettext ("APID %u: %s packet missing", "APID %u: %s packets missing", n),
          event->source, count.text);
    case QD_EVENT_SEQUENCE_RESET:
      return g_strdup_printf (_ ("APID %u: the count was reset or repeated"), event->source);
    default:
      return describe_violation (event);
    }
}

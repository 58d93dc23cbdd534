/* An entry in the log of a pass: a fault of the link, or a parameter leaving its limits. */

#pragma once

#include "qd-dictionary.h"
#include "qd-fault.h"

/* A packet's place on each time axis that a pass can have: its index, its own time and that of its
 * frame. A packet without a time has that of the one before. */
typedef struct
{
  guint64 index;
  double time, frame_time;
} QdMoment;

/* It starts with the members of a QdFault. */
typedef struct
{
  QdEventKind kind;
  guint source;
  guint64 count, file_offset;
  gboolean is_minimum;

  QdMoment moment; /* of the packet at fault, or else of the next one */

  /* Of a violation, with its first value. */
  const QdParameter *parameter;
  QdAlarmLevel level;
  double value;
} QdEvent;

static inline gboolean
qd_event_is_of_channel (const QdEvent *event)
{
  return event->kind >= QD_EVENT_GAP && event->kind <= QD_EVENT_BROKEN_PACKET;
}

static inline gboolean
qd_event_is_of_apid (const QdEvent *event)
{
  return event->kind >= QD_EVENT_SEQUENCE_JUMP;
}

/* "crc_failed" and so on, for scripts. */
const char *qd_event_kind_get_name (QdEventKind kind);

/* What happened, in a few words. */
char *qd_event_describe (const QdEvent *event);

/* An entry in the log of a pass: a fault of the link, or a parameter leaving its limits. */

#pragma once

#include "qd-dictionary.h"

typedef enum
{
  QD_EVENT_SYNC_LOST, /* count: bytes skipped */
  QD_EVENT_RS_FAILED, /* this and the next three: frames in a row */
  QD_EVENT_FHEC_FAILED,
  QD_EVENT_CRC_FAILED,
  QD_EVENT_FOREIGN,
  QD_EVENT_GAP,              /* source: the channel; count: missing frames, or 0 for a reset */
  QD_EVENT_WRONG_COUNT,      /* source: the channel, whose last gap was none */
  QD_EVENT_DUPLICATE_FRAMES, /* this and the next: source: the channel; count: frames */
  QD_EVENT_REORDERED_FRAMES,
  QD_EVENT_BROKEN_PACKET,     /* source: the channel */
  QD_EVENT_SKIPPED,           /* count: bytes between packets */
  QD_EVENT_TRAILING,          /* count: bytes */
  QD_EVENT_SEQUENCE_JUMP,     /* source: the APID; count: missing packets */
  QD_EVENT_SEQUENCE_RESET,    /* source: the APID */
  QD_EVENT_DUPLICATE_PACKETS, /* this and the next five: source: the APID; count: how many */
  QD_EVENT_REORDERED_PACKETS,
  QD_EVENT_INCOMPLETE_GROUP,
  QD_EVENT_PACKET_CRC_FAILED,
  QD_EVENT_SPLICED_PACKET,
  QD_EVENT_STRAY_TIME,
  QD_EVENT_VIOLATION, /* source: the APID; count: values */
  QD_N_EVENT_KINDS
} QdEventKind;

/* When a packet came, on each axis that a pass can have. A packet without a time has that of the
 * one before. */
typedef struct
{
  guint64 index;
  double time, frame_time;
} QdMoment;

typedef struct
{
  QdEventKind kind;
  guint source;
  guint64 count;
  guint64 file_offset; /* of the frame or, in a file of packets, the packet */

  gboolean is_minimum; /* the count may have wrapped any number of times */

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

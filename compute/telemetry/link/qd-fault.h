/* The kinds of event in a pass, and the record in which a decoding stage reports a fault. */

#pragma once

#include "qd-base.h"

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

typedef struct
{
  QdEventKind kind;
  guint source;
  guint64 count;
  guint64 file_offset; /* of the frame or, in a file of packets, the packet */
  gboolean is_minimum; /* the count may have wrapped any number of times */
} QdFault;

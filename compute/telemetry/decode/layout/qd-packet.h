/* One decoded packet, and its values as text. */

#pragma once

#include "qd-layout.h"

typedef struct
{
  const QdLayout *layout;
  const guint8 *bytes;
  const guint64 *values;
  gsize stride; /* from one column to the next */
  gboolean follows_gap;
} QdPacket;

/* Decodes a lone packet on this thread, into @values, an array of guint64. */
QdPacket qd_packet_decode (const QdLayout *layout, const guint8 *bytes, GArray *values);

/* The same for one of its columns. */
double qd_packet_decode_number (const QdLayout *layout, const guint8 *bytes, guint column);

static inline double
qd_packet_get_number (const QdPacket *packet, guint column)
{
  return qd_layout_read_number (packet->layout, column, packet->values[column * packet->stride]);
}

/* The most severe alarm that the field's value raises. One that is no number is invalid. */
QdAlarmLevel qd_packet_get_alarm_level (const QdPacket *packet, const QdPacketField *field);

/* Of a numeric field; NULL if its value has none. */
const char *qd_packet_get_label (const QdPacket *packet, const QdPacketField *field);

/* The packet's bytes, with the inputs that follow them. */
static inline gsize
qd_layout_get_size (const QdLayout *layout, gsize packet_length)
{
  return packet_length + (gsize) layout->inputs->len * QD_INPUT_BYTES;
}

/* Appends a column's value with all its digits; nothing for an invalid one. */
void qd_packet_append_number (const QdPacket *packet, guint column, GString *text);

/* Appends the engineering value: a number, a label, text, or up to @max_bytes in hexadecimal. */
void qd_packet_append_value (const QdPacket *packet,
                             const QdPacketField *field,
                             gsize max_bytes,
                             GString *text);

/* For people: rounded, and with the unit. Hexadecimal and binary show the field's own bits. */
char *qd_packet_describe_value (const QdPacket *packet, const QdPacketField *field);
char *qd_packet_describe_raw (const QdPacket *packet, const QdPacketField *field, QdRadix radix);

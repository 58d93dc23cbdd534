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
QdPacket qd_packet_decode (const QdLayout *layout,
                           const guint8 *bytes,
                           const QdDictionary *dictionary,
                           GArray *values);

static inline double
qd_packet_get_number (const QdPacket *packet, guint column)
{
  return qd_layout_read_number (packet->layout, column, packet->values[column * packet->stride]);
}

/* Appends a column's value with all its digits; nothing for an invalid one. */
void qd_packet_append_number (const QdPacket *packet, guint column, GString *text);

/* Appends a field's engineering value: a number, a label, text, or up to @max_bytes in hexadecimal.
 */
void qd_packet_append_value (const QdPacket *packet,
                             const QdField *field,
                             gsize max_bytes,
                             GString *text);

void qd_integer_append (QdInteger integer, GString *text);

/* For people: rounded, and with the unit. Hexadecimal and binary show the field's own bits. */
char *qd_packet_describe_value (const QdPacket *packet, const QdField *field);
char *qd_packet_describe_raw (const QdPacket *packet, const QdField *field, QdRadix radix);

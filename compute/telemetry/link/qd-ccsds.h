/* The primary header of a space packet (CCSDS 133.0-B), and the epoch of CCSDS time codes. */

#pragma once

#include "qd-base.h"
#include "qd-telemetry-rules.h"

#define QD_N_APIDS 2048
#define QD_IDLE_APID 2047
#define QD_PACKET_HEADER_BYTES 6
#define QD_MAX_PACKET_BYTES (QD_PACKET_HEADER_BYTES + 65536)
#define QD_SEQUENCE_MASK 0x3FFF

#define QD_SECONDS_PER_DAY 86400
#define QD_DAYS_FROM_1958_TO_1970 4383

static inline gboolean
qd_packet_has_version_one (const guint8 *packet)
{
  return packet[0] >> 5 == 0;
}

static inline guint
qd_packet_get_apid (const guint8 *packet)
{
  return qd_read_be16 (packet) & 0x7FF;
}

static inline guint
qd_packet_get_sequence (const guint8 *packet)
{
  return qd_read_be16 (packet + 2) & QD_SEQUENCE_MASK;
}

/* The values of a packet's sequence flags. */
typedef enum
{
  QD_GROUPING_MIDDLE,
  QD_GROUPING_FIRST,
  QD_GROUPING_LAST,
  QD_GROUPING_WHOLE
} QdGrouping;

static inline QdGrouping
qd_packet_get_grouping (const guint8 *packet)
{
  return packet[2] >> 6;
}

static inline gboolean
qd_packet_is_telecommand (const guint8 *packet)
{
  return (packet[0] & 0x10) != 0;
}

static inline gboolean
qd_packet_has_secondary_header (const guint8 *packet)
{
  return (packet[0] & 0x08) != 0;
}

static inline gsize
qd_packet_get_length (const guint8 *packet)
{
  return QD_PACKET_HEADER_BYTES + 1 + qd_read_be16 (packet + 4);
}

/* Zeros are padding, although they read as packets of APID 0. */
static inline gboolean
qd_packet_is_padding (const guint8 *packet)
{
  return qd_packet_get_length (packet) == QD_PACKET_HEADER_BYTES + 1 && qd_read_be16 (packet) == 0
         && qd_read_be16 (packet + 2) == 0;
}

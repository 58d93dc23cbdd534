/* The settings of a link, which its frames do not signal, and how they shape a frame. */

#pragma once

#include "qd-ccsds.h"
#include "qd-telemetry-dsp.h"

#define QD_SYNC_MARKER 0x1ACFFC1Du
#define QD_SYNC_MARKER_BYTES 4
#define QD_MIN_FRAME_BYTES 16
#define QD_MAX_FRAME_BYTES 2048

#define QD_RS_DATA_BYTES 223
#define QD_MAX_RS_INTERLEAVE 8
#define QD_FHEC_BYTES 2
#define QD_MAX_CODED_BYTES (QD_MAX_FRAME_BYTES + QD_MAX_RS_INTERLEAVE * QD_RS_PARITY_BYTES)

#define QD_N_CHANNELS 64 /* virtual channels */
#define QD_TM_WRAP 256   /* the range of a TM frame count */

typedef enum
{
  QD_INPUT_CADU,
  QD_INPUT_FRAMES,
  QD_INPUT_PACKETS
} QdInputKind;

/* The values are the frames' version numbers. */
typedef enum
{
  QD_FRAME_TM,
  QD_FRAME_AOS
} QdFrameType;

typedef enum
{
  QD_RANDOMIZER_NONE,
  QD_RANDOMIZER_255,
  QD_RANDOMIZER_131071,
  QD_N_RANDOMIZERS
} QdRandomizer;

typedef enum
{
  QD_RS_DUAL,
  QD_RS_CONVENTIONAL,
  QD_N_RS_BASES
} QdRsBasis;

/* A time code at the start of the insert zone, or after the first byte of a TM secondary header. */
typedef enum
{
  QD_FRAME_TIME_NONE,
  QD_FRAME_TIME_CDS, /* days from 1958 in 2 bytes, milliseconds in 4 */
  QD_FRAME_TIME_CUC, /* seconds in 4 bytes, and 2 of fraction */
  QD_FRAME_TIME_CUC_LITTLE_ENDIAN,
  QD_N_FRAME_TIMES
} QdFrameTime;

/* In a request, an int may be QD_PARAM_UNSET, which leaves it to be detected. */
typedef struct
{
  int input;        /* a QdInputKind */
  int frame_type;   /* a QdFrameType */
  int frame_length; /* with the FECF, without the marker and the parity */
  int spacecraft;
  int randomizer;    /* a QdRandomizer */
  int rs_interleave; /* 0 without Reed-Solomon */
  int rs_basis;      /* a QdRsBasis */
  int insert_zone;
  int has_fhec, has_ocf, has_fecf;
  int packet_prefix;
  int frame_time;  /* a QdFrameTime */
  double bit_rate; /* if above 0, frames with no time code are timed by their place in the file */
  int frame_gap;   /* bytes from the end of a frame to the next marker; read from the data alone */
  int file_header; /* bytes before the first packet of a packet file; read from the data alone */
  int frame_time_offset;      /* bytes of its zone that come before the time code */
  gboolean has_unplaced_time; /* a code seems to be there, but at one of several offsets */
  guint64 ocf_channels, packet_channels; /* a bit for each; 0 leaves them to be detected */
} QdLink;

/* A bit for each virtual channel. */
typedef struct
{
  guint64 with_ocf; /* of AOS frames */
  guint64 with_packets;
} QdChannelSettings;

static inline gboolean
qd_has_channel (guint64 channels, guint channel)
{
  return channels >> channel & 1;
}

gboolean qd_link_check (const QdLink *link, GError **error);
char *qd_link_describe (const QdLink *link);
QdFrameFormat qd_link_get_format (const QdLink *link);

/* As the link's settings have them, before qd_link_detect_channels (). */
QdChannelSettings qd_link_get_channels (const QdLink *link);

/* Reads and writes a list such as "0,2". NULL is an empty one. */
gboolean qd_channels_parse (const char *text, guint64 *channels, GError **error);
char *qd_channels_format (guint64 channels);

/* Adds to what the kernels parsed: the upper bits of an AOS spacecraft, a TM frame's master count
 * above its own, and what depends on the channel. */
static inline void
qd_frame_complete_header (QdFrameHeader *header,
                          const guint8 *frame,
                          const QdFrameFormat *format,
                          QdChannelSettings channels)
{
  if (format->is_tm)
    header->count |= frame[2] << 8;
  else
    {
      header->spacecraft |= (frame[5] & 0x30) << 4;
      header->zone_end = format->length - format->has_fecf * QD_FECF_BYTES
                         - qd_has_channel (channels.with_ocf, header->channel) * QD_OCF_BYTES;
      header->zone_start = MIN (format->aos_header_bytes + 2, header->zone_end);
    }
  if (!qd_has_channel (channels.with_packets, header->channel))
    header->first_header = QD_POINTER_IDLE;
}

static inline guint32
qd_frame_type_get_count_mask (QdFrameType type)
{
  return type == QD_FRAME_TM ? 0xFF : 0xFFFFFF;
}

/* Whether a frame has the link's version and spacecraft. */
static inline gboolean
qd_link_owns_frame (const QdLink *link, const QdFrameHeader *header)
{
  return header->version == link->frame_type && header->spacecraft == link->spacecraft;
}

/* The frame and its parity. */
static inline gsize
qd_link_get_coded_length (const QdLink *link)
{
  return link->frame_length + link->rs_interleave * QD_RS_PARITY_BYTES;
}

/* The frame's own time in seconds; NaN if it has none. */
double
qd_link_read_frame_time (const QdLink *link, const guint8 *frame, const QdFrameHeader *header);

/* The settings of a link, which the data does not signal, and the coding layer that they describe.
 */

#pragma once

#include "qd-base.h"
#include "qd-input.h"
#include "qd-telemetry-dsp.h"

#define QD_SYNC_MARKER 0x1ACFFC1Du
#define QD_SYNC_MARKER_BYTES 4
#define QD_MIN_FRAME_BYTES 16
#define QD_MAX_FRAME_BYTES 2048

#define QD_RS_DATA_BYTES 223
#define QD_MAX_RS_INTERLEAVE 8
#define QD_FHEC_BYTES 2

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

/* As a request, an int may be QD_PARAM_UNSET. */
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
  guint64 ocf_channels,
      packet_channels; /* a bit for each that was named; 0 leaves it to the data */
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

/* Where a frame lies in a capture. */
typedef struct
{
  guint64 bit_offset;
  gboolean is_inverted;
} QdFramePosition;

typedef struct
{
  const guint8 *bytes; /* of the capture, from the byte @origin on */
  guint64 n_bits;      /* of the whole capture */
  guint64 origin;
  guint64 position; /* where the next marker is expected, or where the search goes on */
  gboolean is_locked;
  QdFramePosition last;
  guint64 end_of_last; /* the first bit after the last whole frame */
  guint64 n_losses;    /* of lock, after which it was found again */
} QdSync;

#define QD_FRAME_UNCORRECTABLE (-1)
#define QD_FRAME_HEADER_UNCORRECTABLE (-2)

/* Fills in whatever @request leaves open, from the start of the capture. */
gboolean qd_link_detect (QdLink *link, const QdLink *request, QdInput *input, GError **error);

/* Whether @head begins with frames or packets that a link could be found for. */
gboolean qd_link_sniff (const guint8 *head, gsize size);

gboolean qd_link_check (const QdLink *link, GError **error);
char *qd_link_describe (const QdLink *link);
QdFrameFormat qd_link_get_format (const QdLink *link);

/* As far as the link itself says. */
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

/* Looks at every bit offset from the position up to @limit for an exact marker of either polarity,
 * and leaves the position there. */
gboolean qd_sync_search (QdSync *sync, guint64 limit, gboolean *is_inverted);

/* Finds the next whole frame whose marker starts before the bit @limit. */
gboolean qd_sync_next (QdSync *sync, const QdLink *link, guint64 limit, QdFramePosition *position);

/* Puts the coded frame at @spot in @frame, which may be where it is: aligned, upright and
 * derandomized. */
void qd_link_unpack_frame (const QdLink *link,
                           const QdSync *sync,
                           QdFramePosition position,
                           guint8 *frame);

/* NULL for a link without Reed-Solomon. */
const QdParityTable *qd_link_get_parities (const QdLink *link);

/* Corrects the codewords that have a bit in @dirty_codewords, and then the header. Returns the
 * number of Reed-Solomon symbols corrected, or one of the negative values above. */
int qd_link_correct_frame (const QdLink *link, guint8 *frame, guint dirty_codewords);

/* Corrects an AOS header by its error control field. Returns the nibbles corrected; negative if
 * there are too many. */
int qd_link_correct_header (guint8 *frame);

/* The other way, for generated data: fills in the CRC and the parity of @frame, and randomizes it.
 */
void qd_link_encode_frame (const QdLink *link, guint8 *frame);

/* The frame's own time in seconds; NaN if it has none. */
double
qd_link_read_frame_time (const QdLink *link, const guint8 *frame, const QdFrameHeader *header);

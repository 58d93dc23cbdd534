/* Space packets, and their reassembly from the frames of each virtual channel. */

#pragma once

#include "qd-link.h"

#define QD_N_CHANNELS 64
#define QD_N_APIDS 2048
#define QD_IDLE_APID 2047
#define QD_PACKET_HEADER_BYTES 6
#define QD_MAX_PACKET_BYTES (QD_PACKET_HEADER_BYTES + 65536)
#define QD_SEQUENCE_MASK 0x3FFF
#define QD_TM_WRAP 256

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

typedef struct
{
  guint64 frames, gaps, missing_frames;
  guint64 rs_corrected_frames;
  guint64 rejected_frames; /* that failed a check, but whose header still names this channel */
} QdChannelCounts;

typedef struct
{
  guint32 last_count, furthest_count; /* they differ after a frame that came out of its turn */
  guint64 steps_ahead, steps_back, repeats;          /* of the count, apart from those by one */
  guint64 master_missing;                            /* the link's, at the channel's last frame */
  guint64 pointers_confirmed, pointers_contradicted; /* by the lengths of the packets before them */

  /* If the last frame broke the count, which its own may only have been wrong for. */
  gboolean has_just_jumped;
  guint32 count_before_jump, missing_at_jump;

  gboolean
      is_synchronized; /* the pending bytes, even if there are none, lead on to the next frame */
  guint8 *pending;
  gsize n_pending;
} QdChannel;

/* Whether something that came @n_repeats times in @n_steps with the count before it, and otherwise
 * with another, is counted at all. */
static inline gboolean
qd_count_is_stuck (guint64 n_repeats, guint64 n_steps)
{
  return n_repeats * 8 > n_steps * 7;
}

typedef enum
{
  QD_ARRIVAL_IN_TURN,
  QD_ARRIVAL_LATE, /* it was counted as missing */
  QD_ARRIVAL_DUPLICATE,
  QD_ARRIVAL_DUPLICATE_AHEAD /* the count was reset, and has caught up with frames from before that
                              */
} QdArrival;

typedef void (*QdPacketsFunc) (gpointer data, const guint8 *packets, gsize size);

/* Zero it, then set the first three members. Space packets are handed over in runs, which last only
 * for the call. */
typedef struct
{
  QdFrameType frame_type;
  QdPacketsFunc take_packets;
  gpointer data;

  QdChannelCounts counts[QD_N_CHANNELS];
  guint64 discarded_packets;
  guint64 encapsulation_packets, encapsulation_bytes; /* whole and not idle */
  QdPacketsFunc take_encapsulated;                    /* may be NULL */

  /* The master count of TM frames, for channels whose own never moves. */
  guint next_master; /* plus 1 */
  guint64 master_missing, master_unclaimed;

  QdChannel channels[QD_N_CHANNELS];
} QdReassembler;

/* The bytes of whole space packets from the first header pointer on. This needs no state, and so
 * can run ahead on any thread. */
guint qd_frame_measure_packets (const guint8 *frame, const QdFrameHeader *header);

void qd_reassembler_add_frame (QdReassembler *reassembler,
                               const guint8 *frame,
                               const QdFrameHeader *header,
                               guint whole_bytes,
                               QdArrival arrival);

/* Whether @frame comes next after @previous in their channel, and its first bytes end the space
 * packet that the @n_rest bytes at the end of that zone begin. This too needs no state. */
gboolean qd_frame_continues (QdFrameType type,
                             const QdFrameHeader *previous,
                             const guint8 *rest,
                             gsize n_rest,
                             const guint8 *frame,
                             const QdFrameHeader *header);

/* For a frame that continues the last, and whose packets up to the end of @whole_bytes the caller
 * has taken itself. What is left of its zone is read only if @frame is not NULL. */
void qd_reassembler_skip_frame (QdReassembler *reassembler,
                                const guint8 *frame,
                                const QdFrameHeader *header,
                                guint whole_bytes);

/* Makes a copy own its pending bytes. It can be copied again, but takes no frames until @in_use. */
void qd_reassembler_unshare (QdReassembler *reassembler, gboolean in_use);
void qd_reassembler_clear (QdReassembler *reassembler);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdReassembler, qd_reassembler_clear)

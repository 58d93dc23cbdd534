/* Packet extraction: reassembles space packets from the frames of each virtual channel, and counts
 * the gaps in the channel's frame count. */

#pragma once

#include "qd-link.h"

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

  /* If the last frame broke the count. The next one shows whether only its own count was wrong. */
  gboolean has_just_jumped;
  guint32 count_before_jump, missing_at_jump;

  gboolean is_synchronized; /* the next frame continues the pending bytes, even if none */
  guint8 *pending;
  gsize n_pending;
} QdChannel;

/* Whether a count that stayed the same in @n_repeats of @n_steps is not really counting. */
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
  QD_ARRIVAL_DUPLICATE_AHEAD /* after a reset, the count has caught up with earlier frames */
} QdArrival;

typedef struct
{
  const guint8 *bytes;
  QdFrameHeader header;
  guint whole_bytes; /* as from qd_frame_measure_packets () */
  gboolean was_corrected;
  double time;
  gint64 position; /* these two are set by a sorter */
  guint64 hash;
} QdFrame;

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
  guint64 encapsulation_packets; /* whole and not idle */
  GByteArray *encapsulated;      /* gets those packets; may be NULL */

  /* The master count of TM frames, for channels whose own never moves. */
  guint next_master; /* plus 1 */
  guint64 master_missing, master_unclaimed;

  QdChannel channels[QD_N_CHANNELS];
} QdReassembler;

/* The bytes of whole space packets from the first header pointer on. This needs no state, and so
 * can run ahead on any thread. */
guint qd_frame_measure_packets (const guint8 *frame, const QdFrameHeader *header);

void qd_reassembler_add_frame (QdReassembler *reassembler, const QdFrame *frame, QdArrival arrival);

/* If @frame comes next after @previous in their channel, and completes the space packet that is
 * left at the end of @previous, returns where that starts. Otherwise NULL. It needs no state. */
const guint8 *qd_frame_find_lead (QdFrameType type, const QdFrame *previous, const QdFrame *frame);

/* For a frame with such a lead, whose whole packets the caller has taken itself. The rest of its
 * zone is left unread if it @is_lead of the next. */
void qd_reassembler_skip_frame (QdReassembler *reassembler, const QdFrame *frame, gboolean is_lead);

/* After a reassembler was copied by value, gives the copy its own pending bytes. Unless @in_use it
 * has no room for more, and serves only as a saved state. */
void qd_reassembler_unshare (QdReassembler *reassembler, gboolean in_use);
void qd_reassembler_clear (QdReassembler *reassembler);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdReassembler, qd_reassembler_clear)

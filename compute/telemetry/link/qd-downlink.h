/* A capture decoded to runs of packets, one bounded step at a time. One thread steers from frame to
 * frame; reading, unpacking, checking and correcting are shared out. */

#pragma once

#include "qd-decode-rules.h"
#include "qd-frame-sorter.h"
#include "qd-layout.h"
#include "qd-packet-file.h"

typedef struct _QdDownlink QdDownlink;

typedef struct
{
  guint64 frames_read;
  guint64 rs_corrected_symbols, rs_corrected_frames, rs_failed_frames;
  guint64 fhec_failed_frames, crc_failed_frames, foreign_frames;
  guint64 duplicate_frames, reordered_frames;
  guint64 sync_losses;
  guint64 gaps, missing_frames;  /* over all channels */
  guint64 packets, packet_bytes; /* space packets, without idle ones */
  guint64 idle_packets, discarded_packets, sequence_jumps;
  guint64 duplicate_packets, telecommand_packets; /* neither is among the packets */
  guint64 reordered_packets, crc_failed_packets, spliced_packets;
  guint64 whole_groups, incomplete_groups; /* of segments */
  guint64 encapsulation_packets, encapsulation_bytes;
  guint64 skipped_bytes;  /* before and between frames, or the packets of a packet file */
  guint64 trailing_bytes; /* known at the end */
} QdLinkCounts;

/* Space packets back to back, each after the link's prefix. The first may begin with a lead that
 * lies elsewhere. */
typedef struct
{
  const guint8 *lead, *bytes;
  guint32 lead_size;
  guint32 size;         /* with the lead */
  guint64 file_offset;  /* of the frame that completed them; in a file of packets, of the first */
  double frame_time;    /* or NaN */
  guint32 batch_offset; /* where the decoder put its copy */
  guint32 n_gaps;       /* of its channel so far */
  guint8 channel;
  guint8 spans_frames; /* its first packet came in more than one */

  /* A run that was sifted is one packet, without a prefix and with the inputs of its layout. */
  guint16 sequence;     /* for telling whether the count jumps */
  guint32 packet_bytes; /* as it came, which for a joined group is its last segment */
  QdLayout *layout;     /* borrowed; NULL unless it was sifted */
} QdPacketRun;

/* What one step found. It lasts until the next. */
typedef struct
{
  GArray *runs;   /* QdPacketRun */
  GArray *events; /* QdEvent, in the order of the file; their packets and times are not filled in */
  GByteArray *encapsulated, *telecommands;
} QdDownlinkStep;

/* All that one step hands on to the next. */
typedef struct
{
  guint64 step_start;
  QdSync sync;
  QdPacketFile packet_file;
  QdReassembler reassembler;
  QdFrameSorter *sorters[QD_N_CHANNELS]; /* NULL where none is needed, or none yet */
  gsize sorter_bytes;
  QdLinkCounts counts; /* those that the members above do not have */
} QdDownlinkState;

/* Steps end at the multiples of @step_bytes. The rest is borrowed. */
QdDownlink *qd_downlink_new (const QdCapture *capture,
                             const QdDecodeRules *rules,
                             gsize step_bytes,
                             QdJob *job);
void qd_downlink_free (QdDownlink *downlink);

QdDownlinkStep *qd_downlink_step (QdDownlink *downlink, GError **error);

const QdDownlinkState *qd_downlink_get_state (const QdDownlink *downlink);

/* Restoring NULL goes back to the start. */
void qd_downlink_save (const QdDownlink *downlink, QdDownlinkState *state);
void qd_downlink_restore (QdDownlink *downlink, const QdDownlinkState *state);
void qd_downlink_state_clear (QdDownlinkState *state);

/* Exactly 1 once the capture is used up. */
double qd_downlink_get_progress (const QdDownlink *downlink);

/* Space packets are left for the caller to count. */
QdLinkCounts qd_downlink_get_counts (const QdDownlink *downlink);

static inline guint64
qd_link_counts_get_rejected (const QdLinkCounts *counts)
{
  return counts->rs_failed_frames + counts->fhec_failed_frames + counts->crc_failed_frames
         + counts->foreign_frames;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdDownlink, qd_downlink_free)

/* The link layer as a whole: from the bytes of a capture to runs of space packets, one bounded step
 * at a time. The calling thread finds the frames and takes them in order. Reading, unpacking,
 * checking and correcting are shared among the job's lanes. */

#pragma once

#include "qd-fault.h"
#include "qd-frame-sorter.h"
#include "qd-frame-sync.h"
#include "qd-packet-file.h"

typedef struct _QdDownlink QdDownlink;

/* What to read, and how to treat each virtual channel. The masks have a bit for each. */
typedef struct
{
  QdInput *input; /* these two are borrowed */
  const QdLink *settings;
  QdChannelSettings channels;
  guint64 sorted_channels; /* that may have duplicate or late frames */
  guint64 held_channels;   /* those among them whose frames wait for a gap to be filled */
  gboolean keeps_duplicates;
} QdLinkRules;

typedef struct
{
  guint64 frames_read, sync_losses;
  guint64 rs_corrected_symbols, rs_corrected_frames, rs_failed_frames;
  guint64 fhec_failed_frames, crc_failed_frames, foreign_frames;
  guint64 duplicate_frames, reordered_frames;
  guint64 gaps, missing_frames; /* over all channels */
  guint64 discarded_packets, encapsulation_packets;
  guint64 skipped_bytes;  /* before and between frames, or the packets of a packet file */
  guint64 trailing_bytes; /* known at the end */
  QdChannelCounts channels[QD_N_CHANNELS];
} QdLinkCounts;

/* Space packets back to back, each after the link's prefix. The first may begin with a lead: its
 * start, which lies in the frame before. */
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
} QdPacketRun;

/* Copies the run's bytes to @target, and returns that. */
static inline guint8 *
qd_packet_run_copy (const QdPacketRun *run, guint8 *target)
{
  if (run->lead_size > 0)
    memcpy (target, run->lead, run->lead_size);
  memcpy (target + run->lead_size, run->bytes, run->size - run->lead_size);
  return target;
}

/* What one step found. It lasts until the next. */
typedef struct
{
  GArray *runs;                            /* QdPacketRun */
  GArray *faults;                          /* QdFault, in the order of the file */
  GByteArray *encapsulated, *telecommands; /* the latter are left for the decoder to fill in */
} QdDownlinkStep;

/* All that one step hands on to the next. */
typedef struct
{
  guint64 step_start;
  double progress; /* exactly 1 once the capture is used up */
  QdSync sync;
  QdPacketFile packet_file;
  QdReassembler reassembler;
  QdFrameSorter *sorters[QD_N_CHANNELS]; /* NULL where none is needed, or none yet */
  QdLinkCounts counts;                   /* those that the members above do not have */
} QdDownlinkState;

/* Steps end at the multiples of @step_bytes. The rest is borrowed. */
QdDownlink *qd_downlink_new (const QdLinkRules *rules, gsize step_bytes, QdJob *job);
void qd_downlink_free (QdDownlink *downlink);

QdDownlinkStep *qd_downlink_step (QdDownlink *downlink, GError **error);

/* For the steps from now on. Unless @section_bytes is 0, the runs of a packet file are long ones,
 * which end at its multiples, as the steps must. */
void qd_downlink_resize_steps (QdDownlink *downlink, gsize step_bytes, gsize section_bytes);

/* Reads the bytes of the next step now. Those of the last stay where they are. */
void qd_downlink_read_ahead (QdDownlink *downlink);

const QdDownlinkState *qd_downlink_get_state (const QdDownlink *downlink);

/* Restoring NULL goes back to the start. */
void qd_downlink_save (const QdDownlink *downlink, QdDownlinkState *state);
void qd_downlink_restore (QdDownlink *downlink, const QdDownlinkState *state);
void qd_downlink_state_clear (QdDownlinkState *state);

QdLinkCounts qd_downlink_get_counts (const QdDownlink *downlink);

static inline guint64
qd_link_counts_get_rejected (const QdLinkCounts *counts)
{
  return counts->rs_failed_frames + counts->fhec_failed_frames + counts->crc_failed_frames
         + counts->foreign_frames;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdDownlink, qd_downlink_free)

/* A capture decoded to packets, one bounded step at a time. */

#pragma once

#include "qd-job.h"
#include "qd-reassembler.h"

typedef struct _QdDownlink QdDownlink;

typedef struct
{
  guint64 frames_read;
  guint64 rs_corrected_symbols, rs_corrected_frames, rs_failed_frames;
  guint64 fhec_failed_frames, crc_failed_frames, foreign_frames;
  guint64 sync_losses;
  guint64 gaps, missing_frames;  /* over all channels */
  guint64 packets, packet_bytes; /* without idle packets */
  guint64 idle_packets, discarded_packets, sequence_jumps;
  guint64 trailing_bytes; /* known at the end */
} QdLinkCounts;

typedef struct
{
  guint64 packets, sequence_jumps;
} QdApidCounts;

/* Gets each packet that is not idle. @follows_gap says that packets of its APID were lost just
 * before it. */
typedef void (*QdPacketFunc) (gpointer data,
                              const guint8 *packet,
                              gsize length,
                              gboolean follows_gap);

/* Each step reads about @step_bytes. The capture and the job are borrowed. */
QdDownlink *qd_downlink_new (GBytes *capture,
                             const QdLink *link,
                             gsize step_bytes,
                             QdPacketFunc take_packet,
                             gpointer data,
                             QdJob *job,
                             GError **error);
void qd_downlink_free (QdDownlink *downlink);

gboolean qd_downlink_step (QdDownlink *downlink, GError **error);

/* Exactly 1 once the capture is used up. */
double qd_downlink_get_progress (const QdDownlink *downlink);

QdLinkCounts qd_downlink_get_counts (const QdDownlink *downlink);
const QdChannelCounts *qd_downlink_get_channels (const QdDownlink *downlink);
const QdApidCounts *qd_downlink_get_apids (const QdDownlink *downlink);

/* At the end: tells the job what was lost, and which setting is suspect if most of it was. */
void qd_downlink_report (const QdDownlink *downlink);

static inline guint64
qd_link_counts_get_rejected (const QdLinkCounts *counts)
{
  return counts->rs_failed_frames + counts->fhec_failed_frames + counts->crc_failed_frames
         + counts->foreign_frames;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdDownlink, qd_downlink_free)

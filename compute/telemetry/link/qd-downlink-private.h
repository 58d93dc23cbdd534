/* What qd-downlink.c, which finds and checks the frames of a step, shares with
 * qd-downlink-demux.c, which hands them to their virtual channels. */

#pragma once

#include "qd-downlink.h"

/* What the parallel part of a step finds out about a frame, beyond its header. */
typedef struct
{
  int corrected;       /* as from qd_link_correct_frame () */
  guint16 whole_bytes; /* as from qd_frame_measure_packets () */

  /* Most frames simply continue the one before in their channel. For those the serial part need
   * not touch the data. */
  guint16 lead_size;
  const guint8 *lead; /* the rest of that frame; NULL unless this one continues it */
  gboolean is_continued;
  double time;
} FrameInfo;

struct _QdDownlink
{
  const QdLink *link;
  const QdLinkRules *rules;
  QdJob *job;
  gsize step_bytes, section_bytes;
  gsize granted; /* by the memory guard, for the step's arrays */
  QdDownlinkState state;

  QdByteWindow window;
  QdPacketChain chains[QD_N_PACKET_CHAINS];
  QdDownlinkStep step;
  guint8 *joined; /* the step's packets that came in more than one frame */
  gsize n_joined, max_joined;
  QdPacketRun origin; /* the offset and the time of the frame being taken apart */

  /* The frames of one step. */
  QdFrameFormat format;
  GArray *positions, *infos;
  guint8 *frames; /* in the window, or else in the copies */
  QdFrameHeader *headers;
  QdJobBuffer copies, header_room;
};

/* @expected is the first bit after the frame before the step's. */
void qd_downlink_demultiplex (QdDownlink *downlink, guint64 expected);

/* Delivers the held frames that have waited long enough, or all of them. */
void qd_downlink_release_frames (QdDownlink *downlink, gboolean all);

static inline void
add_fault (QdDownlink *downlink, QdEventKind kind, guint source, guint64 count, guint64 file_offset)
{
  g_array_append_val (downlink->step.faults, ((QdFault){ kind, source, count, file_offset }));
}

static inline guint8 *
get_frame (const QdDownlink *downlink, gsize index)
{
  return downlink->frames + index * downlink->format.stride;
}

static inline FrameInfo *
get_info (const QdDownlink *downlink, gsize index)
{
  return &g_array_index (downlink->infos, FrameInfo, index);
}

static inline QdFrame
describe_frame (const QdDownlink *downlink, gsize index)
{
  const FrameInfo *info = get_info (downlink, index);

  return (QdFrame){ get_frame (downlink, index), downlink->headers[index], info->whole_bytes,
                    info->corrected > 0, info->time };
}

static inline double
time_by_offset (const QdLink *link, guint64 file_offset)
{
  return link->bit_rate > 0 ? 8.0 * file_offset / link->bit_rate : NAN;
}

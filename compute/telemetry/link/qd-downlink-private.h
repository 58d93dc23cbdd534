/* What the finding and checking of frames shares with their admission to the channels. */

#pragma once

#include "qd-downlink.h"

/* What the threads find out about a frame, beyond its header. */
typedef struct
{
  int corrected; /* as from qd_link_correct_frame () */
  guint16 whole_bytes;

  /* Most frames simply continue the one before in their channel. For those the steering thread need
   * not touch the data. */
  guint16 lead_size;
  const guint8 *lead; /* the rest of that frame; NULL unless this one continues it */
  gboolean is_continued;
  double time;
} FrameInfo;

struct _QdDownlink
{
  const QdCapture *capture;
  const QdDecodeRules *rules;
  QdJob *job;
  gsize step_bytes;
  gsize granted; /* headroom for the step's arrays */
  QdDownlinkState state;

  QdCaptureWindow window;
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

/* Hands the step's checked frames to their channels. @expected is the bit after the frame before
 * them. */
void qd_downlink_demultiplex (QdDownlink *downlink, guint64 expected);

/* Those that are held and have waited long enough, or all of them. */
void qd_downlink_release_frames (QdDownlink *downlink, gboolean all);

static inline void
log_event (QdDownlink *downlink, QdEventKind kind, guint source, guint64 count, guint64 file_offset)
{
  g_array_append_val (downlink->step.events, ((QdEvent){ kind, source, count, file_offset }));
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

static inline double
time_by_offset (const QdLink *link, guint64 file_offset)
{
  return link->bit_rate > 0 ? 8.0 * file_offset / link->bit_rate : NAN;
}

static inline guint
get_max_held (const QdDownlink *downlink, guint channel)
{
  return qd_has_channel (downlink->rules->held_channels, channel) ? QD_MAX_HELD_FRAMES : 0;
}

/* What the parts of qd_link_detect () share. */

#pragma once

#include "qd-channel-coding.h"
#include "qd-link-detect.h"
#include "qd-params.h"

#define SAMPLE_BYTES (1 << 20)
#define MAX_SEARCH_BYTES (16 << 20)
/* A ground station may put a header or a trailer of its own between the frames. */
#define MAX_GAP_BYTES 256

/* How many frames each kind of trial looks at. */
#define FRAMES_FOR_LENGTH 48
#define FRAMES_FOR_ZONE 256

/* The start of a capture. */
typedef struct
{
  const guint8 *bytes;
  gsize size;
} Sample;

/* Its first frames, under some candidate settings. */
typedef struct
{
  const guint8 *bytes;
  gsize stride;
  guint count;
  guint n_errors; /* symbols corrected; for a frame that is left out, more than could be */
} Frames;

static inline void
frames_clear (Frames *frames)
{
  g_free ((gpointer) frames->bytes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Frames, frames_clear)

/* The signs that bytes which were read as packets really are packets. Zero it to start. */
typedef struct
{
  guint16 next_sequence[QD_N_APIDS]; /* plus 1 */
  guint count, n_in_sequence, n_repeated;
  guint n_likely; /* in sequence, or else unsegmented and of an APID that was met before */
} QdPacketTally;

/* FALSE for a header of zeros. */
static inline gboolean
qd_packet_tally_add (QdPacketTally *tally, const guint8 *packet)
{
  guint16 *next = &tally->next_sequence[qd_packet_get_apid (packet)];
  const gboolean is_in_sequence = *next == qd_packet_get_sequence (packet) + 1;

  if (qd_packet_is_padding (packet))
    return FALSE;
  tally->count++;
  tally->n_repeated += *next != 0;
  tally->n_in_sequence += is_in_sequence;
  tally->n_likely +=
      is_in_sequence || (*next != 0 && qd_packet_get_grouping (packet) == QD_GROUPING_WHOLE);
  *next = ((qd_packet_get_sequence (packet) + 1) & QD_SEQUENCE_MASK) + 1;
  return TRUE;
}

/* For @size bytes of packets, back to back. It is a QdPacketsFunc. */
static inline void
qd_packet_tally_add_all (gpointer tally, const guint8 *packets, gsize size)
{
  for (const guint8 *packet = packets; packet < packets + size;
       packet += qd_packet_get_length (packet))
    qd_packet_tally_add (tally, packet);
}

/* The commonest of @n values; returns how often it occurs. */
guint qd_detect_mode (const guint64 *values, guint n, guint64 *mode);

/* Unpacks up to @limit frames, leaving out those that cannot be corrected. */
Frames qd_detect_unpack (Sample sample, const QdLink *link, guint limit);

/* The length of frames without markers, or 0. */
int qd_detect_bare_length (Sample sample, const QdLink *request);

/* How well the first header pointers agree with the packets. */
int qd_detect_score_pointers (Frames frames, const QdLink *link);

/* Works out everything inside the frames, and returns a score for the link as a whole. */
int qd_detect_frame_settings (Sample sample, const QdLink *request, QdLink *link);

/* The bytes between one marker and the next, or 0 if there is no regular spacing. */
gsize qd_detect_coded_length (Sample sample);

/* For markers that have @spacing bytes between them. */
gboolean qd_detect_cadu_settings (Sample sample, int spacing, const QdLink *request, QdLink *link);

/* For a request with a frame length. @link comes with its input, and @spacing is 0 if the markers
 * have no regular one. Returns whether the frames confirm any settings. */
gboolean
qd_detect_settings_for_length (Sample sample, int spacing, const QdLink *request, QdLink *link);

/* Whether the capture is made of USLP frames, bare or @spacing apart. */
gboolean qd_detect_uslp (Sample sample, int spacing);

static inline QdFrameHeader
qd_detect_parse_frame (Frames frames, guint index, const QdLink *link)
{
  const guint8 *frame = frames.bytes + index * frames.stride;
  const QdFrameFormat format = qd_link_get_format (link);
  QdFrameHeader header = qd_frame_parse (frame, format, 0);

  qd_frame_complete_header (&header, frame, &format, qd_link_get_channels (link));
  return header;
}

/* Sets the time code and its offset, as far as @request leaves them open. */
void qd_detect_frame_time (Frames frames, const QdLink *request, QdLink *link);

static inline gboolean
is_set (int setting)
{
  return setting != QD_PARAM_UNSET;
}

static inline int
set_or (int setting, int fallback)
{
  return is_set (setting) ? setting : fallback;
}

/* Moves the end of the frame, and leaves the markers where they are. */
static inline void
lengthen (QdLink *link, int n_bytes)
{
  link->frame_length += n_bytes;
  link->frame_gap -= n_bytes;
}

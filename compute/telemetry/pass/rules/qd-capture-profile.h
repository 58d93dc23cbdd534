/* The profile of a capture: what a plain pass shows about the packets of each APID. The rules for
 * decoding it are inferred from that. */

#pragma once

#include "qd-decoder.h"

typedef enum
{
  QD_SEGMENTS_JOIN,
  QD_SEGMENTS_APART
} QdSegments;

/* What the user says of the packets. An int may be QD_PARAM_UNSET, which leaves it to the data. */
typedef struct
{
  gboolean keeps_duplicates;
  int has_packet_crc;
  int segments;       /* a QdSegments */
  int segment_header; /* bytes of a later segment's secondary header */
} QdPacketOptions;

/* The packets of one APID and one type. */
typedef struct
{
  guint64 n_packets, n_misfits; /* whose length is not that of their definition */
  guint64 by_grouping[QD_GROUPING_WHOLE + 1];
  gboolean is_defined, tests_grouping;
  guint64 n_later_headers;  /* segments after the first that have a secondary header */
  gboolean ends_in_numbers; /* rather than in bytes that the dictionary leaves as they are */

  guint n_probed;
  gboolean may_have_crc;
  guint64 by_length[QD_N_LENGTH_CLASSES], good_crcs[QD_N_LENGTH_CLASSES];
} QdPacketProfile;

/* A packet that came in more than one TM frame; the length is 0 for any other. */
typedef struct
{
  guint64 hash;
  guint length, apid, channel;
  guint32 n_gaps;
  guint n_skipped; /* by the count of the next */
} QdSpanningPacket;

typedef struct
{
  QdPacketProfile *telemetry, *commands; /* NULL without any */
  guint64 n_jumps, n_far_jumps, n_steps_back;
  QdSpanningPacket last;
} QdApidProfile;

/* Zero it, then set the first three members. */
typedef struct
{
  const QdCapture *capture;
  QdDecoder *decoder; /* of the plain pass */
  QdPacketOptions options;
  QdApidProfile apids[QD_N_APIDS];
  guint n_splices;
  QdSpanningPacket splices[QD_MAX_MARKED_PACKETS]; /* possible ones */
  gboolean uses_earlier_packets;

  QdPacketBatch *batches; /* of the step */
} QdCaptureProfile;

void qd_capture_profile_free (QdCaptureProfile *profile);

/* After each step of the decoder. */
gboolean qd_capture_profile_add_step (QdCaptureProfile *profile, QdJob *job, GError **error);

/* What the gathering of evidence hands to its judgement. */

#pragma once

#include "qd-capture-profile.h"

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

struct _QdCaptureProfile
{
  const QdCapture *capture;
  QdApidProfile apids[QD_N_APIDS];
  GArray *splices; /* QdSpanningPacket */
  gboolean uses_earlier_packets;

  QdPacketBatch *batches; /* of the step */
};

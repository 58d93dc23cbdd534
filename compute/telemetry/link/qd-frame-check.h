/* The first check of each frame, on the CPU or on a device: its CRC, its header, and which of its
 * Reed-Solomon codewords have errors. */

#pragma once

#include "qd-step-work.h"
#include "qd-telemetry-dsp.h"

typedef struct
{
  QdFrameFormat format;
  const guint8 *frames;
  gsize n_frames;
  QdFrameHeader *headers;
  const QdParityTable *parities; /* lasts as long as the process; NULL without Reed-Solomon */
  QdDeviceTuning tuning;
} QdFrameWork;

gboolean qd_frame_work_run (QdFrameWork *work, QdJob *job, GError **error);

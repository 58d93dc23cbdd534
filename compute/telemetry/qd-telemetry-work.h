/* The two steps that can run on any lane of a job. */

#pragma once

#include "qd-job.h"
#include "qd-telemetry-dsp.h"

extern const QdProgram qd_telemetry_program;

typedef struct
{
  QdFrameFormat format;
  const guint8 *frames;
  gsize n_frames;
  QdFrameHeader *headers;
} QdFrameWork;

typedef struct
{
  QdExtraction arrays;
  const QdPacketBlock *blocks;
  gsize n_bytes, n_offsets, n_ops, n_numbers, n_values, n_blocks;
  guint64 stamp; /* of this batch */
  guint64 numbers_stamp;
} QdExtractionWork;

/* Checks the CRC of each frame and parses its header. */
gboolean qd_frame_work_run (QdFrameWork *work, QdJob *job, GError **error);

gboolean qd_extraction_work_run (QdExtractionWork *work, QdJob *job, GError **error);

/* The extraction of values from arrays of packets, on the CPU or on a device. */

#pragma once

#include "qd-step-work.h"
#include "qd-telemetry-dsp.h"

extern const QdProgram qd_telemetry_program;

/* Where a part of an extraction starts in each array. It ends where the next starts. */
typedef struct
{
  guint32 byte, packet, block, value;
} QdPartStart;

typedef struct
{
  QdExtraction arrays;
  const QdPacketBlock *blocks;
  const QdPartStart *parts; /* one more than there are parts */
  gsize n_parts, n_ops, n_numbers;
  guint64 ops_stamp, numbers_stamp;
  QdDeviceTuning tuning;
} QdExtractionWork;

gboolean qd_extraction_work_run (QdExtractionWork *work, QdJob *job, GError **error);

/* For a caller with a CPU routine of its own: the QdWork without its functions, and the device's
 * routine, whose @data is a QdExtractionWork. */
QdWork qd_extraction_describe (gsize n_parts, gsize n_bytes, gsize n_values);
gboolean qd_extraction_run_on_device (gpointer data, QdQueue *queue, QdRange parts, GError **error);

/* The reduction of arrays of packets to summaries of their columns and alarms, on the CPU or on a
 * device. No value is stored, and only the summaries come back from a device. */

#pragma once

#include "qd-step-work.h"
#include "qd-telemetry-dsp.h"

/* Where a part of a reduction starts in each array. It ends where the next starts. */
typedef struct
{
  guint32 byte, packet, group, summary, alarm, partial, level;
} QdReductionPart;

typedef struct
{
  QdReduction arrays;
  const QdPacketGroup *groups;
  const QdReductionPart *parts; /* one more than there are parts */
  gsize n_parts, n_ops, n_limits, n_numbers;
  guint64 ops_stamp, numbers_stamp; /* the first is that of the checks and the limits too */
  double cpu_ns;
  QdDeviceTuning tuning;

  /* Optional. The first follows each part that the CPU reduces, while that is in the cache. The
   * second is work for the host while a device is busy with the last range. */
  void (*finish) (gpointer data, QdCpuLevel level, gsize part, gpointer scratch);
  void (*meanwhile) (gpointer data);
  gpointer data;
  gsize scratch_bytes;
} QdReductionWork;

/* Places a group at @end, and moves that on in all but the bytes. */
QdPacketGroup qd_reduction_add_group (QdReductionPart *end,
                                      guint n_packets,
                                      guint first_op,
                                      guint n_ops,
                                      guint n_checked);

/* What one core takes for a packet with these columns. */
double qd_reduction_estimate_ns (const QdColumnOp *ops, gsize n_ops);

gboolean qd_reduction_work_run (QdReductionWork *work, QdJob *job, GError **error);

#include "qd-reduction.h"

#define THREADS_PER_GROUP 64
#define STREAMS 2
/* Each chunk is seven commands, and the host has better things to do than give them. */
#define MIN_CHUNK_BYTES (8 << 20)

/* What a value takes on one core, and what each column of a block takes beside its values. */
#define NARROW_NS 0.25
#define WIDE_NS 1.2
#define COLUMN_NS 10

enum
{
  SLOT_BYTES = QD_FIRST_EXTRACTION_SLOT,
  SLOT_OFFSETS,
  SLOT_GROUPS,
  SLOT_OPS,
  SLOT_NUMBERS,
  SLOT_CHECKS,
  SLOT_LIMITS,
  SLOT_PARTIALS,
  SLOT_LEVELS,
  SLOT_SUMMARIES,
  SLOT_ALARMS
};

QdPacketGroup
qd_reduction_add_group (QdReductionPart *end,
                        guint n_packets,
                        guint first_op,
                        guint n_ops,
                        guint n_checked)
{
  const QdPacketGroup group = { end->byte,    end->packet, n_packets,    first_op,  n_ops,
                                end->summary, end->alarm,  end->partial, end->level };

  end->packet += n_packets;
  end->group++;
  end->summary += n_ops;
  end->alarm += n_checked;
  end->partial += n_ops * qd_div_up (n_packets, QD_BLOCK_PACKETS);
  end->level += n_checked * n_packets;
  return group;
}

double
qd_reduction_estimate_ns (const QdColumnOp *ops, gsize n_ops)
{
  double ns = 0;

  for (gsize i = 0; i < n_ops; i++)
    ns += qd_field_is_narrow (ops[i]) && !qd_column_is_real (ops[i]) ? NARROW_NS : WIDE_NS;
  return ns;
}

static double
estimate_work_ns (const QdReductionWork *work)
{
  return work->cpu_ns + (double) COLUMN_NS * work->parts[work->n_parts].partial;
}

static void
reduce_part (const QdReductionWork *work, QdCpuLevel level, gsize part)
{
  const QdReduction *arrays = &work->arrays;
  const QdReductionPart *first = &work->parts[part], *end = first + 1;

  memset (arrays->alarms + first->alarm, 0, (end->alarm - first->alarm) * sizeof (QdAlarmSummary));
  for (const QdPacketGroup *group = work->groups + first->group; group < work->groups + end->group;
       group++)
    {
      for (guint i = 0; i < group->n_ops; i++)
        arrays->summaries[group->first_summary + i] =
            qd_summary_new (arrays->ops[group->first_op + i]);
      for (guint packet = 0; group->n_ops > 0 && packet < group->n_packets;
           packet += QD_BLOCK_PACKETS)
        qd_telemetry_dsp (level)->reduce_block (arrays, group, packet);
    }
}

static void
reduce_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const QdReductionWork *work = data;

  for (gsize part = tile.first; part < tile.first + tile.count; part++)
    {
      reduce_part (work, level, part);
      if (work->finish != NULL)
        work->finish (work->data, level, part, scratch);
    }
}

static gboolean
reduce_on_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  const QdReductionWork *work = data;
  const gsize tile = qd_choose_tile (1, range.count, estimate_work_ns (work));

  return qd_cpu_lane_loop (lane, &(QdLoop){ reduce_tile, tile, work->scratch_bytes, .weight = 1 },
                           data, range, error);
}

typedef struct
{
  QdBuffer *bytes, *offsets, *groups, *ops, *checks, *limits, *numbers;
  QdBuffer *partials, *levels, *summaries, *alarms;
} Buffers;

static Buffers
get_buffers (const QdReductionWork *work, QdQueue *queue)
{
  const QdReductionPart *all = &work->parts[work->n_parts];
  const QdReduction *arrays = &work->arrays;
  Buffers buffers;

  buffers.bytes = qd_queue_buffer (queue, SLOT_BYTES, all->byte + QD_PACKET_SLACK);
  buffers.offsets = qd_queue_buffer (queue, SLOT_OFFSETS, all->packet * sizeof (guint32));
  buffers.groups = qd_queue_buffer (queue, SLOT_GROUPS, all->group * sizeof (QdPacketGroup));
  buffers.partials = qd_queue_buffer (queue, SLOT_PARTIALS, all->partial * sizeof (QdSummary));
  buffers.levels = qd_queue_buffer (queue, SLOT_LEVELS, all->level);
  buffers.summaries = qd_queue_buffer (queue, SLOT_SUMMARIES, all->summary * sizeof (QdSummary));
  buffers.alarms = qd_queue_buffer (queue, SLOT_ALARMS, all->alarm * sizeof (QdAlarmSummary));
  buffers.ops = qd_queue_send (queue, SLOT_OPS, work->ops_stamp, arrays->ops,
                               work->n_ops * sizeof (QdColumnOp));
  buffers.checks = qd_queue_send (queue, SLOT_CHECKS, work->ops_stamp, arrays->checks,
                                  work->n_ops * sizeof (QdColumnCheck));
  buffers.limits = qd_queue_send (queue, SLOT_LIMITS, work->ops_stamp, arrays->limits,
                                  work->n_limits * sizeof (QdLimits));
  buffers.numbers = qd_queue_send (queue, SLOT_NUMBERS, work->numbers_stamp, arrays->numbers,
                                   work->n_numbers * sizeof (double));
  return buffers;
}

static void
reduce_chunk (const QdReductionWork *work,
              QdQueue *queue,
              const Buffers *buffers,
              QdReductionPart first,
              QdReductionPart end)
{
  const QdReduction *arrays = &work->arrays;

  if (end.summary == first.summary)
    return;
  qd_upload_items (queue, buffers->bytes, arrays->bytes, 1, first.byte, end.byte);
  qd_upload_items (queue, buffers->offsets, arrays->offsets, sizeof (guint32), first.packet,
                   end.packet);
  qd_upload_items (queue, buffers->groups, work->groups, sizeof (QdPacketGroup), first.group,
                   end.group);
  qd_queue_launch (
      queue, "qd_telemetry_reduce_blocks",
      QD_LAUNCH_1D (end.partial - first.partial, THREADS_PER_GROUP),
      QD_ARGS (QD_BUF (buffers->bytes), QD_BUF (buffers->offsets), QD_BUF (buffers->groups),
               QD_BUF (buffers->ops), QD_BUF (buffers->checks), QD_BUF (buffers->limits),
               QD_BUF (buffers->numbers), QD_BUF (buffers->partials), QD_BUF (buffers->levels),
               QD_U32 (first.group), QD_U32 (end.group), QD_U32 (end.partial)));
  qd_queue_launch (queue, "qd_telemetry_reduce_groups",
                   QD_LAUNCH_1D (end.summary - first.summary, THREADS_PER_GROUP),
                   QD_ARGS (QD_BUF (buffers->groups), QD_BUF (buffers->ops),
                            QD_BUF (buffers->checks), QD_BUF (buffers->limits),
                            QD_BUF (buffers->partials), QD_BUF (buffers->levels),
                            QD_BUF (buffers->summaries), QD_BUF (buffers->alarms),
                            QD_U32 (first.group), QD_U32 (end.group), QD_U32 (end.summary)));
  qd_download_items (queue, buffers->summaries, arrays->summaries, sizeof (QdSummary),
                     first.summary, end.summary);
  qd_download_items (queue, buffers->alarms, arrays->alarms, sizeof (QdAlarmSummary), first.alarm,
                     end.alarm);
}

static gboolean
reduce_on_device (gpointer data, QdQueue *queue, QdRange range, GError **error)
{
  const QdReductionWork *work = data;
  const QdReductionPart *first = &work->parts[range.first], *end = first + range.count;
  const Buffers buffers = get_buffers (work, queue);
  gsize chunk_bytes;

  if (!qd_queue_wait (queue, error))
    return FALSE;
  chunk_bytes = qd_begin_chunks (queue, &work->tuning, STREAMS, end->byte - first->byte);
  if (work->tuning.chunk_bytes == 0)
    chunk_bytes = MAX (chunk_bytes, MIN_CHUNK_BYTES);
  for (guint stream = 0; first < end; stream++)
    {
      const QdReductionPart *next = first + 1;

      while (next < end && next->byte - first->byte < chunk_bytes)
        next++;
      qd_queue_use_stream (queue, stream);
      reduce_chunk (work, queue, &buffers, *first, *next);
      first = next;
    }
  if (work->meanwhile != NULL && end == work->parts + work->n_parts)
    work->meanwhile (work->data);
  return qd_queue_wait (queue, error);
}

gboolean
qd_reduction_work_run (QdReductionWork *work, QdJob *job, GError **error)
{
  const QdReductionPart *all = &work->parts[work->n_parts];

  return qd_job_run (job,
                     &(QdWork){
                         .name = "telemetry-statistics",
                         .n_units = work->n_parts,
                         .grain = 1,
                         .cpu_ns = estimate_work_ns (work),
                         .bus_bytes = (double) all->byte + all->packet * sizeof (guint32)
                                      + all->summary * sizeof (QdSummary)
                                      + all->alarm * sizeof (QdAlarmSummary),
                         .run_cpu = reduce_on_cpu,
                         .run_device = reduce_on_device,
                         .needs_double = TRUE,
                     },
                     work, error);
}

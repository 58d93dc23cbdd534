/* Recording a job's timeline. Whatever time no work covers is the host's. */

#include "qd-job-private.h"

#define CPU_LANE G_MAXUINT /* until its place in the timing record is known */

static void
add_span (QdJob *job, QdSpan span)
{
  span.start_ms = MAX (span.start_ms - job->begin_ms, 0);
  if (job->options.queue_flags & QD_QUEUE_TRACED)
    {
      QD_LOCK_SCOPE (&job->lock);

      if (job->timeline->len < QD_MAX_SPANS && span.duration_ms > 0)
        g_array_append_val (job->timeline, span);
    }
}

void
qd_job_trace_thread (QdJob *job, guint thread, double start_ms)
{
  add_span (job, (QdSpan){ QD_SPAN_KERNEL, CPU_LANE, thread, start_ms, qd_now_ms () - start_ms });
}

void
qd_job_trace_work (QdJob *job, double start_ms)
{
  add_span (job, (QdSpan){ QD_SPAN_HOST, CPU_LANE, 0, job->host_since_ms,
                           start_ms - job->host_since_ms });
  job->host_since_ms = qd_now_ms ();
}

void
qd_job_trace_device (QdJob *job, const QdLane *lane, guint index)
{
  const GArray *trace = qd_queue_get_trace (lane->queue);

  for (guint i = 0; i < trace->len; i++)
    {
      const QdTracedCommand *command = &g_array_index (trace, QdTracedCommand, i);

      add_span (job, (QdSpan){ (QdSpanKind) command->phase, index, command->stream,
                               command->start_ms, command->duration_ms });
    }
}

void
qd_job_trace_end (QdJob *job, guint cpu_index)
{
  for (guint i = 0; i < job->timeline->len; i++)
    if (g_array_index (job->timeline, QdSpan, i).lane == CPU_LANE)
      g_array_index (job->timeline, QdSpan, i).lane = cpu_index;
}

GArray *
qd_job_dup_timeline (QdJob *job)
{
  return g_array_copy (job->timeline);
}

#include "qd-replay.h"

/* Steps this short let the link counts follow the position closely. */
#define STEPS_PER_PASS 1024
#define MIN_STEP_BYTES 1024
#define MAX_STEP_BYTES (512 << 10)
#define TICK_US (8 * G_TIME_SPAN_MILLISECOND)
/* A line needs the packets from this much of its span before its start. */
#define LEAD_IN 0.02

struct _QdReplay
{
  QdPass *pass;
  QdJob *job;
  GCancellable *cancellable;
  GThread *thread;

  /* The thread's own. */
  QdDecoder *decoder;
  const QdPacketBatch *batch; /* being played, or NULL */
  guint n_played;
  QdMoment moment; /* of the last packet played */

  GMutex lock; /* guards the rest */
  GCond changed;
  double anchor_position, anchor_ms, speed, span;
  QdPlots plots;
  gboolean must_restart;
  double played_to;                             /* every packet up to here has been played */
  double next_time, furthest_time, time_before; /* of the packets round the position */
  QdTraces *traces;
  QdCurrentPackets *current;
  QdApidCounts apids[QD_N_APIDS];
  QdReplayStatus status;
  GError *error;
};

static double
read_clock (const QdReplay *replay)
{
  const double elapsed_s =
      replay->status.is_seeking ? 0 : (qd_now_ms () - replay->anchor_ms) / 1000;

  return MIN (replay->anchor_position + replay->speed * elapsed_s, replay->pass->end);
}

static void
set_clock (QdReplay *replay, double position)
{
  replay->anchor_position = CLAMP (position, replay->pass->start, replay->pass->end);
  replay->anchor_ms = qd_now_ms ();
  g_cond_signal (&replay->changed);
}

static void
note_time (QdReplay *replay, double time)
{
  if (time > replay->furthest_time)
    {
      replay->time_before = replay->furthest_time;
      replay->played_to = replay->furthest_time = time;
    }
}

/* Plays the batch's packets that are due. Returns whether it ran out of them. */
static gboolean
play_until (QdReplay *replay, double position)
{
  const QdPacketBatch *batch = replay->batch;
  const guint first = replay->n_played;
  /* The last packet played of each layout, with its index in the batch plus 1. */
  g_autofree QdMoment *last_of_use = g_new0 (QdMoment, batch->n_uses);

  for (; replay->n_played < batch->n_packets; replay->n_played++)
    {
      const QdPacket packet = qd_packet_batch_get_packet (batch, replay->n_played);
      QdMoment moment = replay->moment;

      qd_moment_advance (&moment, batch, replay->n_played);
      replay->next_time = qd_pass_get_position (replay->pass, moment);
      if (replay->next_time > position)
        break;
      replay->moment = moment;
      last_of_use[batch->block_uses[batch->packets[replay->n_played].block]] =
          (QdMoment){ replay->n_played + 1, moment.time, moment.frame_time };
      replay->apids[packet.layout->apid].packets++;
      note_time (replay, replay->next_time);
      qd_traces_add_packet (replay->traces, &packet, replay->next_time);
    }

  for (const QdMoment *last = last_of_use; last < last_of_use + batch->n_uses; last++)
    if (last->index > 0)
      qd_current_packets_add (
          replay->current, qd_stored_packet_new (batch, last->index - 1,
                                                 (QdMoment){ batch->first_index + last->index - 1,
                                                             last->time, last->frame_time }));
  for (guint i = 0; i < batch->jumps->len; i++)
    {
      const QdSequenceJump *jump = &g_array_index (batch->jumps, QdSequenceJump, i);

      replay->apids[jump->apid].sequence_jumps +=
          jump->packet >= first && jump->packet < replay->n_played;
    }
  replay->status.serial += replay->n_played - first;
  return replay->n_played == batch->n_packets;
}

static const QdCheckpoint *
find_checkpoint (const QdReplay *replay)
{
  return qd_pass_find_checkpoint (replay->pass,
                                  replay->anchor_position - (1 + LEAD_IN) * replay->span);
}

static void
restart (QdReplay *replay)
{
  const QdCheckpoint *checkpoint = find_checkpoint (replay);
  const QdPass *pass = replay->pass;
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (guint64));

  qd_decoder_restore (replay->decoder, checkpoint != NULL ? checkpoint->decoder : NULL);
  replay->status.counts = qd_decoder_get_counts (replay->decoder);
  memcpy (replay->apids, qd_decoder_get_apids (replay->decoder), sizeof replay->apids);
  g_hash_table_remove_all (replay->current);
  qd_traces_free (replay->traces);
  replay->traces = qd_traces_new (&replay->plots, 0, replay->span);
  replay->batch = NULL;
  replay->moment = checkpoint != NULL ? checkpoint->last : QD_MOMENT_START;
  replay->played_to = replay->furthest_time = replay->time_before =
      checkpoint != NULL ? MAX (qd_pass_get_position (pass, checkpoint->furthest), pass->start)
                         : pass->start;
  replay->must_restart = FALSE;

  for (guint i = 0; checkpoint != NULL && i < checkpoint->latest->len; i++)
    {
      QdStoredPacket *stored = checkpoint->latest->pdata[i];
      const QdPacket packet = qd_packet_decode (stored->layout, stored->bytes, values);

      qd_current_packets_add (replay->current, g_atomic_rc_box_acquire (stored));
      qd_traces_add_packet (replay->traces, &packet, qd_pass_get_position (pass, stored->moment));
    }
}

/* Called with the lock, but works without it. Returns FALSE at the end of the capture. */
static gboolean
decode_more (QdReplay *replay)
{
  gboolean has_more;

  g_mutex_unlock (&replay->lock);
  replay->n_played = 0;
  replay->batch = qd_decoder_next_batch (replay->decoder);
  has_more = replay->batch != NULL || qd_decoder_step (replay->decoder) != NULL;
  g_mutex_lock (&replay->lock);
  qd_decoder_check (replay->decoder, &replay->error);
  replay->status.counts = qd_decoder_get_counts (replay->decoder);
  return has_more;
}

static void
catch_up_or_wait (QdReplay *replay)
{
  const double position = read_clock (replay);
  const gboolean is_used_up = replay->batch == NULL || play_until (replay, position);

  qd_traces_drop_before (replay->traces, replay->played_to - replay->span);
  /* Whatever was asked for while the lock was free comes first. */
  if (is_used_up
      && (decode_more (replay) || replay->must_restart || replay->error != NULL
          || read_clock (replay) != position || g_cancellable_is_cancelled (replay->cancellable)))
    return;

  replay->played_to = position;
  qd_traces_drop_before (replay->traces, position - replay->span);
  if (replay->status.is_seeking)
    {
      replay->status.is_seeking = FALSE;
      replay->status.serial++;
      set_clock (replay, position);
    }
  if (replay->speed > 0 && position < replay->pass->end)
    g_cond_wait_until (&replay->changed, &replay->lock, g_get_monotonic_time () + TICK_US);
  else
    g_cond_wait (&replay->changed, &replay->lock);
}

/* A power of two, so that its steps end where the pass's did and the counts do not depend on where
 * decoding began. */
static gsize
choose_step (const QdCapture *capture)
{
  gsize step = MIN_STEP_BYTES;

  while (step < MAX_STEP_BYTES && step * STEPS_PER_PASS < capture->size)
    step *= 2;
  return step;
}

static gpointer
run_replay (gpointer data)
{
  QdReplay *replay = data;

  replay->decoder = qd_decoder_new (&replay->pass->rules, choose_step (replay->pass->capture),
                                    (QdBatchVisitor){ .keeps_values = TRUE }, replay->job);
  g_mutex_lock (&replay->lock);
  while (replay->error == NULL && !g_cancellable_is_cancelled (replay->cancellable))
    if (replay->must_restart)
      restart (replay);
    else
      catch_up_or_wait (replay);
  g_mutex_unlock (&replay->lock);
  g_clear_pointer (&replay->decoder, qd_decoder_free);
  return NULL;
}

QdReplay *
qd_replay_new (const QdPlots *plots, const QdTarget *target, double position, double span)
{
  QdReplay *replay = g_new0 (QdReplay, 1);

  replay->pass = g_atomic_rc_box_acquire ((gpointer) plots->pass);
  replay->current = qd_current_packets_new ();
  replay->cancellable = g_cancellable_new ();
  replay->job = qd_job_new (target, NULL, replay->cancellable);
  replay->span = span;
  replay->plots = *plots;
  replay->traces = qd_traces_new (plots, 0, span);
  replay->must_restart = replay->status.is_seeking = TRUE;
  g_mutex_init (&replay->lock);
  g_cond_init (&replay->changed);
  set_clock (replay, position);
  replay->thread = g_thread_new ("replay", run_replay, replay);
  return replay;
}

void
qd_replay_free (QdReplay *replay)
{
  g_mutex_lock (&replay->lock);
  g_cancellable_cancel (replay->cancellable);
  g_cond_signal (&replay->changed);
  g_mutex_unlock (&replay->lock);
  g_thread_join (replay->thread);

  g_hash_table_unref (replay->current);
  qd_traces_free (replay->traces);
  g_clear_error (&replay->error);
  qd_job_unref (replay->job);
  g_object_unref (replay->cancellable);
  qd_pass_unref (replay->pass);
  g_mutex_clear (&replay->lock);
  g_cond_clear (&replay->changed);
  g_free (replay);
}

/* Where decoding cannot keep up with the clock, the position is that of the decoding. */
static double
get_position (const QdReplay *replay)
{
  return replay->status.is_seeking ? replay->anchor_position : replay->played_to;
}

void
qd_replay_set_speed (QdReplay *replay, double speed)
{
  QD_LOCK_SCOPE (&replay->lock);

  set_clock (replay, get_position (replay));
  replay->speed = speed;
}

void
qd_replay_set_view (QdReplay *replay, const QdPlots *plots, double span)
{
  QD_LOCK_SCOPE (&replay->lock);

  set_clock (replay, get_position (replay));
  replay->must_restart = replay->status.is_seeking = TRUE;
  replay->plots = *plots;
  replay->span = span;
}

static void
seek (QdReplay *replay, double position)
{
  const QdCheckpoint *checkpoint;

  set_clock (replay, position);
  checkpoint = find_checkpoint (replay);
  replay->must_restart |=
      replay->anchor_position < replay->played_to
      || (checkpoint != NULL
          && qd_pass_get_position (replay->pass, checkpoint->furthest) > replay->played_to);
  replay->status.is_seeking = TRUE;
}

void
qd_replay_seek (QdReplay *replay, double position)
{
  QD_LOCK_SCOPE (&replay->lock);

  seek (replay, position);
}

void
qd_replay_step (QdReplay *replay, gboolean forwards)
{
  QD_LOCK_SCOPE (&replay->lock);

  if (!replay->status.is_seeking)
    seek (replay, forwards ? MAX (replay->next_time, replay->played_to)
                  : replay->furthest_time < replay->played_to ? replay->furthest_time
                                                              : replay->time_before);
}

QdReplayStatus
qd_replay_get_status (QdReplay *replay)
{
  QD_LOCK_SCOPE (&replay->lock);

  replay->status.position = get_position (replay);
  replay->status.error = replay->error;
  return replay->status;
}

QdSnapshot *
qd_replay_take_snapshot (QdReplay *replay)
{
  QD_LOCK_SCOPE (&replay->lock);
  QdSnapshot *snapshot = g_new0 (QdSnapshot, 1);
  QdTraces *traces = snapshot->traces = qd_traces_copy (replay->traces);

  snapshot->status = replay->status;
  snapshot->status.position = traces->now = get_position (replay);
  snapshot->status.error = replay->error;
  traces->start = MAX (traces->now - replay->span, replay->pass->start);
  traces->end = traces->start + replay->span;
  snapshot->latest = qd_current_packets_list (replay->current);
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    {
      snapshot->apids[apid] = replay->apids[apid];
      snapshot->all_apids.packets += replay->apids[apid].packets;
      snapshot->all_apids.sequence_jumps += replay->apids[apid].sequence_jumps;
    }
  snapshot->values = g_array_new (FALSE, FALSE, sizeof (guint64));
  return snapshot;
}

void
qd_snapshot_free (QdSnapshot *snapshot)
{
  qd_traces_free (snapshot->traces);
  g_ptr_array_unref (snapshot->latest);
  g_array_unref (snapshot->values);
  g_free (snapshot);
}

void
qd_reading_clear (QdReading *reading)
{
  g_free (reading->value);
  g_free (reading->raw);
}

QdReading
qd_snapshot_read (QdSnapshot *snapshot, const QdSeries *series, QdRadix radix)
{
  const QdPass *pass = snapshot->traces->plots.pass;
  const QdStoredPacket *stored = NULL;
  const QdPacketField *field = NULL;
  QdPacket packet;

  for (guint i = snapshot->latest->len; field == NULL && i-- > 0;)
    {
      stored = snapshot->latest->pdata[i];
      if (stored->layout->apid == series->apid)
        field = qd_layout_find_field (stored->layout, series->parameter);
    }
  if (field == NULL)
    return (QdReading){ 0 };
  if (stored != snapshot->decoded)
    qd_packet_decode (stored->layout, stored->bytes, snapshot->values);
  snapshot->decoded = stored;

  packet = (QdPacket){ stored->layout, stored->bytes, (const guint64 *) snapshot->values->data, 1 };
  return (QdReading){
    qd_packet_describe_value (&packet, field),
    qd_packet_describe_raw (&packet, field,
                            radix != QD_RADIX_DECIMAL ? radix : series->parameter->type->radix),
    qd_packet_get_alarm_level (&packet, field),
    snapshot->status.position - qd_pass_get_position (pass, stored->moment),
  };
}

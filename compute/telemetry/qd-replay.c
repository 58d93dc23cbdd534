#include "qd-replay.h"

/* Steps this short let the link counts follow the position closely. */
#define STEPS_PER_PASS 1024
#define MIN_STEP_BYTES 1024
#define MAX_STEP_BYTES (512 << 10)

#define MAX_HISTORY_BYTES (256 << 20)
#define MAX_SPAN_PACKETS 100e3
#define TICK_US (8 * G_TIME_SPAN_MILLISECOND)
#define SHOWN_BINARY_BYTES 8

/* The plots leave this part of their width free ahead of the position. */
#define LEAD 0.02

/* A batch kept for later: an atomic reference-counted box. */
typedef struct
{
  QdBatch batch;
  double *times;
  guint n_played;
  gsize size;
} Clip;

typedef struct
{
  Clip *clip;
  guint index;
} Mark;

struct _QdReplay
{
  QdPass *pass;
  QdJob *job;
  GCancellable *cancellable;
  GThread *thread;

  /* The thread's own. */
  QdDecoder *decoder;
  GQueue upcoming;
  double last_time;

  GMutex lock; /* guards the rest */
  GCond changed;
  double anchor_position, anchor_ms, speed, span;
  double played_to;    /* every packet up to here has been played */
  double forgotten_to; /* packets up to here may have been dropped */
  gboolean must_restart, is_seeking;
  guint64 serial;
  GQueue history;
  gsize history_bytes;
  GArray *latest[QD_N_APIDS]; /* a Mark for each container, the newest last */
  guint64 apid_packets[QD_N_APIDS];
  QdLinkCounts counts;
  GError *error;
};

static void
clip_clear (gpointer data)
{
  Clip *clip = data;

  for (guint i = 0; i < clip->batch.n_blocks; i++)
    qd_layout_unref (clip->batch.layouts[i]);
  g_free (clip->batch.bytes);
  g_free (clip->batch.packets);
  g_free (clip->batch.blocks);
  g_free (clip->batch.layouts);
  g_free (clip->batch.values);
  g_free (clip->times);
}

static void
clip_unref (gpointer clip)
{
  g_atomic_rc_box_release_full (clip, clip_clear);
}

static gpointer
copy_array (Clip *clip, gconstpointer items, gsize count, gsize size)
{
  clip->size += count * size;
  return g_memdup2 (items, count * size);
}

static void
keep_batch (gpointer data, const QdBatch *batch)
{
  QdReplay *replay = data;
  Clip *clip = g_atomic_rc_box_new0 (Clip);

  clip->batch = *batch;
  clip->batch.bytes = copy_array (clip, batch->bytes, batch->n_bytes, 1);
  clip->batch.packets =
      copy_array (clip, batch->packets, batch->n_packets, sizeof (QdPacketRecord));
  clip->batch.blocks = copy_array (clip, batch->blocks, batch->n_blocks, sizeof (QdPacketBlock));
  clip->batch.layouts = copy_array (clip, batch->layouts, batch->n_blocks, sizeof (QdLayout *));
  clip->batch.values = copy_array (clip, batch->values, batch->n_values, sizeof (guint64));
  for (guint i = 0; i < batch->n_blocks; i++)
    g_atomic_rc_box_acquire (batch->layouts[i]);

  clip->times = g_new (double, batch->n_packets);
  for (guint i = 0; i < batch->n_packets; i++)
    clip->times[i] = replay->last_time =
        qd_pass_place_packet (replay->pass, batch, i, replay->last_time);
  g_queue_push_tail (&replay->upcoming, clip);
}

static double
read_clock (const QdReplay *replay)
{
  const double elapsed_s = replay->is_seeking ? 0 : (qd_now_ms () - replay->anchor_ms) / 1000;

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
mark_clear (gpointer data)
{
  clip_unref (((Mark *) data)->clip);
}

static void
play_packet (QdReplay *replay, Clip *clip, guint index)
{
  const QdLayout *layout = qd_batch_get_packet (&clip->batch, index).layout;
  GArray *marks = replay->latest[layout->apid];

  if (marks == NULL)
    {
      marks = replay->latest[layout->apid] = g_array_new (FALSE, FALSE, sizeof (Mark));
      g_array_set_clear_func (marks, mark_clear);
    }
  replay->apid_packets[layout->apid]++;
  replay->serial++;

  for (guint i = marks->len; i-- > 0;)
    {
      Mark *mark = &g_array_index (marks, Mark, i);

      if (qd_batch_get_packet (&mark->clip->batch, mark->index).layout->container
          != layout->container)
        continue;
      if (mark->clip == clip && i + 1 == marks->len)
        {
          mark->index = index;
          return;
        }
      g_array_remove_index (marks, i);
    }
  g_array_append_val (marks, ((Mark){ g_atomic_rc_box_acquire (clip), index }));
}

/* Keeps one clip from before the span, so that lines come in from the edge. */
static void
forget_old_clips (QdReplay *replay, double position)
{
  while (replay->history.length > 2)
    {
      const Clip *oldest = replay->history.head->data, *next = replay->history.head->next->data;

      if (next->times[next->batch.n_packets - 1] >= position - replay->span
          && replay->history_bytes <= MAX_HISTORY_BYTES)
        return;
      replay->forgotten_to = MAX (replay->forgotten_to, oldest->times[oldest->batch.n_packets - 1]);
      replay->history_bytes -= oldest->size;
      clip_unref (g_queue_pop_head (&replay->history));
    }
}

/* Plays the decoded packets that are due. Returns whether it ran out of them. */
static gboolean
play_until (QdReplay *replay, double position)
{
  for (Clip *clip; (clip = g_queue_peek_head (&replay->upcoming)) != NULL;
       clip_unref (g_queue_pop_head (&replay->upcoming)))
    {
      if (g_queue_peek_tail (&replay->history) != clip)
        {
          g_queue_push_tail (&replay->history, g_atomic_rc_box_acquire (clip));
          replay->history_bytes += clip->size;
          forget_old_clips (replay, position);
        }

      for (; clip->n_played < clip->batch.n_packets; clip->n_played++)
        {
          if (clip->times[clip->n_played] > position)
            return FALSE;
          replay->played_to = MAX (replay->played_to, clip->times[clip->n_played]);
          play_packet (replay, clip, clip->n_played);
        }
    }
  return TRUE;
}

static void
forget_everything (QdReplay *replay)
{
  g_queue_clear_full (&replay->upcoming, clip_unref);
  g_queue_clear_full (&replay->history, clip_unref);
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    g_clear_pointer (&replay->latest[apid], g_array_unref);
  memset (replay->apid_packets, 0, sizeof replay->apid_packets);
  replay->counts = (QdLinkCounts){ 0 };
  replay->history_bytes = 0;
  replay->played_to = replay->last_time = replay->pass->start;
  replay->forgotten_to = -INFINITY;
  replay->serial++;
}

/* Called with the lock, but works without it. */
static void
decode_more (QdReplay *replay, gboolean from_start)
{
  const QdCapture *capture = replay->pass->capture;
  const gsize step_bytes =
      CLAMP (g_bytes_get_size (capture->bytes) / STEPS_PER_PASS, MIN_STEP_BYTES, MAX_STEP_BYTES);
  GError *error = NULL;

  g_mutex_unlock (&replay->lock);
  if (from_start)
    {
      g_clear_pointer (&replay->decoder, qd_decoder_free);
      replay->decoder =
          qd_decoder_new (capture, step_bytes, keep_batch, replay, replay->job, &error);
    }
  if (replay->decoder != NULL)
    qd_decoder_step (replay->decoder, &error);
  g_mutex_lock (&replay->lock);

  replay->error = error;
  if (error == NULL)
    replay->counts = qd_downlink_get_counts (qd_decoder_get_downlink (replay->decoder));
}

static void
catch_up_or_wait (QdReplay *replay)
{
  const double position = read_clock (replay);

  if (play_until (replay, position)
      && qd_downlink_get_progress (qd_decoder_get_downlink (replay->decoder)) < 1)
    {
      decode_more (replay, FALSE);
      return;
    }

  replay->played_to = position;
  if (replay->is_seeking)
    {
      replay->is_seeking = FALSE;
      replay->serial++;
      set_clock (replay, position);
    }
  if (replay->speed > 0 && position < replay->pass->end)
    g_cond_wait_until (&replay->changed, &replay->lock, g_get_monotonic_time () + TICK_US);
  else
    g_cond_wait (&replay->changed, &replay->lock);
}

static gpointer
run_replay (gpointer data)
{
  QdReplay *replay = data;
  QD_LOCK_SCOPE (&replay->lock);

  while (replay->error == NULL && !g_cancellable_is_cancelled (replay->cancellable))
    if (replay->must_restart)
      {
        replay->must_restart = FALSE;
        forget_everything (replay);
        decode_more (replay, TRUE);
      }
    else
      catch_up_or_wait (replay);
  return NULL;
}

static void
replay_clear (gpointer data)
{
  QdReplay *replay = data;

  forget_everything (replay);
  g_clear_pointer (&replay->decoder, qd_decoder_free);
  g_clear_error (&replay->error);
  qd_job_unref (replay->job);
  g_object_unref (replay->cancellable);
  qd_pass_unref (replay->pass);
  g_mutex_clear (&replay->lock);
  g_cond_clear (&replay->changed);
}

QdReplay *
qd_replay_new (QdPass *pass, const QdTarget *target, double position, double span)
{
  QdReplay *replay = g_new0 (QdReplay, 1);

  replay->pass = g_atomic_rc_box_acquire (pass);
  replay->cancellable = g_cancellable_new ();
  replay->job = qd_job_new (target, NULL, replay->cancellable);
  replay->span = span;
  replay->must_restart = replay->is_seeking = TRUE;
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
  replay_clear (replay);
  g_free (replay);
}

/* Where decoding cannot keep up with the clock, the position is that of the decoding. */
static double
get_position (const QdReplay *replay)
{
  return replay->is_seeking ? replay->anchor_position : replay->played_to;
}

void
qd_replay_set_speed (QdReplay *replay, double speed)
{
  QD_LOCK_SCOPE (&replay->lock);

  set_clock (replay, get_position (replay));
  replay->speed = speed;
}

void
qd_replay_set_span (QdReplay *replay, double span)
{
  QD_LOCK_SCOPE (&replay->lock);
  const double position = get_position (replay);

  if (span > replay->span && position - span < replay->forgotten_to)
    {
      set_clock (replay, position);
      replay->must_restart = replay->is_seeking = TRUE;
    }
  replay->span = span;
  replay->serial++;
}

void
qd_replay_seek (QdReplay *replay, double position)
{
  QD_LOCK_SCOPE (&replay->lock);

  set_clock (replay, position);
  replay->must_restart |= replay->anchor_position < replay->played_to;
  replay->is_seeking = TRUE;
}

QdReplayStatus
qd_replay_get_status (QdReplay *replay)
{
  QD_LOCK_SCOPE (&replay->lock);

  return (QdReplayStatus){ get_position (replay), replay->speed,  replay->is_seeking,
                           replay->serial,        replay->counts, replay->error };
}

QdStripChart *
qd_replay_make_chart (QdReplay *replay, const GPtrArray *series)
{
  QD_LOCK_SCOPE (&replay->lock);
  const double position = get_position (replay),
               start = MAX (position - replay->span, replay->pass->start);
  QdStripChart *chart =
      qd_strip_chart_new (replay->pass, series, start, start + (1 + LEAD) * replay->span);

  chart->now = position;
  for (const GList *link = replay->history.head; link != NULL; link = link->next)
    {
      const Clip *clip = link->data;

      for (guint i = 0; i < clip->n_played; i++)
        {
          const QdPacket packet = qd_batch_get_packet (&clip->batch, i);

          qd_strip_chart_add_packet (chart, &packet, clip->times[i]);
        }
    }
  return chart;
}

static char *
describe_field (const QdPacket *packet, const QdField *field, QdAlarmLevel *alarm)
{
  const QdParameterType *type = field->parameter->type;
  g_autoptr (GString) text = g_string_new (NULL);

  if (type->kind == QD_KIND_NUMBER)
    *alarm = qd_parameter_type_check_limits (type, qd_packet_get_number (packet, field->column));

  if (type->kind != QD_KIND_NUMBER
      || qd_column_get_encoding (qd_layout_get_op (packet->layout, field->column))
             != QD_ENCODING_IEEE_754)
    qd_packet_append_value (packet, field, SHOWN_BINARY_BYTES, text);
  else if (isnan (qd_packet_get_number (packet, field->column)))
    return g_strdup (_ ("invalid"));
  else
    g_string_append (text, qd_label_number (qd_packet_get_number (packet, field->column), 6).text);
  return g_strjoin (" ", text->str, type->unit, NULL);
}

char *
qd_replay_read (QdReplay *replay, const QdSeries *series, QdAlarmLevel *alarm)
{
  QD_LOCK_SCOPE (&replay->lock);
  const GArray *marks = replay->latest[series->apid];

  *alarm = QD_ALARM_NONE;
  for (guint i = marks != NULL ? marks->len : 0; i-- > 0;)
    {
      const Mark *mark = &g_array_index (marks, Mark, i);
      const QdPacket packet = qd_batch_get_packet (&mark->clip->batch, mark->index);
      const QdField *field = qd_layout_find_field (packet.layout, series->parameter);

      if (field != NULL)
        return describe_field (&packet, field, alarm);
    }
  return NULL;
}

guint64
qd_replay_count_packets (QdReplay *replay, guint apid)
{
  QD_LOCK_SCOPE (&replay->lock);

  return replay->apid_packets[apid];
}

double
qd_replay_get_max_span (const QdPass *pass)
{
  const double bytes = pass->counts.packet_bytes + (double) pass->n_values * sizeof (guint64);

  return (pass->end - pass->start)
         / MAX (MAX (pass->counts.packets / MAX_SPAN_PACKETS, 2 * bytes / MAX_HISTORY_BYTES), 1);
}

double
qd_replay_suggest_span (const QdPass *pass)
{
  return MIN (0.4 * (pass->end - pass->start), qd_replay_get_max_span (pass));
}

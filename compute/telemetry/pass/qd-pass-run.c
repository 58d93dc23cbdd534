/* The job's lanes reduce each batch to statistics. Here those are added up in order, so that
 * nothing depends on the threads. */

#include "qd-pass-run.h"

#include "qd-link-detect.h"
#include "qd-memory-cap.h"
#include "qd-memory-guard.h"
#include "qd-pass-private.h"
#include "qd-reducer.h"
#include "qd-series-table.h"
#include "qd-stray-times.h"

#define MIN_CHECKPOINT_SPACING (64 << 10)
#define MAX_CHECKPOINT_BYTES (96 << 20)
/* Checkpoints only make seeking faster, so they leave this much memory to the decoding. */
#define ROOM_BESIDE_CHECKPOINTS (64 << 20)

/* The state of one decoding of the capture. */
typedef struct
{
  QdPass *pass;
  const QdPassOptions *options;
  QdJob *job;
  QdDecoder *decoder;
  QdReducer *reducer;
  QdCaptureProfile *profile; /* NULL once the rules for packets are known */
  gboolean only_profiles;    /* it has given up the rest, and so has to be made again */
  QdSeriesTable *series;
  GSList *in_streak[QD_N_APIDS]; /* the series whose last value may be in alarm */
  QdCurrentPackets *current;
  QdLayoutWarnings warnings;
  QdStrayTimes strays;
  QdEventLog log;
  QdClocks clocks;
  guint64 checkpoint_spacing, checkpoint_offset; /* in the file */
  gsize checkpoint_bytes;
  gsize granted; /* by the memory guard, for the events */
} Builder;

static gboolean
add_use (Builder *builder, const QdPacketBatch *batch, guint index, GError **error)
{
  const QdLayoutUse *use = &batch->uses[index];
  const QdLayout *layout = use->layout;
  const gsize length = qd_packet_get_length (qd_packet_batch_get_bytes (batch, use->last_packet));

  if (qd_capture_has_dictionary (builder->pass->capture)
      && !qd_series_table_knows (builder->series, layout))
    qd_layout_warnings_add (&builder->warnings, layout);
  if (!qd_series_table_add_use (builder->series, batch, index, error)
      || !qd_memory_guard_charge (length, error))
    return FALSE;
  builder->pass->n_values += (guint64) layout->fields->len * use->n_packets;
  builder->pass->n_decoded[layout->apid] += layout->fields->len > 0 ? use->n_packets : 0;
  qd_clocks_add_packets (&builder->clocks, layout, use->n_packets);
  qd_current_packets_add (
      builder->current,
      qd_stored_packet_new (batch, use->last_packet,
                            qd_event_log_get_moment (&builder->log, batch, use->last_packet)));
  return TRUE;
}

typedef struct
{
  QdEventLog *log;
  const QdPacketBatch *batch;
  const QdSeriesAlarms *alarms;
  QdTrackedSeries **series; /* for each of those */
} AlarmVisit;

static void
add_alarm (gpointer data,
           QdSeriesAlarms *alarms,
           guint packet,
           const QdPacketField *field,
           QdAlarmLevel level)
{
  const AlarmVisit *visit = data;

  qd_event_log_add_alarm (visit->log, visit->batch, packet, field, level,
                          &visit->series[alarms - visit->alarms]->alarm);
}

/* Those of the layout's series that had no alarms in the batch kept within their limits. */
static void
end_streaks (Builder *builder, const QdLayout *layout, guint64 end_of_batch)
{
  for (GSList **link = &builder->in_streak[layout->apid]; *link != NULL;)
    {
      QdTrackedSeries *tracked = (*link)->data;
      const QdPacketField *field = tracked->end_of_alarms != end_of_batch
                                       ? qd_layout_find_field (layout, tracked->series.parameter)
                                       : NULL;

      if (field == NULL || field->alarm == NULL)
        link = &(*link)->next;
      else
        {
          qd_alarm_state_reset (&tracked->alarm);
          tracked->is_in_streak = FALSE;
          *link = g_slist_delete_link (*link, *link);
        }
    }
}

/* Other threads wrote all this last, so it is fetched together before it is used. */
static QdTrackedSeries **
fetch_alarms (const Builder *builder, const QdPacketBatch *batch, const GArray *all)
{
  QdTrackedSeries **series = g_new (QdTrackedSeries *, all->len), **of_layout = NULL;
  const QdSeriesAlarms *alarms = (const QdSeriesAlarms *) all->data;

  for (gsize byte = 0; byte < all->len * sizeof *alarms; byte += QD_CACHE_LINE_BYTES)
    __builtin_prefetch (all->data + byte, TRUE);
  for (guint i = 0; i < all->len; i++)
    {
      if (i == 0 || alarms[i].use != alarms[i - 1].use)
        of_layout = qd_series_table_get (builder->series, batch->uses[alarms[i].use].layout);
      series[i] = of_layout[alarms[i].field];
      __builtin_prefetch (series[i]->series.alarms, TRUE);
      __builtin_prefetch (&series[i]->alarm, TRUE);
      __builtin_prefetch (&series[i]->end_of_alarms, TRUE);
    }
  return series;
}

static gboolean
add_alarms (Builder *builder, QdPacketBatch *batch, GError **error)
{
  const GArray *all = ((const QdBatchStats *) batch->result)->alarms;
  const guint64 end = batch->first_index + batch->n_packets;
  g_autofree QdTrackedSeries **series = fetch_alarms (builder, batch, all);
  AlarmVisit visit = { &builder->log, batch, (const QdSeriesAlarms *) all->data, series };
  gboolean needs_values = FALSE;

  for (guint i = 0; i < all->len; i++)
    {
      QdSeriesAlarms *alarms = &g_array_index (all, QdSeriesAlarms, i);
      GSList **in_streak = &builder->in_streak[batch->uses[alarms->use].layout->apid];
      QdTrackedSeries *tracked = series[i];

      alarms->is_wanted = !alarms->is_regular
                          || !qd_event_log_add_alarm_summary (&builder->log, &alarms->summary,
                                                              alarms->n_excused, &tracked->alarm);
      needs_values |= alarms->is_wanted;
      tracked->end_of_alarms = end;
      if (!tracked->is_in_streak)
        *in_streak = g_slist_prepend (*in_streak, tracked);
      tracked->is_in_streak = TRUE;
    }
  for (guint i = 0; i < batch->n_uses; i++)
    end_streaks (builder, batch->uses[i].layout, end);
  return !needs_values
         || qd_reducer_visit_alarms (builder->reducer, batch, add_alarm, &visit, error);
}

static gboolean
add_batch (Builder *builder, QdPacketBatch *batch, GError **error)
{
  for (guint i = 0; i < batch->n_uses; i++)
    if (!add_use (builder, batch, i, error))
      return FALSE;
  if (!qd_memory_guard_grow (&builder->granted, builder->log.events->len * sizeof (QdEvent), error)
      || !add_alarms (builder, batch, error))
    return FALSE;
  qd_event_log_end_batch (&builder->log, batch);
  qd_stray_times_add (&builder->strays, batch);
  qd_time_stats_add (&builder->clocks.times, &builder->clocks.frame_times, batch);
  return TRUE;
}

static gboolean
add_batches (Builder *builder, GError **error)
{
  guint n_batches;
  QdPacketBatch *batches = qd_decoder_peek_batches (builder->decoder, &n_batches);

  for (gsize first = 0, n; first < n_batches; first += n)
    {
      if ((n = qd_reducer_run (builder->reducer, batches + first, n_batches - first, error)) == 0)
        return FALSE;
      for (QdPacketBatch *batch = batches + first; batch < batches + first + n; batch++)
        if (batch->n_packets > 0 && !add_batch (builder, batch, error))
          return FALSE;
      if (!qd_series_table_flush (builder->series, builder->job, error))
        return FALSE;
    }
  return TRUE;
}

static void
checkpoint_free (gpointer data)
{
  QdCheckpoint *checkpoint = data;

  qd_decoder_state_free (checkpoint->decoder);
  g_ptr_array_unref (checkpoint->latest);
  g_free (checkpoint);
}

static gboolean
is_complete (const Builder *builder)
{
  return qd_decoder_get_progress (builder->decoder) == 1;
}

/* When the checkpoints take too much memory, every other one goes. */
static void
add_checkpoint (Builder *builder)
{
  GPtrArray *checkpoints = builder->pass->checkpoints;
  const guint64 offset = qd_decoder_get_link_state (builder->decoder)->step_start;
  const QdMoment last = builder->log.before, furthest = { last.index, builder->clocks.times.latest,
                                                          builder->clocks.frame_times.latest };
  QdCheckpoint *checkpoint;
  gsize size;

  if (offset - builder->checkpoint_offset < builder->checkpoint_spacing || is_complete (builder))
    return;
  size = qd_decoder_measure_state (builder->decoder);
  if (!qd_memory_guard_check (size + ROOM_BESIDE_CHECKPOINTS, NULL))
    return;
  checkpoint = g_new (QdCheckpoint, 1);
  *checkpoint = (QdCheckpoint){ qd_decoder_save (builder->decoder),
                                qd_current_packets_list (builder->current), last, furthest, size };
  for (guint i = 0; i < checkpoint->latest->len; i++)
    checkpoint->size +=
        sizeof (QdStoredPacket)
        + qd_packet_get_length (((QdStoredPacket *) checkpoint->latest->pdata[i])->bytes);
  g_ptr_array_add (checkpoints, checkpoint);
  builder->checkpoint_offset = offset;
  builder->checkpoint_bytes += checkpoint->size;
  if (builder->checkpoint_bytes <= MAX_CHECKPOINT_BYTES)
    return;
  for (guint i = 0; i < checkpoints->len; i++)
    {
      builder->checkpoint_bytes -= ((QdCheckpoint *) checkpoints->pdata[i])->size;
      g_ptr_array_remove_index (checkpoints, i);
    }
  builder->checkpoint_spacing *= 2;
}

static gboolean
add_step (Builder *builder, GError **error)
{
  const QdDownlinkStep *step = qd_decoder_step (builder->decoder);

  if (step == NULL)
    return qd_decoder_check (builder->decoder, error);
  if (builder->profile != NULL
      && !qd_capture_profile_add_step (builder->profile, builder->job, error))
    return FALSE;
  builder->only_profiles |=
      builder->profile != NULL && qd_capture_profile_needs_sequencer (builder->profile);
  if (builder->only_profiles)
    return TRUE;
  qd_event_log_add_faults (&builder->log, step->faults);
  if (!add_batches (builder, error))
    return FALSE;
  add_checkpoint (builder);
  return TRUE;
}

static void
builder_clear (Builder *builder)
{
  g_clear_pointer (&builder->decoder, qd_decoder_free);
  g_clear_pointer (&builder->profile, qd_capture_profile_free);
  g_clear_pointer (&builder->reducer, qd_reducer_free);
  g_clear_pointer (&builder->series, qd_series_table_free);
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    g_clear_slist (&builder->in_streak[apid], NULL);
  g_clear_pointer (&builder->current, g_hash_table_unref);
  g_clear_pointer (&builder->warnings.messages, g_ptr_array_unref);
  g_clear_pointer (&builder->warnings.conflict, g_free);
  g_clear_pointer (&builder->warnings.given, g_hash_table_unref);
  g_clear_pointer (&builder->log.faults, g_array_unref);
  g_clear_pointer (&builder->log.events, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Builder, builder_clear)

/* Starts afresh, and decodes the capture under the rules as they are now. */
static gboolean
decode (Builder *builder, gboolean makes_profile, GError **error)
{
  QdPass *pass = builder->pass;
  const QdPassOptions *options = builder->options;
  QdJob *job = builder->job;

  builder_clear (builder);
  g_ptr_array_set_size (pass->series, 0);
  g_ptr_array_set_size (pass->checkpoints, 0);
  pass->n_values = 0;
  memset (pass->n_decoded, 0, sizeof pass->n_decoded);
  *builder = (Builder){
    pass,
    options,
    job,
    qd_decoder_new (&pass->rules, MAX (options->step_bytes, 0),
                    (QdBatchVisitor){ .free_result = qd_batch_stats_free }, job),
    .series = qd_series_table_new (pass->series),
    .current = qd_current_packets_new (),
    .warnings = { g_ptr_array_new_with_free_func (g_free), NULL, g_hash_table_new (NULL, NULL) },
    .log = { &pass->capture->link, g_array_new (FALSE, FALSE, sizeof (QdEvent)),
             g_array_new (FALSE, FALSE, sizeof (QdEvent)), .before = QD_MOMENT_START },
    .checkpoint_spacing = MIN_CHECKPOINT_SPACING,
  };
  builder->reducer = qd_reducer_new (pass->capture->dictionary, builder->decoder, job);
  if (options->step_bytes <= 0 && !qd_memory_is_capped ())
    qd_decoder_allow_long_steps (builder->decoder);
  if (makes_profile)
    {
      builder->profile = g_new0 (QdCaptureProfile, 1);
      builder->profile->decoder = builder->decoder;
      builder->profile->capture = pass->capture;
      builder->profile->options = options->packets;
    }
  while (!is_complete (builder)
         && !qd_job_cut_short (job, qd_decoder_get_progress (builder->decoder)))
    if (!add_step (builder, error))
      return FALSE;
  return qd_decoder_check (builder->decoder, error);
}

static const QdReassembler *
get_reassembler (const Builder *builder)
{
  return &qd_decoder_get_link_state (builder->decoder)->reassembler;
}

/* Settles the rules for channels, for packets and for times. Each needs a decoding under those
 * before it, so a change means decoding again. A pass that is cut short serves only for its timing,
 * and changes no rule. */
static gboolean
settle_rules (Builder *builder, GError **error)
{
  QdDecodeRules *rules = &builder->pass->rules;
  const QdChannelSettings before = rules->link.channels;

  if (is_complete (builder)
      && !qd_link_detect_channels (&rules->link, get_reassembler (builder), builder->job, error))
    return FALSE;
  if (memcmp (&before, &rules->link.channels, sizeof before) != 0 && !decode (builder, TRUE, error))
    return FALSE;

  if (is_complete (builder) && !qd_decode_rules_infer (rules, builder->profile, error))
    return FALSE;
  if ((rules->needs_sequencer || rules->link.sorted_channels != 0
       || (builder->only_profiles && is_complete (builder)))
      && !decode (builder, FALSE, error))
    return FALSE;

  if (is_complete (builder))
    qd_stray_times_finish (&builder->strays, rules);
  return rules->n_strays == 0 || decode (builder, FALSE, error);
}

static gboolean
finish (Builder *builder, GError **error)
{
  QdPass *pass = builder->pass;

  pass->counts = qd_decoder_get_counts (builder->decoder);
  memcpy (pass->apids, qd_decoder_get_apids (builder->decoder), sizeof pass->apids);
  g_ptr_array_sort (pass->series, qd_series_compare_places);
  pass->events = qd_event_log_finish (&builder->log);
  pass->n_unlogged_events = builder->log.n_unlogged;
  qd_pass_choose_time_base (pass, &builder->clocks, builder->options->time_axis, builder->job);
  return qd_pass_conclude (pass, &builder->warnings, get_reassembler (builder), builder->job,
                           error);
}

QdPass *
qd_pass_run (QdCapture *capture, const QdPassOptions *options, QdJob *job, GError **error)
{
  g_autoptr (QdPass) pass = g_atomic_rc_box_new0 (QdPass);
  g_auto (Builder) builder = { pass, options, job };

  pass->capture = g_atomic_rc_box_acquire (capture);
  pass->rules.capture = capture;
  pass->rules.notes = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  pass->rules.parts = qd_parameter_parts_new ();
  pass->rules.link =
      (QdLinkRules){ capture->input, &capture->link, qd_link_get_channels (&capture->link),
                     .keeps_duplicates = options->packets.keeps_duplicates };
  pass->series = g_ptr_array_new_with_free_func (g_free);
  pass->checkpoints = g_ptr_array_new_with_free_func (checkpoint_free);
  if (!decode (&builder, TRUE, error) || !settle_rules (&builder, error)
      || !finish (&builder, error))
    return NULL;
  return g_steal_pointer (&pass);
}

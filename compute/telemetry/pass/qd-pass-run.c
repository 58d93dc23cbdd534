/* One pass over a whole capture. Threads digest the batches; here the digests are added up in
 * order, so that nothing depends on the threads. */

#include "qd-capture-profile.h"
#include "qd-event-log.h"
#include "qd-memory-guard.h"
#include "qd-pass-private.h"
#include "qd-stray-times.h"

#define MAX_REMEMBERED_LAYOUTS 4096
#define MIN_CHECKPOINT_SPACING (64 << 10)
#define MAX_CHECKPOINT_BYTES (96 << 20)
/* Bookmarks only make seeking faster, so they leave this much memory to the decoding. */
#define ROOM_BESIDE_CHECKPOINTS (64 << 20)
#define TABLE_BYTES_PER_SERIES 48

/* A series, with what only the survey needs. */
typedef struct
{
  QdSeries series;
  QdAlarmState alarm;
  guint64 end_of_runs; /* the packet after the last batch that had runs for it */
} Tracked;

typedef struct
{
  QdPass *pass;
  QdJob *job;
  GHashTable *series;           /* a set, by APID and parameter */
  GHashTable *series_by_layout; /* to an array with one for each field */
  QdRemarks *remarks;
  QdCaptureProfile *profile; /* NULL once the rules are known */
  QdStrayTimes *strays;
  QdEventLog log;
  QdLatest latest;

  QdClocks clocks;

  guint64 checkpoint_spacing;
  gsize checkpoint_bytes;

  gsize granted; /* headroom for the tables of series, and the events */
  gboolean lacks_memory;
} Survey;

static void
merge_integers (QdStatistics *statistics, gsize n, QdInteger min, QdInteger max, QdInteger sum)
{
  statistics->integer_min = statistics->n_integers > 0 ? MIN (statistics->integer_min, min) : min;
  statistics->integer_max = statistics->n_integers > 0 ? MAX (statistics->integer_max, max) : max;
  statistics->integer_sum += sum;
  statistics->n_integers += n;
}

static void
merge_reals (QdStatistics *statistics, const QdRealSummary *reals)
{
  statistics->real_min =
      statistics->n_reals > 0 ? MIN (statistics->real_min, reals->min) : reals->min;
  statistics->real_max =
      statistics->n_reals > 0 ? MAX (statistics->real_max, reals->max) : reals->max;
  statistics->real_sum += reals->sum;
  statistics->n_reals += reals->count;
}

static void
add_summary (QdStatistics *statistics, const QdColumnOp *op, const QdSummary *summary, gsize n)
{
  const QdIntegerSummary *integers = &summary->integers;
  const QdInteger shift = qd_column_get_shift (op);

  if (qd_column_get_encoding (op) == QD_ENCODING_IEEE_754)
    merge_reals (statistics, &summary->reals);
  else
    merge_integers (statistics, n, integers->min + shift, integers->max + shift,
                    integers->high_sum * ((QdInteger) 1 << 32) + integers->low_sum
                        + shift * (QdInteger) n);
}

static void
add_field (QdSeries *series,
           const QdLayout *layout,
           const QdPacketField *field,
           const QdColumnStats *columns,
           gsize n)
{
  series->count += n;
  if (!qd_parameter_type_is_numeric (field->parameter->type))
    return;
  add_summary (&series->values, qd_layout_get_op (layout, field->column),
               &columns[field->column].summary, n);
  if (series->is_calibrated)
    add_summary (&series->raw, qd_layout_get_op (layout, field->raw_column),
                 &columns[field->raw_column].summary, n);
  series->n_decreases += columns[field->column].n_decreases;
}

static guint
series_hash (gconstpointer key)
{
  const QdSeries *series = key;

  return g_direct_hash (series->parameter) * 31 + series->apid;
}

static gboolean
series_equal (gconstpointer a, gconstpointer b)
{
  const QdSeries *series = a, *other = b;

  return series->apid == other->apid && series->parameter == other->parameter;
}

static QdSeries *
get_series (Survey *survey, guint apid, const QdPacketField *field)
{
  const QdParameterType *type = field->parameter->type;
  const QdSeries wanted = {
    apid, field->parameter, survey->pass->series->len,
    .is_calibrated =
        !field->is_derived && (type->curve.kind != QD_CURVE_NONE || type->n_contexts > 0),
    .is_header = field->is_time || field->bit_offset < 8 * QD_PACKET_HEADER_BYTES
  };
  QdSeries *series = g_hash_table_lookup (survey->series, &wanted);

  if (series == NULL)
    {
      series = g_memdup2 (&(Tracked){ wanted }, sizeof (Tracked));
      g_hash_table_add (survey->series, series);
      g_ptr_array_add (survey->pass->series, series);
    }
  return series;
}

static QdSeries **
get_layout_series (Survey *survey, QdLayout *layout)
{
  QdSeries **series = g_hash_table_lookup (survey->series_by_layout, layout);

  if (series != NULL)
    return series;
  if (qd_capture_has_dictionary (survey->pass->capture))
    qd_remarks_add_layout (survey->remarks, layout);

  series = g_new (QdSeries *, layout->fields->len + 1);
  for (guint i = 0; i < layout->fields->len; i++)
    series[i] =
        get_series (survey, layout->apid, &g_array_index (layout->fields, QdPacketField, i));
  g_hash_table_insert (survey->series_by_layout, g_atomic_rc_box_acquire (layout), series);
  return series;
}

static void
add_use (Survey *survey, const QdPacketBatch *batch, guint index)
{
  const QdLayoutUse *use = &batch->uses[index];
  const QdLayout *layout = use->layout;
  QdSeries **series = get_layout_series (survey, use->layout);

  for (guint i = 0; i < layout->fields->len; i++)
    {
      if (series[i]->count == 0)
        series[i]->first_packet = batch->first_index + batch->tallies[use->tally].first_packet;
      add_field (series[i], layout, &g_array_index (layout->fields, QdPacketField, i),
                 qd_batch_stats_get_columns (batch->result, index), use->n_packets);
    }
  survey->pass->n_values += (guint64) layout->fields->len * use->n_packets;
  qd_clocks_add_packets (&survey->clocks, layout, use->n_packets);
  qd_latest_add (
      &survey->latest,
      qd_stored_packet_new (batch, use->last_packet,
                            qd_event_log_get_moment (&survey->log, batch, use->last_packet)));
}

static void
add_alarms (Survey *survey, const QdPacketBatch *batch)
{
  const GArray *runs = ((const QdBatchStats *) batch->result)->alarm_runs;
  const guint64 end = batch->first_index + batch->n_packets;

  for (guint i = 0; i < runs->len; i++)
    {
      const QdAlarmRun *run = &g_array_index (runs, QdAlarmRun, i);
      Tracked *tracked =
          (Tracked *) get_layout_series (survey, batch->uses[run->use].layout)[run->field];

      qd_event_log_add_alarm_run (&survey->log, batch, run, &tracked->alarm);
      tracked->end_of_runs = end;
    }
  /* The others kept within their limits all through the batch. */
  for (const QdLayoutUse *use = batch->uses; use < batch->uses + batch->n_uses; use++)
    {
      Tracked **tracked = (Tracked **) get_layout_series (survey, use->layout);

      for (guint i = 0; i < use->layout->fields->len; i++)
        if (g_array_index (use->layout->fields, QdPacketField, i).alarm != NULL
            && tracked[i]->end_of_runs != end)
          qd_alarm_state_reset (&tracked[i]->alarm);
    }
}

/* Each field can be a new series. A packet of the use is kept. */
static gboolean
has_room_for (Survey *survey, const QdPacketBatch *batch, const QdLayoutUse *use)
{
  const gsize n_new =
      g_hash_table_contains (survey->series_by_layout, use->layout) ? 0 : use->layout->fields->len;
  const gsize length =
      qd_packet_get_length (qd_packet_batch_get_packet (batch, use->last_packet).bytes);

  return qd_memory_guard_charge (n_new * (sizeof (Tracked) + TABLE_BYTES_PER_SERIES) + length)
         && qd_memory_guard_grow (&survey->granted,
                                  (survey->pass->series->len + n_new) * TABLE_BYTES_PER_SERIES
                                      + survey->log.events->len * sizeof (QdEvent));
}

static void
survey_batch (gpointer data, const QdPacketBatch *batch)
{
  Survey *survey = data;

  if (g_hash_table_size (survey->series_by_layout) >= MAX_REMEMBERED_LAYOUTS)
    g_hash_table_remove_all (survey->series_by_layout);
  for (guint i = 0; i < batch->n_uses && !survey->lacks_memory; i++)
    if (has_room_for (survey, batch, &batch->uses[i]))
      add_use (survey, batch, i);
    else
      survey->lacks_memory = TRUE;
  if (survey->lacks_memory)
    return;
  add_alarms (survey, batch);
  qd_event_log_end_batch (&survey->log, batch);
  qd_stray_times_add (survey->strays, batch);
  qd_time_stats_add (&survey->clocks.times, &survey->clocks.frame_times, batch);
}

static void
checkpoint_free (gpointer data)
{
  QdCheckpoint *checkpoint = data;

  qd_decoder_state_free (checkpoint->decoder);
  g_ptr_array_unref (checkpoint->latest);
  g_free (checkpoint);
}

static gsize
measure_bookmark (const QdCheckpoint *checkpoint)
{
  gsize size = qd_decoder_state_get_size (checkpoint->decoder);

  for (guint i = 0; i < checkpoint->latest->len; i++)
    size += sizeof (QdStoredPacket)
            + qd_packet_get_length (((const QdStoredPacket *) checkpoint->latest->pdata[i])->bytes);
  return size;
}

/* When the checkpoints take too much memory, every other one goes. */
static void
add_checkpoint (Survey *survey, const QdDecoder *decoder)
{
  GPtrArray *checkpoints = survey->pass->checkpoints;
  const guint64 offset = qd_downlink_get_state (qd_decoder_get_downlink (decoder))->step_start;
  const guint64 last_offset =
      checkpoints->len > 0
          ? ((QdCheckpoint *) checkpoints->pdata[checkpoints->len - 1])->file_offset
          : 0;
  QdCheckpoint *checkpoint;

  if (offset - last_offset < survey->checkpoint_spacing || qd_decoder_is_finished (decoder)
      || !qd_memory_guard_check (qd_decoder_measure_state (decoder) + ROOM_BESIDE_CHECKPOINTS))
    return;
  checkpoint = g_new (QdCheckpoint, 1);
  *checkpoint = (QdCheckpoint){ qd_decoder_save (decoder),
                                qd_latest_list (&survey->latest),
                                survey->log.before,
                                { survey->log.before.index, survey->clocks.times.latest,
                                  survey->clocks.frame_times.latest },
                                offset };
  g_ptr_array_add (checkpoints, checkpoint);
  survey->checkpoint_bytes += measure_bookmark (checkpoint);
  if (survey->checkpoint_bytes <= MAX_CHECKPOINT_BYTES)
    return;
  for (guint i = 0; i < checkpoints->len; i++)
    {
      survey->checkpoint_bytes -= measure_bookmark (checkpoints->pdata[i]);
      g_ptr_array_remove_index (checkpoints, i);
    }
  survey->checkpoint_spacing *= 2;
}

static void
collect_results (Survey *survey, const QdDecoder *decoder)
{
  QdPass *pass = survey->pass;

  pass->counts = qd_decoder_get_counts (decoder);
  memcpy (pass->channels,
          qd_downlink_get_state (qd_decoder_get_downlink (decoder))->reassembler.counts,
          sizeof pass->channels);
  memcpy (pass->apids, qd_decoder_get_apids (decoder), sizeof pass->apids);
  for (guint i = 0; i < pass->series->len; i++)
    {
      Tracked *tracked = pass->series->pdata[i];

      memcpy (tracked->series.alarms, tracked->alarm.counts, sizeof tracked->series.alarms);
    }
  g_ptr_array_sort (pass->series, qd_series_compare_places);
  pass->events = qd_event_log_finish (&survey->log);
  pass->n_unlogged_events = survey->log.n_unlogged;
}

static gboolean
survey_capture (Survey *survey, QdDecoder *decoder, GError **error)
{
  while (!qd_decoder_is_finished (decoder)
         && !qd_job_cut_short (survey->job,
                               qd_downlink_get_progress (qd_decoder_get_downlink (decoder))))
    {
      const QdDownlinkStep *step = qd_decoder_step (decoder, error);

      if (step == NULL
          || (survey->profile != NULL
              && !qd_capture_profile_add_step (survey->profile, decoder, survey->job, error)))
        return FALSE;
      qd_event_log_add_faults (&survey->log, step->events);
      if (!qd_decoder_take_batches (decoder, survey_batch, survey, error))
        return FALSE;
      if (survey->lacks_memory)
        return qd_memory_guard_fail (error);
      add_checkpoint (survey, decoder);
    }
  return TRUE;
}

/* The rules are settled in this order, because each stage needs a pass under those before it. */
typedef enum
{
  STAGE_CHANNELS,
  STAGE_PACKETS,
  STAGE_TIMES,
  STAGE_SETTLED
} Stage;

/* Goes on from @stage until a rule changes, and then sets @must_repeat. */
static gboolean
settle_rules (Survey *survey,
              const QdReassembler *reassembler,
              Stage *stage,
              gboolean *must_repeat,
              GError **error)
{
  QdPass *pass = survey->pass;
  QdDecodeRules *rules = &pass->rules;
  const QdChannelSettings before = rules->channels;

  for (*must_repeat = FALSE; *stage < STAGE_SETTLED && !*must_repeat; (*stage)++)
    if (*stage == STAGE_CHANNELS)
      {
        if (!qd_rules_try_channels (rules, pass->capture, reassembler, survey->job, error))
          return FALSE;
        *must_repeat = rules->channels.with_ocf != before.with_ocf
                       || rules->channels.with_packets != before.with_packets;
      }
    else if (*stage == STAGE_PACKETS)
      {
        if (!qd_decode_rules_infer (survey->profile, reassembler, rules, pass->notes, error))
          return FALSE;
        *must_repeat = rules->needs_sequencer || rules->sorted_channels != 0;
      }
    else
      {
        qd_stray_times_finish (survey->strays, rules);
        *must_repeat = rules->n_strays > 0;
      }
  return TRUE;
}

static gboolean
run_once (QdPass *pass,
          gsize step_bytes,
          Stage *stage,
          gboolean *must_repeat,
          QdJob *job,
          GError **error)
{
  g_autoptr (GHashTable) series = g_hash_table_new (series_hash, series_equal);
  g_autoptr (GHashTable) series_by_layout =
      g_hash_table_new_full (NULL, NULL, (GDestroyNotify) qd_layout_unref, g_free);
  g_autoptr (GArray) faults = g_array_new (FALSE, FALSE, sizeof (QdEvent));
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (QdEvent));
  g_autoptr (QdRemarks) remarks = qd_remarks_new ();
  g_autoptr (QdCaptureProfile) profile =
      *stage <= STAGE_PACKETS ? qd_capture_profile_new (pass->capture) : NULL;
  g_autofree QdStrayTimes *strays = g_new0 (QdStrayTimes, 1);
  g_autoptr (QdDecoder) decoder = qd_decoder_new (
      pass->capture, &pass->rules, step_bytes,
      &(QdBatchVisitor){ qd_batch_stats_compute, NULL, qd_batch_stats_free }, job, error);
  Survey survey = { pass,
                    job,
                    series,
                    series_by_layout,
                    remarks,
                    profile,
                    strays,
                    .log = { &pass->capture->link, faults, events, .before = QD_MOMENT_START },
                    .checkpoint_spacing = MIN_CHECKPOINT_SPACING };
  const QdReassembler *reassembler;
  gboolean done;

  if (decoder == NULL)
    return FALSE;
  g_ptr_array_set_size (pass->series, 0);
  g_ptr_array_set_size (pass->checkpoints, 0);
  pass->n_values = 0;
  done = survey_capture (&survey, decoder, error);
  qd_latest_clear (&survey.latest);
  reassembler = &qd_downlink_get_state (qd_decoder_get_downlink (decoder))->reassembler;

  /* A pass that is cut short serves only for its timing. */
  *stage = qd_decoder_is_finished (decoder) ? *stage : STAGE_SETTLED;
  if (!done || !settle_rules (&survey, reassembler, stage, must_repeat, error))
    return FALSE;
  if (*must_repeat)
    return TRUE;
  collect_results (&survey, decoder);
  qd_pass_choose_time_base (pass, &survey.clocks, job);
  return qd_pass_conclude (pass, remarks, reassembler, job, error);
}

QdPass *
qd_pass_run (QdCapture *capture, gsize step_bytes, QdJob *job, GError **error)
{
  g_autoptr (QdPass) pass = g_atomic_rc_box_new0 (QdPass);
  Stage stage = STAGE_CHANNELS;

  pass->capture = g_atomic_rc_box_acquire (capture);
  pass->rules.channels = qd_link_get_channels (&capture->link);
  pass->notes = g_ptr_array_new_with_free_func (g_free);
  pass->series = g_ptr_array_new_with_free_func (g_free);
  pass->checkpoints = g_ptr_array_new_with_free_func (checkpoint_free);
  for (gboolean must_repeat = TRUE; must_repeat;)
    if (!run_once (pass, step_bytes, &stage, &must_repeat, job, error))
      return NULL;
  return g_steal_pointer (&pass);
}

static void
pass_clear (gpointer data)
{
  QdPass *pass = data;

  g_ptr_array_unref (pass->notes);
  g_ptr_array_unref (pass->series);
  g_ptr_array_unref (pass->checkpoints);
  g_clear_pointer (&pass->events, g_array_unref);
  qd_capture_unref (pass->capture);
}

void
qd_pass_unref (QdPass *pass)
{
  g_atomic_rc_box_release_full (pass, pass_clear);
}

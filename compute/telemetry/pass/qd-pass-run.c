/* Threads compute the statistics of each batch. Here those are added up in order, so that nothing
 * depends on the threads. */

#include "qd-pass-run.h"

#include "qd-event-log.h"
#include "qd-link-detect.h"
#include "qd-memory-guard.h"
#include "qd-pass-private.h"
#include "qd-stray-times.h"

#define MAX_REMEMBERED_LAYOUTS 4096
#define MIN_CHECKPOINT_SPACING (64 << 10)
#define MAX_CHECKPOINT_BYTES (96 << 20)
/* Checkpoints only make seeking faster, so they leave this much memory to the decoding. */
#define ROOM_BESIDE_CHECKPOINTS (64 << 20)
#define TABLE_BYTES_PER_SERIES 48

/* A series, with what only the builder needs. */
typedef struct
{
  QdSeries series;
  QdAlarmState alarm;
  guint64 end_of_runs; /* the packet after the last batch that had runs for it */
} TrackedSeries;

/* The state of one decoding of the capture. */
typedef struct
{
  QdPass *pass;
  const QdPassOptions *options;
  QdJob *job;
  QdDecoder *decoder;
  QdCaptureProfile *profile;    /* NULL once the rules for packets are known */
  GHashTable *series;           /* a set, by APID and parameter */
  GHashTable *series_by_layout; /* to an array with one for each field */
  QdCurrentPackets *current;
  QdLayoutWarnings warnings;
  QdStrayTimes strays;
  QdEventLog log;
  QdClocks clocks;
  guint64 checkpoint_spacing, checkpoint_offset; /* in the file */
  gsize checkpoint_bytes;
  gsize granted; /* by the memory guard, for the tables of series and the events */
} Builder;

static void
add_summary (QdStatistics *total, const QdColumnOp *op, const QdSummary *summary, gsize n)
{
  const QdIntegerSummary *integers = &summary->integers;
  const QdRealSummary *reals = &summary->reals;
  const QdInteger shift = qd_column_get_shift (op), min = integers->min + shift,
                  max = integers->max + shift;

  if (qd_column_get_encoding (op) == QD_ENCODING_IEEE_754)
    {
      total->real_min = total->n_reals > 0 ? MIN (total->real_min, reals->min) : reals->min;
      total->real_max = total->n_reals > 0 ? MAX (total->real_max, reals->max) : reals->max;
      total->real_sum += reals->sum;
      total->n_reals += reals->count;
      return;
    }
  total->integer_min = total->n_integers > 0 ? MIN (total->integer_min, min) : min;
  total->integer_max = total->n_integers > 0 ? MAX (total->integer_max, max) : max;
  total->integer_sum += integers->high_sum * ((QdInteger) 1 << 32) + integers->low_sum + shift * n;
  total->n_integers += n;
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
get_series (Builder *builder, guint apid, const QdPacketField *field)
{
  const QdParameterType *type = field->parameter->type;
  const QdSeries wanted = {
    apid, field->parameter, builder->pass->series->len,
    .is_calibrated =
        !field->is_derived && (type->curve.kind != QD_CURVE_NONE || type->n_contexts > 0),
    .is_header = field->is_time || field->bit_offset < 8 * QD_PACKET_HEADER_BYTES
  };
  QdSeries *series = g_hash_table_lookup (builder->series, &wanted);

  if (series == NULL)
    {
      series = g_memdup2 (&(TrackedSeries){ wanted }, sizeof (TrackedSeries));
      ((TrackedSeries *) series)->alarm.counts = series->alarms;
      g_hash_table_add (builder->series, series);
      g_ptr_array_add (builder->pass->series, series);
    }
  series->max_samples = MAX (series->max_samples, field->sample + 1);
  series->max_bits = MAX (series->max_bits, field->bits);
  series->is_ever_derived |= field->is_derived;
  return series;
}

static QdSeries **
get_layout_series (Builder *builder, QdLayout *layout)
{
  QdSeries **series = g_hash_table_lookup (builder->series_by_layout, layout);

  if (series != NULL)
    return series;
  if (qd_capture_has_dictionary (builder->pass->capture))
    qd_layout_warnings_add (&builder->warnings, layout);

  series = g_new (QdSeries *, layout->fields->len + 1);
  for (guint i = 0; i < layout->fields->len; i++)
    series[i] = get_series (builder, layout->apid, qd_layout_get_field (layout, i));
  g_hash_table_insert (builder->series_by_layout, g_atomic_rc_box_acquire (layout), series);
  return series;
}

static void
add_use (Builder *builder, const QdPacketBatch *batch, guint index)
{
  const QdLayoutUse *use = &batch->uses[index];
  const QdLayout *layout = use->layout;
  QdSeries **series = get_layout_series (builder, use->layout);

  for (guint i = 0; i < layout->fields->len; i++)
    {
      if (series[i]->count == 0)
        series[i]->first_packet = batch->first_index + batch->tallies[use->tally].first_packet;
      add_field (series[i], layout, qd_layout_get_field (layout, i),
                 qd_batch_stats_get_columns (batch, index), use->n_packets);
    }
  builder->pass->n_values += (guint64) layout->fields->len * use->n_packets;
  builder->pass->n_decoded[layout->apid] += layout->fields->len > 0 ? use->n_packets : 0;
  qd_clocks_add_packets (&builder->clocks, layout, use->n_packets);
  qd_current_packets_add (
      builder->current,
      qd_stored_packet_new (batch, use->last_packet,
                            qd_event_log_get_moment (&builder->log, batch, use->last_packet)));
}

static void
add_alarms (Builder *builder, const QdPacketBatch *batch)
{
  const GArray *runs = ((const QdBatchStats *) batch->result)->alarm_runs;
  const guint64 end = batch->first_index + batch->n_packets;

  for (guint i = 0; i < runs->len; i++)
    {
      const QdAlarmRun *run = &g_array_index (runs, QdAlarmRun, i);
      TrackedSeries *tracked =
          (TrackedSeries *) get_layout_series (builder, batch->uses[run->use].layout)[run->field];

      qd_event_log_add_alarm_run (&builder->log, batch, run, &tracked->alarm);
      tracked->end_of_runs = end;
    }
  /* The others kept within their limits all through the batch. */
  for (const QdLayoutUse *use = batch->uses; use < batch->uses + batch->n_uses; use++)
    {
      TrackedSeries **tracked = (TrackedSeries **) get_layout_series (builder, use->layout);

      for (guint i = 0; i < use->layout->fields->len; i++)
        if (qd_layout_get_field (use->layout, i)->alarm != NULL && tracked[i]->end_of_runs != end)
          qd_alarm_state_reset (&tracked[i]->alarm);
    }
}

/* Each field of a layout may be a new series, and its last packet is stored. */
static gboolean
has_room_for (Builder *builder, const QdPacketBatch *batch, const QdLayoutUse *use, GError **error)
{
  const gsize n_new =
      g_hash_table_contains (builder->series_by_layout, use->layout) ? 0 : use->layout->fields->len;
  const gsize length = qd_packet_get_length (qd_packet_batch_get_bytes (batch, use->last_packet));

  return qd_memory_guard_charge (n_new * (sizeof (TrackedSeries) + TABLE_BYTES_PER_SERIES) + length,
                                 error)
         && qd_memory_guard_grow (&builder->granted,
                                  (builder->pass->series->len + n_new) * TABLE_BYTES_PER_SERIES
                                      + builder->log.events->len * sizeof (QdEvent),
                                  error);
}

static gboolean
add_batch (Builder *builder, const QdPacketBatch *batch, GError **error)
{
  if (g_hash_table_size (builder->series_by_layout) >= MAX_REMEMBERED_LAYOUTS)
    g_hash_table_remove_all (builder->series_by_layout);
  for (guint i = 0; i < batch->n_uses; i++)
    if (has_room_for (builder, batch, &batch->uses[i], error))
      add_use (builder, batch, i);
    else
      return FALSE;
  add_alarms (builder, batch);
  qd_event_log_end_batch (&builder->log, batch);
  qd_stray_times_add (&builder->strays, batch);
  qd_time_stats_add (&builder->clocks.times, &builder->clocks.frame_times, batch);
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
  qd_event_log_add_faults (&builder->log, step->faults);
  for (const QdPacketBatch *batch; (batch = qd_decoder_next_batch (builder->decoder)) != NULL;)
    if (!add_batch (builder, batch, error))
      return FALSE;
  add_checkpoint (builder);
  return qd_decoder_check (builder->decoder, error);
}

static void
builder_clear (Builder *builder)
{
  g_clear_pointer (&builder->decoder, qd_decoder_free);
  g_clear_pointer (&builder->profile, qd_capture_profile_free);
  g_clear_pointer (&builder->series, g_hash_table_unref);
  g_clear_pointer (&builder->series_by_layout, g_hash_table_unref);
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
                    (QdBatchVisitor){ qd_batch_stats_compute, NULL, qd_batch_stats_free }, job),
    .series = g_hash_table_new (series_hash, series_equal),
    .series_by_layout =
        g_hash_table_new_full (NULL, NULL, (GDestroyNotify) qd_layout_unref, g_free),
    .current = qd_current_packets_new (),
    .warnings = { g_ptr_array_new_with_free_func (g_free), NULL, g_hash_table_new (NULL, NULL) },
    .log = { &pass->capture->link, g_array_new (FALSE, FALSE, sizeof (QdEvent)),
             g_array_new (FALSE, FALSE, sizeof (QdEvent)), .before = QD_MOMENT_START },
    .checkpoint_spacing = MIN_CHECKPOINT_SPACING,
  };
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
  if ((rules->needs_sequencer || rules->link.sorted_channels != 0)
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

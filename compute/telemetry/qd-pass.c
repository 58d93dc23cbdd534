/* One pass over a whole capture. Threads digest the batches; here the digests are added up in
 * order, so that nothing depends on the threads. */

#include "qd-pass.h"

#include "qd-log.h"
#include "qd-params.h"

#define MAX_REMEMBERED_LAYOUTS 4096
#define MIN_BOOKMARK_SPACING (64 << 10)
#define MAX_BOOKMARK_BYTES (96 << 20)

typedef enum
{
  REMARK_UNDEFINED = 1 << 0,
  REMARK_UNUSABLE = 1 << 1,
  REMARK_LONGER = 1 << 2,
  REMARK_SHORTER = 1 << 3,
  REMARK_ABSENT = 1 << 4
} Remark;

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
  guint8 remarks[QD_N_APIDS];
  QdLog log;
  QdLatest latest;

  QdTimeSurvey times, frame_times;
  guint64 n_decoded, n_calendar;

  guint64 bookmark_spacing;
  gsize bookmark_bytes;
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
           const QdField *field,
           const QdColumnDigest *columns,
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
  series->n_falls += columns[field->column].n_falls;
}

static gboolean
is_first (Survey *survey, guint apid, Remark remark)
{
  const gboolean first = !(survey->remarks[apid] & remark);

  survey->remarks[apid] |= remark;
  return first;
}

static void
remark_on_layout (Survey *survey, const QdLayout *layout)
{
  const guint apid = layout->apid;
  QdJob *job = survey->job;

  if (layout->absent != NULL && is_first (survey, apid, REMARK_ABSENT))
    qd_job_warn (
        job,
        _ ("APID %u: a condition or a size depends on %s, which does not come earlier in the packet. The condition counts as false, and the size as unknown."),
        apid, layout->absent->name);

  if (layout->container == NULL)
    {
      if (is_first (survey, apid, REMARK_UNDEFINED))
        qd_job_warn (job, _ ("APID %u has packets that the dictionary does not define."), apid);
    }
  else if (layout->problem != NULL)
    {
      if (is_first (survey, apid, REMARK_UNUSABLE))
        qd_job_warn (job, _ ("APID %u has packets that cannot be decoded. %s"), apid,
                     layout->problem);
    }
  else if (layout->spare_bits >= 8 && is_first (survey, apid, REMARK_LONGER))
    qd_job_warn (job, _ ("APID %u has packets longer than their definition, %s."), apid,
                 layout->container->name);
  else if (layout->spare_bits < 0 && is_first (survey, apid, REMARK_SHORTER))
    qd_job_warn (
        job,
        _ ("APID %u has packets shorter than their definition, %s. The fields that they lack have no values."),
        apid, layout->container->name);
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
get_series (Survey *survey, guint apid, const QdField *field)
{
  const QdParameterType *type = field->parameter->type;
  const QdSeries wanted = { apid, field->parameter, survey->pass->series->len,
                            .is_calibrated =
                                type->curve.kind != QD_CURVE_NONE || type->n_contexts > 0,
                            .is_bookkeeping =
                                field->is_time || field->bit_offset < 8 * QD_PACKET_HEADER_BYTES };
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
    remark_on_layout (survey, layout);

  series = g_new (QdSeries *, layout->fields->len + 1);
  for (guint i = 0; i < layout->fields->len; i++)
    series[i] = get_series (survey, layout->apid, &g_array_index (layout->fields, QdField, i));
  g_hash_table_insert (survey->series_by_layout, g_atomic_rc_box_acquire (layout), series);
  return series;
}

static void
add_use (Survey *survey, const QdBatch *batch, guint index)
{
  const QdLayoutUse *use = &batch->uses[index];
  const QdLayout *layout = use->layout;
  QdSeries **series = get_layout_series (survey, use->layout);

  for (guint i = 0; i < layout->fields->len; i++)
    {
      if (series[i]->count == 0)
        series[i]->first_packet = batch->first_index + batch->tallies[use->tally].first_packet;
      add_field (series[i], layout, &g_array_index (layout->fields, QdField, i),
                 qd_digest_get_columns (batch->digest, index), use->n_packets);
    }
  survey->pass->n_values += (guint64) layout->fields->len * use->n_packets;
  survey->n_decoded += layout->fields->len > 0 ? use->n_packets : 0;
  survey->n_calendar += layout->has_calendar_time ? use->n_packets : 0;
  qd_latest_add (&survey->latest,
                 qd_kept_packet_new (batch, use->last_packet,
                                     qd_log_get_moment (&survey->log, batch, use->last_packet)));
}

static void
add_alarms (Survey *survey, const QdBatch *batch)
{
  const GArray *runs = ((const QdDigest *) batch->digest)->alarm_runs;
  const guint64 end = batch->first_index + batch->n_packets;

  for (guint i = 0; i < runs->len; i++)
    {
      const QdAlarmRun *run = &g_array_index (runs, QdAlarmRun, i);
      Tracked *tracked =
          (Tracked *) get_layout_series (survey, batch->uses[run->use].layout)[run->field];

      qd_log_add_alarm_run (&survey->log, batch, run, &tracked->alarm);
      tracked->end_of_runs = end;
    }
  /* The others kept within their limits all through the batch. */
  for (const QdLayoutUse *use = batch->uses; use < batch->uses + batch->n_uses; use++)
    {
      Tracked **tracked = (Tracked **) get_layout_series (survey, use->layout);

      for (guint i = 0; i < use->layout->fields->len; i++)
        if (g_array_index (use->layout->fields, QdField, i).alarm != NULL
            && tracked[i]->end_of_runs != end)
          qd_alarm_state_calm (&tracked[i]->alarm);
    }
}

static void
survey_batch (gpointer data, const QdBatch *batch)
{
  Survey *survey = data;
  const QdDigest *digest = batch->digest;

  if (g_hash_table_size (survey->series_by_layout) >= MAX_REMEMBERED_LAYOUTS)
    g_hash_table_remove_all (survey->series_by_layout);
  for (guint i = 0; i < batch->n_uses; i++)
    add_use (survey, batch, i);
  add_alarms (survey, batch);
  qd_log_end_batch (&survey->log, batch);
  qd_time_survey_merge (&survey->times, &digest->times);
  qd_time_survey_merge (&survey->frame_times, &digest->frame_times);
}

static void
bookmark_free (gpointer data)
{
  QdBookmark *bookmark = data;

  qd_decoder_state_free (bookmark->decoder);
  g_ptr_array_unref (bookmark->latest);
  g_free (bookmark);
}

static gsize
measure_bookmark (const QdBookmark *bookmark)
{
  gsize size = qd_decoder_state_get_size (bookmark->decoder);

  for (guint i = 0; i < bookmark->latest->len; i++)
    size += sizeof (QdKeptPacket)
            + qd_packet_get_length (((const QdKeptPacket *) bookmark->latest->pdata[i])->bytes);
  return size;
}

/* When the bookmarks take too much memory, every other one goes. */
static void
add_bookmark (Survey *survey, const QdDecoder *decoder)
{
  GPtrArray *bookmarks = survey->pass->bookmarks;
  const guint64 offset = qd_downlink_get_state (qd_decoder_get_downlink (decoder))->step_start;
  const guint64 last_offset =
      bookmarks->len > 0 ? ((QdBookmark *) bookmarks->pdata[bookmarks->len - 1])->file_offset : 0;
  QdBookmark *bookmark;

  if (offset - last_offset < survey->bookmark_spacing || qd_decoder_is_finished (decoder))
    return;
  bookmark = g_new (QdBookmark, 1);
  *bookmark =
      (QdBookmark){ qd_decoder_save (decoder),
                    qd_latest_list (&survey->latest),
                    survey->log.before,
                    { survey->log.before.index, survey->times.latest, survey->frame_times.latest },
                    offset };
  g_ptr_array_add (bookmarks, bookmark);
  survey->bookmark_bytes += measure_bookmark (bookmark);
  if (survey->bookmark_bytes <= MAX_BOOKMARK_BYTES)
    return;
  for (guint i = 0; i < bookmarks->len; i++)
    {
      survey->bookmark_bytes -= measure_bookmark (bookmarks->pdata[i]);
      g_ptr_array_remove_index (bookmarks, i);
    }
  survey->bookmark_spacing *= 2;
}

static gboolean
has_span (const QdTimeSurvey *times)
{
  return times->latest > times->earliest && isfinite (times->latest - times->earliest);
}

/* Why the times of @n_packets would make a poor axis, or NULL. */
static const char *
find_flaw (const QdTimeSurvey *times, guint64 n_packets)
{
  if (!has_span (times))
    return _ ("does not advance");
  if (times->count < 0.9 * n_packets)
    return _ ("is missing from many packets");
  if (times->n_lagging > 0.02 * times->count)
    return _ ("is out of order");
  return times->longest_step > 0.5 * (times->latest - times->earliest)
             ? _ ("jumps over most of the pass")
             : NULL;
}

static QdTimeAxis
choose_axis (const Survey *survey)
{
  QdPass *pass = survey->pass;
  const int wanted = pass->capture->time_axis;
  const char *flaw = find_flaw (&survey->times, survey->n_decoded);

  if (wanted == QD_TIME_AXIS_INDEX
      || (wanted != QD_PARAM_UNSET
          && has_span (wanted == QD_TIME_AXIS_FRAMES ? &survey->frame_times : &survey->times)))
    return wanted;
  if (wanted != QD_PARAM_UNSET)
    qd_job_warn (survey->job,
                 _ ("The time that was chosen for the axis is missing, or does not advance."));
  if (flaw == NULL)
    return QD_TIME_AXIS_PACKETS;
  pass->time_flaw = survey->times.count > 0 ? flaw : NULL;
  return find_flaw (&survey->frame_times, pass->counts.packets) == NULL ? QD_TIME_AXIS_FRAMES
                                                                        : QD_TIME_AXIS_INDEX;
}

static void
choose_time_base (const Survey *survey)
{
  QdPass *pass = survey->pass;
  const QdTimeAxis axis = choose_axis (survey);
  const gboolean of_frames =
      axis == QD_TIME_AXIS_FRAMES || (axis == QD_TIME_AXIS_INDEX && survey->times.count == 0);
  const QdTimeSurvey *times = of_frames ? &survey->frame_times : &survey->times;
  const gboolean is_calendar = of_frames ? pass->capture->link.frame_time == QD_FRAME_TIME_CDS
                                         : survey->n_calendar == times->count;

  pass->uses_frame_time = of_frames;
  if (times->count > 0)
    pass->clock = is_calendar ? QD_TIME_CALENDAR : QD_TIME_SECONDS;
  pass->end = MAX (pass->counts.packets, 2) - 1;
  if (axis != QD_TIME_AXIS_INDEX)
    {
      pass->time_base = pass->clock;
      pass->start = times->earliest;
      pass->end = times->latest;
    }
}

static gboolean
conclude (Survey *survey, const QdDecoder *decoder, GError **error)
{
  const QdDownlink *downlink = qd_decoder_get_downlink (decoder);
  QdPass *pass = survey->pass;

  pass->counts = qd_decoder_get_counts (decoder);
  if (pass->counts.frames_read + pass->counts.packets + pass->counts.idle_packets == 0)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("%s holds no whole frame or packet. Check the link settings."),
                    pass->capture->name);
  memcpy (pass->channels, qd_downlink_get_state (downlink)->reassembler.counts,
          sizeof pass->channels);
  memcpy (pass->apids, qd_decoder_get_apids (decoder), sizeof pass->apids);
  for (guint i = 0; i < pass->series->len; i++)
    {
      Tracked *tracked = pass->series->pdata[i];

      memcpy (tracked->series.alarms, tracked->alarm.counts, sizeof tracked->series.alarms);
    }
  g_ptr_array_sort (pass->series, qd_series_compare_places);
  pass->events = qd_log_finish (&survey->log);
  pass->n_unlogged_events = survey->log.n_unlogged;
  choose_time_base (survey);
  qd_downlink_report (downlink);
  return TRUE;
}

static gboolean
survey_capture (Survey *survey, gsize step_bytes, GError **error)
{
  g_autoptr (QdDecoder) decoder =
      qd_decoder_new (survey->pass->capture, step_bytes,
                      &(QdInspector){ qd_digest_batch, NULL, qd_digest_free }, survey->job, error);

  if (decoder == NULL)
    return FALSE;
  while (!qd_decoder_is_finished (decoder)
         && !qd_job_cut_short (survey->job,
                               qd_downlink_get_progress (qd_decoder_get_downlink (decoder))))
    {
      const QdDownlinkStep *step = qd_decoder_step (decoder, error);

      if (step == NULL)
        return FALSE;
      qd_log_add_faults (&survey->log, step->events);
      if (!qd_decoder_take_batches (decoder, survey_batch, survey, error))
        return FALSE;
      add_bookmark (survey, decoder);
    }
  return conclude (survey, decoder, error);
}

QdPass *
qd_pass_run (QdCapture *capture, gsize step_bytes, QdJob *job, GError **error)
{
  g_autoptr (QdPass) pass = g_atomic_rc_box_new0 (QdPass);
  g_autoptr (GHashTable) series = g_hash_table_new (series_hash, series_equal);
  g_autoptr (GHashTable) series_by_layout =
      g_hash_table_new_full (NULL, NULL, (GDestroyNotify) qd_layout_unref, g_free);
  g_autoptr (GArray) faults = g_array_new (FALSE, FALSE, sizeof (QdEvent));
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (QdEvent));
  Survey survey = { pass,
                    job,
                    series,
                    series_by_layout,
                    .log = { &capture->link, faults, events, .before = QD_MOMENT_START },
                    .bookmark_spacing = MIN_BOOKMARK_SPACING };
  gboolean done;

  pass->capture = g_atomic_rc_box_acquire (capture);
  pass->series = g_ptr_array_new_with_free_func (g_free);
  pass->bookmarks = g_ptr_array_new_with_free_func (bookmark_free);
  done = survey_capture (&survey, step_bytes, error);
  qd_latest_clear (&survey.latest);
  if (done && pass->series->len == 0 && pass->counts.packets > 0
      && qd_capture_has_dictionary (capture))
    qd_job_warn (job, _ ("The dictionary gives no values for this capture."));
  return done ? g_steal_pointer (&pass) : NULL;
}

static void
pass_clear (gpointer data)
{
  QdPass *pass = data;

  g_ptr_array_unref (pass->series);
  g_ptr_array_unref (pass->bookmarks);
  g_clear_pointer (&pass->events, g_array_unref);
  qd_capture_unref (pass->capture);
}

void
qd_pass_unref (QdPass *pass)
{
  g_atomic_rc_box_release_full (pass, pass_clear);
}

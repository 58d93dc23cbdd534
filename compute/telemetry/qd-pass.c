#include "qd-pass.h"

#include "qd-telemetry-dsp.h"

/* Enough of a series' first values to tell a counter from a measurement. */
#define WATCHED_VALUES 1024

/* A packet this far behind the latest time is out of order, as in a recorder's playback. */
#define MAX_LAG_SECONDS 60

#define MAX_REMEMBERED_LAYOUTS 4096
#define MIN_PARALLEL_VALUES 50000

typedef enum
{
  REMARK_UNDEFINED = 1 << 0,
  REMARK_UNUSABLE = 1 << 1,
  REMARK_LONGER = 1 << 2,
  REMARK_SHORTER = 1 << 3,
  REMARK_ABSENT = 1 << 4
} Remark;

typedef struct
{
  guint64 n_decoded, n_timed, n_calendar, n_lagging;
  double earliest, latest, longest_step;
} TimeSurvey;

typedef union
{
  QdIntegerSummary integers;
  QdRealSummary reals;
} Summary;

typedef struct
{
  QdPass *pass;
  QdJob *job;
  GHashTable *series;           /* a set, by APID and parameter */
  GHashTable *series_by_layout; /* to an array with one for each field */
  guint8 remarks[QD_N_APIDS];
  TimeSurvey times;

  const QdBatch *batch;
  GArray *summaries;       /* of each column of each block */
  GArray *first_summaries; /* guint, for each block */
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

/* Unsigned values are shifted down into the signed range to be summarized. */
static QdInteger
get_shift (guint encoding)
{
  return encoding == QD_ENCODING_UNSIGNED ? (QdInteger) 1 << 63 : 0;
}

static Summary *
get_summaries (const Survey *survey, guint block)
{
  return &g_array_index (survey->summaries, Summary,
                         g_array_index (survey->first_summaries, guint, block));
}

static void
summarize_block (const Survey *survey, const QdTelemetryDsp *dsp, guint index)
{
  const QdPacketBlock *block = &survey->batch->blocks[index];
  Summary *summaries = get_summaries (survey, index);

  for (gsize i = 0; i < block->n_ops; i++)
    {
      const guint encoding =
          qd_column_get_encoding (qd_layout_get_op (survey->batch->layouts[index], i));
      const guint64 *column = survey->batch->values + block->first_value + i * block->n_packets;

      if (encoding == QD_ENCODING_IEEE_754)
        summaries[i].reals = dsp->summarize_reals (column, block->n_packets);
      else
        summaries[i].integers =
            dsp->summarize_integers (column, block->n_packets, get_shift (encoding));
    }
}

/* The blocks are summarized side by side but added up in order, so that sums do not depend on the
 * threads. */
static void
summarize_batch (Survey *survey, const QdBatch *batch)
{
  const QdTelemetryDsp *dsp = qd_telemetry_dsp (qd_job_get_cpu_level (survey->job));
  const int threads = batch->n_values >= MIN_PARALLEL_VALUES ? qd_job_get_threads (survey->job) : 1;
  guint n_columns = 0;

  survey->batch = batch;
  g_array_set_size (survey->first_summaries, batch->n_blocks);
  for (guint i = 0; i < batch->n_blocks; i++)
    {
      g_array_index (survey->first_summaries, guint, i) = n_columns;
      n_columns += batch->blocks[i].n_ops;
    }
  g_array_set_size (survey->summaries, n_columns + 1);

#pragma omp parallel for schedule(dynamic, 4) num_threads(threads) if (threads > 1)
  for (guint i = 0; i < batch->n_blocks; i++)
    summarize_block (survey, dsp, i);
}

static void
add_summary (QdStatistics *statistics, const QdColumnOp *op, const Summary *summary, gsize n)
{
  const guint encoding = qd_column_get_encoding (op);
  const QdIntegerSummary *integers = &summary->integers;
  const QdInteger shift = get_shift (encoding);

  if (encoding == QD_ENCODING_IEEE_754)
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
           const Summary *summaries,
           const guint64 *values,
           gsize n)
{
  const QdParameterType *type = field->parameter->type;
  const QdColumnOp *op = qd_layout_get_op (layout, field->column);
  const guint encoding = qd_column_get_encoding (op);
  const guint64 *column = values + field->column * n;

  add_summary (&series->values, op, &summaries[field->column], n);
  if (series->is_calibrated)
    add_summary (&series->raw, qd_layout_get_op (layout, field->raw_column),
                 &summaries[field->raw_column], n);

  for (gsize i = 0; i < n && type->has_limits; i++)
    series
        ->alarms[qd_parameter_type_check_limits (type, qd_value_to_double (column[i], encoding))]++;
  for (gsize i = 1; i < n && series->count < WATCHED_VALUES; i++)
    series->n_falls +=
        qd_value_to_double (column[i], encoding) < qd_value_to_double (column[i - 1], encoding);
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
      series = g_memdup2 (&wanted, sizeof wanted);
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
  if (g_hash_table_size (survey->series_by_layout) == MAX_REMEMBERED_LAYOUTS)
    g_hash_table_remove_all (survey->series_by_layout);
  if (qd_capture_has_dictionary (survey->pass->capture))
    remark_on_layout (survey, layout);

  series = g_new (QdSeries *, layout->fields->len + 1);
  for (guint i = 0; i < layout->fields->len; i++)
    series[i] = get_series (survey, layout->apid, &g_array_index (layout->fields, QdField, i));
  g_hash_table_insert (survey->series_by_layout, g_atomic_rc_box_acquire (layout), series);
  return series;
}

static void
survey_time (TimeSurvey *times, const QdPacket *packet)
{
  const double time = qd_packet_get_time (packet);

  times->n_decoded += packet->layout->fields->len > 0;
  if (isnan (time))
    return;

  if (times->n_timed++ == 0)
    times->earliest = times->latest = time;
  times->n_calendar += packet->layout->has_calendar_time;
  times->n_lagging += time < times->latest - MAX_LAG_SECONDS;
  times->longest_step =
      MAX (times->longest_step, MAX (time - times->latest, times->earliest - time));
  times->earliest = MIN (times->earliest, time);
  times->latest = MAX (times->latest, time);
}

static void
survey_batch (gpointer data, const QdBatch *batch)
{
  Survey *survey = data;

  summarize_batch (survey, batch);

  for (guint i = 0; i < batch->n_blocks; i++)
    {
      const QdPacketBlock *block = &batch->blocks[i];
      QdLayout *layout = batch->layouts[i];
      QdSeries **series = get_layout_series (survey, layout);

      for (guint j = 0; j < layout->fields->len; j++)
        {
          const QdField *field = &g_array_index (layout->fields, QdField, j);

          if (qd_parameter_type_is_numeric (field->parameter->type))
            add_field (series[j], layout, field, get_summaries (survey, i),
                       batch->values + block->first_value, block->n_packets);
          series[j]->count += block->n_packets;
        }
      survey->pass->n_values += (guint64) layout->fields->len * block->n_packets;
    }

  for (guint i = 0; i < batch->n_packets; i++)
    {
      const QdPacket packet = qd_batch_get_packet (batch, i);

      survey_time (&survey->times, &packet);
    }
}

/* Spacecraft time makes a good axis only if nearly all packets have it, in order, and no one jump
 * takes up most of it. */
static void
choose_time_base (QdPass *pass, const TimeSurvey *times)
{
  const double span = times->latest - times->earliest;

  if (span > 0 && times->n_timed >= 0.9 * times->n_decoded
      && times->n_lagging <= 0.02 * times->n_timed && times->longest_step <= 0.5 * span)
    {
      pass->time_base = times->n_calendar == times->n_timed ? QD_TIME_CALENDAR : QD_TIME_SECONDS;
      pass->start = times->earliest;
      pass->end = times->latest;
    }
  else
    pass->end = MAX (pass->counts.packets, 2) - 1;
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  const QdSeries *series = *(QdSeries *const *) a, *other = *(QdSeries *const *) b;

  return series->apid != other->apid ? (int) series->apid - (int) other->apid
                                     : (int) series->order - (int) other->order;
}

static gboolean
conclude (Survey *survey, const QdDownlink *downlink, GError **error)
{
  QdPass *pass = survey->pass;

  pass->counts = qd_downlink_get_counts (downlink);
  if (pass->counts.frames_read + pass->counts.packets + pass->counts.idle_packets == 0)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("%s holds no whole frame or packet. Check the link settings."),
                    pass->capture->name);

  memcpy (pass->channels, qd_downlink_get_channels (downlink), sizeof pass->channels);
  memcpy (pass->apids, qd_downlink_get_apids (downlink), sizeof pass->apids);
  g_ptr_array_sort (pass->series, compare_places);
  choose_time_base (pass, &survey->times);
  qd_downlink_report (downlink);
  return TRUE;
}

QdPass *
qd_pass_run (QdCapture *capture, gsize step_bytes, QdJob *job, GError **error)
{
  g_autoptr (QdPass) pass = g_atomic_rc_box_new0 (QdPass);
  g_autoptr (GHashTable) series = g_hash_table_new (series_hash, series_equal);
  g_autoptr (GHashTable) series_by_layout =
      g_hash_table_new_full (NULL, NULL, (GDestroyNotify) qd_layout_unref, g_free);
  g_autoptr (GArray) summaries = g_array_new (FALSE, FALSE, sizeof (Summary));
  g_autoptr (GArray) first_summaries = g_array_new (FALSE, FALSE, sizeof (guint));
  Survey survey = {
    pass, job, series, series_by_layout, .summaries = summaries, .first_summaries = first_summaries
  };
  g_autoptr (QdDecoder) decoder =
      qd_decoder_new (capture, step_bytes, survey_batch, &survey, job, error);

  pass->capture = g_atomic_rc_box_acquire (capture);
  pass->series = g_ptr_array_new_with_free_func (g_free);
  if (decoder == NULL || !qd_decoder_finish (decoder, error)
      || !conclude (&survey, qd_decoder_get_downlink (decoder), error))
    return NULL;
  return g_steal_pointer (&pass);
}

static void
pass_clear (gpointer data)
{
  QdPass *pass = data;

  g_ptr_array_unref (pass->series);
  qd_capture_unref (pass->capture);
}

void
qd_pass_unref (QdPass *pass)
{
  g_atomic_rc_box_release_full (pass, pass_clear);
}

double
qd_statistics_get_min (const QdStatistics *statistics)
{
  return fmin (statistics->n_integers > 0 ? (double) statistics->integer_min : NAN,
               statistics->n_reals > 0 ? statistics->real_min : NAN);
}

double
qd_statistics_get_max (const QdStatistics *statistics)
{
  return fmax (statistics->n_integers > 0 ? (double) statistics->integer_max : NAN,
               statistics->n_reals > 0 ? statistics->real_max : NAN);
}

double
qd_statistics_get_sum (const QdStatistics *statistics)
{
  return (double) statistics->integer_sum + statistics->real_sum;
}

static gboolean
statistics_equal (const QdStatistics *a, const QdStatistics *b)
{
  return a->n_integers == b->n_integers && a->integer_min == b->integer_min
         && a->integer_max == b->integer_max && a->integer_sum == b->integer_sum
         && a->n_reals == b->n_reals && a->real_min == b->real_min && a->real_max == b->real_max
         && qd_value_from_double (a->real_sum) == qd_value_from_double (b->real_sum);
}

gboolean
qd_pass_equal (const QdPass *pass, const QdPass *other)
{
  if (memcmp (&pass->counts, &other->counts, sizeof pass->counts) != 0
      || pass->series->len != other->series->len)
    return FALSE;

  for (guint i = 0; i < pass->series->len; i++)
    {
      const QdSeries *a = pass->series->pdata[i], *b = other->series->pdata[i];

      if (a->count != b->count || !statistics_equal (&a->values, &b->values)
          || !statistics_equal (&a->raw, &b->raw))
        return FALSE;
    }
  return TRUE;
}

QdAlarmLevel
qd_series_get_worst_alarm (const QdSeries *series)
{
  QdAlarmLevel level = QD_ALARM_SEVERE;

  while (level > QD_ALARM_NONE && series->alarms[level] == 0)
    level--;
  return level;
}

const QdSeries *
qd_pass_find_series (const QdPass *pass, const char *name, GError **error)
{
  for (guint i = 0; i < pass->series->len; i++)
    {
      const QdSeries *series = pass->series->pdata[i];
      g_autofree char *full_name = g_strdup_printf ("%u/%s", series->apid, series->parameter->name);

      if (qd_parameter_type_is_numeric (series->parameter->type)
          && (g_str_equal (name, series->parameter->name) || g_str_equal (name, full_name)))
        return series;
    }
  return qd_fail_null (error, QD_ERROR_INPUT, _ ("%s has no numeric parameter called “%s”."),
                       pass->capture->name, name);
}

static int
rate_interest (const QdSeries *series)
{
  const QdParameterType *type = series->parameter->type;
  const gboolean changes =
      qd_statistics_get_max (&series->values) > qd_statistics_get_min (&series->values);

  if (!qd_parameter_type_is_numeric (type))
    return 0;
  if (!changes || series->is_bookkeeping)
    return 1 + changes;
  if (qd_series_get_worst_alarm (series) != QD_ALARM_NONE)
    return 7;
  if (type->has_limits)
    return 6;
  return series->values.n_reals > 0 ? 5 : 3 + (series->n_falls > 1);
}

static int
compare_interest (gconstpointer a, gconstpointer b)
{
  const QdSeries *series = *(QdSeries *const *) a, *other = *(QdSeries *const *) b;
  const int difference = rate_interest (other) - rate_interest (series);

  return difference != 0 ? difference
                         : (other->count > series->count) - (other->count < series->count);
}

GPtrArray *
qd_pass_suggest_series (const QdPass *pass, guint limit)
{
  GPtrArray *chosen = g_ptr_array_new ();

  for (guint i = 0; i < pass->series->len; i++)
    if (rate_interest (pass->series->pdata[i]) > 0)
      g_ptr_array_add (chosen, pass->series->pdata[i]);

  g_ptr_array_sort (chosen, compare_interest);
  g_ptr_array_set_size (chosen, MIN (chosen->len, limit));
  g_ptr_array_sort (chosen, compare_places);
  return chosen;
}

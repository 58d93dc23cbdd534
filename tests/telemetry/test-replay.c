/* What the command line cannot reach: batch sizes, the replay's clock, and the thinning of plots.
 */

#include "qd-replay.h"
#include "qd-strip-chart.h"
#include "qd-telemetry-proof.h"
#include "qd-telemetry.h"

#include <glib/gstdio.h>

#define SPAN_S 3000
#define IRREGULAR_S 20000
#define LATE_S 5003

static QdPass *pass, *irregular;
static QdPlots plots;

static QdJob *
make_job (void)
{
  return qd_job_new (&QD_TARGET (QD_BACKEND_OPENMP), NULL, NULL);
}

static QdPass *
run_in_steps (QdCapture *capture, int step_bytes, QdJob *job)
{
  g_autofree QdTelemetryParams *params = qd_params_new (qd_telemetry_workload.params);

  params->pass.step_bytes = step_bytes;
  return qd_pass_run (capture, &params->pass, job, NULL);
}

static QdPass *
run_example (void)
{
  g_autofree char *folder = g_dir_make_tmp ("quadrant-XXXXXX", NULL);
  g_auto (GStrv) paths = qd_telemetry_write_example (folder, 1, NULL);
  g_autoptr (QdJob) job = make_job ();
  gpointer params = qd_params_new (qd_telemetry_workload.params);
  g_autoptr (QdCapture) capture =
      qd_workload_load (&qd_telemetry_workload, (const char *const *) paths, params, job, NULL);

  qd_params_free (qd_telemetry_workload.params, params);
  for (guint i = 0; paths[i] != NULL; i++)
    g_remove (paths[i]);
  g_rmdir (folder);
  return run_in_steps (capture, 32 << 10, job);
}

static QdReplay *
start_replay (double position)
{
  return qd_replay_new (&plots, &QD_TARGET (QD_BACKEND_OPENMP), position, SPAN_S);
}

static QdReplayStatus
wait_for (QdReplay *replay, double position)
{
  for (;; g_usleep (1000))
    {
      const QdReplayStatus status = qd_replay_get_status (replay);

      g_assert_no_error (status.error);
      if (!status.is_seeking && status.position >= position)
        return status;
    }
}

/* Every value, count and point in sight, as text. */
static char *
describe (QdReplay *replay)
{
  g_autoptr (QdSnapshot) snapshot = qd_replay_take_snapshot (replay);
  const QdTraces *traces = snapshot->traces;
  const QdDecodeCounts counts = snapshot->status.counts;
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%d %d\n", (int) counts.link.frames_read,
                   (int) counts.link.missing_frames);
  for (guint i = 0; i < pass->series->len; i++)
    {
      const QdSeries *series = pass->series->pdata[i];
      const QdApidCounts apid = snapshot->apids[series->apid];
      g_auto (QdReading) reading = qd_snapshot_read (snapshot, series, QD_RADIX_HEX);

      g_string_append_printf (text, "%s %s %.17g %d %d\n", reading.value, reading.raw, reading.age,
                              (int) apid.packets, (int) apid.sequence_jumps);
    }
  for (const QdTrace *trace = traces->traces; trace < traces->traces + plots.count; trace++)
    for (guint i = 0; i < trace->points->len; i++)
      {
        const QdPoint *point = &g_array_index (trace->points, QdPoint, i);

        g_string_append_printf (text, "%.17g %.17g\n", point->x, point->y);
      }
  return g_string_free (text, FALSE);
}

static void
test_any_step_size (void)
{
  static const gsize sizes[] = { 1, 1119, 5000, 100000 };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (QdJob) job = make_job ();
      g_autoptr (QdPass) other = run_in_steps (pass->capture, sizes[i], job);

      g_assert_cmpmem (&other->counts, sizeof other->counts, &pass->counts, sizeof pass->counts);
      g_assert_cmpuint (other->events->len, ==, pass->events->len);
      for (guint j = 0; j < pass->events->len; j++)
        {
          const QdEvent *a = &g_array_index (pass->events, QdEvent, j),
                        *b = &g_array_index (other->events, QdEvent, j);

          g_assert_true (a->kind == b->kind && a->count == b->count
                         && a->file_offset == b->file_offset && a->moment.index == b->moment.index);
        }
      for (guint j = 0; j < pass->series->len; j++)
        {
          const QdSeries *a = pass->series->pdata[j], *b = other->series->pdata[j];

          g_assert_cmpuint (a->count, ==, b->count);
          g_assert_true (a->raw.integer_sum == b->raw.integer_sum);
          g_assert_cmpfloat_with_epsilon (a->values.real_sum, b->values.real_sum, 1e-7);
        }
    }
}

static void
test_seeking_equals_playing (void)
{
  g_autoptr (QdReplay) player = start_replay (pass->start);
  g_autoptr (QdReplay) seeker = start_replay (pass->end);

  for (int elapsed = 4000; pass->start + elapsed < pass->end; elapsed += 5900)
    {
      g_autofree char *played = NULL;
      g_autofree char *sought = NULL;
      double position;

      qd_replay_set_speed (player, 5e4);
      wait_for (player, pass->start + elapsed);
      qd_replay_set_speed (player, 0);
      position = wait_for (player, 0).position;

      qd_replay_seek (seeker, pass->end);
      wait_for (seeker, pass->end);
      qd_replay_seek (seeker, position);
      g_assert_cmpfloat (wait_for (seeker, 0).position, ==, position);

      played = describe (player);
      sought = describe (seeker);
      g_assert_cmpuint (strlen (played), >, 10000);
      g_assert_cmpstr (played, ==, sought);
    }
  g_assert_nonnull (qd_pass_find_checkpoint (pass, pass->end - 4 * SPAN_S));
}

static void
test_steps (void)
{
  static const struct
  {
    gboolean forwards;
    double offset;
  } steps[] = { { TRUE, 15005 }, { TRUE, 15010 }, { FALSE, 15005 }, { FALSE, 15000 } };
  g_autoptr (QdReplay) replay = start_replay (pass->start + 15001);

  wait_for (replay, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++)
    {
      qd_replay_step (replay, steps[i].forwards);
      g_assert_cmpfloat_with_epsilon (wait_for (replay, 0).position - pass->start, steps[i].offset,
                                      1e-3);
    }
}

static void
test_a_violation_is_where_the_log_says (void)
{
  g_autoptr (QdReplay) replay = start_replay (pass->start);
  const QdSeries *series = qd_pass_find_series (pass, "BATTERY_VOLTAGE", NULL);
  guint64 n_values = 0;

  for (guint i = 0; i < pass->events->len; i++)
    {
      const QdEvent *event = &g_array_index (pass->events, QdEvent, i);
      g_autoptr (QdSnapshot) snapshot = NULL;
      g_auto (QdReading) reading = { 0 };

      if (event->kind != QD_EVENT_VIOLATION)
        continue;
      qd_replay_seek (replay, qd_pass_get_position (pass, event->moment));
      wait_for (replay, 0);
      snapshot = qd_replay_take_snapshot (replay);
      reading = qd_snapshot_read (snapshot, series, QD_RADIX_DECIMAL);
      g_assert_cmpint (reading.alarm, ==, event->level);
      n_values += event->count;
    }
  g_assert_cmpuint (n_values, >, 0);
  g_assert_cmpuint (n_values, ==,
                    series->alarms[QD_ALARM_WARNING] + series->alarms[QD_ALARM_CRITICAL]);
}

static void
test_the_end_has_the_counts_of_the_pass (void)
{
  g_autoptr (QdReplay) replay = start_replay (pass->start);
  g_autoptr (QdSnapshot) snapshot = NULL;
  QdReplayStatus status;

  qd_replay_set_speed (replay, 1e30);
  status = wait_for (replay, pass->end);
  g_assert_cmpuint (status.counts.link.crc_failed_frames, ==, pass->counts.link.crc_failed_frames);
  g_assert_cmpuint (status.counts.link.missing_frames, ==, pass->counts.link.missing_frames);
  snapshot = qd_replay_take_snapshot (replay);
  g_assert_cmpuint (snapshot->apids[300].packets, ==, pass->apids[300].packets);
}

static void
test_a_longer_span_brings_back_the_past_with_its_gaps (void)
{
  g_autoptr (QdReplay) replay = start_replay (pass->end);
  g_autoptr (QdSnapshot) snapshot = NULL;
  const GArray *points;
  guint n_breaks = 0;

  wait_for (replay, pass->end);
  qd_replay_set_view (replay, &plots, pass->end - pass->start);
  wait_for (replay, pass->end);
  snapshot = qd_replay_take_snapshot (replay);
  points = snapshot->traces->traces[0].points;

  for (guint i = 0; i < points->len; i++)
    n_breaks += isnan (g_array_index (points, QdPoint, i).y) != 0;
  g_assert_cmpfloat (g_array_index (points, QdPoint, 0).x, ==, pass->start);
  g_assert_cmpuint (n_breaks, ==, pass->counts.link.gaps);
}

static void
test_thinning_keeps_one_spike_in_ten_million (void)
{
  const QdSeries *series = qd_pass_find_series (pass, "BATTERY_VOLTAGE", NULL);
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autoptr (QdTraces) traces = qd_traces_new (&(QdPlots){ pass, { series }, .count = 1 }, 0, 1e7);
  const GPtrArray *latest = qd_pass_find_checkpoint (pass, pass->end)->latest;
  const GArray *points = traces->traces[0].points;
  QdPacket packet = { 0 };
  guint n_spikes = 0, column;

  for (guint i = 0; packet.layout == NULL || packet.layout->apid != series->apid; i++)
    packet = qd_packet_decode (((QdStoredPacket *) latest->pdata[i])->layout,
                               ((QdStoredPacket *) latest->pdata[i])->bytes, values);
  column = qd_layout_find_field (packet.layout, series->parameter)->column;
  for (guint i = 0; i < 10000000; i++)
    {
      g_array_index (values, double, column) = i == 7654321 ? 99 : i % 7;
      qd_traces_add_packet (traces, &packet, i);
    }
  for (guint i = 0; i < points->len; i++)
    n_spikes += g_array_index (points, QdPoint, i).y == 99
                && g_array_index (points, QdPoint, i).x == 7654321;
  g_assert_cmpuint (n_spikes, ==, 1);
  g_assert_cmpuint (points->len, <, 20000);
}

static void
append_packet (GByteArray *bytes, guint apid, guint count, guint second, guint value)
{
  const guint words[] = { apid, 0xC000 | (count & QD_SEQUENCE_MASK), 5, 0, second, value };

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    g_byte_array_append (bytes, (guint8[]){ words[i] >> 8, words[i] }, 2);
}

/* A new GAIN each minute in APID 8, and each second a value in APID 7 that is multiplied by it.
 * Every tenth packet comes twice, the first value is wild, and one comes 30 seconds late. */
static QdPass *
run_irregular (void)
{
  static const char dictionary[] =
      "<SpaceSystem name='S'><TelemetryMetaData><ParameterTypeSet>"
      "<IntegerParameterType name='U'><IntegerDataEncoding sizeInBits='32'/></IntegerParameterType>"
      "<IntegerParameterType name='I'><IntegerDataEncoding sizeInBits='16'/></IntegerParameterType>"
      "<FloatParameterType name='V'><IntegerDataEncoding sizeInBits='16'><DefaultCalibrator>"
      "<MathOperationCalibrator><ThisParameterOperand/>"
      "<ParameterInstanceRefOperand parameterRef='GAIN'/><Operator>*</Operator>"
      "</MathOperationCalibrator></DefaultCalibrator></IntegerDataEncoding></FloatParameterType>"
      "</ParameterTypeSet><ParameterSet><Parameter name='APID' parameterTypeRef='I'/>"
      "<Parameter name='REST' parameterTypeRef='U'/><Parameter name='TIME' parameterTypeRef='U'/>"
      "<Parameter name='GAIN' parameterTypeRef='I'/><Parameter name='V' parameterTypeRef='V'/>"
      "</ParameterSet><ContainerSet><SequenceContainer name='Root' abstract='true'><EntryList>"
      "<ParameterRefEntry parameterRef='APID'/><ParameterRefEntry parameterRef='REST'/>"
      "<ParameterRefEntry parameterRef='TIME'/></EntryList></SequenceContainer>"
      "<SequenceContainer name='A'><EntryList><ParameterRefEntry parameterRef='V'/></EntryList>"
      "<BaseContainer containerRef='Root'><RestrictionCriteria>"
      "<Comparison parameterRef='APID' value='7'/></RestrictionCriteria></BaseContainer>"
      "</SequenceContainer>"
      "<SequenceContainer name='B'><EntryList><ParameterRefEntry parameterRef='GAIN'/></EntryList>"
      "<BaseContainer containerRef='Root'><RestrictionCriteria>"
      "<Comparison parameterRef='APID' value='8'/></RestrictionCriteria></BaseContainer>"
      "</SequenceContainer></ContainerSet></TelemetryMetaData></SpaceSystem>";
  g_autofree char *folder = g_dir_make_tmp ("quadrant-XXXXXX", NULL);
  g_autofree char *packets_path = g_build_filename (folder, "a.pkts", NULL);
  g_autofree char *xtce_path = g_build_filename (folder, "a.xml", NULL);
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  g_autoptr (QdJob) job = make_job ();
  gpointer params = qd_params_new (qd_telemetry_workload.params);
  g_autoptr (QdCapture) capture = NULL;

  for (guint second = 0; second < IRREGULAR_S; second++)
    {
      if (second % 60 == 0)
        append_packet (bytes, 8, second / 60, second, 1 + second / 60 % 5);
      for (guint copy = 0; copy < (second % 10 == 9 ? 2 : 1); copy++)
        append_packet (bytes, 7, second, second == LATE_S ? second - 30 : second,
                       second == 0 ? 65535 : 10);
    }
  g_assert_true (g_file_set_contents (packets_path, (char *) bytes->data, bytes->len, NULL));
  g_assert_true (g_file_set_contents (xtce_path, dictionary, -1, NULL));
  capture = qd_workload_load (&qd_telemetry_workload,
                              (const char *[]){ packets_path, xtce_path, NULL }, params, job, NULL);
  qd_params_free (qd_telemetry_workload.params, params);
  g_remove (packets_path);
  g_remove (xtce_path);
  g_rmdir (folder);
  return run_in_steps (capture, 32 << 10, job);
}

static QdReplay *
start_irregular_replay (double position)
{
  QdPlots lines;

  qd_plots_parse (&lines, irregular, "V", NULL);
  return qd_replay_new (&lines, &QD_TARGET (QD_BACKEND_OPENMP), position, 100);
}

static void
test_a_seek_brings_back_what_earlier_packets_left (void)
{
  g_autoptr (QdReplay) replay = start_irregular_replay (0);

  g_assert_cmpuint (irregular->checkpoints->len, >, 2);
  for (int second = IRREGULAR_S - 1; second > 0; second -= 2311)
    {
      g_autoptr (QdSnapshot) snapshot = NULL;
      g_auto (QdReading) reading = { 0 };

      qd_replay_seek (replay, second);
      wait_for (replay, 0);
      snapshot = qd_replay_take_snapshot (replay);
      reading = qd_snapshot_read (snapshot, snapshot->traces->plots.series[0], QD_RADIX_DECIMAL);
      g_assert_cmpfloat (g_ascii_strtod (reading.value, NULL), ==, 10 * (1 + second / 60 % 5));
      g_assert_cmpuint (snapshot->apids[7].packets, ==, second + 1);
    }
}

static void
test_a_snapshot_holds_still_while_the_replay_goes_on (void)
{
  g_autoptr (QdReplay) replay = start_irregular_replay (200);
  g_autoptr (QdSnapshot) snapshot = NULL;
  g_auto (QdReading) reading = { 0 };
  const GArray *points;

  wait_for (replay, 200);
  snapshot = qd_replay_take_snapshot (replay);
  qd_replay_set_speed (replay, 1e30);
  wait_for (replay, irregular->end);
  reading = qd_snapshot_read (snapshot, snapshot->traces->plots.series[0], QD_RADIX_DECIMAL);
  points = snapshot->traces->traces[0].points;

  g_assert_cmpstr (reading.value, ==, "40");
  g_assert_cmpfloat (g_array_index (points, QdPoint, points->len - 1).y, ==, 40);
  g_assert_true (reading.age == 0 && snapshot->status.position == 200);
}

static void
test_a_late_sample_stands_alone_and_a_past_extreme_leaves_the_scale (void)
{
  g_autoptr (QdReplay) replay = start_irregular_replay (LATE_S + 20);
  g_autoptr (QdSnapshot) snapshot = NULL;
  const QdPoint *points;
  guint n_alone = 0;

  wait_for (replay, 0);
  snapshot = qd_replay_take_snapshot (replay);
  points = (const QdPoint *) snapshot->traces->traces[0].points->data;
  for (guint i = 1; i + 1 < snapshot->traces->traces[0].points->len; i++)
    n_alone += points[i].x == LATE_S - 30 && isnan (points[i - 1].y) && isnan (points[i + 1].y);

  g_assert_cmpuint (n_alone, ==, 1);
  g_assert_cmpfloat (
      qd_strip_chart_get_view (snapshot->traces, 0, &(QdRect){ 0, 0, 800, 600 }).extent.y_max, <,
      100);
}

static void
test_a_cancelled_export_leaves_the_old_file (void)
{
  g_autofree char *folder = g_dir_make_tmp ("quadrant-XXXXXX", NULL), *text = NULL;
  g_autofree char *path = g_build_filename (folder, "apid100.csv", NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (QdJob) job = qd_job_new (&QD_TARGET (QD_BACKEND_OPENMP), NULL, cancellable);

  g_assert_true (g_file_set_contents (path, "old", -1, NULL));
  g_cancellable_cancel (cancellable);
  for (int way = 0; way < 4; way++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_false (way == 0   ? qd_pass_write_values (pass, folder, job, &error)
                      : way == 1 ? qd_pass_write_table (&plots, path, job, &error)
                      : way == 2 ? qd_pass_write_packets (pass, path, job, &error)
                                 : qd_pass_write_netcdf (pass, NULL, path, job, &error));
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    }
  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_cmpstr (text, ==, "old");
  g_remove (path);
  g_assert_cmpint (g_rmdir (folder), ==, 0);
}

int
main (int argc, char **argv)
{
  int status;

  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/replay/any-step-size", test_any_step_size);
  g_test_add_func ("/replay/seeking-equals-playing", test_seeking_equals_playing);
  g_test_add_func ("/replay/end", test_the_end_has_the_counts_of_the_pass);
  g_test_add_func ("/replay/longer-span", test_a_longer_span_brings_back_the_past_with_its_gaps);
  g_test_add_func ("/replay/thinning", test_thinning_keeps_one_spike_in_ten_million);
  g_test_add_func ("/replay/steps", test_steps);
  g_test_add_func ("/replay/log", test_a_violation_is_where_the_log_says);
  g_test_add_func ("/replay/earlier-packets", test_a_seek_brings_back_what_earlier_packets_left);
  g_test_add_func ("/replay/snapshot", test_a_snapshot_holds_still_while_the_replay_goes_on);
  g_test_add_func ("/replay/late-sample",
                   test_a_late_sample_stands_alone_and_a_past_extreme_leaves_the_scale);
  g_test_add_func ("/replay/cancelled-export", test_a_cancelled_export_leaves_the_old_file);

  irregular = run_irregular ();
  pass = run_example ();
  qd_plots_parse (&plots, pass, "BATTERY_VOLTAGE+MODE,LATITUDE", NULL);
  status = g_test_run ();
  qd_pass_unref (pass);
  qd_pass_unref (irregular);
  return status;
}

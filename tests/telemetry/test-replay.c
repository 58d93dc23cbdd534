/* What the command line cannot reach: batch sizes, the replay's clock, and the thinning of plots.
 */

#include "qd-replay.h"
#include "qd-telemetry.h"

#include <glib/gstdio.h>

#define SPAN_S 3000

static QdPass *pass;

static QdJob *
make_job (void)
{
  return qd_job_new (&QD_TARGET (QD_BACKEND_OPENMP), NULL, NULL);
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
  return qd_pass_run (capture, 0, job, NULL);
}

static QdReplay *
start_replay (double position)
{
  return qd_replay_new (pass, &QD_TARGET (QD_BACKEND_OPENMP), position, SPAN_S);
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

/* Every value and every point in sight, as text. */
static char *
describe (QdReplay *replay)
{
  g_autoptr (GPtrArray) plotted = qd_pass_suggest_series (pass, QD_MAX_STRIPS);
  g_autoptr (QdStripChart) chart = qd_replay_make_chart (replay, plotted);
  GString *text = g_string_new (NULL);
  QdAlarmLevel alarm;

  for (guint i = 0; i < pass->series->len; i++)
    {
      g_autofree char *value = qd_replay_read (replay, pass->series->pdata[i], &alarm);

      g_string_append_printf (text, "%s\n", value);
    }
  for (const QdTrace *trace = chart->traces; trace < chart->traces + chart->n_traces; trace++)
    for (guint i = 0; i < trace->points->len; i++)
      {
        const QdPoint *point = &g_array_index (trace->points, QdPoint, i);

        if (point->x >= chart->start)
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
      g_autoptr (QdPass) other = qd_pass_run (pass->capture, sizes[i], job, NULL);

      g_assert_cmpmem (&other->counts, sizeof other->counts, &pass->counts, sizeof pass->counts);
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
  g_autofree char *played = NULL;
  g_autofree char *sought = NULL;
  double position;

  qd_replay_set_speed (player, 5e4);
  wait_for (player, pass->start + 9000);
  qd_replay_set_speed (player, 0);
  position = wait_for (player, 0).position;

  wait_for (seeker, pass->end);
  qd_replay_seek (seeker, position);
  g_assert_cmpfloat (wait_for (seeker, 0).position, ==, position);

  played = describe (player);
  sought = describe (seeker);
  g_assert_cmpuint (strlen (played), >, 10000);
  g_assert_cmpstr (played, ==, sought);
  g_assert_cmpfloat (qd_replay_get_status (player).position, ==, position);
}

static void
test_the_end_has_the_counts_of_the_pass (void)
{
  g_autoptr (QdReplay) replay = start_replay (pass->start);
  QdReplayStatus status;

  qd_replay_set_speed (replay, 1e30);
  status = wait_for (replay, pass->end);
  g_assert_cmpuint (status.counts.crc_failed_frames, ==, pass->counts.crc_failed_frames);
  g_assert_cmpuint (status.counts.missing_frames, ==, pass->counts.missing_frames);
  g_assert_cmpuint (qd_replay_count_packets (replay, 300), ==, pass->apids[300].packets);
}

static void
test_a_longer_span_brings_back_the_past_with_its_gaps (void)
{
  g_autoptr (QdReplay) replay = start_replay (pass->end);
  g_autoptr (GPtrArray) plotted = qd_pass_suggest_series (pass, 1);
  g_autoptr (QdStripChart) chart = NULL;
  const GArray *points;
  guint n_breaks = 0;

  wait_for (replay, pass->end);
  qd_replay_set_span (replay, pass->end - pass->start);
  wait_for (replay, pass->end);
  chart = qd_replay_make_chart (replay, plotted);
  points = chart->traces[0].points;

  for (guint i = 0; i < points->len; i++)
    n_breaks += isnan (g_array_index (points, QdPoint, i).y) != 0;
  g_assert_cmpfloat (g_array_index (points, QdPoint, 0).x, ==, pass->start);
  g_assert_cmpuint (n_breaks, ==, pass->counts.gaps);
}

static void
plot_in_one_instant (gpointer chart, const QdBatch *batch)
{
  for (guint i = 0; i < batch->n_packets; i++)
    {
      const QdPacket packet = qd_batch_get_packet (batch, i);

      qd_strip_chart_add_packet (chart, &packet, 0);
    }
}

static void
test_thinning_keeps_the_extremes (void)
{
  g_autoptr (QdJob) job = make_job ();
  g_autoptr (GPtrArray) plotted = qd_pass_suggest_series (pass, 1);
  g_autoptr (QdStripChart) chart = qd_strip_chart_new (pass, plotted, 0, 1);
  g_autoptr (QdDecoder) decoder =
      qd_decoder_new (pass->capture, 0, plot_in_one_instant, chart, job, NULL);
  const QdTrace *trace = &chart->traces[0];
  const QdPoint *points;

  g_assert_true (qd_decoder_finish (decoder, NULL));
  g_assert_cmpuint (trace->points->len, ==, 4);
  points = (const QdPoint *) trace->points->data;
  g_assert_cmpfloat (MIN (points[1].y, points[2].y), ==, trace->series->values.real_min);
  g_assert_cmpfloat (MAX (points[1].y, points[2].y), ==, trace->series->values.real_max);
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
  g_test_add_func ("/replay/thinning", test_thinning_keeps_the_extremes);

  pass = run_example ();
  status = g_test_run ();
  qd_pass_unref (pass);
  return status;
}

#include "qd-fuzz-telemetry.h"

#include "qd-packet.h"

#define APID 7

QdLink
qd_fuzz_open_link (void)
{
  QdTelemetryParams *params = qd_params_new (qd_telemetry_workload.params);
  const QdLink link = params->link.settings;

  qd_params_free (qd_telemetry_workload.params, params);
  return link;
}

static void
describe_batch (const QdPacketBatch *batch)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < batch->n_packets; i++)
    {
      const QdPacket packet = qd_packet_batch_get_packet (batch, i);

      for (guint k = 0; k < packet.layout->fields->len; k++)
        {
          const QdPacketField *field = qd_layout_get_field (packet.layout, k);
          g_autofree char *value = qd_packet_describe_value (&packet, field);

          g_assert_true (g_utf8_validate (value, -1, NULL));
          g_free (qd_packet_describe_raw (&packet, field, field->parameter->type->radix));
          qd_packet_append_value (&packet, field, G_MAXUINT16, g_string_truncate (text, 0));
        }
    }
}

static void
describe (const QdPass *pass, QdJob *job)
{
  g_autoptr (QdDecoder) decoder = qd_decoder_new (&pass->rules, 0, (QdBatchVisitor){ 0 }, job);
  QdPlots plots;

  while (qd_decoder_step (decoder) != NULL)
    for (const QdPacketBatch *batch; (batch = qd_decoder_next_batch (decoder)) != NULL;)
      describe_batch (batch);
  g_assert_true (qd_decoder_check (decoder, NULL));
  for (guint i = 0; i < pass->events->len; i++)
    {
      const QdEvent *event = &g_array_index (pass->events, QdEvent, i);

      qd_pass_label_time (pass, qd_pass_get_position (pass, event->moment), TRUE);
      g_free (qd_event_describe (event));
    }
  g_assert_true (qd_plots_parse (&plots, pass, NULL, NULL));
  g_free (qd_link_describe (&pass->capture->link));
}

/* The size of a step may change the rounding of sums of reals, and nothing else. */
static void
assert_alike (QdPass *pass, const QdPass *other)
{
  g_assert_nonnull (other);
  for (guint i = 0; i < MIN (pass->series->len, other->series->len); i++)
    {
      QdSeries *series = pass->series->pdata[i];
      const QdSeries *twin = other->series->pdata[i];

      series->values.real_sum = twin->values.real_sum;
      series->raw.real_sum = twin->raw.real_sum;
    }
  g_assert_true (qd_pass_equal (pass, other));
}

void
qd_fuzz_decode (const char *path,
                const char *dictionary,
                int apid,
                const QdLink *request,
                gsize step_bytes)
{
  g_autoptr (QdJob) job = qd_fuzz_job_new (QD_BACKEND_OPENMP, qd_telemetry_workload.program);
  g_autoptr (QdJob) scalar = qd_fuzz_job_new (QD_BACKEND_SCALAR, qd_telemetry_workload.program);
  GError *error = NULL;
  QdPassOptions options = { { .has_packet_crc = QD_PARAM_UNSET, .segments = QD_PARAM_UNSET },
                            QD_PARAM_UNSET,
                            step_bytes };
  g_autoptr (QdCapture) capture = qd_capture_open (
      (const char *[]){ path, NULL }, request,
      &(QdDictionaryOptions){ (char *[]){ (char *) dictionary, NULL }, apid }, job, &error);
  g_autoptr (QdPass) pass = NULL, reference = NULL, whole = NULL;

  if (!qd_fuzz_check (capture != NULL, &error))
    return;
  pass = qd_pass_run (capture, &options, job, &error);
  if (!qd_fuzz_check (pass != NULL, &error))
    return;
  reference = qd_pass_run (capture, &options, scalar, NULL);
  g_assert_true (reference != NULL && qd_pass_equal (pass, reference));
  if (step_bytes != 0)
    {
      options.step_bytes = 0;
      whole = qd_pass_run (capture, &options, job, NULL);
      assert_alike (pass, whole);
    }
  describe (pass, job);
  qd_fuzz_check_warnings (job);
}

/* Bodies of zeros, of ones, of small numbers and of noise, and one that is too short. */
static const char *
store_packets (void)
{
  static const guint8 lengths[] = { 160, 160, 160, 160, 3 };
  g_autoptr (GByteArray) packets = g_byte_array_new ();

  for (guint i = 0; i < G_N_ELEMENTS (lengths); i++)
    {
      g_byte_array_append (packets, (guint8[]){ 0, APID, 0xC0, i, 0, lengths[i] - 1 }, 6);
      for (guint k = 0; k < lengths[i]; k++)
        g_byte_array_append (packets, &(guint8[]){ 0, 0xFF, 1 + k % 3, k * 0x9E3779B1 >> 24, 2 }[i],
                             1);
    }
  return qd_fuzz_store (1, packets->data, packets->len);
}

void
qd_fuzz_dictionary (const guint8 *data, gsize size)
{
  QdLink request = qd_fuzz_open_link ();

  request.input = QD_INPUT_PACKETS;
  request.packet_prefix = 0;
  qd_fuzz_decode (store_packets (), qd_fuzz_store (0, data, size), size % 2 ? APID : QD_PARAM_UNSET,
                  &request, 0);
}

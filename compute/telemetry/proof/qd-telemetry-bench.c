/* The benchmark's three steps alone, from memory to memory, and their sweeps. */

#include "qd-telemetry-proof.h"

#include "qd-bench.h"
#include "qd-channel-coding.h"
#include "qd-dictionary-builder.h"
#include "qd-extraction.h"
#include "qd-frame-check.h"
#include "qd-random.h"
#include "qd-reduction.h"
#include "qd-workload.h"

#define DISTINCT_UNITS 512
#define PACKET_BYTES 390
#define N_FIELDS 467
#define PACKETS_PER_GROUP 1024

static const guint stream_counts[] = { 1, 2, 4, 8, 16 };

static GBytes *
output_new (QdJob *job, gsize size, GError **error)
{
  gpointer memory = qd_job_alloc (job, size, 1, error);

  return memory != NULL ? g_bytes_new_with_free_func (memory, size, qd_memory_free, memory) : NULL;
}

static gpointer
run_frames (gpointer source, gconstpointer params, QdJob *job, GError **error)
{
  QdFrameWork work = *(QdFrameWork *) source;
  GBytes *output = output_new (job, work.n_frames * sizeof (QdFrameHeader), error);

  work.headers = output != NULL ? (gpointer) g_bytes_get_data (output, NULL) : NULL;
  if (output != NULL && !qd_frame_work_run (&work, job, error))
    g_clear_pointer (&output, g_bytes_unref);
  return output;
}

static gpointer
run_extraction (gpointer source, gconstpointer params, QdJob *job, GError **error)
{
  QdExtractionWork work = *(QdExtractionWork *) source;
  GBytes *output = output_new (job, work.parts[work.n_parts].value * sizeof (guint64), error);

  work.arrays.values = output != NULL ? (gpointer) g_bytes_get_data (output, NULL) : NULL;
  if (output != NULL && !qd_extraction_work_run (&work, job, error))
    g_clear_pointer (&output, g_bytes_unref);
  return output;
}

static gpointer
run_reduction (gpointer source, gconstpointer params, QdJob *job, GError **error)
{
  QdReductionWork work = *(QdReductionWork *) source;
  const QdReductionPart *all = &work.parts[work.n_parts];
  GBytes *output = output_new (
      job, all->summary * sizeof (QdSummary) + all->alarm * sizeof (QdAlarmSummary), error);

  if (output == NULL)
    return NULL;
  work.arrays.summaries = (gpointer) g_bytes_get_data (output, NULL);
  work.arrays.alarms = (QdAlarmSummary *) (work.arrays.summaries + all->summary);
  if (!qd_reduction_work_run (&work, job, error))
    g_clear_pointer (&output, g_bytes_unref);
  return output;
}

static const QdWorkload frame_step = { .program = &qd_telemetry_program,
                                       .run = run_frames,
                                       .result_unref = (GDestroyNotify) g_bytes_unref,
                                       .agree = g_bytes_equal };
static const QdWorkload extraction_step = { .program = &qd_telemetry_program,
                                            .run = run_extraction,
                                            .result_unref = (GDestroyNotify) g_bytes_unref,
                                            .agree = g_bytes_equal };
static const QdWorkload reduction_step = { .program = &qd_telemetry_program,
                                           .run = run_reduction,
                                           .result_unref = (GDestroyNotify) g_bytes_unref,
                                           .agree = g_bytes_equal };

static gboolean
measure_frames (QdBench *bench, const char *name, QdFrameWork work, QdRungs rungs, GError **error)
{
  return qd_bench_measure (bench, name,
                           &(QdBenchCase){ &frame_step, &work, NULL, rungs,
                                           (double) work.n_frames * work.format.stride },
                           error);
}

/* Units as they lie in a capture, each with its marker. */
static guint8 *
make_units (QdBench *bench, const QdLink *link, QdFrameWork *work, GError **error)
{
  const gsize stride = QD_SYNC_MARKER_BYTES + qd_link_get_coded_length (link),
              count = (qd_bench_is_quick (bench) ? 16e6 : 128e6) / stride;
  guint8 *units = qd_job_alloc (qd_bench_get_job (bench), count, stride, error);
  g_autoptr (GRand) rand = g_rand_new_with_seed (stride);

  if (units == NULL)
    return NULL;
  qd_random_fill (rand, units, DISTINCT_UNITS * stride);
  for (gsize i = 0; i < count; i++)
    if (i < DISTINCT_UNITS)
      qd_link_encode_frame (link, units + i * stride + QD_SYNC_MARKER_BYTES);
    else
      memcpy (units + i * stride, units + i % DISTINCT_UNITS * stride, stride);
  *work = (QdFrameWork){ qd_link_get_format (link), units + QD_SYNC_MARKER_BYTES, count, NULL,
                         qd_link_get_parities (link) };
  work->format.stride = stride;
  return units;
}

static gboolean
sweep_frames (QdBench *bench, const QdFrameWork *whole, GError **error)
{
  gboolean ok = TRUE;

  for (gsize count = 16; ok && count < whole->n_frames; count *= 16)
    {
      g_autofree char *name = g_strdup_printf ("frame-check/batch-%zu", count);
      QdFrameWork work = *whole;

      work.n_frames = count;
      ok = measure_frames (bench, name, work, QD_RUNGS_TUNED, error);
    }
  for (gsize i = 0; ok && i < G_N_ELEMENTS (stream_counts); i++)
    {
      g_autofree char *name = g_strdup_printf ("frame-check/streams-%u", stream_counts[i]);
      QdFrameWork work = *whole;

      work.tuning = (QdDeviceTuning){ stream_counts[i], 4 << 20 };
      ok = measure_frames (bench, name, work, QD_RUNG_DEVICES, error);
    }
  return ok;
}

static gboolean
bench_frames (QdBench *bench, GError **error)
{
  static const QdLink checked = { QD_INPUT_CADU, QD_FRAME_AOS, 894, .has_fecf = TRUE },
                      coded = { QD_INPUT_CADU, QD_FRAME_AOS, 892, .rs_interleave = 4 };
  QdFrameWork work;
  qd_automemory guint8 *units = make_units (bench, &checked, &work, error);

  if (units == NULL || !measure_frames (bench, "frame-check", work, QD_RUNGS_USUAL, error)
      || !sweep_frames (bench, &work, error))
    return FALSE;
  qd_memory_free (units);
  units = make_units (bench, &coded, &work, error);
  return units != NULL && measure_frames (bench, "reed-solomon", work, QD_RUNGS_USUAL, error);
}

/* Packets of 390 bytes with 467 fields of mixed widths. */
typedef struct
{
  guint8 *bytes;
  guint32 *offsets;
  QdPacketBlock *blocks;
  QdPartStart *parts;
  gsize n_packets;
  QdDeviceTuning tuning;
  QdColumnOp ops[N_FIELDS];
  QdDictionary *dictionary; /* for its curves */
} Packets;

static void
place_fields (QdColumnOp *ops)
{
  static const guint8 widths[] = {
    1, 8, 12, 1, 7, 16, 3, 1, 10, 5, 12, 2, 1, 8, 4, 16, 7, 1, 10, 6
  };
  guint offset = 8 * QD_PACKET_HEADER_BYTES;

  for (guint i = 0; i < N_FIELDS; offset += ops[i++].bits)
    ops[i] = (QdColumnOp){ offset, widths[i % G_N_ELEMENTS (widths)],
                           i % 9 == 4 ? QD_ENCODING_TWOS_COMPLEMENT : QD_ENCODING_UNSIGNED };
}

static QdCurve
add_formula (QdDictionary *dictionary, const char *text, const QdColumnOp *op)
{
  g_autoptr (GArray) formula = qd_formula_parse (text, NULL);

  return qd_dictionary_add_formula (
      dictionary, formula, &(QdParameterType){ .encoding = op->encoding, .bits = op->bits });
}

/* Half the fields get a cubic, a tenth (of 12 bits) a thermistor, and a tenth the number of their
 * named state. */
static void
add_conversions (Packets *packets)
{
  g_autofree char *thermistor =
      qd_thermistor_to_formula ((double[]){ 1e4, 1.129e-3, 2.341e-4, 8.77e-8, 4096 });

  for (guint i = 0; i < N_FIELDS; i++)
    if (i % 2 == 1)
      packets->ops[i].curve = qd_dictionary_add_numbers (packets->dictionary, QD_CURVE_POLYNOMIAL,
                                                         (double[]){ i, 0.5, 1e-4, -2e-8 }, 4);
    else if (packets->ops[i].bits == 12)
      packets->ops[i].curve = add_formula (packets->dictionary, thermistor, &packets->ops[i]);
    else if (i % 20 == 6 || i % 20 == 14)
      packets->ops[i].curve =
          add_formula (packets->dictionary, "min (abs (x), 5)", &packets->ops[i]);
}

/* The parameter table is sent in the warm-up and stays, as it does through a pass. */
static gboolean
measure_packets (QdBench *bench, const char *name, Packets *packets, QdRungs rungs, GError **error)
{
  const gsize count = packets->n_packets;
  const GArray *numbers = packets->dictionary->numbers;
  QdExtractionWork work = { { packets->bytes, packets->offsets, packets->ops,
                              (const double *) numbers->data },
                            packets->blocks,
                            packets->parts,
                            qd_div_up (count, QD_BLOCK_PACKETS),
                            N_FIELDS,
                            numbers->len,
                            qd_stamp_new (),
                            qd_stamp_new (),
                            packets->tuning };

  for (gsize i = 0; i <= work.n_parts; i++)
    {
      const gsize first = MIN (i * QD_BLOCK_PACKETS, count);

      packets->parts[i] = (QdPartStart){ first * PACKET_BYTES, first, i, first * N_FIELDS };
      if (i < work.n_parts)
        packets->blocks[i] = (QdPacketBlock){ first, MIN (count - first, QD_BLOCK_PACKETS), 0,
                                              N_FIELDS, first * N_FIELDS };
    }
  return qd_bench_measure (bench, name,
                           &(QdBenchCase){ &extraction_step, &work, NULL, rungs,
                                           (double) count * PACKET_BYTES, .is_resident = TRUE },
                           error);
}

/* @with_limits, a quarter of the fields are checked, and one in eight of those is often in alarm.
 */
static gboolean
measure_statistics (QdBench *bench,
                    const char *name,
                    const Packets *packets,
                    gboolean with_limits,
                    GError **error)
{
  static const QdLimits limits[] = { { QD_ALARM_CRITICAL, -1e9, 1e9 },
                                     { QD_ALARM_WARNING, 0, 0.5 } };
  const gsize n_groups = packets->n_packets / PACKETS_PER_GROUP;
  const GArray *numbers = packets->dictionary->numbers;
  qd_automemory QdPacketGroup *groups =
      qd_job_alloc (qd_bench_get_job (bench), n_groups, sizeof *groups, error);
  g_autofree QdReductionPart *parts = g_new0 (QdReductionPart, n_groups + 1);
  QdColumnCheck checks[N_FIELDS];
  guint n_checked = 0;
  QdReductionWork work = { { packets->bytes, packets->offsets, packets->ops, checks, limits,
                             (const double *) numbers->data },
                           groups,
                           parts,
                           n_groups,
                           N_FIELDS,
                           G_N_ELEMENTS (limits),
                           numbers->len,
                           qd_stamp_new (),
                           qd_stamp_new (),
                           qd_reduction_estimate_ns (packets->ops, N_FIELDS) * packets->n_packets };

  if (groups == NULL)
    return FALSE;
  for (guint i = 0; i < N_FIELDS; i++)
    checks[i] = (QdColumnCheck){ with_limits && i % 4 == 0 ? n_checked++ : QD_UNCHECKED, 0,
                                 1 + (i % 32 == 0) };
  for (gsize i = 0; i < n_groups; i++)
    {
      parts[i + 1] = parts[i];
      groups[i] = qd_reduction_add_group (&parts[i + 1], PACKETS_PER_GROUP, 0, N_FIELDS, n_checked);
      groups[i].first_byte = 0; /* as the offsets count */
      parts[i + 1].byte += PACKETS_PER_GROUP * PACKET_BYTES;
    }
  return qd_bench_measure (bench, name,
                           &(QdBenchCase){ &reduction_step, &work, NULL, QD_RUNGS_USUAL,
                                           parts[n_groups].byte, .is_resident = TRUE },
                           error);
}

static gboolean
sweep_packets (QdBench *bench, const Packets *all, GError **error)
{
  static const char *const shapes[] = { "", "/thread-per-parameter", "/thread-per-packet" };
  Packets packets = *all;
  gboolean ok = TRUE;

  for (gsize count = 1; count <= all->n_packets; count *= 8)
    for (QdLaunchShape shape = QD_SHAPE_AUTO; ok && shape <= QD_SHAPE_PACKET; shape++)
      {
        g_autofree char *name = g_strdup_printf ("parameters/batch-%zu%s", count, shapes[shape]);

        packets.n_packets = count;
        packets.tuning.shape = shape;
        ok = measure_packets (bench, name, &packets,
                              shape == QD_SHAPE_AUTO ? QD_RUNGS_TUNED : QD_RUNG_DEVICES, error);
      }
  for (gsize i = 0; ok && i < G_N_ELEMENTS (stream_counts); i++)
    {
      g_autofree char *name = g_strdup_printf ("parameters/streams-%u", stream_counts[i]);

      packets.n_packets = all->n_packets;
      packets.tuning = (QdDeviceTuning){ stream_counts[i], 4 << 20 };
      ok = measure_packets (bench, name, &packets, QD_RUNG_DEVICES, error);
    }
  return ok;
}

static gboolean
bench_packets (QdBench *bench, GError **error)
{
  const gsize n = qd_bench_is_quick (bench) ? 4096 : 32768, n_blocks = n / QD_BLOCK_PACKETS;
  QdJob *job = qd_bench_get_job (bench);
  g_autoptr (GRand) rand = g_rand_new_with_seed (PACKET_BYTES);
  g_autoptr (QdDictionary) dictionary = qd_dictionary_new ();
  g_autofree QdPartStart *parts = g_new (QdPartStart, n_blocks + 1);
  qd_automemory guint8 *bytes = qd_job_alloc (job, n + 1, PACKET_BYTES, error);
  qd_automemory guint32 *offsets =
      bytes != NULL ? qd_job_alloc (job, n, sizeof *offsets, error) : NULL;
  qd_automemory QdPacketBlock *blocks =
      offsets != NULL ? qd_job_alloc (job, n_blocks, sizeof *blocks, error) : NULL;
  Packets packets = { bytes, offsets, blocks, parts, n, .dictionary = dictionary };

  if (blocks == NULL)
    return FALSE;
  qd_random_fill (rand, bytes, (n + 1) * PACKET_BYTES);
  for (gsize i = 0; i < n; i++)
    offsets[i] = i * PACKET_BYTES;
  place_fields (packets.ops);
  if (!measure_packets (bench, "parameters", &packets, QD_RUNGS_USUAL, error)
      || !sweep_packets (bench, &packets, error)
      || !measure_statistics (bench, "statistics", &packets, FALSE, error))
    return FALSE;
  add_conversions (&packets);
  return measure_packets (bench, "parameters-converted", &packets, QD_RUNGS_USUAL, error)
         && measure_statistics (bench, "statistics-limits", &packets, TRUE, error);
}

static gboolean
bench_all (QdBench *bench, GError **error)
{
  return bench_frames (bench, error) && bench_packets (bench, error)
         && qd_telemetry_bench_captures (bench, error);
}

const QdProof qd_telemetry_proof = { "telemetry", &qd_telemetry_program, qd_telemetry_write_example,
                                     qd_telemetry_check, bench_all };

/* The checker's cases: frames of awkward lengths, and fields of every width, encoding and curve,
 * extracted and reduced. */

#include "qd-telemetry-proof.h"

#include "qd-channel-coding.h"
#include "qd-checker.h"
#include "qd-extraction.h"
#include "qd-frame-check.h"
#include "qd-random.h"
#include "qd-reduction.h"

#define PACKET_BYTES 41
#define MAX_GROUP_PACKETS 300

typedef struct
{
  guint n_frames;
  QdLink link;
} FrameCase;

typedef struct
{
  guint n_blocks, n_ops;
  QdLaunchShape shape;
} ValueCase;

typedef struct
{
  guint n_parts, n_ops;
} ReductionCase;

/* A constant, a cubic, and the points of a spline. */
static const double numbers[] = {
  4.25, -1.5, 0.25, 1e-3, -3e-7, -90, -40, 0, 2.5, 17, 60, 230.5, 61
};
static const QdCurve curves[] = {
  { QD_CURVE_POLYNOMIAL, FALSE, 0, 1 }, { QD_CURVE_POLYNOMIAL, FALSE, 1, 4 },
  { QD_CURVE_STEPS, FALSE, 5, 8 },      { QD_CURVE_STEPS, TRUE, 5, 4 },
  { QD_CURVE_LINES, FALSE, 5, 4 },      { QD_CURVE_LINES, TRUE, 5, 8 },
  { QD_CURVE_TABLE, FALSE, 3, 8 },      { QD_CURVE_FORMULA },
};
static const QdLimits limits[] = {
  { QD_ALARM_WATCH, 1, INFINITY },       { QD_ALARM_WARNING, -40, 60 },
  { QD_ALARM_CRITICAL, 2.5, 17, TRUE },  { QD_ALARM_SEVERE, -1e6, 0x1p63 },
  { QD_ALARM_INVALID, -INFINITY, 1e30 },
};

static GBytes *
check_frames (gconstpointer data, QdJob *job, GError **error)
{
  const FrameCase *test = data;
  QdFrameFormat format = qd_link_get_format (&test->link);
  /* Odd, so that frames start at every alignment. */
  const gsize stride = format.stride = qd_link_get_coded_length (&test->link) | 1;
  g_autoptr (GRand) rand = g_rand_new_with_seed (format.length);
  qd_automemory guint8 *frames = qd_job_alloc (job, test->n_frames, stride, error);
  qd_automemory QdFrameHeader *headers =
      frames != NULL ? qd_job_alloc (job, test->n_frames, sizeof (QdFrameHeader), error) : NULL;

  if (headers == NULL)
    return NULL;
  qd_random_fill (rand, frames, (gsize) test->n_frames * stride);
  /* A third of the frames are noise, a third are good, and a third have one wrong bit. */
  for (gsize i = 0; i < test->n_frames; i++)
    {
      guint8 *frame = frames + i * stride;

      if (i % 3 != 0)
        qd_link_encode_frame (&test->link, frame);
      if (i % 3 == 2)
        frame[i / 3 * 7 % qd_link_get_coded_length (&test->link)] ^= 1 << i % 8;
    }
  if (!qd_frame_work_run (&(QdFrameWork){ format,
                                          frames,
                                          test->n_frames,
                                          headers,
                                          qd_link_get_parities (&test->link),
                                          { .chunk_bytes = 20000 } },
                          job, error))
    return NULL;
  return g_bytes_new (headers, test->n_frames * sizeof (QdFrameHeader));
}

static QdColumnOp
make_op (GRand *rand, guint index)
{
  QdColumnOp op = { .bits = 64 - index % 64,
                    .encoding = g_rand_int_range (rand, 0, QD_ENCODING_1750A + 1) };

  if (op.encoding >= QD_ENCODING_IEEE_754)
    op.bits = op.encoding == QD_ENCODING_IEEE_754 && g_rand_boolean (rand) ? 64 : 32;
  op.is_little_endian = op.bits % 8 == 0 && g_rand_boolean (rand);
  op.bit_offset =
      8 * PACKET_BYTES - op.bits
      - (index % 5 == 0 ? 0 : g_rand_int_range (rand, 0, 8 * PACKET_BYTES - op.bits + 1));
  if (g_rand_boolean (rand))
    op.curve = curves[g_rand_int_range (rand, 0, G_N_ELEMENTS (curves))];
  return op;
}

/* Runs of zeros and ones among the random bytes make extreme integers, infinities and NaNs. */
static void
fill_packets (GRand *rand, guint8 *bytes, gsize size)
{
  qd_random_fill (rand, bytes, size);
  for (gsize i = 0; i + 12 < size; i += g_rand_int_range (rand, 12, 60))
    memset (bytes + i, g_rand_boolean (rand) ? 0xFF : 0, g_rand_int_range (rand, 1, 12));
}

/* Each block is a part of its own, whose packets lie backwards. Returns the end of the last. */
static QdPartStart
make_blocks (const ValueCase *test, QdPacketBlock *blocks, QdPartStart *parts, guint32 *offsets)
{
  static const guint sizes[] = { 1, 63, 65, QD_BLOCK_PACKETS, 7 };
  QdPartStart end = parts[0] = (QdPartStart){ 0 };

  for (guint i = 0; i < test->n_blocks; i++)
    {
      const guint first_op = i % 3 % test->n_ops, n = sizes[i % G_N_ELEMENTS (sizes)];

      /* A packet that no container describes has no columns. */
      blocks[i] = (QdPacketBlock){ end.packet, n, first_op, i % 7 == 5 ? 0 : test->n_ops - first_op,
                                   end.value };
      for (guint row = 0; row < n; row++)
        offsets[end.packet + row] = end.byte + (n - 1 - row) * PACKET_BYTES;
      end = parts[i + 1] = (QdPartStart){ end.byte + n * PACKET_BYTES, end.packet + n, i + 1,
                                          end.value + n * blocks[i].n_ops };
    }
  return end;
}

static GBytes *
check_values (gconstpointer data, QdJob *job, GError **error)
{
  const ValueCase *test = data;
  g_autoptr (GRand) rand = g_rand_new_with_seed (test->n_blocks);
  g_autofree QdPacketBlock *blocks = g_new (QdPacketBlock, test->n_blocks);
  g_autofree QdColumnOp *ops = g_new (QdColumnOp, test->n_ops);
  g_autofree guint32 *offsets = g_new (guint32, test->n_blocks * QD_BLOCK_PACKETS);
  g_autofree guint8 *bytes =
      g_malloc (test->n_blocks * QD_BLOCK_PACKETS * PACKET_BYTES + QD_PACKET_SLACK);
  qd_automemory guint64 *values = NULL;
  g_autofree QdPartStart *parts = g_new (QdPartStart, test->n_blocks + 1);
  const QdPartStart end = make_blocks (test, blocks, parts, offsets);
  QdExtractionWork work = { .blocks = blocks,
                            .parts = parts,
                            .n_parts = test->n_blocks,
                            .n_ops = test->n_ops,
                            .n_numbers = G_N_ELEMENTS (numbers),
                            .tuning = { QD_QUEUE_MAX_STREAMS, 100000, test->shape } };

  fill_packets (rand, bytes, end.byte + QD_PACKET_SLACK);
  for (guint i = 0; i < test->n_ops; i++)
    ops[i] = make_op (rand, i);
  values = qd_job_alloc (job, end.value, sizeof *values, error);
  work.arrays = (QdExtraction){ bytes, offsets, ops, numbers, values };
  return values != NULL && qd_extraction_work_run (&work, job, error)
             ? g_bytes_new (values, end.value * sizeof *values)
             : NULL;
}

/* Every other field is narrow, and those lie side by side as in a real packet. Two in three are
 * checked. Returns how many. */
static guint
make_checked_ops (GRand *rand, guint n_ops, QdColumnOp *ops, QdColumnCheck *checks)
{
  guint n_checked = 0;

  for (guint i = 0, offset = 0; i < n_ops; i++)
    {
      const guint first_limit = g_rand_int_range (rand, 0, G_N_ELEMENTS (limits));

      ops[i] = make_op (rand, i / 2);
      if (i % 2 == 1)
        {
          offset %= 8 * PACKET_BYTES - 25;
          ops[i] = (QdColumnOp){ offset, 1 + i / 2 % 25, g_rand_int_range (rand, 0, 2),
                                 .curve = i % 8 == 1 ? curves[1] : ops[i].curve };
          offset += ops[i].bits;
        }
      checks[i] =
          (QdColumnCheck){ i % 3 != 2 ? n_checked++ : QD_UNCHECKED, first_limit,
                           g_rand_int_range (rand, 0, G_N_ELEMENTS (limits) - first_limit + 1),
                           g_rand_int_range (rand, 0, 4) };
    }
  return n_checked;
}

/* A part has two groups, whose packets lie backwards. Returns the end of the last. */
static QdReductionPart
make_groups (const ReductionCase *test,
             guint n_checked,
             QdPacketGroup *groups,
             QdReductionPart *parts,
             guint32 *offsets)
{
  static const guint sizes[] = { 1, 63, MAX_GROUP_PACKETS, QD_BLOCK_PACKETS, 7, 129, 2 };
  QdReductionPart end = parts[0] = (QdReductionPart){ 0 };

  for (guint i = 0; i < 2 * test->n_parts; i++)
    {
      const guint n = sizes[i % G_N_ELEMENTS (sizes)];
      const gboolean has_columns = i % 5 != 4;

      for (guint row = 0; row < n; row++)
        offsets[end.packet + row] = (n - 1 - row) * PACKET_BYTES;
      groups[i] =
          qd_reduction_add_group (&end, n, 0, has_columns * test->n_ops, has_columns * n_checked);
      end.byte += n * PACKET_BYTES;
      parts[i / 2 + 1] = end;
    }
  return end;
}

static GBytes *
check_reduction (gconstpointer data, QdJob *job, GError **error)
{
  const ReductionCase *test = data;
  const gsize max_packets = (gsize) 2 * test->n_parts * MAX_GROUP_PACKETS;
  g_autoptr (GRand) rand = g_rand_new_with_seed (test->n_ops);
  g_autofree QdColumnOp *ops = g_new (QdColumnOp, test->n_ops);
  g_autofree QdColumnCheck *checks = g_new (QdColumnCheck, test->n_ops);
  g_autofree QdPacketGroup *groups = g_new (QdPacketGroup, (gsize) 2 * test->n_parts);
  g_autofree QdReductionPart *parts = g_new (QdReductionPart, test->n_parts + 1);
  g_autofree guint32 *offsets = g_new (guint32, max_packets);
  g_autofree guint8 *bytes = g_malloc (max_packets * PACKET_BYTES + QD_PACKET_SLACK);
  const QdReductionPart end =
      make_groups (test, make_checked_ops (rand, test->n_ops, ops, checks), groups, parts, offsets);
  const gsize size = end.summary * sizeof (QdSummary) + end.alarm * sizeof (QdAlarmSummary);
  qd_automemory QdSummary *output = qd_job_alloc (job, size, 1, error);

  if (output == NULL)
    return NULL;
  fill_packets (rand, bytes, end.byte + QD_PACKET_SLACK);
  if (!qd_reduction_work_run (
          &(QdReductionWork){ { bytes, offsets, ops, checks, limits, numbers, output,
                                (QdAlarmSummary *) (output + end.summary) },
                              groups,
                              parts,
                              test->n_parts,
                              test->n_ops,
                              G_N_ELEMENTS (limits),
                              G_N_ELEMENTS (numbers),
                              .cpu_ns = qd_reduction_estimate_ns (ops, test->n_ops) * end.packet,
                              .tuning = { QD_QUEUE_MAX_STREAMS, 20000 } },
          job, error))
    return NULL;
  return g_bytes_new (output, size);
}

void
qd_telemetry_check (QdChecker *checker)
{
  static const FrameCase frame_cases[] = {
    { 1, { QD_INPUT_FRAMES, QD_FRAME_AOS, 894, .has_fecf = TRUE } },
    { 63, { QD_INPUT_FRAMES, QD_FRAME_TM, 17, .has_fecf = TRUE } },
    { 65,
      { QD_INPUT_FRAMES, QD_FRAME_AOS, 64, .insert_zone = 7, .has_ocf = TRUE, .has_fecf = TRUE } },
    { 200, { QD_INPUT_FRAMES, QD_FRAME_TM, 143, .has_fecf = TRUE } },
    { 129, { QD_INPUT_FRAMES, QD_FRAME_AOS, 63, .has_fhec = TRUE } },
    { 70, { QD_INPUT_FRAMES, QD_FRAME_AOS, 892, .rs_interleave = 4 } },
    { 65,
      { QD_INPUT_FRAMES, QD_FRAME_TM, 222, .rs_interleave = 1, .rs_basis = QD_RS_CONVENTIONAL } },
    { 33, { QD_INPUT_FRAMES, QD_FRAME_AOS, 63, .rs_interleave = 3, .has_fecf = TRUE } },
    { 31, { QD_INPUT_FRAMES, QD_FRAME_AOS, 160, .rs_interleave = 8 } },
    { 3001, { QD_INPUT_FRAMES, QD_FRAME_TM, 1115, .rs_interleave = 5, .has_fecf = TRUE } },
    { 1025, { QD_INPUT_FRAMES, QD_FRAME_AOS, QD_MAX_FRAME_BYTES, .has_fecf = TRUE } },
  };
  static const ValueCase value_cases[] = {
    { 1, 1 },
    { 1, 467 },
    { 13, 65, QD_SHAPE_PACKET },
    { 14, 66, QD_SHAPE_PACKET },
    { 13, 67, QD_SHAPE_PARAMETER },
    { 14, 68, QD_SHAPE_PARAMETER },
    { 65, 1023 },
  };
  static const ReductionCase reduction_cases[] = { { 1, 1 }, { 3, 65 }, { 4, 66 }, { 20, 1023 } };

  for (const FrameCase *test = frame_cases; test < frame_cases + G_N_ELEMENTS (frame_cases); test++)
    qd_checker_compare (checker, &(QdCheck){ check_frames, .is_large = test->n_frames > 1000 },
                        test, "%u frames of %d bytes", test->n_frames, test->link.frame_length);
  for (const ValueCase *test = value_cases; test < value_cases + G_N_ELEMENTS (value_cases); test++)
    qd_checker_compare (checker, &(QdCheck){ check_values, .is_large = test->n_ops > 1000 }, test,
                        "%u blocks of %u fields", test->n_blocks, test->n_ops);
  for (const ReductionCase *test = reduction_cases;
       test < reduction_cases + G_N_ELEMENTS (reduction_cases); test++)
    qd_checker_compare (checker, &(QdCheck){ check_reduction, .is_large = test->n_ops > 1000 },
                        test, "statistics and limits of %u groups of %u fields", 2 * test->n_parts,
                        test->n_ops);
}

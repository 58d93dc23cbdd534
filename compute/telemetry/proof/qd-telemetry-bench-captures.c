/* The benchmark's captures: a weather satellite's 71-byte orbit and attitude packets, with 27
 * parameters. */

#include "qd-telemetry-proof.h"

#include "qd-bench.h"
#include "qd-channel-coding.h"
#include "qd-file.h"
#include "qd-random.h"
#include "qd-telemetry.h"

#include <glib/gstdio.h>

#define PACKET_BYTES 71
#define APID 11
#define SPACECRAFT 159
#define ZONE_START (QD_FRAME_HEADER_BYTES + 2)
#define DISTINCT_PACKETS 1024

static const char dictionary[] =
    "name,data_type,bit_length,bit_offset\n"
    "VERSION,uint,3,0\nTYPE,uint,1\nFLAG,uint,1\nAPID,uint,11\nGROUPING,uint,2\nCOUNT,uint,14\nLENGTH,uint,16\n"
    "DAY,uint,16\nMILLISECOND,uint,32\nMICROSECOND,uint,16\nSPACECRAFT,uint,8\n"
    "ORBIT_DAY,uint,16\nORBIT_MS,uint,32\nORBIT_US,uint,16\nPOSITION,float(3),32\nVELOCITY,float(3),32\n"
    "ATTITUDE_DAY,uint,16\nATTITUDE_MS,uint,32\nATTITUDE_US,uint,16\nQUATERNION,float(4),32\n";

typedef struct
{
  guint8 bodies[DISTINCT_PACKETS][PACKET_BYTES];
  guint8 queue[QD_MAX_FRAME_BYTES + PACKET_BYTES];
  gsize n_queued;
  guint64 n_packets;
} Stream;

static void
put (guint8 *bytes, guint64 value, guint size)
{
  const guint64 swapped = GUINT64_TO_BE (value << (64 - 8 * size));

  memcpy (bytes, &swapped, size);
}

/* A packet every millisecond. */
static void
queue_packet (Stream *stream)
{
  const guint64 n = stream->n_packets++, ms_per_day = (guint64) QD_SECONDS_PER_DAY * 1000;
  guint8 *packet =
      memcpy (stream->queue + stream->n_queued, stream->bodies[n % DISTINCT_PACKETS], PACKET_BYTES);

  put (packet,
       (guint64) (1 << 11 | APID) << 32 | (3 << 14 | (n & QD_SEQUENCE_MASK)) << 16
           | (PACKET_BYTES - 7),
       6);
  put (packet + 6, (24550 + n / ms_per_day) << 48 | n % ms_per_day << 16, 8);
  stream->n_queued += PACKET_BYTES;
}

static void
make_unit (Stream *stream, const QdLink *link, guint64 count, guint8 *unit)
{
  const gsize zone = link->frame_length - ZONE_START - link->has_fecf * QD_FECF_BYTES;
  guint8 *frame = unit + QD_SYNC_MARKER_BYTES;

  put (unit, QD_SYNC_MARKER, QD_SYNC_MARKER_BYTES);
  put (frame,
       (guint64) (QD_FRAME_AOS << 14 | SPACECRAFT << 6 | 1) << 48 | (count & 0xFFFFFF) << 24
           | stream->n_queued,
       ZONE_START);
  while (stream->n_queued < zone)
    queue_packet (stream);
  memcpy (frame + ZONE_START, stream->queue, zone);
  stream->n_queued -= zone;
  memmove (stream->queue, stream->queue + zone, stream->n_queued);
  qd_link_encode_frame (link, frame);
}

static gboolean
write_capture (const char *path, const QdLink *link, double size, QdJob *job, GError **error)
{
  const gsize unit_bytes = QD_SYNC_MARKER_BYTES + qd_link_get_coded_length (link);
  g_autoptr (QdOutput) output = qd_output_new (path, error);
  g_autoptr (GRand) rand = g_rand_new_with_seed (APID);
  g_autofree Stream *stream = g_new0 (Stream, 1);
  g_autofree guint8 *units = g_malloc (DISTINCT_PACKETS * unit_bytes);

  if (output == NULL)
    return FALSE;
  qd_random_fill (rand, stream->bodies, sizeof stream->bodies);
  for (guint64 count = 0; (double) count * unit_bytes < size;)
    {
      if (qd_job_check_cancelled (job, error))
        return FALSE;
      for (gsize i = 0; i < DISTINCT_PACKETS; i++)
        make_unit (stream, link, count++, units + i * unit_bytes);
      qd_output_write (output, units, DISTINCT_PACKETS * unit_bytes);
    }
  return qd_output_commit (output, error);
}

typedef struct
{
  const char *name;
  const QdLink *link;
  double size, quick_size; /* a quick run leaves out a case that has 0 */
  QdRungs rungs;
} Case;

/* The files go as soon as they are open, so that nothing is left if the run is stopped. */
static gboolean
measure (QdBench *bench, const Case *test, double size, GError **error)
{
  g_autofree QdTelemetryParams *params = qd_params_new (qd_telemetry_workload.params);
  g_autofree char *folder = g_dir_make_tmp ("quadrant-XXXXXX", error);
  g_auto (GStrv) paths = g_new0 (char *, 3);
  g_autoptr (QdCapture) capture = NULL;
  QdJob *job = qd_bench_get_job (bench);

  if (folder == NULL)
    return FALSE;
  paths[0] = g_build_filename (folder, "bench.cadu", NULL);
  paths[1] = g_build_filename (folder, "bench.csv", NULL);
  params->dictionary.apid = APID;
  if (write_capture (paths[0], test->link, size, job, error)
      && qd_file_write (paths[1], dictionary, strlen (dictionary), error))
    capture =
        qd_workload_load (&qd_telemetry_workload, (const char *const *) paths, params, job, error);
  g_unlink (paths[0]);
  g_unlink (paths[1]);
  g_rmdir (folder);
  return capture != NULL
         && qd_bench_measure (
             bench, test->name,
             &(QdBenchCase){ &qd_telemetry_workload, capture, params, test->rungs, capture->size },
             error);
}

gboolean
qd_telemetry_bench_captures (QdBench *bench, GError **error)
{
  static const QdLink checked = { QD_INPUT_CADU, QD_FRAME_AOS, 894, .has_fecf = TRUE };
  static const QdLink coded = { QD_INPUT_CADU, QD_FRAME_AOS, 892, .randomizer = QD_RANDOMIZER_255,
                                .rs_interleave = 4 };
  static const Case cases[] = {
    { "capture", &checked, 128e6, 16e6, QD_RUNGS_USUAL | QD_RUNG_SOME_THREADS },
    { "capture-coded", &coded, 32e6, 8e6, QD_RUNGS_USUAL },
    { "capture-4GB", &checked, 4e9, 0, QD_RUNG_ALL_THREADS },
  };

  for (const Case *test = cases; test < cases + G_N_ELEMENTS (cases); test++)
    {
      const double size = qd_bench_is_quick (bench) ? test->quick_size : test->size;

      if (size > 0 && qd_bench_wants (bench, test->name) && !measure (bench, test, size, error))
        return FALSE;
    }
  return TRUE;
}

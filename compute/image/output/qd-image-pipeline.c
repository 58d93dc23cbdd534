#include "qd-image-pipeline.h"

#include "qd-filter-apply.h"
#include "qd-filter-kernels.h"
#include "qd-image-formats.h"
#include "qd-image-writer.h"

#include <omp.h>

/* An encoder's band can be as small as 256 KB, and each repeats the work on some rows above and
 * below it. Beyond these limits, that costs more than the overlap saves. */
#define MAX_REPEATED_ROWS 7
#define MAX_REPEATED_BYTES (128 << 10)

typedef struct
{
  QdRowDecoder *decoder;
  const QdFilterChain *chain;
  QdJob *job;

  GMutex lock;
  double decoding_ms, filtering_ms; /* of the average thread, with its waits for the decoder */
} Pipeline;

/* A pipe could not take back what it got before damage showed in the source. */
gsize
qd_image_pipeline_get_max_row_bytes (const QdFilterChain *chain, const char *path, QdJob *job)
{
  const QdBackend backend = qd_job_get_backend (job);
  const int n_repeated = qd_filter_kernels_count_repeated_rows (chain);

  if ((backend != QD_BACKEND_AUTO && backend != QD_BACKEND_OPENMP)
      || chain->result_type != QD_PARAM_UNSET || n_repeated > MAX_REPEATED_ROWS
      || qd_image_format_for_path (path) == &qd_raw_format || qd_output_is_stream (path))
    return 0;
  return n_repeated > 0 ? (gsize) MAX_REPEATED_BYTES / n_repeated : G_MAXSIZE;
}

static const guint8 *
fetch_rows (gpointer data, int first, int n_rows, guint8 *scratch, GError **error)
{
  Pipeline *self = data;
  const QdPixels *source = qd_row_decoder_get_pixels (self->decoder);
  const int end = MIN (first + n_rows + qd_filter_chain_get_halo (self->chain), source->height);
  const double start_ms = qd_now_ms ();
  const guint8 *rows;
  double decoded_ms;

  if (!qd_row_decoder_reach (self->decoder, end, n_rows, self->job, error))
    return NULL;
  decoded_ms = qd_now_ms ();
  rows = qd_filter_kernels_run_band (self->chain, source, (QdRange){ first, n_rows },
                                     qd_job_get_cpu_level (self->job), scratch, error);

  /* The encoder may have fewer threads than the job asks for. */
  g_mutex_lock (&self->lock);
  self->decoding_ms += (decoded_ms - start_ms) / omp_get_num_threads ();
  self->filtering_ms += (qd_now_ms () - decoded_ms) / omp_get_num_threads ();
  g_mutex_unlock (&self->lock);
  qd_job_set_progress (self->job, (double) end / source->height);
  return rows;
}

/* What the threads did not spend on decoding and filtering, they spent on writing. */
static void
count_time (const Pipeline *self, double start_ms, QdTiming *timing)
{
  const double filtering_ms = self->filtering_ms;
  g_autofree char *cpu = qd_target_describe_cpu (qd_job_get_target (self->job));

  qd_job_count_writing (self->job, start_ms + self->decoding_ms + filtering_ms);
  qd_job_count_reading (self->job, qd_now_ms () - qd_row_decoder_get_busy_ms (self->decoder));
  *timing = (QdTiming){ QD_BACKEND_OPENMP, .kernel_ms = filtering_ms,  .total_ms = filtering_ms,
                        .n_runs = 1,       .fastest_ms = filtering_ms, .slowest_ms = filtering_ms };
  qd_timing_add_lane (timing, cpu, 1, filtering_ms);
}

gboolean
qd_image_pipeline_run (QdImageReader *reader,
                       const QdFilterChain *chain,
                       const char *path,
                       QdJob *job,
                       QdTiming *timing,
                       QdClipping *clipping,
                       GError **error)
{
  double start_ms = qd_now_ms ();
  Pipeline self = { qd_image_reader_get_decoder (reader), chain, job };
  QdPixels *source = qd_row_decoder_get_pixels (self.decoder);
  g_autoptr (QdPixels) result = qd_pixels_share (source);
  g_autoptr (QdImageWriter) writer =
      qd_image_writer_new (path, qd_image_reader_get_file (reader), job, error);
  gboolean done;

  if (writer == NULL)
    return FALSE;

  result->data = NULL;
  qd_filter_chain_revise_metadata (chain, result);
  writer->fetch = fetch_rows;
  writer->fetch_data = &self;
  g_mutex_init (&self.lock);
  done = qd_image_writer_add (writer, result, error);
  g_mutex_clear (&self.lock);
  count_time (&self, start_ms, timing);
  if (!done || !qd_clipping_add (clipping, chain, source, 1, qd_job_get_threads (job), error))
    return FALSE;

  start_ms = qd_now_ms ();
  done = qd_image_writer_commit (writer, error);
  qd_job_count_writing (job, start_ms);
  return done;
}

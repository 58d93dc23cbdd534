#include "qd-image-pipeline.h"

#include "qd-filter-apply.h"
#include "qd-filter-kernels.h"
#include "qd-image-formats.h"
#include "qd-image-writer.h"

typedef struct
{
  QdRowDecoder *decoder;
  const QdFilterChain *chain;
  QdJob *job;

  GMutex lock;
  double decoding_ms, filtering_ms; /* of all threads; the first includes waiting for a turn */
} Pipeline;

/* A pipe could not take back what it got before damage showed in the source. */
gboolean
qd_image_pipeline_suits (const QdFilterChain *chain, const char *path, QdJob *job)
{
  const QdBackend backend = qd_job_get_backend (job);

  return (backend == QD_BACKEND_AUTO || backend == QD_BACKEND_OPENMP)
         && chain->result_type == QD_PARAM_UNSET && qd_filter_kernels_suit_low_bands (chain)
         && qd_image_format_for_path (path) != &qd_raw_format && !qd_output_is_stream (path);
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

  g_mutex_lock (&self->lock);
  self->decoding_ms += decoded_ms - start_ms;
  self->filtering_ms += qd_now_ms () - decoded_ms;
  g_mutex_unlock (&self->lock);
  qd_job_set_progress (self->job, (double) end / source->height);
  return rows;
}

/* What the threads did not spend on decoding and filtering, they spent on writing. */
static void
count_time (const Pipeline *self, double start_ms, QdTiming *timing)
{
  const int threads = qd_job_get_threads (self->job);
  const double filtering_ms = self->filtering_ms / threads;
  g_autofree char *cpu = NULL;

  qd_job_count_writing (self->job, start_ms + self->decoding_ms / threads + filtering_ms);
  qd_job_count_reading (self->job, qd_now_ms () - qd_row_decoder_get_busy_ms (self->decoder));
  *timing = (QdTiming){ QD_BACKEND_OPENMP, .kernel_ms = filtering_ms,  .total_ms = filtering_ms,
                        .n_runs = 1,       .fastest_ms = filtering_ms, .slowest_ms = filtering_ms };
  cpu = qd_target_describe_cpu (qd_job_get_target (self->job));
  qd_timing_add_lane (timing, cpu, 1, filtering_ms);
}

gboolean
qd_image_pipeline_run (QdImageReader *reader,
                       const QdFilterChain *chain,
                       const char *path,
                       QdJob *job,
                       QdTiming *timing,
                       GError **error)
{
  const double start_ms = qd_now_ms ();
  Pipeline self = { qd_image_reader_get_decoder (reader), chain, job };
  g_autoptr (QdPixels) result = qd_pixels_share (qd_row_decoder_get_pixels (self.decoder));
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
  done = qd_image_writer_add (writer, result, error) && qd_image_writer_commit (writer, error);
  g_mutex_clear (&self.lock);
  count_time (&self, start_ms, timing);
  return done;
}

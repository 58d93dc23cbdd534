#include "qd-row-decoder.h"

#include <omp.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_BAND_BYTES (1 << 20)

/* For decoding alone: one in each step, and one that takes page faults. */
#define USEFUL_THREADS 3

/* How far a step has come. */
typedef struct
{
  gsize n_bands, n_rows;
} Progress;

typedef struct
{
  gsize number;
  QdRange rows;
} Band;

struct _QdRowDecoder
{
  QdPixels *pixels;
  const QdRowDecoderSteps *steps;
  gpointer state;

  GMutex lock; /* guards the rest */
  GCond changed;
  Progress claimed, unpacked, placed;
  double busy_ms, busy_since_ms;
  GError *error;
  atomic_size_t n_good_rows; /* before the band that gave that error */
};

QdRowDecoder *
qd_row_decoder_new (QdPixels *pixels, const QdRowDecoderSteps *steps, gpointer state)
{
  QdRowDecoder *decoder = g_new (QdRowDecoder, 1);

  *decoder = (QdRowDecoder){ qd_pixels_ref (pixels), steps, state, .n_good_rows = pixels->height };
  g_mutex_init (&decoder->lock);
  g_cond_init (&decoder->changed);
  return decoder;
}

void
qd_row_decoder_free (QdRowDecoder *decoder)
{
  decoder->steps->free (decoder->state);
  qd_pixels_unref (decoder->pixels);
  g_mutex_clear (&decoder->lock);
  g_cond_clear (&decoder->changed);
  g_clear_error (&decoder->error);
  g_free (decoder);
}

QdPixels *
qd_row_decoder_get_pixels (const QdRowDecoder *decoder)
{
  return decoder->pixels;
}

static gsize
count_band_rows (const QdPixels *pixels)
{
  return qd_div_up (MAX_BAND_BYTES, qd_pixels_get_row_bytes (pixels));
}

static const Progress *
get_decoded (const QdRowDecoder *decoder)
{
  return decoder->steps->place != NULL ? &decoder->placed : &decoder->unpacked;
}

static gboolean
is_idle (const QdRowDecoder *decoder)
{
  return get_decoded (decoder)->n_bands == decoder->claimed.n_bands;
}

/* The next rows before @end that no thread has. FALSE if there are none. */
static gboolean
claim (QdRowDecoder *decoder, gsize end, Band *band)
{
  QD_LOCK_SCOPE (&decoder->lock);
  const gsize first = decoder->claimed.n_rows;

  if (first >= end || decoder->error != NULL)
    return FALSE;
  if (is_idle (decoder))
    decoder->busy_since_ms = qd_now_ms ();
  *band = (Band){ decoder->claimed.n_bands++,
                  { first, MIN (end - first, count_band_rows (decoder->pixels)) } };
  decoder->claimed.n_rows += band->rows.count;
  return TRUE;
}

/* A thread takes its page faults before its turn, while it would only wait. */
static void
fault_in (guint8 *start, gsize size)
{
  const gsize lead = (guintptr) start % getpagesize ();

  madvise (start - lead, lead + size, MADV_POPULATE_WRITE);
}

/* Waits for the band's turn in a @step. */
static void
enter (QdRowDecoder *decoder, const Progress *step, Band band)
{
  QD_LOCK_SCOPE (&decoder->lock);

  while (step->n_bands < band.number)
    g_cond_wait (&decoder->changed, &decoder->lock);
}

/* Takes over @error, which may be NULL. */
static void
leave (QdRowDecoder *decoder, Progress *step, Band band, GError *error)
{
  g_mutex_lock (&decoder->lock);
  if (error != NULL)
    {
      decoder->error = error;
      decoder->n_good_rows = band.rows.first;
    }
  step->n_rows += band.rows.count;
  step->n_bands++;
  if (is_idle (decoder))
    decoder->busy_ms += qd_now_ms () - decoder->busy_since_ms;
  g_mutex_unlock (&decoder->lock);
  g_cond_broadcast (&decoder->changed);
}

/* After a failure, the bands that were claimed still take their turns, but do nothing. */
static void
decode_band (QdRowDecoder *decoder, Band band, QdJob *job)
{
  const QdRowDecoderSteps *steps = decoder->steps;
  const gsize row_bytes = qd_pixels_get_row_bytes (decoder->pixels);
  g_autoptr (GError) error = NULL;
  qd_automemory guint8 *scratch =
      steps->place != NULL
          ? qd_memory_new (band.rows.count * (row_bytes + QD_ROW_SPARE_BYTES), NULL, &error)
          : NULL;

  fault_in (qd_pixels_get_row (decoder->pixels, band.rows.first), band.rows.count * row_bytes);
  enter (decoder, &decoder->unpacked, band);
  if (band.rows.first >= decoder->n_good_rows)
    g_clear_error (&error);
  else if (error == NULL && !qd_job_check_cancelled (job, &error))
    steps->unpack (decoder->state, band.rows, scratch, &error);
  leave (decoder, &decoder->unpacked, band, g_steal_pointer (&error));
  if (steps->place == NULL)
    return;

  enter (decoder, &decoder->placed, band);
  if (band.rows.first < decoder->n_good_rows)
    steps->place (decoder->state, band.rows, scratch);
  leave (decoder, &decoder->placed, band, NULL);
}

static gboolean
wait_for_rows (QdRowDecoder *decoder, gsize n_rows, GError **error)
{
  QD_LOCK_SCOPE (&decoder->lock);

  while (get_decoded (decoder)->n_rows < MIN (n_rows, decoder->n_good_rows))
    g_cond_wait (&decoder->changed, &decoder->lock);
  if (n_rows <= decoder->n_good_rows)
    return TRUE;
  g_propagate_error (error, g_error_copy (decoder->error));
  return FALSE;
}

gboolean
qd_row_decoder_reach (QdRowDecoder *decoder, gsize n_rows, QdJob *job, GError **error)
{
  for (Band band; claim (decoder, n_rows, &band);)
    decode_band (decoder, band, job);
  return wait_for_rows (decoder, n_rows, error);
}

QdPixels *
qd_row_decoder_finish (QdRowDecoder *decoder, QdJob *job, GError **error)
{
  const gsize height = decoder->pixels->height;
  const gboolean has_many_bands =
      height - decoder->claimed.n_rows > count_band_rows (decoder->pixels);

#pragma omp parallel num_threads(qd_job_get_threads(job)) if (has_many_bands)
  if (omp_get_thread_num () < USEFUL_THREADS)
    qd_row_decoder_reach (decoder, height, job, NULL);
  return wait_for_rows (decoder, height, error) ? qd_pixels_ref (decoder->pixels) : NULL;
}

double
qd_row_decoder_get_busy_ms (QdRowDecoder *decoder)
{
  QD_LOCK_SCOPE (&decoder->lock);

  return decoder->busy_ms;
}

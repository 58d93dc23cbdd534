#include "qd-row-decoder.h"

#include <omp.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

/* When the whole plane is wanted, and no encoder sets the size. */
#define BAND_BYTES (4 << 20)

/* How far a step has come. */
typedef struct
{
  gsize n_bands, n_rows;
} Progress;

struct _QdRowDecoder
{
  QdPixels *pixels;
  QdRowSteps steps;
  gpointer state;

  GMutex lock; /* guards the rest */
  GCond changed;
  Progress claimed, unpacked, placed;
  double busy_ms, busy_since_ms;
  GError *error;
  atomic_size_t n_good_rows; /* before the band that gave that error */
};

QdRowDecoder *
qd_row_decoder_new (QdPixels *pixels, QdRowSteps steps, gpointer state)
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
  decoder->steps.free (decoder->state);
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

static const Progress *
get_decoded (const QdRowDecoder *decoder)
{
  return decoder->steps.place != NULL ? &decoder->placed : &decoder->unpacked;
}

static gboolean
is_idle (const QdRowDecoder *decoder)
{
  return get_decoded (decoder)->n_bands == decoder->claimed.n_bands;
}

/* The next rows that no thread has, unless they start at or after @end. */
static gboolean
claim (QdRowDecoder *decoder, gsize end, gsize band_rows, QdJob *job, QdRowBand *band)
{
  QD_LOCK_SCOPE (&decoder->lock);
  const gsize first = decoder->claimed.n_rows, block = decoder->steps.block_rows;
  const gsize count = MIN (qd_div_up (band_rows, block) * block, decoder->pixels->height - first);

  if (first >= end || decoder->error != NULL)
    return FALSE;
  if (is_idle (decoder))
    decoder->busy_since_ms = qd_now_ms ();

  *band = (QdRowBand){ decoder->claimed.n_bands++, { first, count }, job };
  decoder->claimed.n_rows += count;
  return TRUE;
}

/* A thread takes its page faults before its turn, while it would only wait. */
static void
fault_in (guint8 *start, gsize size)
{
  const gsize lead = (guintptr) start % getpagesize ();

  madvise (start - lead, lead + size, MADV_POPULATE_WRITE);
}

/* Waits until fewer than @n_at_once of the bands before this one have yet to pass a @step. */
static void
wait_for_turn (QdRowDecoder *decoder, const Progress *step, const QdRowBand *band, gsize n_at_once)
{
  QD_LOCK_SCOPE (&decoder->lock);

  while (step->n_bands + n_at_once <= band->number)
    g_cond_wait (&decoder->changed, &decoder->lock);
}

/* Bands pass in order, so the first @error is the one that is kept. */
static void
pass (QdRowDecoder *decoder, Progress *step, const QdRowBand *band, const GError *error)
{
  wait_for_turn (decoder, step, band, 1);
  g_mutex_lock (&decoder->lock);
  if (error != NULL && decoder->error == NULL)
    {
      decoder->error = g_error_copy (error);
      decoder->n_good_rows = band->rows.first;
    }
  step->n_rows += band->rows.count;
  step->n_bands++;
  if (is_idle (decoder))
    decoder->busy_ms += qd_now_ms () - decoder->busy_since_ms;
  g_mutex_unlock (&decoder->lock);
  g_cond_broadcast (&decoder->changed);
}

/* After a failure, the bands that were claimed still take their turns, but do nothing. */
static void
decode_band (QdRowDecoder *decoder, QdRowBand *band)
{
  const QdRowSteps *steps = &decoder->steps;
  const QdRange rows = band->rows;
  const gsize row_bytes = qd_pixels_get_row_bytes (decoder->pixels);
  g_autoptr (GError) error = NULL;

  if (steps->place != NULL)
    band->scratch = qd_memory_new (rows.count * (row_bytes + QD_ROW_SPARE_BYTES), NULL, &error);
  fault_in (qd_pixels_get_row (decoder->pixels, rows.first), rows.count * row_bytes);

  wait_for_turn (decoder, &decoder->unpacked, band, steps->n_at_once);
  if (error == NULL && rows.first < decoder->n_good_rows
      && !qd_job_check_cancelled (band->job, &error))
    steps->unpack (decoder->state, band, &error);
  pass (decoder, &decoder->unpacked, band, error);
  if (steps->place == NULL)
    return;

  wait_for_turn (decoder, &decoder->placed, band, 1);
  if (rows.first < decoder->n_good_rows)
    steps->place (decoder->state, band);
  pass (decoder, &decoder->placed, band, NULL);
  qd_memory_free (band->scratch);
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
qd_row_decoder_reach (QdRowDecoder *decoder,
                      gsize n_rows,
                      gsize band_rows,
                      QdJob *job,
                      GError **error)
{
  for (QdRowBand band; claim (decoder, n_rows, band_rows, job, &band);)
    decode_band (decoder, &band);
  return wait_for_rows (decoder, n_rows, error);
}

QdPixels *
qd_row_decoder_finish (QdRowDecoder *decoder, QdJob *job, GError **error)
{
  const gsize height = decoder->pixels->height;
  const gsize band_rows = qd_div_up (BAND_BYTES, qd_pixels_get_row_bytes (decoder->pixels));
  const gboolean has_many_bands = height - decoder->claimed.n_rows > band_rows;

  /* Beside those that unpack, one thread places and one takes page faults. */
#pragma omp parallel num_threads(qd_job_get_threads(job)) if (has_many_bands)
  if ((gsize) omp_get_thread_num () < decoder->steps.n_at_once + 2)
    qd_row_decoder_reach (decoder, height, band_rows, job, NULL);
  return wait_for_rows (decoder, height, error) ? qd_pixels_ref (decoder->pixels) : NULL;
}

double
qd_row_decoder_get_busy_ms (QdRowDecoder *decoder)
{
  QD_LOCK_SCOPE (&decoder->lock);

  return decoder->busy_ms;
}

/* OpenMP's “ordered” would be shorter, but its threads spin while they wait. On a busy machine they
 * then keep the one whose turn it is from running. */

#include "qd-bands.h"

/* A thread's band, while that waits to be written. */
typedef struct
{
  GString *bytes;
  GError *error;
  GCond written;
} Band;

typedef struct
{
  const QdBands *bands;
  gpointer data;

  GMutex lock; /* guards the rest */
  gsize n_taken, n_written;
  Band **encoded; /* by their numbers modulo the threads; NULL for those that are not yet */
  GError *error;
} Queue;

/* The thread whose band is next also writes those that wait behind it, so the writing never stops
 * for a thread to wake. It has the lock, but not while it writes. */
static void
write_in_order (Queue *queue)
{
  const QdBands *bands = queue->bands;

  for (Band *band; (band = g_steal_pointer (&queue->encoded[queue->n_written % bands->threads]));)
    {
      const gsize number = queue->n_written;

      if (queue->error == NULL && band->error == NULL)
        {
          g_mutex_unlock (&queue->lock);
          bands->write (queue->data, number, band->bytes, &band->error);
          g_mutex_lock (&queue->lock);
        }
      if (queue->error == NULL)
        queue->error = g_steal_pointer (&band->error);
      queue->n_written++;
      g_cond_signal (&band->written);
    }
}

static void
take_bands (Queue *queue)
{
  const QdBands *bands = queue->bands;
  g_autoptr (GString) bytes = g_string_new (NULL);
  Band band = { bytes };
  QD_LOCK_SCOPE (&queue->lock);

  g_cond_init (&band.written);
  while (queue->error == NULL && queue->n_taken < bands->n_bands)
    {
      const gsize number = queue->n_taken++;

      g_mutex_unlock (&queue->lock);
      if (!g_cancellable_set_error_if_cancelled (bands->cancellable, &band.error))
        bands->encode (queue->data, number, g_string_truncate (bytes, 0), &band.error);
      g_mutex_lock (&queue->lock);

      queue->encoded[number % bands->threads] = &band;
      if (number == queue->n_written)
        write_in_order (queue);
      while (queue->n_written <= number)
        g_cond_wait (&band.written, &queue->lock);
    }
  g_cond_clear (&band.written);
  g_clear_error (&band.error);
}

gboolean
qd_bands_run (const QdBands *bands, gpointer data, GError **error)
{
  g_autofree Band **encoded = g_new0 (Band *, bands->threads);
  Queue queue = { bands, data, .encoded = encoded };

  g_mutex_init (&queue.lock);
  /* All threads or one, because OpenMP ends threads when a team shrinks. */
#pragma omp parallel num_threads(bands->threads) if (bands->n_bands > 1)
  take_bands (&queue);
  g_mutex_clear (&queue.lock);

  if (queue.error == NULL)
    return TRUE;
  g_propagate_error (error, queue.error);
  return FALSE;
}

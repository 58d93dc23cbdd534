#include "qd-bands.h"

#include <stdatomic.h>

gboolean
qd_bands_run (const QdBands *bands, gpointer data, GError **error)
{
  atomic_bool has_failed = FALSE;

  /* All threads or one, because OpenMP ends threads when a team shrinks. */
#pragma omp parallel num_threads(bands->threads) if (bands->n_bands > 1)
  {
    g_autoptr (GString) bytes = g_string_new (NULL);

#pragma omp for ordered schedule(dynamic)
    for (gsize band = 0; band < bands->n_bands; band++)
      {
        g_autoptr (GError) problem = NULL;
        const gboolean is_encoded =
            !has_failed && !g_cancellable_set_error_if_cancelled (bands->cancellable, &problem)
            && bands->encode (data, band, g_string_truncate (bytes, 0), &problem);

#pragma omp ordered
        if (!has_failed && !(is_encoded && bands->write (data, band, bytes, &problem)))
          {
            has_failed = TRUE;
            g_propagate_error (error, g_steal_pointer (&problem));
          }
      }
  }
  return !has_failed;
}

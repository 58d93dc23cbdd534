/* Encodes the bands of a file on many threads, and hands them on in order. Each thread holds one
 * band at a time, so that is all the memory in flight. */

#pragma once

#include "qd-base.h"

typedef struct
{
  gsize n_bands;
  int threads;
  GCancellable *cancellable; /* or NULL */

  /* Called on any thread, in any order. It appends to @bytes, which starts out empty. */
  gboolean (*encode) (gpointer data, gsize band, GString *bytes, GError **error);

  /* Called for one band at a time, from the first to the last. */
  gboolean (*write) (gpointer data, gsize band, const GString *bytes, GError **error);
} QdBands;

/* Stops at the first band that fails, and gives its error. No later band is written. */
gboolean qd_bands_run (const QdBands *bands, gpointer data, GError **error);

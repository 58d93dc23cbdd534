/* Decodes a plane that is one stream, such as a JPEG's, from the top down and as its rows are
 * needed. It has no thread of its own: those that need rows take turns at the stream, so that one
 * decodes while the others work on the rows that they got. */

#pragma once

#include "qd-pixels.h"

typedef struct _QdRowDecoder QdRowDecoder;

/* The first two are each called for one band at a time, in order, on any thread. */
typedef struct
{
  gboolean (*unpack) (gpointer state, QdRange rows, guint8 *scratch, GError **error);

  /* Optional: what is left to do, while the next band is unpacked. With it, a band has a @scratch
   * of its rows' size, and of QD_ROW_SPARE_BYTES more for each. */
  void (*place) (gpointer state, QdRange rows, guint8 *scratch);

  GDestroyNotify free;
} QdRowDecoderSteps;

#define QD_ROW_SPARE_BYTES 8

/* The @steps fill @pixels. It takes over @state. */
QdRowDecoder *qd_row_decoder_new (QdPixels *pixels, const QdRowDecoderSteps *steps, gpointer state);
void qd_row_decoder_free (QdRowDecoder *decoder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdRowDecoder, qd_row_decoder_free)

/* With its metadata, and the rows that have been decoded. */
QdPixels *qd_row_decoder_get_pixels (const QdRowDecoder *decoder);

/* Returns once the first @n_rows are there. Many threads may call it at once. After a failure,
 * every call for later rows gives that error. */
gboolean qd_row_decoder_reach (QdRowDecoder *decoder, gsize n_rows, QdJob *job, GError **error);

/* Decodes the rest on the job's threads, and returns a reference to the plane. */
QdPixels *qd_row_decoder_finish (QdRowDecoder *decoder, QdJob *job, GError **error);

/* For how long any thread has been decoding. */
double qd_row_decoder_get_busy_ms (QdRowDecoder *decoder);

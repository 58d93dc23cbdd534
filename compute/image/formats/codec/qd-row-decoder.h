/* Decodes a plane that is one stream, such as a JPEG's, from the top down and as its rows are
 * needed. It has no thread of its own: those that need rows take turns at the stream, so that one
 * decodes while the others work on the rows that they got. */

#pragma once

#include "qd-pixels.h"

typedef struct _QdRowDecoder QdRowDecoder;

typedef struct
{
  gsize number; /* from 0 */
  QdRange rows;
  QdJob *job;
  guint8 *scratch;
} QdRowBand;

typedef struct
{
  /* Called on any thread. Band k starts once band k - n_at_once is done. */
  gboolean (*unpack) (gpointer state, const QdRowBand *band, GError **error);

  /* An optional second step, which takes the bands in order while later ones are unpacked. With it,
   * a band has a scratch of its rows' size, and of QD_ROW_SPARE_BYTES more for each. */
  void (*place) (gpointer state, const QdRowBand *band);

  GDestroyNotify free;
  gsize n_at_once;  /* how many neighbouring bands may be unpacked side by side */
  gsize block_rows; /* bands start at multiples of this */
} QdRowSteps;

#define QD_ROW_SPARE_BYTES 8

/* The @steps fill @pixels. It takes over @state. */
QdRowDecoder *qd_row_decoder_new (QdPixels *pixels, QdRowSteps steps, gpointer state);
void qd_row_decoder_free (QdRowDecoder *decoder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdRowDecoder, qd_row_decoder_free)

/* With its metadata, and the rows that have been decoded. */
QdPixels *qd_row_decoder_get_pixels (const QdRowDecoder *decoder);

/* Returns once the first @n_rows are there. Many threads may call it at once, and each decodes
 * about @band_rows in a turn. After a failure, every call for later rows gives that error. */
gboolean qd_row_decoder_reach (QdRowDecoder *decoder,
                               gsize n_rows,
                               gsize band_rows,
                               QdJob *job,
                               GError **error);

/* Decodes the rest on the job's threads, and returns a reference to the plane. */
QdPixels *qd_row_decoder_finish (QdRowDecoder *decoder, QdJob *job, GError **error);

/* For how long any thread has been decoding. */
double qd_row_decoder_get_busy_ms (QdRowDecoder *decoder);

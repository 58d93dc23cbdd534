/* Gives planned batches their values, on any lane of a job. */

#pragma once

#include "qd-packet-batch.h"

/* Work on each batch that is done in parallel, while its values are still in the cache. */
typedef struct
{
  /* Optional, and called on any thread. It may set the batch's result, which stays for reuse. */
  void (*visit) (gpointer data, QdPacketBatch *batch);
  gpointer data;
  GDestroyNotify free_result;
  gboolean keeps_values; /* otherwise they are gone after the visit */
} QdBatchVisitor;

typedef struct _QdExtractor QdExtractor;

QdExtractor *
qd_extractor_new (const QdDictionary *dictionary, const QdBatchVisitor *visitor, QdJob *job);
void qd_extractor_free (QdExtractor *extractor);

/* The bytes of @batches follow one another in memory. Kept values last until the next call. */
gboolean
qd_extractor_run (QdExtractor *extractor, QdPacketBatch *batches, gsize n_batches, GError **error);

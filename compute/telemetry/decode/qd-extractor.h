/* Gives planned batches their values, on any lane of a job. */

#pragma once

#include "qd-packet-batch.h"

typedef struct
{
  /* Optional. Called for each batch as soon as it has values, on any thread. It may set the batch's
   * digest, which stays for reuse. */
  void (*visit) (gpointer data, QdPacketBatch *batch, QdCpuLevel level);
  gpointer data;
  GDestroyNotify free_result;
  gboolean keeps_values; /* otherwise they are gone after the inspection, and need never leave the
                            cache */
} QdBatchVisitor;

typedef struct _QdExtractor QdExtractor;

QdExtractor *
qd_extractor_new (const QdDictionary *dictionary, const QdBatchVisitor *visitor, QdJob *job);
void qd_extractor_free (QdExtractor *extractor);

/* The bytes of @batches follow one another in memory. Kept values last until the next call. */
gboolean
qd_extractor_run (QdExtractor *extractor, QdPacketBatch *batches, gsize n_batches, GError **error);

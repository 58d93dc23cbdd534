/* Decodes, filters and encodes a picture all at once. The encoder's threads ask for a band each.
 * A thread decodes as far as its band reaches, when its turn comes, and then filters and encodes it
 * while the next one decodes. So the wait is little more than the decoding, and the result is never
 * whole in memory. The file is the same as that of qd_image_export (). */

#pragma once

#include "qd-clipping.h"
#include "qd-image-reader.h"

/* The longest rows for which this is faster than whole planes, or 0 if it cannot run at all. */
gsize
qd_image_pipeline_get_max_row_bytes (const QdFilterChain *chain, const char *path, QdJob *job);

/* For a @reader that has a decoder. @timing is the time that the threads spent filtering, divided
 * by their number. */
gboolean qd_image_pipeline_run (QdImageReader *reader,
                                const QdFilterChain *chain,
                                const char *path,
                                QdJob *job,
                                QdTiming *timing,
                                QdClipping *clipping,
                                GError **error);

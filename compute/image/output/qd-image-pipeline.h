/* Decodes, filters and encodes a picture all at once. The encoder's threads ask for a band each.
 * A thread decodes as far as its band reaches, when its turn comes, and then filters and encodes it
 * while the next one decodes. So the wait is little more than the decoding, and the result is never
 * whole in memory. The file is the same as that of qd_image_export (). */

#pragma once

#include "qd-filter.h"
#include "qd-image-reader.h"

/* Whether to open the file lazily, so that this can run if the picture suits it too. */
gboolean qd_image_pipeline_suits (const QdFilterChain *chain, const char *path, QdJob *job);

/* For a @reader that has a decoder. @timing is the time that the threads spent filtering, divided
 * by their number. */
gboolean qd_image_pipeline_run (QdImageReader *reader,
                                const QdFilterChain *chain,
                                const char *path,
                                QdJob *job,
                                QdTiming *timing,
                                GError **error);

/* Writes a stack in the format that a path names. A format that would lose planes, bands, depth,
 * alpha or gaps is refused. */

#pragma once

#include "qd-image-format.h"

QdImageWriter *
qd_image_writer_new (const char *path, const QdImageFile *source, QdJob *job, GError **error);

/* Add every plane of the source in turn. */
gboolean qd_image_writer_add (QdImageWriter *writer, QdPixels *pixels, GError **error);

/* Puts the file in its place, with copies of the source's sidecars. */
gboolean qd_image_writer_commit (QdImageWriter *writer, GError **error);

void qd_image_writer_free (QdImageWriter *writer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdImageWriter, qd_image_writer_free)

/* All three steps, for one plane. */
gboolean qd_pixels_write (QdPixels *pixels, const char *path, QdJob *job, GError **error);

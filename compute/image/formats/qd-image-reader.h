/* Opens an image file and reads its planes. The reader owns all that is cached for the file: the
 * decoder's position and the last plane. What it returns does not depend on those. Any thread may
 * call it, and it is an atomically reference-counted box. */

#pragma once

#include "qd-image-format.h"

typedef struct _QdImageReader QdImageReader;

/* Reads the default plane too, so that a bad file fails here. */
QdImageReader *
qd_image_reader_open (const char *path, QdImageReadOptions options, QdJob *job, GError **error);

/* Of one plane in memory, which it takes over. */
QdImageReader *qd_image_reader_new (QdPixels *pixels);
void qd_image_reader_unref (QdImageReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdImageReader, qd_image_reader_unref)

const QdImageFile *qd_image_reader_get_file (const QdImageReader *reader);
QdPixels *qd_image_reader_read (QdImageReader *reader, guint index, QdJob *job, GError **error);

/* Reads @count planes at once, a thread for each, if the format can. They are kept until they are
 * asked for, and so are their warnings and errors. */
void qd_image_reader_read_ahead (QdImageReader *reader, guint first, guint count, QdJob *job);

/* Opening leaves the only plane undecoded if it is large, its rows are within the option
 * max_lazy_row_bytes, and each is final as it comes: it has no gaps or colour table, and is
 * upright. This then gives its decoder, until the plane is read. Otherwise NULL. */
QdRowDecoder *qd_image_reader_get_decoder (QdImageReader *reader);

/* Reads and writes the EXIF block of a JPEG or PNG, and the same directories in a TIFF. */

#pragma once

#include "qd-ifd.h"
#include "qd-image-metadata.h"

/* Keeps the block without its thumbnail, which shows the unfiltered picture, and takes its tags. */
void qd_exif_read (const guint8 *data, gsize size, QdImageMetadata *metadata);

/* Takes from the @first directory the orientation, the resolution unless @metadata has one, and the
 * camera's and the GPS directory. */
void
qd_exif_read_directory (const QdFileView *source, const GArray *first, QdImageMetadata *metadata);

/* Whether @tag is text or a credit, as opposed to how the pixels were stored or where they lie. */
gboolean qd_exif_holds (const QdTag *tag);

/* The block that was read, or else one made of the tags. NULL if there are none. */
GBytes *qd_exif_write (const QdImageMetadata *metadata);

/* Makes EXIF, XMP and the resolution say that the orientation has been applied. */
void qd_exif_set_upright (QdImageMetadata *metadata);

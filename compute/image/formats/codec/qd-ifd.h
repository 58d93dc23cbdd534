/* Reads and writes image file directories (IFDs): the lists of tags in a TIFF or an EXIF block.
 * libtiff gives only the tags that it knows, each in its own way, so it cannot copy them all. */

#pragma once

#include "qd-file-view.h"
#include "qd-tags.h"

/* Sets the two flags of @file from its TIFF header, and returns the first directory's offset. */
guint64 qd_ifd_read_header (QdFileView *file);

/* The directory at @offset, without values that are longer than @max_bytes or lie beyond the end.
 * NULL if it is not there. @next, the offset of the following directory, may be NULL. */
GArray *qd_ifd_read (const QdFileView *file, guint64 offset, gsize max_bytes, guint64 *next);

/* Adds a directory and its values to @bytes, which will start at the even offset @base of a file
 * with the flags of @layout. Returns the directory's offset there. */
guint64
qd_ifd_write (const GArray *tags, const QdFileView *layout, guint64 base, GByteArray *bytes);

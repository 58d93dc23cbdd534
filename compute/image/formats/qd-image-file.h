/* An open image file, whose planes are read when they are wanted. It is an atomically
 * reference-counted box, and always gives the same planes, on any thread. */

#pragma once

#include "qd-sidecars.h"

typedef struct _QdImageFile QdImageFile;

/* Reads the default plane too, so that a bad file fails here. */
QdImageFile *
qd_image_file_open (const char *path, QdImageReadOptions options, QdJob *job, GError **error);

/* Of one plane in memory, which it takes over. */
QdImageFile *qd_image_file_new (QdPixels *pixels);

void qd_image_file_unref (QdImageFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdImageFile, qd_image_file_unref)

const QdStack *qd_image_file_get_stack (const QdImageFile *file);
const QdSidecars *qd_image_file_get_sidecars (const QdImageFile *file);

QdPixels *qd_image_file_read (QdImageFile *file, guint index, QdJob *job, GError **error);

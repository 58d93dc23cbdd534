/* Copies a file's owner, group, mode, access control list and extended attributes to the file that
 * replaces it. */

#pragma once

#include "qd-base.h"

typedef struct _QdAccess QdAccess;

/* NULL, with errno set, if they cannot be read. */
QdAccess *qd_access_read (const char *path);
void qd_access_free (QdAccess *access);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdAccess, qd_access_free)

/* Gives them to a new file, in place of what it inherited. Fails, with errno set, if its
 * access control list cannot be made the same. */
gboolean qd_access_apply (const QdAccess *access, int descriptor);

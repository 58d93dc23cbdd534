/* Maps part of a file into memory. Reading beyond the end of a file that has shrunk raises SIGBUS,
 * so the bytes are given only to a callback, during which that signal is caught. */

#pragma once

#include "qd-base.h"

/* It can be aborted at any point, so it must take no lock and allocate nothing. */
typedef void (*QdVisitor) (const guint8 *bytes, gpointer data);

/* Installs the handler of SIGBUS. For a program's start: a library must leave signals alone. */
void qd_mapping_prepare (void);

/* The bytes are NULL where the file cannot be mapped safely. */
typedef struct
{
  guint8 *bytes;
  guint64 offset;
  gsize size;
} QdMapping;

QdMapping qd_mapping_open (int descriptor, guint64 offset, gsize size);
void qd_mapping_clear (QdMapping *mapping);

/* Gives @visitor the bytes from the file's @offset on, on any thread. If it could not finish, read
 * them instead, which also tells why. It may have seen zeros if the file has shrunk, so check the
 * file afterwards. */
gboolean
qd_mapping_visit (const QdMapping *mapping, guint64 offset, QdVisitor visitor, gpointer data);

/* Reading and writing whole files, with errors that name the file and the cause. */

#pragma once

#include "qd-base.h"

/* Maps a regular file, or reads a pipe to its end. A missing or empty file is an error. */
GBytes *qd_file_read (const char *path, GError **error);
GBytes *qd_file_read_even_empty (const char *path, GError **error);

/* Replaces @path in one step, so that a failure leaves the old file whole. */
gboolean qd_file_write (const char *path, gconstpointer data, gsize size, GError **error);

/* The same for output that is produced piece by piece: write to a QdOutput, then commit it.
 * Dropping it uncommitted leaves no trace. A write error is kept and reported by the commit. */
typedef struct _QdOutput QdOutput;

QdOutput *qd_output_new (const char *path, GError **error);
void qd_output_write (QdOutput *output, gconstpointer data, gsize size);
void qd_output_write_at (QdOutput *output, gsize offset, gconstpointer data, gsize size);
gboolean qd_output_commit (QdOutput *output, GError **error);
void qd_output_free (QdOutput *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdOutput, qd_output_free)

gboolean qd_file_make_folder (const char *path, GError **error);
gboolean qd_file_is_same (const char *path, const char *other);

/* Fails if writing @path would replace one of @inputs. */
gboolean qd_file_check_not_input (const char *path, const char *const *inputs, GError **error);

/* Whether @path ends in one of the space-separated @extensions, in any case. */
gboolean qd_file_has_extension (const char *path, const char *extensions);

/* The same as a usage error that lists them. */
gboolean qd_file_check_format (const char *path, const char *extensions, GError **error);

/* Puts the file's name before the message of a set @error, unless the work was just cancelled. */
void qd_file_prefix_error (GError **error, const char *path);

/* Reading and writing whole files, with errors that name the file and the cause. */

#pragma once

#include "qd-in-use.h"
#include "qd-input.h"
#include "qd-output.h"

#define QD_MAX_FILE_MEGABYTES 1024

/* Reads a file or a pipe to its end. It is an error if the file is missing or empty, or changes
 * meanwhile. One of more than @megabytes is refused before it is read. */
GBytes *qd_file_read_at_most (const char *path, guint megabytes, GError **error);

/* The same, of at most QD_MAX_FILE_MEGABYTES. */
GBytes *qd_file_read (const char *path, GError **error);

/* Up to @size bytes from the start, to tell a file's kind by. An empty file is an error. */
GBytes *qd_file_read_head (const char *path, gsize size, GError **error);

/* "WebP", "FITS" or the like if @bytes start a well-known format that Quadrant does not read. */
const char *qd_file_name_unread_format (GBytes *bytes);

/* These refuse an input that is empty, or larger than @megabytes. */
gboolean qd_file_check_not_empty (const char *path, guint64 size, GError **error);
gboolean qd_file_check_size (guint64 size, guint megabytes, GError **error);

/* A QdOutput that is written in one piece. */
gboolean qd_file_write (const char *path, gconstpointer data, gsize size, GError **error);

gboolean qd_file_make_folder (const char *path, GError **error);

/* Whether @path ends in one of the space-separated @extensions, in any case. */
gboolean qd_file_has_extension (const char *path, const char *extensions);

/* The same as a usage error that lists them. */
gboolean qd_file_check_format (const char *path, const char *extensions, GError **error);

/* Puts the file's name before the message of a set @error, unless it is there already or the work
 * was just cancelled. */
void qd_file_prefix_error (GError **error, const char *path);

/* Reading and writing whole files, with errors that name the file and the cause. */

#pragma once

#include "qd-output.h"

/* Maps a regular file, or reads a pipe to its end. A missing or empty file is an error. */
GBytes *qd_file_read (const char *path, GError **error);
GBytes *qd_file_read_even_empty (const char *path, GError **error);

/* A QdOutput that is written in one piece. */
gboolean qd_file_write (const char *path, gconstpointer data, gsize size, GError **error);

gboolean qd_file_make_folder (const char *path, GError **error);

/* Fails if @path is one of @inputs, under any name. "-" among them is standard input. */
gboolean qd_file_check_not_input (const char *path, const char *const *inputs, GError **error);

/* Whether @path ends in one of the space-separated @extensions, in any case. */
gboolean qd_file_has_extension (const char *path, const char *extensions);

/* The same as a usage error that lists them. */
gboolean qd_file_check_format (const char *path, const char *extensions, GError **error);

/* Puts the file's name before the message of a set @error, unless the work was just cancelled. */
void qd_file_prefix_error (GError **error, const char *path);

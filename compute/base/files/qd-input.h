/* An input file that is read by range while other programs may change it. A plain mapping
 * of a file that shrinks would give zeros, or kill the process.
 *
 * An input stands for the bytes that the file had when it was opened. They can still be read after
 * the file was deleted, replaced by another of its name, or appended to. Once it has been cut short
 * or rewritten, reading fails. All errors name the file and the cause. */

#pragma once

#include "qd-base.h"

typedef struct _QdInput QdInput;

/* "-" is the standard input. A pipe is read to its end, and held in memory. */
QdInput *qd_input_open (const char *path, GError **error);

/* The same for a @descriptor that was opened from @path. Takes it over. If it is negative, errno
 * says why. */
QdInput *qd_input_adopt (int descriptor, const char *path, GError **error);
void qd_input_free (QdInput *input);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdInput, qd_input_free)

guint64 qd_input_get_size (const QdInput *input);

/* For a library that reads by itself; call qd_input_check () after it has. -1 for a pipe. */
int qd_input_get_descriptor (const QdInput *input);

/* Reads a range within the size, on any thread. Trust what it gave only after the next
 * qd_input_check (), which also reports a read that failed. So many reads can share one check. */
gboolean qd_input_read (QdInput *input, guint64 offset, gpointer target, gsize size);

/* Fails if anything that has been read may differ from what was there at the opening, and from then
 * on. Safe on any thread. */
gboolean qd_input_check (QdInput *input, GError **error);

/* Fails if the path that it was opened by is gone, or names another file by now. */
gboolean qd_input_check_path (const QdInput *input, GError **error);

/* Up to @size bytes from the start, checked. */
GBytes *qd_input_read_head (QdInput *input, gsize size, GError **error);

/* For a format that only makes sense as a whole, so that growing is a change too. */
GBytes *qd_input_read_whole (QdInput *input, GError **error);
GBytes *qd_input_read_whole_on_threads (QdInput *input, int threads, GError **error);

/* Says why @path cannot be read, from an errno @code, and returns FALSE. */
gboolean qd_input_fail (const char *path, int code, GError **error);

/* Which file a path names, and which version of it: for a file that a library opens by its path,
 * or that is opened again later. Note the state before the first opening, and check it after each
 * reading, whether that succeeded or not. */
typedef struct
{
  guint64 device, inode, size;
  gint64 modified_ns, changed_ns;
} QdFileState;

gboolean qd_file_state_note (QdFileState *state, const char *path, GError **error);

/* Fails if @path is gone or names another file, or if the file has been written to at all. */
gboolean qd_file_state_check (const QdFileState *state, const char *path, GError **error);

/* Writes an output file atomically. All files are written through this.
 *
 * The new file is made in the target's folder, and renamed over it on commit. Until then it has no
 * name, if the file system can do that, so that a killed process leaves nothing behind. It
 * keeps the access (qd-access.h) of the file that it replaces, and links are written through.
 *
 * Pipes and devices are written as they are. So are "-" for standard output, /dev/stdout,
 * /dev/stderr, /dev/fd/N and /dev/null, which may be followed by an extension: "-.csv". */

#pragma once

#include "qd-base.h"

typedef struct _QdOutput QdOutput;

QdOutput *qd_output_new (const char *path, GError **error);

/* The first error is kept, for the commit to report. */
void qd_output_write (QdOutput *output, gconstpointer data, gsize size);

/* Whether all has gone well so far, for long work to ask. */
gboolean qd_output_check (QdOutput *output, GError **error);

/* For encoders that seek, in place of qd_output_write (). A pipe gets a scratch file for that. */
int qd_output_get_descriptor (QdOutput *output, GError **error);

/* Writes to that descriptor. Returns whether all has gone well so far. */
gboolean qd_output_write_at (QdOutput *output, guint64 offset, gconstpointer data, gsize size);

gboolean qd_output_commit (QdOutput *output, GError **error);

/* Files that belong together: none is replaced unless all are whole. Any may be NULL. */
gboolean qd_output_commit_all (QdOutput *const *outputs, guint n_outputs, GError **error);

/* Without a commit, the target stays as it was. */
void qd_output_free (QdOutput *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdOutput, qd_output_free)

/* Fails now if opening @path would fail later, and changes nothing. */
gboolean qd_output_try (const char *path, GError **error);

/* Where a write to @path goes, as one canonical name. */
char *qd_output_locate (const char *path);

#define QD_STANDARD_OUTPUT "/dev/fd/1"

/* Whether @path is a pipe, a device or a descriptor, and so can have no sidecar files. */
gboolean qd_output_is_stream (const char *path);

/* Sets "Cannot write “@path”: @reason." and returns FALSE. */
gboolean qd_output_fail (const char *path, const char *reason, GError **error);

/* For a program that a signal is about to end: removes the unfinished files that have names, and
 * lets no more be made. */
void qd_output_abandon_all (void);

/* What the fuzz targets share. A target must not crash, leak or hang on any bytes, and asserts what
 * holds for every input that it accepts. */

#pragma once

#include "qd-job.h"

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

/* Puts @data in a file in memory, and returns its path. The next call with @slot replaces it. */
const char *qd_fuzz_store (guint slot, gconstpointer data, gsize size);

/* A job on one thread, set up for @program, which may be NULL. */
QdJob *qd_fuzz_job_new (QdBackend backend, const QdProgram *program);

void qd_fuzz_check_warnings (QdJob *job);

/* Asserts that there is either a @result or an error that can be shown, and clears the error. */
static inline gboolean
qd_fuzz_check (gboolean result, GError **error)
{
  g_assert_true (!result == (*error != NULL));
  g_assert_true (result || g_utf8_validate ((*error)->message, -1, NULL));
  g_clear_error (error);
  return result;
}

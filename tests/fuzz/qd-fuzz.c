#include "qd-fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

#define N_SLOTS 2

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  return 0;
}

const char *
qd_fuzz_store (guint slot, gconstpointer data, gsize size)
{
  static char paths[N_SLOTS][32];
  static int descriptors[N_SLOTS];

  if (*paths[slot] == '\0')
    {
      descriptors[slot] = memfd_create ("input", MFD_CLOEXEC);
      g_snprintf (paths[slot], sizeof paths[slot], "/proc/self/fd/%d", descriptors[slot]);
    }
  g_assert_no_errno (ftruncate (descriptors[slot], size));
  g_assert_cmpint (pwrite (descriptors[slot], data, size, 0), ==, size);
  return paths[slot];
}

QdJob *
qd_fuzz_job_new (QdBackend backend, const QdProgram *program)
{
  QdJob *job = qd_job_new (&(QdTarget){ backend, QD_PARAM_UNSET, 1 }, NULL, NULL);

  g_assert_true (qd_job_set_up (job, program, NULL));
  return job;
}

void
qd_fuzz_check_warnings (QdJob *job)
{
  g_auto (GStrv) warnings = qd_job_dup_warnings (job);

  for (guint i = 0; warnings[i] != NULL; i++)
    g_assert_true (g_utf8_validate (warnings[i], -1, NULL));
}

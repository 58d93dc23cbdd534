#include "qd-memory-cap.h"

#include <fcntl.h>
#include <malloc.h>
#include <omp.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#define MEGABYTE ((gsize) 1 << 20)

/* A stack counts in full against a cap. This is what glibc gives when `ulimit -s` has no limit. */
#define STACK_BYTES (2 * MEGABYTE)

#define RESERVE_BYTES (6 * MEGABYTE)

/* The main thread's OpenMP team gets one thread for each so many bytes of the cap. */
#define BYTES_PER_TEAM_THREAD (16 * STACK_BYTES)

/* The same for what is large and only adds speed: OpenBLAS's threads, which spin for ever if they
 * cannot have 128 MB each, malloc's arenas, and the threads of other teams. */
#define BYTES_PER_LARGE_THREAD (1024 * MEGABYTE)

#define BLAS_THREAD_BYTES (129 * MEGABYTE)

/* The code of GDAL and its libraries, which counts against `ulimit -v` alone. */
#define LIBRARY_CODE_BYTES (256 * MEGABYTE)

/* What ffmpeg needs to start: its data, and those with the code of its libraries. */
#define PROGRAM_DATA_BYTES (256 * MEGABYTE)
#define PROGRAM_ADDRESS_BYTES (768 * MEGABYTE)

static gsize
get_limit (int resource)
{
  struct rlimit limit = { RLIM_INFINITY };

  getrlimit (resource, &limit);
  return MIN (limit.rlim_cur, G_MAXSIZE);
}

static gsize
get_cap (void)
{
  const gsize data = get_limit (RLIMIT_DATA), space = get_limit (RLIMIT_AS);

  return MIN (data, space);
}

gboolean
qd_memory_is_capped (void)
{
  return get_cap () != G_MAXSIZE;
}

static int
count_within_cap (int wanted, gsize bytes_each)
{
  return CLAMP (get_cap () / bytes_each, 1, (gsize) wanted);
}

/* Without malloc or stdio, which may fail when memory is short. */
QdMemoryUse
qd_memory_measure_use (void)
{
  const int descriptor = open ("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  char text[256] = "", *next = text;
  guint64 columns[6];

  if (descriptor >= 0)
    {
      if (read (descriptor, text, sizeof text - 1) < 0)
        *text = '\0';
      close (descriptor);
    }
  for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
    columns[i] = g_ascii_strtoull (next, &next, 10) * sysconf (_SC_PAGESIZE);
  return (QdMemoryUse){ .addresses = columns[0], .resident = columns[1], .data = columns[5] };
}

gboolean
qd_memory_cap_allows (QdMemoryUse use, guint64 bytes)
{
  return use.data + bytes <= get_limit (RLIMIT_DATA)
         && use.addresses + bytes <= get_limit (RLIMIT_AS);
}

void
qd_memory_cap_prepare (void)
{
  const int cores = g_get_num_processors (),
            large_threads = count_within_cap (cores, BYTES_PER_LARGE_THREAD);
  int team = MIN (omp_get_max_threads (), MAX (count_within_cap (cores, BYTES_PER_TEAM_THREAD), 2));
  g_autofree char *number = g_strdup_printf ("%d", large_threads);
  pthread_attr_t attributes;

  if (get_cap () / BYTES_PER_LARGE_THREAD >= (gsize) cores)
    return;

  pthread_attr_init (&attributes);
  pthread_attr_setstacksize (&attributes, STACK_BYTES);
  pthread_setattr_default_np (&attributes);
  pthread_attr_destroy (&attributes);
  mallopt (M_ARENA_MAX, large_threads);

  /* GDAL and ffmpeg load it too. */
  g_setenv ("OPENBLAS_NUM_THREADS", number, FALSE);

  if (!qd_memory_cap_check (0, team, NULL))
    team = 1;
  omp_set_num_threads (team);
#pragma omp parallel
  {
#pragma omp barrier
  }
}

gboolean
qd_memory_cap_check (gsize bytes, guint n_threads, GError **error)
{
  const double needed = (double) bytes + n_threads * STACK_BYTES + RESERVE_BYTES;

  return !qd_memory_is_capped ()
         || qd_memory_cap_allows (qd_memory_measure_use (), MIN (needed, 0x1p62))
         || qd_fail_for_memory (needed, error);
}

gboolean
qd_memory_cap_check_library (gsize bytes, GError **error)
{
  const int threads = count_within_cap (g_get_num_processors (), BYTES_PER_LARGE_THREAD);
  const gsize code = get_limit (RLIMIT_AS) != G_MAXSIZE ? LIBRARY_CODE_BYTES : 0;

  return qd_memory_cap_check (bytes + code + threads * BLAS_THREAD_BYTES, threads - 1, error);
}

gboolean
qd_memory_cap_check_program (GError **error)
{
  if (get_limit (RLIMIT_AS) < PROGRAM_ADDRESS_BYTES)
    return qd_fail_for_memory (PROGRAM_ADDRESS_BYTES, error);
  return get_cap () >= PROGRAM_DATA_BYTES || qd_fail_for_memory (PROGRAM_DATA_BYTES, error);
}

void
qd_memory_cap_limit_team (void)
{
  omp_set_num_threads (count_within_cap (omp_get_max_threads (), BYTES_PER_LARGE_THREAD));
}

int
qd_memory_cap_get_team (int wanted)
{
  return MAX (count_within_cap (wanted, BYTES_PER_LARGE_THREAD),
              MIN (wanted, omp_get_max_threads ()));
}

/* Large matrices go to LAPACK. OpenBLAS starts its threads as it loads, so it is opened on first
 * use, and not at all for a small matrix. */

#include "qd-cholesky.h"

#include "qd-memory-cap.h"

#include <gmodule.h>
#include <omp.h>

#define LIBRARY "libopenblas.so.0"
#define MIN_LAPACK_ORDER 200
#define MIN_THREADED_ORDER 1000
#define MIN_PIVOT 1e-12

/* OpenBLAS takes a buffer and a stack for each core as it loads, and never stops asking for a
 * buffer that it is denied. The library itself and its smaller needs fit in the rest. */
#define LAPACK_THREAD_BYTES ((gsize) 144 << 20)
#define LAPACK_OTHER_BYTES ((gsize) 128 << 20)

/* The plain loops take about a second for this many rows. */
#define MAX_PLAIN_ORDER 2000

/* LAPACK is called on this many rows at a time, so that the job can be cancelled in between. */
#define BAND_ROWS 512

/* Fortran stores by columns, so it sees the triangle as an upper one. It takes the lengths of its
 * strings last. */
typedef void Factor (const char *, const int *, double *, const int *, int *, size_t);
typedef void
Invert (const char *, const char *, const int *, double *, const int *, int *, size_t, size_t);
typedef void ByTriangle (const char *,
                         const char *,
                         const char *,
                         const char *,
                         const int *,
                         const int *,
                         const double *,
                         const double *,
                         const int *,
                         double *,
                         const int *);
typedef void Update (const char *,
                     const char *,
                     const int *,
                     const int *,
                     const double *,
                     const double *,
                     const int *,
                     const double *,
                     double *,
                     const int *);

typedef struct
{
  Factor *dpotrf;
  Invert *dtrtri;
  ByTriangle *dtrsm, *dtrmm;
  Update *dsyrk;
  void (*set_threads) (int);
} Lapack;

static gpointer
open_lapack (gpointer unused)
{
  static Lapack lapack;
  GModule *library = g_module_open (LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);

  return library != NULL && g_module_symbol (library, "dpotrf_", (gpointer *) &lapack.dpotrf)
                 && g_module_symbol (library, "dtrtri_", (gpointer *) &lapack.dtrtri)
                 && g_module_symbol (library, "dtrsm_", (gpointer *) &lapack.dtrsm)
                 && g_module_symbol (library, "dtrmm_", (gpointer *) &lapack.dtrmm)
                 && g_module_symbol (library, "dsyrk_", (gpointer *) &lapack.dsyrk)
                 && g_module_symbol (library, "openblas_set_num_threads",
                                     (gpointer *) &lapack.set_threads)
             ? &lapack
             : NULL;
}

typedef struct
{
  const Lapack *lapack; /* NULL for the plain loops */
  double *matrix;
  int n;
} Task;

static double *
entry (const Task *task, int row, int column)
{
  return task->matrix + (gsize) row * task->n + column;
}

static double
dot (const double *a, const double *b, int n)
{
  double sum = 0;

#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

static void
factor_row (const Task *task, int number)
{
  double *row = entry (task, number, 0);

  for (int j = 0; j < number; j++)
    row[j] = (row[j] - dot (row, entry (task, j, 0), j)) / *entry (task, j, j);
  row[number] = sqrt (row[number] - dot (row, row, number));
}

/* The rows above are inverted already. */
static void
invert_row (const Task *task, int number)
{
  double *row = entry (task, number, 0);

  row[number] = 1 / row[number];
  for (int k = 0; k < number; k++)
    {
      const double *above = entry (task, k, 0), factor = -row[k] * row[number];

      row[k] = 0;
#pragma omp simd
      for (int j = 0; j <= k; j++)
        row[j] += factor * above[j];
    }
}

static gboolean
factor_band (const Task *task, int first, int count)
{
  const double one = 1, minus_one = -1;
  double *left = entry (task, first, 0), *diagonal = entry (task, first, first);
  int status = 0;

  for (int i = first; i < first + count && task->lapack == NULL; i++)
    factor_row (task, i);
  if (task->lapack != NULL)
    {
      task->lapack->dtrsm ("L", "U", "T", "N", &first, &count, &one, task->matrix, &task->n, left,
                           &task->n);
      task->lapack->dsyrk ("U", "T", &count, &first, &minus_one, left, &task->n, &one, diagonal,
                           &task->n);
      task->lapack->dpotrf ("U", &count, diagonal, &task->n, &status, 1);
    }

  for (int i = first; i < first + count; i++)
    if (!(*entry (task, i, i) > sqrt (MIN_PIVOT)))
      return FALSE;
  return status == 0;
}

static gboolean
invert_band (const Task *task, int first, int count)
{
  const double one = 1, minus_one = -1;
  double *left = entry (task, first, 0), *diagonal = entry (task, first, first);
  int status = 0;

  for (int i = first; i < first + count && task->lapack == NULL; i++)
    invert_row (task, i);
  if (task->lapack != NULL)
    {
      task->lapack->dtrmm ("L", "U", "N", "N", &first, &count, &one, task->matrix, &task->n, left,
                           &task->n);
      task->lapack->dtrsm ("R", "U", "N", "N", &first, &count, &minus_one, diagonal, &task->n, left,
                           &task->n);
      task->lapack->dtrtri ("U", "N", &count, diagonal, &task->n, &status, 1, 1);
    }
  return status == 0;
}

static gboolean
run_bands (const Task *task,
           gboolean (*step) (const Task *, int, int),
           double progress,
           QdJob *job,
           GError **error)
{
  const double start = qd_job_get_progress (job);
  const int rows = task->lapack != NULL ? BAND_ROWS : BAND_ROWS / 16;

  for (int first = 0; first < task->n; first += rows)
    {
      const int count = MIN (rows, task->n - first);

      if (qd_job_check_cancelled (job, error))
        return FALSE;
      if (!step (task, first, count))
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("With this model the samples are too alike to be used all at once. Give it a nugget or a shorter range, or use the nearest samples only."));
      qd_job_set_progress (job, start + progress * pow ((double) (first + count) / task->n, 3));
    }
  return TRUE;
}

/* OpenBLAS keeps its buffers, so only those of new threads need room. */
static gboolean
check_room_for_lapack (int threads, GError **error)
{
  static int served_threads;
  const int wanted = MAX (threads, omp_get_num_procs ());
  const gsize bytes = MAX (wanted - served_threads, 0) * LAPACK_THREAD_BYTES + LAPACK_OTHER_BYTES;

  if (qd_memory_is_capped () && !qd_check_room (bytes, NULL))
    return qd_fail (
        error, QD_ERROR_MEMORY,
        _ ("Kriging from all the samples at once needs another %.0f MB of memory, which is beyond this process’s limit. Raise the limit, or use the nearest samples only."),
        bytes / 1e6);
  served_threads = MAX (served_threads, wanted);
  return TRUE;
}

gboolean
qd_cholesky_invert (double *matrix, guint n, double progress, QdJob *job, GError **error)
{
  static GOnce lapack = G_ONCE_INIT;
  static GMutex lock; /* OpenBLAS has one count of threads for the whole process */
  QD_LOCK_SCOPE (&lock);
  const int threads = n >= MIN_THREADED_ORDER ? qd_job_get_threads (job) : 1;
  Task task = { NULL, matrix, n };

  /* Under a cap, the buffers would leave the grid less room than the time saved is worth. */
  if (n >= (qd_memory_is_capped () ? MAX_PLAIN_ORDER : MIN_LAPACK_ORDER))
    {
      if (!check_room_for_lapack (threads, error))
        return FALSE;
      if ((task.lapack = g_once (&lapack, open_lapack, NULL)) != NULL)
        task.lapack->set_threads (threads);
      else if (n >= MIN_THREADED_ORDER)
        qd_job_warn (job,
                     _ ("OpenBLAS (%s) is not installed, so the global system is factored slowly."),
                     LIBRARY);
    }
  return run_bands (&task, factor_band, progress / 2, job, error)
         && run_bands (&task, invert_band, progress / 2, job, error);
}

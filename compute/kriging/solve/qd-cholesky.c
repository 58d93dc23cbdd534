/* LAPACKE does the work, with the BLAS that the system provides. That is normally OpenBLAS, which
 * takes some milliseconds and 128 MB a core to start. So a small matrix is done row by row here. */

#include "qd-cholesky.h"

#include "qd-library.h"
#include "qd-memory-cap.h"

#include <cblas.h>
#include <lapacke.h>
#include <omp.h>

#define MIN_LAPACK_ORDER 200
#define MIN_THREADED_ORDER 1000
#define MIN_PIVOT 1e-12

/* Under a memory cap, OpenBLAS's buffers are worth their room only from here on. Row by row, this
 * order takes about a second. */
#define MIN_CAPPED_LAPACK_ORDER 2000

/* OpenBLAS takes a buffer and a stack for each core as it loads, and never stops asking for a
 * buffer that it is denied. The library itself and its smaller needs fit in the rest. */
#define LAPACK_THREAD_BYTES ((gsize) 144 << 20)
#define LAPACK_OTHER_BYTES ((gsize) 128 << 20)

/* LAPACK is called on this many rows at a time, so that the job can be cancelled in between. */
#define BAND_ROWS 512

/* clang-format off */
#define LAPACK_FUNCTIONS(X) \
  X (LAPACKE_dpotrf_work) X (LAPACKE_dtrtri_work) X (cblas_dsyrk) X (cblas_dtrmm) X (cblas_dtrsm)

static struct { LAPACK_FUNCTIONS (QD_LIBRARY_POINTER) } lapack;
/* clang-format on */

static QdLibrary library = { "liblapacke.so.3", LAPACK_FUNCTIONS (QD_LIBRARY_NAME), &lapack };

typedef struct
{
  double *entries;
  int n;
  gboolean uses_lapack;
} Matrix;

static double *
entry (const Matrix *matrix, int row, int column)
{
  return matrix->entries + (gsize) row * matrix->n + column;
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
factor_row (const Matrix *matrix, int number)
{
  double *row = entry (matrix, number, 0);

  for (int j = 0; j < number; j++)
    row[j] = (row[j] - dot (row, entry (matrix, j, 0), j)) / *entry (matrix, j, j);
  row[number] = sqrt (row[number] - dot (row, row, number));
}

/* The rows above are inverted already. */
static void
invert_row (const Matrix *matrix, int number)
{
  double *row = entry (matrix, number, 0);

  row[number] = 1 / row[number];
  for (int k = 0; k < number; k++)
    {
      const double *above = entry (matrix, k, 0), factor = -row[k] * row[number];

      row[k] = 0;
#pragma omp simd
      for (int j = 0; j <= k; j++)
        row[j] += factor * above[j];
    }
}

/* LAPACK stores by columns, so it sees the triangle as an upper one. */
static gboolean
factor_band (const Matrix *matrix, int first, int count)
{
  double *left = entry (matrix, first, 0), *diagonal = entry (matrix, first, first);
  const int n = matrix->n;

  if (matrix->uses_lapack)
    {
      lapack.cblas_dtrsm (CblasColMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit, first,
                          count, 1, matrix->entries, n, left, n);
      lapack.cblas_dsyrk (CblasColMajor, CblasUpper, CblasTrans, count, first, -1, left, n, 1,
                          diagonal, n);
      if (lapack.LAPACKE_dpotrf_work (LAPACK_COL_MAJOR, 'U', count, diagonal, n) != 0)
        return FALSE;
    }
  else
    factor_row (matrix, first);

  for (int i = first; i < first + count; i++)
    if (!(*entry (matrix, i, i) > sqrt (MIN_PIVOT)))
      return FALSE;
  return TRUE;
}

static gboolean
invert_band (const Matrix *matrix, int first, int count)
{
  double *left = entry (matrix, first, 0), *diagonal = entry (matrix, first, first);
  const int n = matrix->n;

  if (!matrix->uses_lapack)
    {
      invert_row (matrix, first);
      return TRUE;
    }

  lapack.cblas_dtrmm (CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, first,
                      count, 1, matrix->entries, n, left, n);
  lapack.cblas_dtrsm (CblasColMajor, CblasRight, CblasUpper, CblasNoTrans, CblasNonUnit, first,
                      count, -1, diagonal, n, left, n);
  return lapack.LAPACKE_dtrtri_work (LAPACK_COL_MAJOR, 'U', 'N', count, diagonal, n) == 0;
}

static gboolean
run_bands (const Matrix *matrix,
           gboolean (*step) (const Matrix *, int, int),
           double progress,
           QdJob *job,
           GError **error)
{
  const double start = qd_job_get_progress (job);
  const int rows = matrix->uses_lapack ? BAND_ROWS : 1;

  for (int first = 0; first < matrix->n; first += rows)
    {
      const int count = MIN (rows, matrix->n - first);

      if (qd_job_check_cancelled (job, error))
        return FALSE;
      if (!step (matrix, first, count))
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("With this model the samples are too alike to be used all at once. Give it a nugget or a shorter range, or use the nearest samples only."));
      qd_job_set_progress (job, start + progress * pow ((double) (first + count) / matrix->n, 3));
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
qd_cholesky_invert (double *entries, guint n, double progress, QdJob *job, GError **error)
{
  static GMutex lock; /* OpenBLAS has one count of threads for the whole process */
  QD_LOCK_SCOPE (&lock);
  const int threads = n >= MIN_THREADED_ORDER ? qd_job_get_threads (job) : 1;
  Matrix matrix = { entries, n };

  if (n >= (qd_memory_is_capped () ? MIN_CAPPED_LAPACK_ORDER : MIN_LAPACK_ORDER))
    {
      void (*set_threads) (int) = NULL;

      if (!check_room_for_lapack (threads, error))
        return FALSE;
      if ((matrix.uses_lapack = qd_library_load (&library, NULL)))
        set_threads = qd_library_find_optional (&library, "openblas_set_num_threads");
      if (set_threads != NULL)
        set_threads (threads);
      else if (n >= MIN_THREADED_ORDER)
        qd_job_warn (
            job,
            _ ("LAPACKE with OpenBLAS is not installed, so the global system is factored slowly."));
    }
  return run_bands (&matrix, factor_band, progress / 2, job, error)
         && run_bands (&matrix, invert_band, progress / 2, job, error);
}

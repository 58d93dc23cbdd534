/* The Cholesky factor of a dense matrix, and its inverse. */

#pragma once

#include "qd-job.h"

/* Replaces the lower triangle of a symmetric matrix, stored by rows, by the inverse of its
 * Cholesky factor. Fails with QD_ERROR_INPUT if the matrix is singular to working precision. Moves
 * the job's progress on by @progress. */
gboolean qd_cholesky_invert (double *entries, guint n, double progress, QdJob *job, GError **error);

/* The k-d tree over the samples. It is immutable and reference counted. */

#pragma once

#include "qd-samples.h"

typedef struct
{
  QdSamples *samples;
  guint first_leaf; /* there are twice as many nodes, the unused number 0 included */
  QdKrigingNode *nodes;
  QdKrigingPoint *points;
  guint64 stamp;
} QdSampleIndex;

QdSampleIndex *qd_sample_index_new (QdSamples *samples, QdJob *job, GError **error);
void qd_sample_index_unref (QdSampleIndex *index);

/* Any @n places in the order of such a tree, in which close ones are together. Free the result with
 * qd_memory_free (). */
QdKrigingPoint *qd_sort_places (const QdKrigingSample *places, guint n, QdJob *job, GError **error);

/* What the functions of qd-kriging-search.h need, for a search with no radius. */
QdKrigingProblem
qd_sample_index_get_search (const QdSampleIndex *index, guint nmax, guint per_quadrant);

/* The distance from @place to its @rank-th nearest sample. Infinite if there are fewer.
 * @sample, which may be NULL, is set to the number of the last that there is. */
double
qd_sample_index_find (const QdSampleIndex *index, QdKrigingSample place, guint rank, guint *sample);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdSampleIndex, qd_sample_index_unref)

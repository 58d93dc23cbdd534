#include "qd-sample-index.h"

#define LEAF_POINTS 8
#define MIN_PARALLEL_POINTS 4000

void
qd_sample_index_free (QdSampleIndex *index)
{
  g_free (index->nodes);
  g_free (index->points);
  g_free (index);
}

/* Hoare's selection: leaves no greater coordinate before point number @middle, and no smaller one
 * after. */
static void
split_points (QdKrigingPoint *points, gssize low, gssize high, gssize middle, int axis)
{
  while (low < high)
    {
      const double pivot = points[middle].position[axis];
      gssize i = low, j = high;

      while (i <= j)
        {
          while (points[i].position[axis] < pivot)
            i++;
          while (points[j].position[axis] > pivot)
            j--;
          if (i <= j)
            {
              const QdKrigingPoint point = points[i];

              points[i++] = points[j];
              points[j--] = point;
            }
        }
      if (j < middle)
        low = i;
      if (i > middle)
        high = j;
    }
}

static QdKrigingNode
enclose (const QdKrigingPoint *points, guint first, guint end)
{
  QdKrigingNode node = {
    { INFINITY, INFINITY, INFINITY }, { -INFINITY, -INFINITY, -INFINITY }, first, end
  };

  for (guint i = first; i < end; i++)
    {
      QD_UNROLL
      for (int axis = 0; axis < 3; axis++)
        {
          node.low[axis] = MIN (node.low[axis], points[i].position[axis]);
          node.high[axis] = MAX (node.high[axis], points[i].position[axis]);
        }
    }
  return node;
}

static void
build_node (QdSampleIndex *index, guint number, guint first, guint end)
{
  const QdKrigingNode node = index->nodes[number] = enclose (index->points, first, end);
  const guint middle = first + (end - first) / 2;
  int longest = 0;

  if (number >= index->first_leaf)
    return;

  for (int axis = 1; axis < 3; axis++)
    if (node.high[axis] - node.low[axis] > node.high[longest] - node.low[longest])
      longest = axis;
  split_points (index->points, first, end - 1, middle, longest);

#pragma omp task if (end - first > MIN_PARALLEL_POINTS / 8)
  build_node (index, 2 * number, first, middle);
  build_node (index, 2 * number + 1, middle, end);
}

QdSampleIndex *
qd_sample_index_new (const QdSamples *samples, int threads, GError **error)
{
  g_autoptr (QdSampleIndex) index = g_new0 (QdSampleIndex, 1);

  index->lonlat = samples->lonlat;
  index->stamp = qd_stamp_new ();
  for (index->first_leaf = 1; index->first_leaf * (gsize) LEAF_POINTS < samples->n;)
    index->first_leaf *= 2;
  if ((index->nodes = qd_try_alloc (2 * index->first_leaf, sizeof (QdKrigingNode), error)) == NULL
      || (index->points = qd_try_alloc (samples->n, sizeof (QdKrigingPoint), error)) == NULL)
    return NULL;

  for (guint i = 0; i < samples->n; i++)
    index->points[i] =
        (QdKrigingPoint){ { samples->samples[i].x, samples->samples[i].y, samples->samples[i].z },
                          i };

#pragma omp parallel num_threads(threads) if (samples->n >= MIN_PARALLEL_POINTS)
#pragma omp single
  build_node (index, 1, 0, samples->n);

  return g_steal_pointer (&index);
}

double
qd_sample_index_find (const QdSampleIndex *index, QdKrigingSample place, guint rank)
{
  const QdKrigingProblem problem = {
    { .lonlat = index->lonlat, .nmax = rank, .max_key = INFINITY, .first_leaf = index->first_leaf },
    .nodes = index->nodes,
    .points = index->points
  };
  QdKrigingSet set;

  return sqrt (qd_kriging_find_nearest (&problem, place, &set));
}

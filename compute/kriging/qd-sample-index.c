#include "qd-sample-index.h"

#define LEAF_POINTS 8
#define MIN_PARALLEL_POINTS 4000
#define MIN_TASK_POINTS 300

/* One sort along an axis settles up to this many levels of the tree. */
#define MAX_LEVELS_AT_ONCE 3
#define MAX_BUCKETS 1024

void
qd_sample_index_free (QdSampleIndex *index)
{
  qd_memory_free (index->nodes);
  qd_memory_free (index->points);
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

/* Some points, which are @levels above the leaves. They lie in @from, and @to is free. */
typedef struct
{
  QdKrigingPoint *from, *to;
  guint first, end, levels;
} Branch;

static guint
find_cut (const Branch *branch, guint part, guint levels)
{
  return branch->first + ((guint64) (branch->end - branch->first) * part >> levels);
}

/* Leaves the points in @to, in 2^@levels equal parts along @axis. A counting sort does nearly all
 * of it, without the mispredicted branches of a selection. */
static void
sort_into_parts (const Branch *branch, const QdKrigingNode *box, int axis, guint levels)
{
  const guint n_buckets = MIN (branch->end - branch->first, MAX_BUCKETS);
  const double low = box->low[axis],
               scale = (n_buckets - 0.5) / MAX (box->high[axis] - low, 1e-300);
  guint ends[MAX_BUCKETS + 1], bucket = 0;

  memset (ends, 0, (n_buckets + 1) * sizeof *ends);
  ends[0] = branch->first;
  for (guint i = branch->first; i < branch->end; i++)
    ends[1 + (int) ((branch->from[i].position[axis] - low) * scale)]++;
  for (guint i = 0; i < n_buckets; i++)
    ends[i + 1] += ends[i];
  for (guint i = branch->first; i < branch->end; i++)
    branch->to[ends[(int) ((branch->from[i].position[axis] - low) * scale)]++] = branch->from[i];

  for (guint part = 1; part < 1u << levels; part++)
    {
      const guint cut = find_cut (branch, part, levels);

      while (ends[bucket] <= cut)
        bucket++;
      split_points (branch->to,
                    MAX (bucket > 0 ? ends[bucket - 1] : 0, find_cut (branch, part - 1, levels)),
                    ends[bucket] - 1, cut, axis);
    }
}

/* The longest axis, and as many halvings of it as will leave the leaves about square. */
static guint
choose_split (const QdKrigingNode *box, guint levels_left, int *axis)
{
  const double sides[] = { box->high[0] - box->low[0], box->high[1] - box->low[1],
                           box->high[2] - box->low[2] };
  guint levels = 1;
  double other;

  *axis = sides[1] > sides[0];
  if (sides[2] > sides[*axis])
    *axis = 2;
  other = MAX (sides[(*axis + 1) % 3], sides[(*axis + 2) % 3]);
  while (levels < MIN (levels_left, MAX_LEVELS_AT_ONCE)
         && sides[*axis] * (1u << levels_left) > other * (2u << 2 * levels))
    levels++;
  return levels;
}

static void
build_leaves (QdSampleIndex *index, guint number, Branch branch)
{
  const QdKrigingNode box = enclose (branch.from, branch.first, branch.end);
  guint levels;
  int axis;

  if (branch.levels == 0)
    {
      index->nodes[number] = box;
      if (branch.from != index->points)
        memcpy (index->points + branch.first, branch.from + branch.first,
                (branch.end - branch.first) * sizeof *branch.from);
      return;
    }

  levels = choose_split (&box, branch.levels, &axis);
  sort_into_parts (&branch, &box, axis, levels);
  for (guint part = 0; part < 1u << levels; part++)
    {
      const Branch child = { branch.to, branch.from, find_cut (&branch, part, levels),
                             find_cut (&branch, part + 1, levels), branch.levels - levels };

      if (child.end - child.first < MIN_TASK_POINTS)
        {
          build_leaves (index, (number << levels) + part, child);
          continue;
        }
#pragma omp task
      build_leaves (index, (number << levels) + part, child);
    }
}

static QdKrigingNode
join (const QdKrigingNode *left, const QdKrigingNode *right)
{
  QdKrigingNode node = { .first = left->first, .end = right->end };

  for (int axis = 0; axis < 3; axis++)
    {
      node.low[axis] = MIN (left->low[axis], right->low[axis]);
      node.high[axis] = MAX (left->high[axis], right->high[axis]);
    }
  return node;
}

QdSampleIndex *
qd_sample_index_new (const QdSamples *samples, int threads, GError **error)
{
  g_autoptr (QdSampleIndex) index = g_new0 (QdSampleIndex, 1);
  const gsize bytes = samples->n * sizeof (QdKrigingPoint);
  qd_automemory QdKrigingPoint *spare = qd_memory_new (bytes, NULL, error);
  guint levels = 0;

  while ((gsize) LEAF_POINTS << levels < samples->n)
    levels++;
  index->lonlat = samples->lonlat;
  index->stamp = qd_stamp_new ();
  index->first_leaf = 1u << levels;
  if (spare == NULL
      || (index->nodes =
              qd_memory_new (2 * index->first_leaf * sizeof (QdKrigingNode), NULL, error))
             == NULL
      || (index->points = qd_memory_new (bytes, NULL, error)) == NULL)
    return NULL;

  for (guint i = 0; i < samples->n; i++)
    spare[i] =
        (QdKrigingPoint){ { samples->samples[i].x, samples->samples[i].y, samples->samples[i].z },
                          i };

#pragma omp parallel num_threads(threads) if (samples->n >= MIN_PARALLEL_POINTS)
#pragma omp single
  build_leaves (index, 1, (Branch){ spare, index->points, 0, samples->n, levels });

  index->nodes[0] = (QdKrigingNode){ 0 };
  for (gsize number = index->first_leaf - 1; number > 0; number--)
    index->nodes[number] = join (&index->nodes[2 * number], &index->nodes[2 * number + 1]);
  return g_steal_pointer (&index);
}

double
qd_sample_index_find (const QdSampleIndex *index, QdKrigingSample place, guint rank, guint *sample)
{
  const QdKrigingProblem problem = {
    { .lonlat = index->lonlat, .nmax = rank, .max_key = INFINITY, .first_leaf = index->first_leaf },
    .nodes = index->nodes,
    .points = index->points
  };
  QdKrigingSet set;
  const double key = qd_kriging_find_nearest (&problem, place, &set);

  if (sample != NULL)
    *sample = set.samples[set.count - 1];
  return sqrt (key);
}

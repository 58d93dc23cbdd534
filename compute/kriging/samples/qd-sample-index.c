#include "qd-sample-index.h"

#define LEAF_POINTS 8
#define MIN_PARALLEL_POINTS 2000
#define MIN_SHARED_ROOT_POINTS 20000

/* One sort along an axis builds up to this many levels of the tree. */
#define MAX_LEVELS_AT_ONCE 3
#define MAX_PARTS (1 << MAX_LEVELS_AT_ONCE)
#define MAX_BUCKETS 1024

/* Threads share the root's points in up to this many chunks, and then take a branch each. */
#define MAX_CHUNKS 16

static void
clear_index (gpointer data)
{
  QdSampleIndex *index = data;

  qd_samples_unref (index->samples);
  qd_memory_free (index->nodes);
  qd_memory_free (index->points);
}

void
qd_sample_index_unref (QdSampleIndex *index)
{
  g_atomic_rc_box_release_full (index, clear_index);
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

/* The points of node @number, which is @levels above the leaves. They lie in @from, and @to is
 * free. */
typedef struct
{
  QdKrigingPoint *from, *to;
  guint number, first, end, levels;
} Branch;

/* How a branch is cut into 2^levels equal parts. A counting sort along the axis does nearly all of
 * it, without the mispredicted branches of a selection. */
typedef struct
{
  int axis;
  guint levels, n_buckets;
  double low, scale;
} Split;

/* Along the longest axis, and as often as will leave the leaves about square. */
static Split
choose_split (const Branch *branch, const QdKrigingNode *box)
{
  const double sides[] = { box->high[0] - box->low[0], box->high[1] - box->low[1],
                           box->high[2] - box->low[2] };
  const int axis = sides[2] > MAX (sides[0], sides[1]) ? 2 : sides[1] > sides[0];
  const double other = MAX (sides[(axis + 1) % 3], sides[(axis + 2) % 3]);
  Split split = { axis, 1, MIN (branch->end - branch->first, MAX_BUCKETS), box->low[axis] };

  split.scale = (split.n_buckets - 0.5) / MAX (sides[axis], 1e-300);
  while (split.levels < MIN (branch->levels, MAX_LEVELS_AT_ONCE)
         && sides[axis] * (1u << branch->levels) > other * (2u << 2 * split.levels))
    split.levels++;
  return split;
}

static guint
find_cut (const Branch *branch, guint part, guint n_parts)
{
  return branch->first + (guint64) (branch->end - branch->first) * part / n_parts;
}

static void
count_points (const Branch *branch, Split split, guint first, guint end, guint *counts)
{
  memset (counts, 0, split.n_buckets * sizeof *counts);
  for (guint i = first; i < end; i++)
    counts[(int) ((branch->from[i].position[split.axis] - split.low) * split.scale)]++;
}

/* Turns each chunk's counts into where its points go. */
static void
place_buckets (const Branch *branch, Split split, guint (*counts)[MAX_BUCKETS], guint n_chunks)
{
  for (guint bucket = 0, next = branch->first; bucket < split.n_buckets; bucket++)
    for (guint chunk = 0; chunk < n_chunks; chunk++)
      {
        const guint count = counts[chunk][bucket];

        counts[chunk][bucket] = next;
        next += count;
      }
}

static void
move_points (const Branch *branch, Split split, guint first, guint end, guint *next)
{
  for (guint i = first; i < end; i++)
    branch->to[next[(int) ((branch->from[i].position[split.axis] - split.low) * split.scale)]++] =
        branch->from[i];
}

/* Orders the points inside each bucket that a cut goes through, given where the buckets end.
 * Returns the number of @parts. */
static guint
make_parts (const Branch *branch, Split split, const guint *ends, Branch *parts)
{
  const guint n_parts = 1u << split.levels;

  for (guint part = 0, bucket = 0, first = branch->first; part < n_parts; part++)
    {
      const guint cut = find_cut (branch, part + 1, n_parts);

      while (ends[bucket] < cut)
        bucket++;
      if (ends[bucket] > cut)
        split_points (branch->to, MAX (bucket > 0 ? ends[bucket - 1] : 0, first), ends[bucket] - 1,
                      cut, split.axis);
      parts[part] = (Branch){ branch->to, branch->from, branch->number * n_parts + part,
                              first,      cut,          branch->levels - split.levels };
      first = cut;
    }
  return n_parts;
}

static guint
divide (const Branch *branch, Branch *parts)
{
  const QdKrigingNode box = enclose (branch->from, branch->first, branch->end);
  const Split split = choose_split (branch, &box);
  guint places[MAX_BUCKETS];

  count_points (branch, split, branch->first, branch->end, places);
  place_buckets (branch, split, &places, 1);
  move_points (branch, split, branch->first, branch->end, places);
  return make_parts (branch, split, places, parts);
}

/* Fills in the nodes from the parents of @n_parts parts up to node @number. */
static void
join_parts (QdKrigingNode *nodes, gsize number, gsize n_parts)
{
  for (gsize n = n_parts / 2; n > 0; n /= 2)
    for (gsize i = number * n; i < (number + 1) * n; i++)
      nodes[i] = join (&nodes[2 * i], &nodes[2 * i + 1]);
}

static void
build (QdSampleIndex *index, const Branch *branch)
{
  Branch parts[MAX_PARTS];
  guint n_parts;

  if (branch->levels == 0)
    {
      index->nodes[branch->number] = enclose (branch->from, branch->first, branch->end);
      if (branch->from != index->points)
        memcpy (index->points + branch->first, branch->from + branch->first,
                (branch->end - branch->first) * sizeof *branch->from);
      return;
    }

  n_parts = divide (branch, parts);
  for (guint i = 0; i < n_parts; i++)
    build (index, &parts[i]);
  join_parts (index->nodes, branch->number, n_parts);
}

static void
fill_points (const QdKrigingSample *places, guint first, guint end, QdKrigingPoint *points)
{
  for (guint i = first; i < end; i++)
    points[i] = (QdKrigingPoint){ { places[i].x, places[i].y, places[i].z }, i };
}

static guint
divide_root (const QdKrigingSample *samples, const Branch *root, int threads, Branch *parts)
{
  const guint n = CLAMP (threads, 1, MAX_CHUNKS);
  guint places[MAX_CHUNKS][MAX_BUCKETS], cuts[MAX_CHUNKS + 1];
  QdKrigingNode boxes[MAX_CHUNKS];
  Split split;

  for (guint i = 0; i <= n; i++)
    cuts[i] = find_cut (root, i, n);

#pragma omp parallel for num_threads(threads)
  for (guint i = 0; i < n; i++)
    {
      fill_points (samples, cuts[i], cuts[i + 1], root->from);
      boxes[i] = enclose (root->from, cuts[i], cuts[i + 1]);
    }
  for (guint i = 1; i < n; i++)
    boxes[0] = join (&boxes[0], &boxes[i]);
  split = choose_split (root, &boxes[0]);

#pragma omp parallel for num_threads(threads)
  for (guint i = 0; i < n; i++)
    count_points (root, split, cuts[i], cuts[i + 1], places[i]);
  place_buckets (root, split, places, n);
#pragma omp parallel for num_threads(threads)
  for (guint i = 0; i < n; i++)
    move_points (root, split, cuts[i], cuts[i + 1], places[i]);
  return make_parts (root, split, places[n - 1], parts);
}

/* Two rounds of splits make the branches that the threads share. The tree is deeper than that. */
static void
build_in_parallel (QdSampleIndex *index,
                   const QdKrigingSample *samples,
                   const Branch *root,
                   int threads)
{
  Branch parts[MAX_PARTS], subparts[MAX_PARTS][MAX_PARTS];
  const guint n_parts =
      divide_root (samples, root, root->end >= MIN_SHARED_ROOT_POINTS ? threads : 1, parts);
  guint n_subparts[MAX_PARTS] = { 0 };

#pragma omp parallel num_threads(threads)
  {
#pragma omp for
    for (guint i = 0; i < n_parts; i++)
      n_subparts[i] = divide (&parts[i], subparts[i]);
#pragma omp for schedule(dynamic)
    for (guint i = 0; i < MAX_PARTS * MAX_PARTS; i++)
      if (i % MAX_PARTS < n_subparts[i / MAX_PARTS])
        build (index, &subparts[i / MAX_PARTS][i % MAX_PARTS]);
  }

  for (guint i = 0; i < n_parts; i++)
    join_parts (index->nodes, parts[i].number, n_subparts[i]);
  join_parts (index->nodes, 1, n_parts);
}

static gboolean
build_tree (QdSampleIndex *index,
            const QdKrigingSample *places,
            guint n,
            QdJob *job,
            GError **error)
{
  qd_automemory QdKrigingPoint *spare = qd_memory_new (n * sizeof *spare, NULL, error);
  Branch root = { spare, NULL, 1, 0, n };

  while ((gsize) LEAF_POINTS << root.levels < n)
    root.levels++;
  index->first_leaf = 1u << root.levels;
  if (spare == NULL
      || (index->nodes = qd_job_alloc (job, 2 * index->first_leaf, sizeof (QdKrigingNode), error))
             == NULL
      || (root.to = index->points = qd_job_alloc (job, n, sizeof *spare, error)) == NULL)
    return FALSE;

  index->nodes[0] = (QdKrigingNode){ 0 };
  if (n >= MIN_PARALLEL_POINTS)
    build_in_parallel (index, places, &root, qd_job_get_threads (job));
  else
    {
      fill_points (places, 0, n, spare);
      build (index, &root);
    }
  return TRUE;
}

QdSampleIndex *
qd_sample_index_new (QdSamples *samples, QdJob *job, GError **error)
{
  g_autoptr (QdSampleIndex) index = g_atomic_rc_box_new0 (QdSampleIndex);

  index->samples = g_atomic_rc_box_acquire (samples);
  index->stamp = qd_stamp_new ();
  return build_tree (index, samples->samples, samples->n, job, error) ? g_steal_pointer (&index)
                                                                      : NULL;
}

QdKrigingPoint *
qd_sort_places (const QdKrigingSample *places, guint n, QdJob *job, GError **error)
{
  QdSampleIndex index = { 0 };
  const gboolean is_built = build_tree (&index, places, n, job, error);

  qd_memory_free (index.nodes);
  return is_built ? index.points : NULL;
}

QdKrigingProblem
qd_sample_index_get_search (const QdSampleIndex *index, guint nmax, guint per_quadrant)
{
  const QdSamples *samples = index->samples;
  const QdKrigingPlan plan = { .max_key = INFINITY,
                               .lonlat = samples->lonlat != FALSE,
                               .nmax = nmax,
                               .per_quadrant = per_quadrant,
                               .is_3d = samples->is_3d != FALSE,
                               .first_leaf = index->first_leaf,
                               .n_samples = samples->n };

  return (QdKrigingProblem){ plan, samples->samples, index->nodes, index->points };
}

double
qd_sample_index_find (const QdSampleIndex *index, QdKrigingSample place, guint rank, guint *sample)
{
  const QdKrigingProblem problem = qd_sample_index_get_search (index, rank, 0);
  QdKrigingSet set;
  const double key = qd_kriging_find_nearest (&problem, place, &set);

  if (sample != NULL)
    *sample = set.samples[set.count - 1];
  return sqrt (key);
}

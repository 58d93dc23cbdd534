#include "qd-flow-triangles.h"

#include "qd-alloc.h"

/* The axis to split along is chosen from this many triangles. */
#define SAMPLED 16

typedef struct
{
  int nodes[3], face;
} Triangle;

/* What is sorted. */
typedef struct
{
  gint32 centre[3], triangle;
} Item;

typedef struct
{
  int node;
  QdFlowVector at;
} Corner;

/* Twice the area; negative if the corners run clockwise. */
static double
measure_area (QdFlowVector a, QdFlowVector b, QdFlowVector c)
{
  return ((double) b.x - a.x) * ((double) c.y - a.y) - ((double) b.y - a.y) * ((double) c.x - a.x);
}

/* The sharpest corner that can be cut off a polygon with no other corner in the way. @sense is
 * positive if the polygon runs anticlockwise. */
static int
find_ear (const Corner *corners, int n, double sense)
{
  double sharpest = 0;
  int ear = 0;

  for (int i = 0; i < n && n > 3; i++)
    {
      const QdFlowVector a = corners[(i + n - 1) % n].at, b = corners[i].at,
                         c = corners[(i + 1) % n].at, cut = qd_flow_along (c, -1, a);
      const double sharpness = sense * measure_area (a, b, c) / qd_flow_dot (cut, cut);
      gboolean is_better = sharpness > sharpest;

      for (int k = 2; is_better && k < n - 1; k++)
        {
          const QdFlowVector other = corners[(i + k) % n].at;

          is_better = sense * measure_area (a, b, other) < 0
                      || sense * measure_area (b, c, other) < 0
                      || sense * measure_area (c, a, other) < 0;
        }
      if (is_better)
        {
          sharpest = sharpness;
          ear = i;
        }
    }
  return ear;
}

/* Finds the centre of a face, and its anticlockwise @triangles. Returns whether it crosses itself.
 */
static gboolean
cut_face (QdFlowCellIndex *cells,
          const int *nodes,
          int n,
          int face,
          Corner *corners,
          Triangle *triangles)
{
  QdVector3 sum = { 0 };
  QdFlowFrame frame;
  double sense = 0, covered = 0;

  for (int i = 0; i < n; i++)
    sum = qd_vector_add (sum, QD_FLOW_RADIUS, qd_flow_point_to_vector (cells->tables[nodes[i]]));
  sum = qd_vector_add ((QdVector3){ 0 }, QD_FLOW_RADIUS / sqrt (qd_vector_dot (sum, sum) + 1), sum);
  frame = qd_flow_get_frame ((QdFlowPoint){ sum.x, sum.y, sum.z });
  cells->tables[cells->layout.centres + face] = frame.point;

  for (int i = 0; i < n; i++)
    corners[i] = (Corner){ nodes[i], qd_flow_flatten (&frame, cells->tables[nodes[i]]) };
  for (int i = 2; i < n; i++)
    sense += measure_area (corners[0].at, corners[i - 1].at, corners[i].at);

  for (; n >= 3; n--)
    {
      const int ear = find_ear (corners, n, sense);
      const Corner a = corners[(ear + n - 1) % n], b = corners[ear], c = corners[(ear + 1) % n];
      const double area = measure_area (a.at, b.at, c.at);

      *triangles++ = area < 0 ? (Triangle){ { c.node, b.node, a.node }, face }
                              : (Triangle){ { a.node, b.node, c.node }, face };
      covered += fabs (area);
      memmove (corners + ear, corners + ear + 1, (n - ear - 1) * sizeof *corners);
    }
  return covered > 1.01 * fabs (sense);
}

static int
find_longest_axis (const Item *items, int n)
{
  gint64 longest = -1;
  int best = 0;

  for (int axis = 0; axis < 3; axis++)
    {
      gint64 low = G_MAXINT, high = G_MININT;

      for (int i = 0; i < n; i += n / SAMPLED | 1)
        {
          low = MIN (low, items[i].centre[axis]);
          high = MAX (high, items[i].centre[axis]);
        }
      if (high - low > longest)
        {
          longest = high - low;
          best = axis;
        }
    }
  return best;
}

/* Moves the items below @limit to the front, and counts them. A branch would mostly be guessed
 * wrong. */
static int
partition (Item *items, int n, int axis, gint32 limit)
{
  int below = 0;

  for (int i = 0; i < n; i++)
    {
      const Item item = items[i];
      const gboolean is_below = items[i].centre[axis] < limit;

      items[i] = items[below];
      items[below] = item;
      below += is_below;
    }
  return below;
}

/* Quickselect: no item before @middle lies further along the longest axis than any from it on. */
static void
split (Item *items, int n, int middle)
{
  const int axis = find_longest_axis (items, n);

  for (guint32 round = 1; middle > 0 && middle < n; round++)
    {
      const gint32 pivot = items[qd_flow_hash (round + n) % n].centre[axis];
      int below = partition (items, n, axis, pivot);

      /* Those that equal the least are in their place too. */
      if (below == 0 && (below = partition (items, n, axis, pivot + 1)) >= middle)
        return;
      if (below > middle)
        n = below;
      else
        {
          items += below;
          n -= below;
          middle -= below;
        }
    }
}

int
qd_flow_cut_faces (QdFlowCellIndex *cells,
                   const int *nodes,
                   int n_faces,
                   int max_corners,
                   const int *firsts,
                   int threads,
                   GError **error)
{
  const gint64 n = cells->n_triangles, n_leaves = cells->layout.n_leaves;
  g_autofree Triangle *triangles = qd_try_alloc_unfilled (n, sizeof *triangles, error);
  g_autofree Item *items =
      triangles != NULL ? qd_try_alloc_unfilled (n, sizeof *items, error) : NULL;
  gint32 (*table)[6] = (gpointer) (cells->tables + cells->layout.triangles);
  gint32 *owners = (gpointer) (cells->tables + cells->layout.faces);
  int crossed = 0;

  if (items == NULL)
    return -1;

#pragma omp parallel num_threads(threads) reduction(+ : crossed)
  {
    g_autofree Corner *corners = g_new (Corner, max_corners);

#pragma omp for
    for (int face = 0; face < n_faces; face++)
      {
        const QdFlowPoint *centre = &cells->tables[cells->layout.centres + face];

        crossed +=
            cut_face (cells, nodes + (gsize) face * max_corners,
                      firsts[face + 1] - firsts[face] + 2, face, corners, triangles + firsts[face]);
        for (int t = firsts[face]; t < firsts[face + 1]; t++)
          items[t] = (Item){ { centre->x, centre->y, centre->z }, t };
      }

    for (gint64 parts = 1; parts < n_leaves; parts *= 2)
      {
#pragma omp for
        for (gint64 i = 0; i < parts; i++)
          {
            const int first = n * i / parts;

            split (items + first, n * (i + 1) / parts - first,
                   n * (2 * i + 1) / (2 * parts) - first);
          }
      }

#pragma omp for
    for (int t = 0; t < n; t++)
      {
        memcpy (table[t], triangles[items[t].triangle].nodes, sizeof triangles->nodes);
        owners[t] = triangles[items[t].triangle].face;
      }

#pragma omp for
    for (int leaf = 0; leaf < n_leaves; leaf++)
      qd_flow_cells_set_leaf (cells, leaf, n * leaf / n_leaves,
                              n * (leaf + 1) / n_leaves - n * leaf / n_leaves, 1);
  }
  qd_flow_cells_finish_tree (cells);
  return crossed;
}

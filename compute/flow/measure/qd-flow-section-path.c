#include "qd-flow-section-path.h"

#include "qd-flow-lattice.h"

/* The arc is searched for cells in this many steps, and for edges to this part of a step. */
#define MIN_STEPS 256
#define MAX_STEPS 200000
#define PRECISION 1e-5

/* An end within this part of a cell from a corner is meant to be on it. */
#define NEAR_CORNER 0.01

QdFlowArc
qd_flow_arc_between (QdLonLat from, QdLonLat to)
{
  const QdVector3 a = qd_vector_at (from.longitude, from.latitude),
                  b = qd_vector_at (to.longitude, to.latitude), normal = qd_vector_cross (b, a),
                  right = qd_vector_normalise (normal);
  const double sine = sqrt (qd_vector_dot (normal, normal));

  return (QdFlowArc){ a, qd_vector_cross (a, right), right,
                      sine > 1e-10 ? atan2 (sine, qd_vector_dot (a, b)) : NAN };
}

QdVector3
qd_flow_arc_at (const QdFlowArc *arc, double angle)
{
  return qd_vector_add (qd_vector_add ((QdVector3){ 0 }, cos (angle), arc->origin), sin (angle),
                        arc->ahead);
}

double
qd_flow_arc_meet (const QdFlowArc *arc, QdVector3 a, QdVector3 b, double *part)
{
  const double p = qd_vector_dot (a, arc->right), q = qd_vector_dot (b, arc->right);
  QdVector3 point;

  *part = (p > 0) != (q > 0) ? p / (p - q) : NAN;
  point = qd_vector_add (a, *part, qd_vector_add (b, -1, a));
  return atan2 (qd_vector_dot (point, arc->ahead), qd_vector_dot (point, arc->origin));
}

typedef struct
{
  const QdFlowArc *arc;
  const QdFlowGrid *grid;
  GArray *stretches;
  double start, precision; /* the angles of the last edge, and to which it was found */
} Walk;

/* The current is smooth as long as its nodes, and the nearest of them, stay the same. */
typedef struct
{
  double angle;
  int nodes[5];
} Station;

static Station
visit (const Walk *walk, double angle)
{
  Station station = { angle, { -1 } };
  QdFlowStencil stencil;

  if (qd_flow_grid_locate (walk->grid, qd_vector_to_degrees (qd_flow_arc_at (walk->arc, angle)),
                           &stencil))
    for (int i = 0; i < 4; i++)
      {
        station.nodes[i] = stencil.index[i];
        station.nodes[4] =
            stencil.weight[i] >= stencil.weight[station.nodes[4]] ? i : station.nodes[4];
      }
  return station;
}

/* Each half gets a point of Gauss's rule, which is exact for a bilinear current. */
static void
add_halves (Walk *walk, double end)
{
  const double half = (end - walk->start) / 2, radius = walk->grid->ground.radius_m;

  for (int i = 0; i < 2; i++, walk->start += half)
    {
      const QdVector3 point = qd_flow_arc_at (
          walk->arc, walk->start + half * (i == 0 ? 1 - 1 / sqrt (3) : 1 / sqrt (3)));
      const QdLonLat place = qd_vector_to_degrees (point);
      const QdVector3 east = qd_vector_at (place.longitude + 90, 0);
      QdFlowStretch stretch = { walk->start * radius, (walk->start + half) * radius,
                                .east = qd_vector_dot (walk->arc->right, east),
                                .north = qd_vector_dot (walk->arc->right,
                                                        qd_vector_cross (point, east)) };

      if (qd_flow_grid_locate (walk->grid, place, &stretch.stencil))
        g_array_append_val (walk->stretches, stretch);
    }
}

/* Cells are convex, so no edge lies between two stations that have the same nodes. */
static void
find_edges (Walk *walk, Station from, double angle)
{
  const Station to = visit (walk, angle);

  while (memcmp (from.nodes, to.nodes, sizeof to.nodes) != 0)
    {
      Station beyond = to;

      while (beyond.angle - from.angle > walk->precision)
        {
          const Station middle = visit (walk, (from.angle + beyond.angle) / 2);

          *(memcmp (from.nodes, middle.nodes, sizeof to.nodes) == 0 ? &from : &beyond) = middle;
        }
      add_halves (walk, (from.angle + beyond.angle) / 2);
      from = beyond;
    }
}

static void
cut_between_nodes (Walk *walk)
{
  const double angle = walk->arc->angle;
  const int n = CLAMP (angle / QD_RADIANS_PER_DEGREE / walk->grid->finest, MIN_STEPS, MAX_STEPS);

  walk->precision = MAX (PRECISION * angle / n, 1e-14);
  for (int i = 0; i < n; i++)
    find_edges (walk, visit (walk, angle * i / n), angle * (i + 1) / n);
  add_halves (walk, angle);
}

/* The way through a cell of a staggered grid. */
typedef struct
{
  struct
  {
    double angle, x, y; /* from 0 to 1 across the cell */
  } ends[2];
  int cell, handedness;
  float widths_m[4];
} Passage;

/* The grid goes straight on beyond its edges. */
static QdVector3
get_centre (const QdFlowGrid *grid, int column, int row)
{
  const int x = qd_flow_fold (column, grid->columns, grid->is_periodic),
            y = CLAMP (row, 0, grid->rows - 1);
  QdVector3 centre = { 0 };

  /* The nearest node twice, less the one before it. */
  for (int i = 0; i < (y != row || (x != column && !grid->is_periodic) ? 2 : 1); i++)
    {
      const QdLonLat place = qd_flow_grid_get_place (
          grid, (y + i * (y - row)) * grid->columns + x + i * !grid->is_periodic * (x - column));

      centre = qd_vector_add (centre, 1 - 1.5 * i, qd_vector_at (place.longitude, place.latitude));
    }
  return qd_vector_normalise (centre);
}

/* A corner is the middle of the four centres round it. They are in the order of a stencil. */
static void
find_corners (const QdFlowGrid *grid, int cell, QdVector3 corners[4])
{
  for (int k = 0; k < 4; k++)
    {
      QdVector3 sum = { 0 };

      for (int i = 0; i < 4; i++)
        sum = qd_vector_add (sum, 1,
                             get_centre (grid, cell % grid->columns + k % 2 - i % 2,
                                         cell / grid->columns + k / 2 - i / 2));
      corners[k] = qd_vector_normalise (sum);
    }
}

static void
cross_cell (const Walk *walk, int cell, GArray *passages)
{
  static const int faces[4][2] = { { 0, 2 }, { 1, 3 }, { 0, 1 }, { 2, 3 } };
  Passage passage = { .cell = cell };
  QdVector3 corners[4];
  int n = 0;

  find_corners (walk->grid, cell, corners);
  for (int f = 0; f < 4 && n < 2; f++)
    {
      double part;

      passage.ends[n].angle =
          qd_flow_arc_meet (walk->arc, corners[faces[f][0]], corners[faces[f][1]], &part);
      passage.ends[n].x = f < 2 ? f : part;
      passage.ends[n].y = f < 2 ? part : f - 2;
      n += !isnan (part);
    }
  if (n < 2 || !(fabs (passage.ends[1].angle - passage.ends[0].angle) < G_PI))
    return;

  if (passage.ends[1].angle < passage.ends[0].angle)
    passage = (Passage){ { passage.ends[1], passage.ends[0] }, cell };
  for (int f = 0; f < 4; f++)
    passage.widths_m[f] = walk->grid->ground.radius_m
                          * qd_vector_distance (corners[faces[f][0]], corners[faces[f][1]]);
  passage.handedness = copysign (
      1, qd_vector_dot (corners[0], qd_vector_cross (qd_vector_add (corners[3], -1, corners[0]),
                                                     qd_vector_add (corners[2], -1, corners[1]))));
  g_array_append_val (passages, passage);
}

static int
compare_passages (gconstpointer a, gconstpointer b)
{
  const double p = ((const Passage *) a)->ends[0].angle, q = ((const Passage *) b)->ends[0].angle;

  return (p > q) - (p < q);
}

static void
move_end (Passage *passage, int end, double angle)
{
  const double part =
      (angle - passage->ends[end].angle) / (passage->ends[1].angle - passage->ends[0].angle);

  passage->ends[end].angle = angle;
  passage->ends[end].x += part * (passage->ends[1].x - passage->ends[0].x);
  passage->ends[end].y += part * (passage->ends[1].y - passage->ends[0].y);
}

static gboolean
is_at_corner (const Passage *passage, int end)
{
  return fabs (remainder (passage->ends[end].x, 1)) < NEAR_CORNER
         && fabs (remainder (passage->ends[end].y, 1)) < NEAR_CORNER;
}

/* The flow changes linearly from a face to the one opposite, so the model's volume is conserved. */
static void
share_faces (const Passage *passage, gboolean follows_faces, float shares[4])
{
  double x[2], y[2];

  for (int i = 0; i < 2; i++)
    {
      x[i] = follows_faces ? round (passage->ends[i].x) : passage->ends[i].x;
      y[i] = follows_faces ? round (passage->ends[i].y) : passage->ends[i].y;
    }
  for (int i = 0; i < 2; i++)
    {
      shares[i] = passage->handedness * (y[1] - y[0]) * fabs (1 - i - (x[0] + x[1]) / 2);
      shares[2 + i] = passage->handedness * (x[0] - x[1]) * fabs (1 - i - (y[0] + y[1]) / 2);
    }
}

/* A line from corner to corner counts the staircase of faces nearest to it, as modellers do. */
static void
cut_between_faces (Walk *walk)
{
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (Passage));
  const double radius = walk->grid->ground.radius_m;
  Passage *passages;
  guint n = 0;

  /* The cells that it crosses are among the nodes that it passes. */
  for (guint i = 0; i < 4 * walk->stretches->len; i++)
    cross_cell (walk, g_array_index (walk->stretches, QdFlowStretch, i / 4).stencil.index[i % 4],
                found);
  g_array_set_size (walk->stretches, 0);
  walk->start = 0;
  g_array_sort (found, compare_passages);
  passages = (Passage *) found->data;

  /* Each was found several times, and global grids repeat cells along their seams. */
  for (guint i = 0; i < found->len; i++)
    {
      Passage passage = passages[i];
      const double start = MAX (passage.ends[0].angle, walk->start),
                   end = MIN (passage.ends[1].angle, walk->arc->angle);

      if (!(end > start))
        continue;
      move_end (&passage, 0, start);
      move_end (&passage, 1, end);
      passages[n++] = passage;
      walk->start = end;
    }

  for (const Passage *passage = passages; passage < passages + n; passage++)
    {
      QdFlowStretch stretch = { passage->ends[0].angle * radius, passage->ends[1].angle * radius };

      for (int i = 0; i < 4; i++)
        {
          stretch.stencil.index[i] = passage->cell;
          stretch.widths_m[i] = passage->widths_m[i];
        }
      share_faces (passage, FALSE, stretch.crossing);
      share_faces (passage, is_at_corner (passages, 0) && is_at_corner (&passages[n - 1], 1),
                   stretch.counted);
      g_array_append_val (walk->stretches, stretch);
    }
}

GArray *
qd_flow_arc_cut (const QdFlowArc *arc, const QdFlowGrid *grid, gboolean is_staggered)
{
  Walk walk = { arc, grid, g_array_new (FALSE, FALSE, sizeof (QdFlowStretch)) };

  cut_between_nodes (&walk);
  if (is_staggered)
    cut_between_faces (&walk);
  return walk.stretches;
}

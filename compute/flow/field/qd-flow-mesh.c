#include "qd-flow-mesh.h"

#include "qd-flow-cells.h"
#include "qd-flow-lattice.h"
#include "qd-flow-triangles.h"
#include "qd-text.h"

#define TRIANGLES_PER_LEAF 16

/* Real meshes have a few faces that overlap. More than this share means wrong corners. */
#define MAX_TANGLED 0.05

typedef struct
{
  QdFlowGrid grid;
  QdFlowFaces faces;
  gint32 (*triangles)[6]; /* in the tables */
  int *fans;              /* 3 × triangle + corner for the corners at each node, node by node */
  int *fan_starts;
  GArray *boundary;
} Mesh;

static const QdFlowGridKind kind;

/* The node that lies @ahead corners on from @corner, which is counted as in the fans. */
static int
get_node (const Mesh *self, int corner, int ahead)
{
  return self->triangles[corner / 3][(corner + ahead) % 3];
}

/* The triangle across the side that starts at @corner. */
static gint32 *
get_across (const Mesh *self, int corner)
{
  return &self->triangles[corner / 3][3 + (corner + 2) % 3];
}

static int
get_face (const Mesh *self, int triangle)
{
  return qd_flow_get_face (self->grid.cells->layout, self->grid.cells->tables, triangle);
}

static QdVector3
get_vector (const Mesh *self, int node)
{
  return qd_flow_point_to_vector (self->grid.cells->tables[node]);
}

static gboolean
make_fans (Mesh *self, GError **error)
{
  const int n = 3 * self->grid.cells->n_triangles;
  int *starts = self->fan_starts = qd_try_alloc (self->faces.n_nodes + 2, sizeof (int), error);

  if (starts == NULL || (self->fans = qd_try_alloc (n, sizeof (int), error)) == NULL)
    return FALSE;

  for (int corner = 0; corner < n; corner++)
    starts[get_node (self, corner, 0) + 2]++;
  for (int node = 0; node < self->faces.n_nodes; node++)
    starts[node + 2] += starts[node + 1];
  for (int corner = 0; corner < n; corner++)
    self->fans[starts[get_node (self, corner, 0) + 1]++] = corner;
  return TRUE;
}

/* Joins the triangles across the sides that start at @node. Where a side has two triangles to its
 * left, they overlap and none is joined. */
static void
join_fan (Mesh *self, int node)
{
  const int *first = self->fans + self->fan_starts[node],
            *end = self->fans + self->fan_starts[node + 1];

  for (const int *corner = first; corner < end; corner++)
    {
      const int to = get_node (self, *corner, 1);
      int left = 0, right = 0, across = -1;

      for (const int *other = first; other < end; other++)
        {
          const gboolean is_right = get_node (self, *other, 2) == to;

          left += get_node (self, *other, 1) == to;
          right += is_right;
          across = is_right ? *other / 3 : across;
        }
      *get_across (self, *corner) = left == 1 && right == 1 ? across : -1;
    }
}

/* The corner at which the boundary goes on after the side that starts at @corner. */
static int
follow_boundary (const Mesh *self, int corner)
{
  const int node = get_node (self, corner, 1);

  for (int triangle = corner / 3; triangle >= 0; triangle = *get_across (self, corner))
    for (corner = 3 * triangle; get_node (self, corner, 0) != node;)
      corner++;
  return corner;
}

/* Follows each ring of sides that have no triangle beyond. Those round islands run clockwise. */
static void
trace_boundary (Mesh *self)
{
  const int n = 3 * self->grid.cells->n_triangles;
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  self->boundary = g_array_new (FALSE, FALSE, sizeof (QdFlowSide));
  for (int first = 0; first < n; first++)
    if (*get_across (self, first) < 0)
      {
        const guint length = self->boundary->len;
        QdVector3 middle = { 0 }, normal = { 0 };

        for (int corner = first; g_hash_table_add (seen, get_across (self, corner));
             corner = follow_boundary (self, corner))
          {
            const QdFlowSide side = { corner / 3, get_node (self, corner, 0),
                                      get_node (self, corner, 1) };
            const QdVector3 from = get_vector (self, side.from),
                            step = qd_vector_add (get_vector (self, side.to), -1, from);

            middle = qd_vector_add (middle, sqrt (qd_vector_dot (step, step)), from);
            normal = qd_vector_add (normal, 1, qd_vector_cross (from, step));
            g_array_append_val (self->boundary, side);
          }
        if (qd_vector_dot (middle, normal) < 0)
          g_array_set_size (self->boundary, length);
      }
}

/* A triangle's size is the side of a square of twice its area. */
static gboolean
find_spacing (Mesh *self)
{
  const int n = self->grid.cells->n_triangles;
  g_autoptr (GArray) sizes = g_array_new (FALSE, FALSE, sizeof (double));

  for (int t = 0; t < n; t += n / QD_FLOW_SAMPLED_CELLS | 1)
    {
      const QdVector3 a = get_vector (self, self->triangles[t][0]);
      const double size = sqrt (qd_vector_dot (
          a, qd_vector_cross (qd_vector_add (get_vector (self, self->triangles[t][1]), -1, a),
                              qd_vector_add (get_vector (self, self->triangles[t][2]), -1, a))));

      if (size > 0)
        g_array_append_val (sizes, size);
    }
  return qd_flow_cells_set_spacing (&self->grid, sizes);
}

/* The share of the faces, by a sample, whose centre is found in another face too. */
static double
measure_overlap (const Mesh *self)
{
  const QdFlowCellIndex *cells = self->grid.cells;
  int sampled = 0, covered = 0;

  for (int t = 0; t < cells->n_triangles;
       t += cells->n_triangles / QD_FLOW_SAMPLED_CELLS | 1, sampled++)
    {
      const QdFlowFrame frame =
          qd_flow_get_frame (cells->tables[cells->layout.centres + get_face (self, t)]);
      QdFlowHit hit;

      covered += qd_flow_measure (cells->layout, cells->tables, &frame, t, &hit)
                 && qd_flow_search (cells->layout, cells->tables, &frame, 0, NULL, &hit)
                 && get_face (self, hit.triangle) != get_face (self, t);
    }
  return (double) covered / sampled;
}

/* Nodes that no face uses do not count. */
static void
find_extent (Mesh *self)
{
  const QdFlowFaces *faces = &self->faces;
  const double middle = qd_flow_cells_get_middle (self->grid.cells);

  self->grid.extent = QD_EXTENT_UNSET;
  for (int i = 0; i < faces->n_nodes; i++)
    if (self->fan_starts[i] < self->fan_starts[i + 1])
      qd_flow_extent_include (&self->grid.extent, middle,
                              (QdLonLat){ faces->longitudes[i], faces->latitudes[i] });
  qd_flow_cells_finish_extent (&self->grid);
  self->grid.outline = qd_flow_outline_extent (&self->grid.extent);
}

/* Returns how many faces cross themselves, or -1. */
static int
make_tables (Mesh *self, int threads, GError **error)
{
  const QdFlowFaces *faces = &self->faces;
  g_autofree int *firsts = qd_try_alloc (faces->n_faces + 1, sizeof (int), error);
  gsize n = 0;
  int crossed;

  for (int face = 0; firsts != NULL && face < faces->n_faces; firsts[++face] = n)
    for (int k = 2; k < faces->max_corners; k++)
      n += faces->corners[(gsize) face * faces->max_corners + k] >= 0;
  if (firsts == NULL
      || !qd_flow_cells_allocate (
          &self->grid, (QdFlowCells){ .has_face_values = faces->has_face_values, .handedness = 1 },
          faces->n_nodes, n / TRIANGLES_PER_LEAF, n, faces->n_faces, error))
    return -1;

#pragma omp parallel for num_threads(threads)
  for (int i = 0; i < faces->n_nodes; i++)
    self->grid.cells->tables[i] =
        qd_flow_point_at ((QdLonLat){ faces->longitudes[i], faces->latitudes[i] });

  self->triangles = (gpointer) (self->grid.cells->tables + self->grid.cells->layout.triangles);
  crossed = qd_flow_cut_faces (self->grid.cells, faces->corners, faces->n_faces, faces->max_corners,
                               firsts, threads, error);
  if (crossed < 0 || !make_fans (self, error))
    return -1;

#pragma omp parallel for num_threads(threads)
  for (int node = 0; node < faces->n_nodes; node++)
    join_fan (self, node);
  return crossed;
}

static gboolean
has_faces (const QdFlowGrid *grid, const QdFlowFaces *faces)
{
  const QdFlowFaces *own = qd_flow_mesh_get_faces (grid);

  return own != NULL && qd_flow_grid_lies_on (grid, faces->flat) && own->n_nodes == faces->n_nodes
         && own->n_faces == faces->n_faces && own->max_corners == faces->max_corners
         && own->has_face_values == faces->has_face_values
         && memcmp (own->longitudes, faces->longitudes, own->n_nodes * sizeof (double)) == 0
         && memcmp (own->latitudes, faces->latitudes, own->n_nodes * sizeof (double)) == 0
         && memcmp (own->corners, faces->corners, sizeof (int) * own->n_faces * own->max_corners)
                == 0;
}

static gboolean
copy_faces (Mesh *self, const QdFlowFaces *faces, GError **error)
{
  const gsize n = faces->n_nodes, corner_bytes = sizeof (int) * faces->n_faces * faces->max_corners;
  double *block = qd_try_alloc (2 * n * sizeof (double) + corner_bytes, 1, error);

  if (block == NULL)
    return FALSE;
  self->faces = *faces;
  self->faces.longitudes = memcpy (block, faces->longitudes, n * sizeof (double));
  self->faces.latitudes = memcpy (block + n, faces->latitudes, n * sizeof (double));
  self->faces.corners = memcpy (block + 2 * n, faces->corners, corner_bytes);
  self->faces.flat = faces->flat != NULL ? &self->grid.ground : NULL;
  return TRUE;
}

QdFlowGrid *
qd_flow_mesh_new (const QdFlowFaces *faces, QdFlowGrid *known, int threads, GError **error)
{
  g_autoptr (QdFlowGrid) grid = NULL;
  Mesh *self;
  int crossed;

  if (known != NULL && has_faces (known, faces))
    return g_atomic_rc_box_acquire (known);

  self = g_atomic_rc_box_new0 (Mesh);
  grid = &self->grid;
  *grid = (QdFlowGrid){ &kind, faces->has_face_values ? faces->n_faces : faces->n_nodes, 1,
                        .ground = faces->flat != NULL ? *faces->flat : QD_EARTH };
  if (!copy_faces (self, faces, error)
      || (crossed = make_tables (self, qd_flow_limit_threads (threads, faces->n_faces), error)) < 0)
    return NULL;
  if (!find_spacing (self))
    return qd_fail_null (error, QD_ERROR_INPUT,
                         _ ("The faces of the mesh have no area, so they make no map."));
  if (crossed > MAX_TANGLED * faces->n_faces || measure_overlap (self) > MAX_TANGLED)
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("The mesh is tangled: many of its faces overlap others or cross themselves. Its corners may be counted from the wrong start, or belong to other nodes."));

  trace_boundary (self);
  find_extent (self);
  return g_steal_pointer (&grid);
}

const QdFlowFaces *
qd_flow_mesh_get_faces (const QdFlowGrid *grid)
{
  return grid->kind == &kind ? &((const Mesh *) grid)->faces : NULL;
}

const GArray *
qd_flow_mesh_get_boundary (const QdFlowGrid *grid)
{
  return ((const Mesh *) grid)->boundary;
}

int
qd_flow_mesh_list_around (const QdFlowGrid *grid, int node, int *list, int room)
{
  const Mesh *self = (const Mesh *) grid;
  const gboolean has_polygons = grid->cells->n_triangles > self->faces.n_faces;
  int n = 0;

  for (int i = self->fan_starts[node]; i < self->fan_starts[node + 1] && n + 2 <= room; i++)
    {
      const int corner = self->fans[i], triangle = corner / 3;

      if (!self->faces.has_face_values)
        {
          list[n++] = get_node (self, corner, 2);
          if (*get_across (self, corner) < 0)
            list[n++] = get_node (self, corner, 1);
        }
      else if (!has_polygons || *get_across (self, corner) < 0
               || get_face (self, *get_across (self, corner)) != get_face (self, triangle))
        list[n++] = get_face (self, triangle);
    }
  return n;
}

/* A face's neighbours are all that share a corner with it. */
static int
list_neighbours (const QdFlowGrid *grid, int index, int list[QD_FLOW_MAX_NEIGHBOURS])
{
  const QdFlowFaces *faces = qd_flow_mesh_get_faces (grid);
  const int *nodes =
      faces->has_face_values ? faces->corners + (gsize) index * faces->max_corners : &index;
  int n = 0;

  for (int k = 0; k < (faces->has_face_values ? faces->max_corners : 1) && nodes[k] >= 0; k++)
    n += qd_flow_mesh_list_around (grid, nodes[k], list + n, QD_FLOW_MAX_NEIGHBOURS - n);
  return n;
}

static char *
describe (const QdFlowGrid *grid)
{
  const double km = grid->spacing * QD_RADIANS_PER_DEGREE * grid->ground.radius_m / 1000;

  return g_strdup_printf (_ ("A mesh of %s faces of about %s km"),
                          qd_label_count (qd_flow_mesh_get_faces (grid)->n_faces).text,
                          qd_label_number (km, 2).text);
}

static void
clear (gpointer grid)
{
  Mesh *self = grid;

  g_free (self->faces.longitudes);
  g_free (self->fans);
  g_free (self->fan_starts);
  g_clear_pointer (&self->boundary, g_array_unref);
}

static const QdFlowGridKind kind = { qd_flow_cells_locate, qd_flow_cells_get_place, describe,
                                     list_neighbours, clear };

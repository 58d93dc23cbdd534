#include "qd-flow-faces.h"

#include "qd-alloc.h"
#include "qd-flow-grid-mapping.h"

/* The coordinates of the nodes, as they are stored until they are put on their ground. */
typedef struct
{
  const QdFlowNodePair *pair;
  gsize n;
  double *x, *y;
} Nodes;

static void
nodes_clear (Nodes *nodes)
{
  g_clear_pointer (&nodes->x, g_free);
  g_clear_pointer (&nodes->y, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Nodes, nodes_clear)

/* The last @n_dims dimensions, at the first index of any others. */
static double *
read_last (const QdVariable *variable, int n_dims, int threads, GError **error)
{
  size_t count[QD_VARIABLE_MAX_DIMS];

  for (int i = 0; i < variable->n_dims; i++)
    count[i] = i < variable->n_dims - n_dims ? 1 : variable->lengths[i];
  return qd_variable_read (variable, (size_t[QD_VARIABLE_MAX_DIMS]){ 0 }, count, FALSE, threads,
                           error);
}

/* MPAS does not say that its coordinates are radians. */
static gboolean
is_in_radians (const QdVariable *x)
{
  return qd_flow_is_in_radians (x)
         || (qd_flow_matches ("^lonVertex$", x->name) && !qd_flow_text_matches (x, "units", "."));
}

static gboolean
is_geographic (const QdVariable *x, const QdFlowReadParams *params)
{
  return !qd_flow_is_projected (x)
         && (qd_flow_is_coordinate (x, QD_FLOW_X) || is_in_radians (x)
             || qd_flow_text_matches (x, "units", "^deg")
             || qd_flow_matches ("_lon(gitude)?$", x->name)
             || (params->lon_name != NULL && g_ascii_strcasecmp (x->name, params->lon_name) == 0));
}

/* FVCOM writes both degrees and metres, and fills the kind that it does not use with zeros. */
static gboolean
are_usable (const Nodes *nodes, gboolean are_degrees)
{
  double low = INFINITY, high = -INFINITY;

  for (gsize i = 0; i < nodes->n; i++)
    {
      low = nodes->y[i] < low ? nodes->y[i] : low;
      high = nodes->y[i] > high ? nodes->y[i] : high;
    }
  return low < high && (!are_degrees || MAX (-low, high) <= 90.001);
}

/* Takes the first pair that can be used. A first round tries only metres if the user wants the
 * mesh's own axes, and only degrees for currents that point east. A last one takes degrees that are
 * beyond the poles, and so are metres. */
static gboolean
read_nodes (const QdFlowGeometry *geometry, Nodes *nodes, GError **error)
{
  const QdFlowTopology *topology = geometry->centres.topology;
  const QdFlowReadParams *params = geometry->centres.params;
  const int n_pairs = topology->n_pairs, n_dims = topology->table != NULL ? 1 : 2;
  const gboolean wants_metres = params->is_flat || params->axes == QD_FLOW_AXES_GRID,
                 has_wish = params->lon_name == NULL
                            && (wants_metres
                                || qd_flow_find_axes (geometry->centres.variable, params)
                                       == QD_FLOW_AXES_EARTH);

  nodes->n = n_dims == 1 ? (gsize) topology->faces.n_nodes
                         : (gsize) topology->faces.n_faces * topology->faces.max_corners;
  for (int i = has_wish ? 0 : n_pairs; i < 3 * n_pairs; i++)
    {
      const QdFlowNodePair *pair = nodes->pair = &topology->pairs[i % n_pairs];
      const gboolean are_degrees = is_geographic (pair->label, params);

      if (i < n_pairs && are_degrees == wants_metres)
        continue;
      nodes_clear (nodes);
      if ((nodes->x = read_last (pair->x, n_dims, geometry->threads, error)) == NULL
          || (nodes->y = read_last (pair->y, n_dims, geometry->threads, error)) == NULL)
        return FALSE;
      for (gsize k = is_in_radians (pair->label) ? nodes->n : 0; k-- > 0;)
        {
          nodes->x[k] /= QD_RADIANS_PER_DEGREE;
          nodes->y[k] /= QD_RADIANS_PER_DEGREE;
        }
      if (are_usable (nodes, are_degrees && i < 2 * n_pairs))
        return TRUE;
    }
  return qd_fail (error, QD_ERROR_INPUT,
                  _ ("“%s” and “%s” do not place the nodes of the mesh: they are all alike."),
                  topology->pairs[0].x->name, topology->pairs[0].y->name);
}

static double
get_corner (const QdFlowTopology *topology, const double *table, gsize face, gsize k)
{
  return table[topology->is_transposed ? k * topology->faces.n_faces + face
                                       : face * topology->faces.max_corners + k];
}

/* The number of the first node, if the table proves it by reaching one end of 0 to n_nodes and not
 * the other; or else NaN. Zero may also pad a face, so it counts only as one of three corners. */
static double
prove_start (const QdFlowTopology *topology, const double *table)
{
  const QdFlowFaces *faces = &topology->faces;
  gboolean has_zero = FALSE, has_end = FALSE;

  for (int face = 0; face < faces->n_faces; face++)
    for (int k = 0; k < faces->max_corners; k++)
      {
        const double number = get_corner (topology, table, face, k);

        has_zero |= number == 0 && k < 3;
        has_end |= number == faces->n_nodes;
      }
  return has_zero != has_end ? has_end : NAN;
}

static gboolean
read_table (QdFlowTopology *topology, int threads, GPtrArray *notes, GError **error)
{
  const QdFlowFaces *faces = &topology->faces;
  const char *name = topology->table->name;
  g_autofree double *table = read_last (topology->table, 2, threads, error);
  double start = qd_variable_get_number (topology->table, "start_index", NAN), proven;
  int *corner = faces->corners;

  if (table == NULL)
    return FALSE;
  proven = prove_start (topology, table);
  if (isnan (start) && islessgreater (proven, topology->usual_start))
    qd_flow_notes_add (notes, N_ ("The numbers in “%s” show that it counts nodes from %s."), name,
                       proven == 0 ? "0" : "1");
  if (isnan (start))
    start = isnan (proven) ? topology->usual_start : proven;

  for (int face = 0; face < faces->n_faces; face++)
    for (int k = 0; k < faces->max_corners; k++)
      {
        const double number = get_corner (topology, table, face, k), node = number - start;

        if (node >= 0 && node < faces->n_nodes && node == (int) node)
          *corner++ = node;
        else if (isnan (number) || (k >= 3 && node < 0))
          *corner++ = -1;
        else if (islessgreater (start, proven))
          return qd_fail (
              error, QD_ERROR_INPUT,
              _ ("The mesh is broken: “%s” says that it counts nodes from %g, but face %d has node %.10g, and all its numbers fit a count from %g."),
              name, start, face, number, proven);
        else
          return qd_fail (
              error, QD_ERROR_INPUT,
              _ ("The mesh is broken: face %d of “%s” has node %.10g, but the nodes are numbered from %g to %.10g."),
              face, name, number, start, start + faces->n_nodes - 1);
      }
  return TRUE;
}

/* Adding 0 turns -0 into 0. Older versions of g_double_hash () drop the fraction. */
static guint
hash_point (gconstpointer key)
{
  const QdLonLat *point = key;
  guint64 bits[2];

  memcpy (bits, (double[]){ point->longitude + 0, point->latitude + 0 }, sizeof bits);
  return ((bits[0] ^ bits[0] >> 32) * 0x9E3779B97F4A7C15u + bits[1]) * 0x9E3779B97F4A7C15u >> 32;
}

static gboolean
points_equal (gconstpointer a, gconstpointer b)
{
  const QdLonLat *p = a, *q = b;

  return p->longitude == q->longitude && p->latitude == q->latitude;
}

/* Bounds repeat a corner for each of its faces. Those at one place become one node. */
static gboolean
join_corners (QdFlowFaces *faces, Nodes *nodes, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (hash_point, points_equal);
  g_autofree QdLonLat *points = qd_try_alloc_unfilled (nodes->n, sizeof *points, error);

  if (points == NULL)
    return FALSE;
  for (gsize i = 0; i < nodes->n; i++)
    {
      QdLonLat *point = &points[faces->n_nodes], *same;

      *point = (QdLonLat){ nodes->x[i], nodes->y[i] };
      faces->corners[i] = -1;
      if (isnan (point->longitude + point->latitude))
        continue;
      if ((same = g_hash_table_lookup (seen, point)) == NULL)
        {
          g_hash_table_add (seen, same = point);
          nodes->x[faces->n_nodes] = point->longitude;
          nodes->y[faces->n_nodes++] = point->latitude;
        }
      faces->corners[i] = same - points;
    }
  nodes->n = faces->n_nodes;
  return TRUE;
}

/* Moves the padding to the end. A face may also be padded by repeating its last or first corner.
 * Returns what is wrong with the face, as a format for its number and its table; or NULL. */
static const char *
tidy_face (int *corners, int max_corners, const Nodes *nodes)
{
  gboolean has_repeat = FALSE;
  int n = 0, n_given = 0;

  for (int k = 0; k < max_corners; k++)
    {
      n_given += corners[k] >= 0;
      if (corners[k] >= 0 && (n == 0 || corners[k] != corners[n - 1]))
        corners[n++] = corners[k];
    }
  n -= n > 1 && corners[n - 1] == corners[0];
  for (int k = n; k < max_corners; k++)
    corners[k] = -1;

  for (int k = 0; k < n; k++)
    {
      if (!isfinite (nodes->x[corners[k]] + nodes->y[corners[k]]))
        return _ ("The mesh is broken: face %d of “%s” has a corner without coordinates.");
      for (int earlier = 0; earlier < k; earlier++)
        has_repeat |= corners[earlier] == corners[k];
    }
  if (n_given < 3)
    return _ ("The mesh is broken: face %d of “%s” has fewer than three corners.");
  return has_repeat || n < 3 ? _ ("The mesh is broken: face %d of “%s” has the same corner twice.")
                             : NULL;
}

static gboolean
read_corners (const QdFlowGeometry *geometry, Nodes *nodes, GPtrArray *notes, GError **error)
{
  QdFlowTopology *topology = geometry->centres.topology;
  QdFlowFaces *faces = &topology->faces;
  const QdVariable *source = topology->table != NULL ? topology->table : nodes->pair->x;
  const gsize n = (gsize) faces->n_faces * faces->max_corners;

  if (n == 0 || n >= G_MAXINT)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("The mesh “%s” has no faces, or over two billion corners."), source->name);
  if ((faces->corners = qd_try_alloc_unfilled (n, sizeof (int), error)) == NULL
      || !(topology->table != NULL ? read_table (topology, geometry->threads, notes, error)
                                   : join_corners (faces, nodes, error)))
    return FALSE;

  for (int face = 0; face < faces->n_faces; face++)
    {
      const char *fault =
          tidy_face (faces->corners + (gsize) face * faces->max_corners, faces->max_corners, nodes);

      if (fault != NULL)
        return qd_fail (error, QD_ERROR_INPUT, fault, face, source->name);
    }
  return TRUE;
}

/* A face's x axis is the mean of those at its corners. */
static gboolean
find_x_axes (const QdFlowLayout *u, const double *angles, QdFlowRotation *rotation, GError **error)
{
  const QdFlowFaces *faces = &u->topology->faces;
  const int width = faces->has_face_values ? faces->max_corners : 1;

  rotation->x_axes = qd_try_alloc (u->lengths[QD_FLOW_Y], sizeof *rotation->x_axes, error);
  for (gsize i = 0; rotation->x_axes != NULL && i < u->lengths[QD_FLOW_Y]; i++)
    {
      const int *nodes = faces->has_face_values ? faces->corners + i * width : &(int){ i };
      float east = 0, north = 0, length;

      for (int k = 0; k < width && nodes[k] >= 0; k++)
        {
          east += cosf (angles[nodes[k]]);
          north += sinf (angles[nodes[k]]);
        }
      length = sqrtf (east * east + north * north);
      rotation->x_axes[i][0] = east / length;
      rotation->x_axes[i][1] = north / length;
    }
  return rotation->x_axes != NULL;
}

/* A model on a projected mesh works along x and y, unless it says otherwise. */
static gboolean
place_nodes (const QdFlowGeometry *geometry,
             Nodes *nodes,
             QdFlowRotation *rotation,
             QdGround *ground,
             GError **error)
{
  const QdFlowLayout *u = &geometry->centres;
  const QdFlowNodePair *pair = nodes->pair;
  g_autofree double *angles = NULL;

  if (is_geographic (pair->label, u->params) && are_usable (nodes, TRUE))
    return TRUE;
  if (qd_flow_find_axes (u->variable, u->params) != QD_FLOW_AXES_EARTH
      && (angles = qd_try_alloc_unfilled (nodes->n, sizeof *angles, error)) == NULL)
    return FALSE;

  return qd_flow_unproject (&(QdFlowProjected){ u, pair->label, pair->y, nodes->n, nodes->x,
                                                nodes->y, angles, geometry->threads },
                            ground, error)
         && (angles == NULL || ground->is_flat || find_x_axes (u, angles, rotation, error));
}

gboolean
qd_flow_read_mesh (QdFlowGeometry *geometry,
                   QdFlowRotation *rotation,
                   QdFlowGrid *known,
                   GPtrArray *notes,
                   GError **error)
{
  const QdFlowLayout *u = &geometry->components[0], *v = &geometry->components[1];
  g_auto (Nodes) nodes = { 0 };
  QdGround ground = { 0 };
  QdFlowFaces *faces;

  if (u->topology == NULL || v->topology == NULL || u->lengths[QD_FLOW_Y] != v->lengths[QD_FLOW_Y]
      || u->topology->faces.has_face_values != v->topology->faces.has_face_values)
    return qd_fail (error, QD_ERROR_INPUT, _ ("“%s” and “%s” lie on different places of a mesh."),
                    u->variable->name, v->variable->name);

  /* Only the first topology is read, so only its variables can be averaged. */
  v->topology->other_dim = -1;
  faces = &u->topology->faces;
  geometry->centres = *u;
  geometry->count[0] = 1;
  geometry->count[1] = u->lengths[QD_FLOW_Y];
  if (!read_nodes (geometry, &nodes, error))
    return FALSE;
  geometry->centres.coordinates[QD_FLOW_X] = nodes.pair->x;
  geometry->centres.coordinates[QD_FLOW_Y] = nodes.pair->y;
  if (read_corners (geometry, &nodes, notes, error)
      && place_nodes (geometry, &nodes, rotation, &ground, error))
    {
      faces->longitudes = nodes.x;
      faces->latitudes = nodes.y;
      faces->flat = ground.is_flat ? &ground : NULL;
      geometry->grid = qd_flow_mesh_new (faces, known, geometry->threads, error);
    }

  g_free (faces->corners);
  *faces = geometry->grid != NULL ? *qd_flow_mesh_get_faces (geometry->grid) : (QdFlowFaces){ 0 };
  return geometry->grid != NULL;
}

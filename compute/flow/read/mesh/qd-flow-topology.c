#include "qd-flow-topology.h"

#include "qd-text.h"

/* A table that is wider than this has a column for each face. */
#define USUAL_MAX_CORNERS 12

/* What models write without UGRID, counting nodes from 1: FVCOM, SELFE, ADCIRC, SCHISM, D-Flow FM,
 * TUFLOW FV, FESOM, WAVEWATCH, MPAS, ICON and Thalassa. The nodes are pairs of x and y. */
#define TABLES                                                                                     \
  "nv ele element SCHISM_hgrid_face_nodes NetElemNode cell_node elements face_nodes tri "          \
  "verticesOnCell vertex_of_cell triface_nodes triangles"
#define NODES                                                                                      \
  "SCHISM_hgrid_node_x SCHISM_hgrid_node_y NetNode_x NetNode_y node_x node_y lonVertex latVertex " \
  "vlon vlat lon lat longitude latitude x y"

static gboolean
is_northing (const QdVariable *variable)
{
  return qd_flow_is_coordinate (variable, QD_FLOW_Y)
         || qd_flow_matches ("(^|_)yc*$", variable->name)
         || qd_variable_text_is (variable, "standard_name", "projection_y_coordinate");
}

/* Adds the pairs among @names that lie on the nodes, which are those of the first pair. */
static void
add_pairs (const GPtrArray *variables, const char *names, QdFlowTopology *topology)
{
  g_auto (GStrv) words = g_regex_split_simple ("[\\s,]+", names != NULL ? names : "", 0, 0);

  for (guint i = 0; i + 1 < g_strv_length (words); i += 2)
    {
      const QdVariable *x = qd_netcdf_find_variable (variables, words[i]),
                       *y = qd_netcdf_find_variable (variables, words[i + 1]);
      const int dim = x != NULL && x->n_dims > 0 ? x->dims[x->n_dims - 1] : -1;

      if (dim < 0 || y == NULL || y->n_dims == 0 || y->dims[y->n_dims - 1] != dim
          || qd_variable_find_dim (topology->table, dim) >= 0
          || (topology->n_pairs > 0 && dim != topology->dim)
          || topology->n_pairs == QD_FLOW_MAX_NODE_PAIRS)
        continue;
      topology->dim = dim;
      topology->faces.n_nodes = MIN (x->lengths[x->n_dims - 1], G_MAXINT);
      topology->pairs[topology->n_pairs++] =
          is_northing (x) ? (QdFlowNodePair){ y, x, y } : (QdFlowNodePair){ x, y, x };
    }
}

/* Every mesh of a file, each as if the currents were on its nodes. */
typedef struct
{
  const GPtrArray *variables;
  const QdVariable *component;
  char *chosen_nodes; /* the user's pair; may be NULL */
  GArray *topologies;
} Search;

static gboolean
is_transposed (const Search *search, const QdVariable *table, const QdVariable *mesh)
{
  const int first = table->n_dims - 2;

  for (int i = 0; i < 2; i++)
    if (qd_variable_find_dim (search->component, table->dims[first + i]) >= 0
        || (mesh != NULL
            && qd_variable_lists (mesh, "face_dimension", table->dim_names[first + i])))
      return i;
  return table->lengths[first + 1] < 3
         || table->lengths[first + 1] > MAX (table->lengths[first], USUAL_MAX_CORNERS);
}

/* @mesh is the UGRID variable that names @table, or NULL. Tools that join files may have put time
 * before the two dimensions of the table. */
static void
add_table (Search *search, const QdVariable *table, const QdVariable *mesh)
{
  g_autofree char *nodes = mesh != NULL ? qd_variable_dup_text (mesh, "node_coordinates") : NULL;
  QdFlowTopology topology = { table, is_transposed (search, table, mesh) };
  const int position = table->n_dims - 2 + topology.is_transposed;

  add_pairs (search->variables, search->chosen_nodes, &topology);
  add_pairs (search->variables, nodes, &topology);
  add_pairs (search->variables, NODES, &topology);

  topology.usual_start = mesh == NULL && qd_text_is_one_of (table->name, TABLES);
  topology.other_dim = table->dims[position];
  topology.faces.n_faces = MIN (table->lengths[position], G_MAXINT);
  topology.faces.max_corners =
      MIN (table->lengths[table->n_dims - 1 - topology.is_transposed], G_MAXINT);
  if (topology.n_pairs > 0)
    g_array_append_val (search->topologies, topology);
}

static const QdVariable *
follow (const GPtrArray *variables, const QdVariable *variable, const char *attribute)
{
  g_autofree char *name = qd_variable_dup_text (variable, attribute);

  return name != NULL ? qd_netcdf_find_variable (variables, name) : NULL;
}

static void
add_ugrid (Search *search, const QdVariable *mesh)
{
  const QdVariable *table = follow (search->variables, mesh, "face_node_connectivity");

  if (table != NULL && table->n_dims >= 2)
    add_table (search, table, mesh);
}

static gboolean
find_own_mesh (const QdVariable *variable, QdVariable *mesh)
{
  g_autofree char *name = qd_variable_dup_text (variable, "mesh");

  return name != NULL && qd_netcdf_find_holder (variable->file, name, mesh);
}

static gboolean
is_table (const QdVariable *variable)
{
  return qd_text_is_one_of (variable->name, TABLES)
         || qd_variable_text_is (variable, "cf_role", "face_node_connectivity");
}

/* 3Di does not name them. */
static const QdVariable *
find_bounds (const GPtrArray *variables, const QdVariable *centres)
{
  if (qd_text_is_one_of (centres->name, "Mesh2DFace_xcc Mesh2DFace_ycc"))
    return qd_netcdf_find_variable (variables, g_str_has_suffix (centres->name, "_xcc")
                                                   ? "Mesh2DContour_x"
                                                   : "Mesh2DContour_y");
  return follow (variables, centres, "bounds");
}

/* CF 7.1: the x and the y of a list of cells, each with bounds of three corners or more. */
static void
add_bounds (Search *search, const QdVariable *y)
{
  const QdVariable *y_bounds = find_bounds (search->variables, y);

  if (y_bounds == NULL || y_bounds->n_dims != 2 || y_bounds->dims[0] != y->dims[0]
      || y_bounds->lengths[1] < 3 || !is_northing (y))
    return;

  for (guint i = 0; i < search->variables->len; i++)
    {
      const QdVariable *x = search->variables->pdata[i];
      const QdVariable *x_bounds = x->n_dims == 1 ? find_bounds (search->variables, x) : NULL;

      if (x_bounds != NULL && x_bounds->n_dims == 2 && x_bounds->dims[0] == y_bounds->dims[0]
          && x_bounds->dims[1] == y_bounds->dims[1] && !is_northing (x)
          && qd_flow_is_projected (x) == qd_flow_is_projected (y))
        g_array_append_val (search->topologies,
                            ((QdFlowTopology){ .pairs = { { x_bounds, y_bounds, x } },
                                               1,
                                               .dim = -1,
                                               y->dims[0],
                                               { .n_faces = MIN (y->lengths[0], G_MAXINT),
                                                 MIN (y_bounds->lengths[1], G_MAXINT) } }));
    }
}

/* What the file declares comes before what its names suggest. */
static GArray *
list_topologies (Search search)
{
  const QdVariable *const *variables = (const QdVariable *const *) search.variables->pdata;
  QdVariable mesh;

  search.topologies = g_array_new (FALSE, FALSE, sizeof (QdFlowTopology));
  if (search.component->name != NULL && find_own_mesh (search.component, &mesh))
    add_ugrid (&search, &mesh);
  for (guint i = 0; i < search.variables->len; i++)
    if (variables[i]->n_dims <= 1)
      add_ugrid (&search, variables[i]);
  for (guint i = 0; i < search.variables->len; i++)
    if (variables[i]->n_dims >= 2 && is_table (variables[i]))
      add_table (&search, variables[i], find_own_mesh (variables[i], &mesh) ? &mesh : NULL);
  for (guint i = 0; i < search.variables->len; i++)
    if (variables[i]->n_dims == 1)
      add_bounds (&search, variables[i]);
  return search.topologies;
}

gboolean
qd_flow_has_mesh (const GPtrArray *variables)
{
  g_autoptr (GArray) all = list_topologies ((Search){ variables, &(QdVariable){ 0 } });

  return all->len > 0;
}

gboolean
qd_flow_is_on_lines (const QdVariable *variable)
{
  QdVariable mesh;

  return qd_variable_text_is (variable, "location", "edge")
         || qd_flow_matches ("side(Vel)?[XY]?$", variable->name)
         || (find_own_mesh (variable, &mesh)
             && qd_variable_get_number (&mesh, "topology_dimension", 2) == 1);
}

/* Some files give the faces two dimensions of one length, so @by_length those match too. */
static gboolean
place_component (const QdVariable *component, gboolean by_length, QdFlowTopology *topology)
{
  QdFlowFaces *faces = &topology->faces;

  for (int i = 0; i < component->n_dims; i++)
    {
      const size_t length = component->lengths[i];

      faces->has_face_values =
          by_length ? length == (size_t) faces->n_faces : component->dims[i] == topology->other_dim;
      if (by_length ? faces->has_face_values != (length == (size_t) faces->n_nodes)
                          && qd_flow_guess_role (component->dim_names[i]) == QD_FLOW_N_ROLES
                    : faces->has_face_values || component->dims[i] == topology->dim)
        {
          if (faces->has_face_values)
            topology->other_dim = topology->dim;
          topology->dim = component->dims[i];
          return TRUE;
        }
    }
  return FALSE;
}

gboolean
qd_flow_find_topology (const GPtrArray *variables,
                       const QdVariable *component,
                       const QdFlowReadParams *params,
                       QdFlowTopology *topology)
{
  g_autofree char *chosen = g_strjoin (" ", params->lon_name, params->lat_name, NULL);
  g_autoptr (GArray) all = list_topologies ((Search){ variables, component, chosen });

  for (guint i = 0; i < 2 * all->len && !qd_flow_is_on_lines (component); i++)
    {
      *topology = g_array_index (all, QdFlowTopology, i % all->len);
      if (place_component (component, i >= all->len, topology))
        return TRUE;
    }
  return FALSE;
}

/* Of FVCOM, SCHISM, FESOM, MPAS and ICON. */
static gboolean
has_mesh_dim (const QdVariable *variable)
{
  for (int i = 0; i < variable->n_dims; i++)
    if (qd_flow_matches ("^(nele|nSCHISM_hgrid_.*|nod2|elem|ncells)$", variable->dim_names[i]))
      return TRUE;
  return FALSE;
}

void
qd_flow_explain_mesh (const GPtrArray *variables, const QdVariable *component, GError **error)
{
  g_autoptr (GArray) all = list_topologies ((Search){ variables, component });
  const QdFlowFaces *faces = all->len > 0 ? &g_array_index (all, QdFlowTopology, 0).faces : NULL;
  const gboolean is_on_lines = qd_flow_is_on_lines (component);

  if (!is_on_lines && faces == NULL && !qd_flow_text_matches (component, "mesh", ".")
      && !has_mesh_dim (component))
    return;

  g_clear_error (error);
  if (is_on_lines)
    (void) qd_fail (
        error, QD_ERROR_INPUT,
        _ ("“%s” lies on the edges of a mesh or along channels. A map needs the currents on nodes or faces."),
        component->name);
  else if (faces == NULL)
    (void) qd_fail (
        error, QD_ERROR_INPUT,
        _ ("“%s” lies on a mesh, but the file lacks its nodes or its faces. Open the file that has the mesh together with it."),
        component->name);
  else
    (void) qd_fail (
        error, QD_ERROR_INPUT,
        _ ("“%s” has a value neither for each node of the mesh nor for each of its %d faces."),
        component->name, faces->n_faces);
}

double *
qd_flow_topology_average (const QdFlowTopology *topology, const double *values, GError **error)
{
  const QdFlowFaces *faces = &topology->faces;
  const gsize n = faces->has_face_values ? faces->n_faces : faces->n_nodes;
  g_autofree double *means = qd_try_alloc (n, sizeof *means, error);
  g_autofree int *counts = means != NULL ? qd_try_alloc (n, sizeof *counts, error) : NULL;
  const int *node = faces->corners;

  if (counts == NULL)
    return NULL;
  for (int face = 0; face < faces->n_faces; face++)
    for (int k = 0; k < faces->max_corners; k++, node++)
      {
        const int to = faces->has_face_values ? face : *node;
        const double value = *node < 0 ? NAN : values[faces->has_face_values ? *node : face];

        if (!isnan (value))
          {
            means[to] += value;
            counts[to]++;
          }
      }
  for (gsize i = 0; i < n; i++)
    means[i] = counts[i] > 0 ? means[i] / counts[i] : NAN;
  return g_steal_pointer (&means);
}

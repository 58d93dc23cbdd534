#include "qd-flow-neighbours.h"

#include "qd-flow-cells.h"
#include "qd-flow-mesh.h"

/* Files seldom say where a mesh is open. A side counts as open if this share of the current crosses
 * the boundary there, summed with this many sides either way. Along a coast the errors cancel. */
#define OPEN_SHARE 0.25
#define OPEN_REACH 3

/* Unless the current runs so nearly along the side itself, as on the coast next to an opening. */
#define OWN_SHARE 0.05

static QdFlowPoint
get_point (const QdFlowGrid *grid, int index)
{
  return qd_flow_get_point (grid->cells->layout, grid->cells->tables, index);
}

static float
fit_vorticity (const QdFlowLattice *lattice, const QdFlowGrid *grid, int index)
{
  const QdFlowFrame frame = qd_flow_get_frame (get_point (grid, index));
  const QdFlowNode *here = &lattice->nodes[index];
  int list[QD_FLOW_MAX_NEIGHBOURS];
  double xx = 0, xy = 0, yy = 0, ux = 0, uy = 0, vx = 0, vy = 0, curl;

  for (int i = grid->kind->list_neighbours (grid, index, list); i-- > 0;)
    {
      const QdFlowNode *other = &lattice->nodes[list[i]];
      const QdFlowPoint point = get_point (grid, list[i]);
      const QdFlowVector to = qd_flow_flatten (&frame, point);
      const QdFlowNode there = qd_flow_turn ((QdFlowNode){ other->east, other->north },
                                             qd_flow_find_turn (frame.point, point));
      const double weight =
          (qd_flow_is_wet (other) && qd_flow_point_is_known (point)) / (qd_flow_dot (to, to) + 1.0);
      const double x = weight * to.x, y = weight * to.y;

      xx += x * to.x;
      xy += x * to.y;
      yy += y * to.y;
      ux += x * (there.east - here->east);
      uy += y * (there.east - here->east);
      vx += x * (there.north - here->north);
      vy += y * (there.north - here->north);
    }

  /* Neighbours in one line say nothing of the slope across it. */
  if (xx * yy - xy * xy > 1e-3 * (xx + yy) * (xx + yy))
    curl = (yy * vx - xy * vy - xx * uy + xy * ux) / (xx * yy - xy * xy);
  else
    curl = (vx - uy) / MAX (xx + yy, 1e-9);

  /* Near a pole, the turns have allowed for the meridians' meeting. */
  curl *= QD_FLOW_RADIUS;
  if (!qd_flow_is_polar (frame.point))
    curl += here->east * frame.point.z / MAX (frame.north[2] * QD_FLOW_RADIUS, 1);
  return curl / (grid->ground.radius_m * QD_FLOW_VORTICITY_UNIT);
}

void
qd_flow_fit_vorticity (QdFlowLattice *lattice, const QdFlowGrid *grid)
{
#pragma omp parallel for schedule(dynamic, 4096) num_threads(qd_flow_lattice_get_threads(lattice))
  for (gsize i = 0; i < qd_flow_lattice_count (lattice); i++)
    if (qd_flow_is_wet (&lattice->nodes[i]))
      lattice->nodes[i].scalar = fit_vorticity (lattice, grid, i);
}

/* The mean of the wet values round @node, by their nearness. */
static QdFlowNode
average_around (const QdFlowGrid *grid, const QdFlowLattice *values, int node, float fallback)
{
  const QdFlowFrame frame = qd_flow_get_frame (grid->cells->tables[node]);
  int list[QD_FLOW_MAX_NEIGHBOURS];
  float east = 0, north = 0, scalar = 0, total = 0, scalar_total = 0;

  for (int i = qd_flow_mesh_list_around (grid, node, list, G_N_ELEMENTS (list)); i-- > 0;)
    if (qd_flow_is_wet (&values->nodes[list[i]]))
      {
        const QdFlowNode *other = &values->nodes[list[i]];
        const QdFlowPoint point = get_point (grid, list[i]);
        const QdFlowVector to = qd_flow_flatten (&frame, point);
        const QdFlowNode there = qd_flow_turn ((QdFlowNode){ other->east, other->north },
                                               qd_flow_find_turn (frame.point, point));
        const float weight = qd_flow_rsqrt (qd_flow_dot (to, to) + 1);

        east += weight * there.east;
        north += weight * there.north;
        total += weight;
        if (qd_flow_lattice_has_scalar (values, list[i]))
          {
            scalar += weight * other->scalar;
            scalar_total += weight;
          }
      }
  return total > 0 ? (QdFlowNode){ east / total, north / total, 1,
                                   scalar_total > 0 ? scalar / scalar_total : fallback }
                   : (QdFlowNode){ 0 };
}

void
qd_flow_mesh_fill_nodes (const QdFlowGrid *grid,
                         const QdFlowLattice *values,
                         QdFlowLattice *nodes,
                         float fallback)
{
#pragma omp parallel for schedule(dynamic, 4096) num_threads(qd_flow_lattice_get_threads(values))
  for (int i = 0; i < nodes->columns; i++)
    if (nodes->nodes != values->nodes)
      nodes->nodes[i] = average_around (grid, values, i, fallback);
    else if (!qd_flow_lattice_has_scalar (values, i))
      {
        const QdFlowNode mean = average_around (grid, values, i, fallback);

        nodes->nodes[i].scalar = mean.scalar;
        if (!qd_flow_is_wet (&nodes->nodes[i]))
          {
            nodes->nodes[i].east = mean.east;
            nodes->nodes[i].north = mean.north;
          }
      }
}

/* The current across a @side and its whole speed, both times the side's length. */
static QdFlowVector
measure_flux (const QdFlowGrid *grid, const QdFlowLattice *values, const QdFlowSide *side)
{
  const QdFlowCellIndex *cells = grid->cells;
  const int face = qd_flow_get_face (cells->layout, cells->tables, side->triangle);
  QdFlowVector flux = { 0 };

  for (int end = 0; end < 2; end++)
    {
      const int index = cells->layout.has_face_values ? face : end ? side->to : side->from;
      const QdFlowFrame frame = qd_flow_get_frame (get_point (grid, index));
      const QdFlowVector along =
          qd_flow_along (qd_flow_flatten (&frame, cells->tables[side->to]), -1,
                         qd_flow_flatten (&frame, cells->tables[side->from]));
      const QdFlowVector current = { values->nodes[index].east, values->nodes[index].north };

      flux = qd_flow_along (
          flux, qd_flow_is_wet (&values->nodes[index]),
          (QdFlowVector){ qd_flow_cross (current, along),
                          hypotf (current.x, current.y) * hypotf (along.x, along.y) });
    }
  return flux;
}

void
qd_flow_mesh_mark_triangles (const QdFlowGrid *grid, const QdFlowLattice *values, guint8 *marks)
{
  const QdFlowCellIndex *cells = grid->cells;
  const QdFlowSide *sides = (const QdFlowSide *) qd_flow_mesh_get_boundary (grid)->data;
  const int n = qd_flow_mesh_get_boundary (grid)->len, reach = MIN (OPEN_REACH, n / 16);
  g_autofree QdFlowVector *fluxes = g_new (QdFlowVector, n);

#pragma omp parallel for num_threads(qd_flow_lattice_get_threads(values))
  for (int t = 0; t < cells->n_triangles; t++)
    marks[t] = cells->layout.has_face_values
                       && !qd_flow_is_wet (
                           &values->nodes[qd_flow_get_face (cells->layout, cells->tables, t)])
                   ? QD_FLOW_DRY_FACE
                   : 0;

  for (int i = 0; i < n; i++)
    fluxes[i] = measure_flux (grid, values, &sides[i]);
  for (int i = 0; i < n; i++)
    {
      QdFlowVector sum = { 0 };

      for (int k = -reach; k <= reach; k++)
        sum = qd_flow_along (sum, 1, fluxes[(i + k + n) % n]);
      if (fabsf (sum.x) > OPEN_SHARE * sum.y && fabsf (fluxes[i].x) > OWN_SHARE * fluxes[i].y)
        marks[sides[i].triangle] |= QD_FLOW_OPEN;
    }
}

#include "qd-flow-geometry.h"

#include "qd-flow-coordinates.h"
#include "qd-flow-curvilinear.h"
#include "qd-flow-lattice.h"

#define SAMPLED_POINTS 200

static QdVector3
get_place (const QdFlowCoordinates *places, int column, int row)
{
  const gsize at = (gsize) row * places->columns + column;

  return qd_vector_at (places->longitudes[places->is_rectilinear ? (gsize) column : at],
                       places->latitudes[places->is_rectilinear ? (gsize) row : at]);
}

/* How many steps from @from towards @next it is to @to. */
static double
count_steps (QdVector3 from, QdVector3 next, QdVector3 to)
{
  const QdVector3 step = qd_vector_add (next, -1, from);

  return qd_vector_dot (qd_vector_add (to, -1, from), step) / qd_vector_dot (step, step);
}

/* In half cells, the way from a u point to the v point of the same index: along the columns, and
 * along the rows. NaN if it cannot be told. */
static void
measure_stagger (const QdFlowCoordinates places[2], double halves[2])
{
  const int columns = MIN (places[0].columns, places[1].columns) - 1,
            rows = MIN (places[0].rows, places[1].rows) - 1;
  int n = 0;

  halves[0] = halves[1] = 0;
  for (int i = 0; i < SAMPLED_POINTS && columns > 0 && rows > 0; i++)
    {
      const int column = fmod (i * 0.618, 1) * columns, row = (i + 0.5) / SAMPLED_POINTS * rows;
      const QdVector3 u = get_place (&places[0], column, row),
                      v = get_place (&places[1], column, row);
      const double across = count_steps (u, get_place (&places[0], column + 1, row), v),
                   up = count_steps (u, get_place (&places[0], column, row + 1), v);

      if (isfinite (across + up))
        {
          halves[0] += CLAMP (across, -3, 3);
          halves[1] += CLAMP (up, -3, 3);
          n++;
        }
    }
  for (int axis = 0; axis < 2; axis++)
    halves[axis] = n > 0 ? round (2 * halves[axis] / n) : NAN;
}

static gboolean
circles_globe (const QdFlowCoordinates *places)
{
  const int last = places->columns - 1, row = places->rows / 2;

  return last >= 11
         && qd_vector_distance (get_place (places, last, row), get_place (places, 0, row))
                < 1.5
                      * qd_vector_distance (get_place (places, last, row),
                                            get_place (places, last - 1, row))
         && count_steps (get_place (places, last - 1, row), get_place (places, last, row),
                         get_place (places, 0, row))
                > 1.5;
}

/* Keeps the cells that have both their faces. */
static void
choose_cells (QdFlowGeometry *geometry)
{
  geometry->is_staggered = TRUE;
  for (int axis = 0; axis < 2; axis++)
    {
      const int faces = geometry->components[axis].lengths[axis],
                cells = geometry->components[!axis].lengths[axis];

      geometry->first[axis] = MAX (-geometry->shift[axis], 0);
      geometry->count[axis] =
          MIN (cells, faces - 1 - geometry->shift[axis]) - geometry->first[axis];
    }
}

/* The places of the cells in use. They are @from's own or, with @is_faces, midway between them. */
static gboolean
place_cells (const QdFlowGeometry *geometry,
             const QdFlowCoordinates *from,
             gboolean is_faces,
             QdFlowCoordinates *cells,
             GError **error)
{
  const int columns = geometry->count[0], rows = geometry->count[1];
  const gsize n = from->is_rectilinear ? (gsize) MAX (columns, rows) : (gsize) columns * rows;

  *cells = (QdFlowCoordinates){ columns, rows, from->is_rectilinear, .ground = from->ground };
  if ((cells->longitudes = qd_try_alloc (n, sizeof (double), error)) == NULL
      || (cells->latitudes = qd_try_alloc (n, sizeof (double), error)) == NULL)
    return FALSE;

  for (gsize i = 0; i < n; i++)
    {
      const int row = geometry->first[1]
                      + (from->is_rectilinear ? MIN ((int) i, rows - 1) : (int) (i / columns));
      const int column = geometry->first[0] + i % columns + (is_faces ? geometry->shift[0] : 0);
      const int left = qd_flow_fold (column, from->columns, TRUE),
                right = qd_flow_fold (column + is_faces, from->columns, TRUE);
      QdLonLat place;

      if (from->is_rectilinear)
        place =
            (QdLonLat){ from->longitudes[left]
                            + remainder (from->longitudes[right] - from->longitudes[left], 360) / 2,
                        from->latitudes[row] };
      else
        place = qd_vector_to_degrees (
            qd_vector_add (get_place (from, left, row), 1, get_place (from, right, row)));
      cells->longitudes[i] = place.longitude;
      cells->latitudes[i] = place.latitude;
    }
  return TRUE;
}

/* ROMS is known by its names, because cut or packed files often have no usable places for their
 * faces. Its outer ring of cells holds boundary values, and is left out. */
static gboolean
find_roms_centres (QdFlowGeometry *geometry)
{
  const QdFlowLayout *components = geometry->components;
  const GPtrArray *variables = components[0].variables;
  const gboolean is_flat = components[0].coordinates[QD_FLOW_X] == NULL
                           && qd_netcdf_find_variable (variables, "lon_rho") == NULL;
  const QdVariable *longitude = qd_netcdf_find_variable (variables, is_flat ? "x_rho" : "lon_rho"),
                   *latitude = qd_netcdf_find_variable (variables, is_flat ? "y_rho" : "lat_rho");
  QdFlowLayout centres = components[0];

  if (longitude == NULL || latitude == NULL || longitude->n_dims != 2 || latitude->n_dims != 2)
    return FALSE;

  qd_flow_layout_set_map (&centres, longitude, latitude);
  if (!qd_flow_layout_holds (&centres, latitude)
      || qd_flow_layout_shares_map (&centres, &components[0]))
    return FALSE;
  for (int axis = 0; axis < 2; axis++)
    if (centres.lengths[axis] != components[!axis].lengths[axis]
        || centres.lengths[axis] - components[axis].lengths[axis] > 1)
      return FALSE;

  geometry->centres = centres;
  geometry->is_staggered = TRUE;
  for (int axis = 0; axis < 2; axis++)
    {
      geometry->first[axis] = 1;
      geometry->shift[axis] = -1;
      geometry->count[axis] = (int) centres.lengths[axis] - 2;
    }
  return TRUE;
}

/* Finds the geometry's shift along @axis. Fails if the file does not tell. */
static gboolean
find_shift (const QdFlowLayout *centres, const QdFlowLayout *faces, QdFlowRole axis, int *shift)
{
  const QdVariable *face_axis = qd_flow_layout_find_axis (faces, axis),
                   *cell_axis = qd_flow_layout_find_axis (centres, axis);
  const gssize extra = (gssize) faces->lengths[axis] - (gssize) centres->lengths[axis];
  g_autofree double *face = NULL, *cell = NULL;
  double offset = 0;

  if (extra != 0)
    offset = ABS (extra) == 1 ? -extra : 0;
  else if (face_axis != NULL && cell_axis != NULL && centres->lengths[axis] >= 2
           && qd_variable_get_numbers (face_axis, "c_grid_axis_shift", &offset, 1) == 0
           && (face = qd_variable_read_coordinate (face_axis, NULL)) != NULL
           && (cell = qd_variable_read_coordinate (cell_axis, NULL)) != NULL)
    offset = (face[0] - cell[0]) * (cell[1] - cell[0]);

  *shift = offset > 0 ? -1 : 0;
  return offset > 0 || offset < 0;
}

/* MITgcm and MOM6 may give true places to the centres alone, which share their rows with u and
 * their columns with v. */
static gboolean
find_mapped_centres (QdFlowGeometry *geometry)
{
  const QdFlowLayout *u = &geometry->components[0], *v = &geometry->components[1];
  const QdVariable shape = { .n_dims = 2, .dims = { u->dims[QD_FLOW_Y], v->dims[QD_FLOW_X] } };
  QdFlowGeometry found = *geometry;

  if (u->variables != v->variables || u->dims[QD_FLOW_X] == v->dims[QD_FLOW_X]
      || u->dims[QD_FLOW_Y] == v->dims[QD_FLOW_Y]
      || (u->coordinates[QD_FLOW_X] != NULL && u->coordinates[QD_FLOW_X]->n_dims > 1)
      || !qd_flow_layout_find_map (&found.centres, &shape)
      || found.centres.dims[QD_FLOW_X] != v->dims[QD_FLOW_X]
      || !find_shift (&found.centres, u, QD_FLOW_X, &found.shift[0])
      || !find_shift (&found.centres, v, QD_FLOW_Y, &found.shift[1]))
    return FALSE;

  choose_cells (&found);
  *geometry = found;
  return TRUE;
}

/* On a grid that circles the globe, the first cell's face is the last one's. */
static void
join_seam (QdFlowGeometry *geometry, const QdFlowCoordinates *places)
{
  if (geometry->components[0].lengths[QD_FLOW_X] == geometry->components[1].lengths[QD_FLOW_X]
      && circles_globe (places))
    {
      geometry->first[0] = 0;
      geometry->count[0] = places->columns;
    }
}

/* In any other file, the coordinates of u and of v tell whether they are staggered. */
static gboolean
find_stagger (QdFlowGeometry *geometry, const QdFlowCoordinates *u_places, GError **error)
{
  const QdFlowLayout *u = &geometry->components[0], *v = &geometry->components[1];
  g_auto (QdFlowCoordinates) v_places = { .ground = u_places->ground };
  const gboolean is_alike = u->lengths[QD_FLOW_X] == v->lengths[QD_FLOW_X]
                            && u->lengths[QD_FLOW_Y] == v->lengths[QD_FLOW_Y];
  double halves[2] = { NAN, NAN };

  if (qd_flow_layout_shares_map (u, v) && u->coordinates[QD_FLOW_X] == v->coordinates[QD_FLOW_X])
    return TRUE;
  if (!qd_flow_coordinates_read (v, geometry->threads, &v_places, error))
    return FALSE;

  if (v_places.longitudes != NULL)
    measure_stagger ((QdFlowCoordinates[]){ *u_places, v_places }, halves);
  if (is_alike && halves[0] == 0 && halves[1] == 0)
    return TRUE;
  if (fabs (fmod (halves[0], 2)) != 1 || fabs (fmod (halves[1], 2)) != 1)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("“%s” and “%s” lie on different points, which are not the faces of a staggered grid. Regrid them first."),
        u->variable->name, v->variable->name);

  geometry->shift[0] = (halves[0] - 1) / 2;
  geometry->shift[1] = (-halves[1] - 1) / 2;
  choose_cells (geometry);
  join_seam (geometry, u_places);

  /* Variables at the centres share their columns with v. */
  geometry->centres.lengths[QD_FLOW_X] = v->lengths[QD_FLOW_X];
  if (u->variables == v->variables)
    geometry->centres.dims[QD_FLOW_X] = v->dims[QD_FLOW_X];
  else if (!is_alike)
    geometry->centres.dims[QD_FLOW_X] = -2;
  return TRUE;
}

static gboolean
find_cells (QdFlowGeometry *geometry, QdFlowCoordinates *cells, GError **error)
{
  const gboolean is_roms = find_roms_centres (geometry),
                 has_centres = is_roms || find_mapped_centres (geometry);
  g_auto (QdFlowCoordinates) places = { 0 };

  if (!qd_flow_coordinates_read (&geometry->centres, geometry->threads, &places, error)
      || !qd_flow_coordinates_check (&geometry->centres, &places, error)
      || (!has_centres && !find_stagger (geometry, &places, error)))
    return FALSE;
  if (has_centres && !is_roms)
    join_seam (geometry, &places);

  if (!geometry->is_staggered)
    {
      *cells = places;
      places = (QdFlowCoordinates){ 0 };
      return TRUE;
    }
  if (geometry->count[0] < 2 || geometry->count[1] < 2)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("The staggered grid is too small: a map needs at least 2 × 2 cells inside its outer ring."));
  return place_cells (geometry, &places, !has_centres, cells, error);
}

static gboolean
is_transposed (const QdFlowCoordinates *cells)
{
  const gsize last = (gsize) cells->columns * (cells->rows - 1), end = cells->columns - 1;
  const double *x = cells->longitudes, *y = cells->latitudes;

  return x[0] == x[end] && x[last] == x[last + end] && y[0] == y[last] && y[end] == y[last + end];
}

gboolean
qd_flow_find_geometry (QdFlowGeometry *geometry, QdFlowGrid *known, GError **error)
{
  g_auto (QdFlowCoordinates) cells = { 0 };

  geometry->centres = geometry->components[0];
  for (int axis = 0; axis < 2; axis++)
    geometry->count[axis] = geometry->centres.lengths[axis];
  if (!find_cells (geometry, &cells, error))
    return FALSE;

  geometry->is_transposed = !cells.is_rectilinear && is_transposed (&cells);
  geometry->grid = cells.is_rectilinear
                       ? qd_flow_grid_new (&cells, error)
                       : qd_flow_curvilinear_new (&cells, known, geometry->threads, error);
  return geometry->grid != NULL;
}

#include "qd-flow-geometry.h"

#define SAMPLED_POINTS 200

static QdFlowVector
get_place (const QdFlowPlaces *places, int column, int row)
{
  const gsize at = (gsize) row * places->columns + column;

  return qd_flow_vector_at (places->longitudes[places->is_rectilinear ? (gsize) column : at],
                            places->latitudes[places->is_rectilinear ? (gsize) row : at]);
}

/* How many steps from @from towards @next it is to @to. */
static double
count_steps (QdFlowVector from, QdFlowVector next, QdFlowVector to)
{
  const QdFlowVector step = qd_flow_vector_add (next, -1, from);

  return qd_flow_vector_dot (qd_flow_vector_add (to, -1, from), step)
         / qd_flow_vector_dot (step, step);
}

/* In half cells, the way from a u point to the v point of the same index: along the columns, and
 * along the rows. NaN if it cannot be told. */
static void
measure_stagger (const QdFlowPlaces places[2], double halves[2])
{
  const int columns = MIN (places[0].columns, places[1].columns) - 1,
            rows = MIN (places[0].rows, places[1].rows) - 1;
  int n = 0;

  halves[0] = halves[1] = 0;
  for (int i = 0; i < SAMPLED_POINTS && columns > 0 && rows > 0; i++)
    {
      const int column = fmod (i * 0.618, 1) * columns, row = (i + 0.5) / SAMPLED_POINTS * rows;
      const QdFlowVector u = get_place (&places[0], column, row),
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
circles_globe (const QdFlowPlaces *places)
{
  const int last = places->columns - 1, row = places->rows / 2;

  return last >= 11
         && qd_flow_vector_distance (get_place (places, last, row), get_place (places, 0, row))
                < 1.5
                      * qd_flow_vector_distance (get_place (places, last, row),
                                                 get_place (places, last - 1, row))
         && count_steps (get_place (places, last - 1, row), get_place (places, last, row),
                         get_place (places, 0, row))
                > 1.5;
}

/* Keeps the cells that have both their faces. */
static void
choose_cells (QdFlowGeometry *geometry, const QdFlowLayout components[2])
{
  for (int axis = 0; axis < 2; axis++)
    {
      const int faces = components[axis].lengths[axis], cells = components[!axis].lengths[axis];

      geometry->first[axis] = MAX (-geometry->shift[axis], 0);
      geometry->count[axis] =
          MIN (cells, faces - 1 - geometry->shift[axis]) - geometry->first[axis];
    }
}

/* The places of the cells in use. They are @from's own or, with @is_faces, midway between them. */
static gboolean
place_cells (const QdFlowGeometry *geometry,
             const QdFlowPlaces *from,
             gboolean is_faces,
             QdFlowPlaces *cells,
             GError **error)
{
  const int columns = geometry->count[0], rows = geometry->count[1];
  const gsize n = from->is_rectilinear ? (gsize) MAX (columns, rows) : (gsize) columns * rows;

  *cells = (QdFlowPlaces){ columns, rows, from->is_rectilinear };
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
      QdFlowLonLat place;

      if (from->is_rectilinear)
        place =
            (QdFlowLonLat){ from->longitudes[left]
                                + remainder (from->longitudes[right] - from->longitudes[left], 360)
                                      / 2,
                            from->latitudes[row] };
      else
        place = qd_flow_vector_to_degrees (
            qd_flow_vector_add (get_place (from, left, row), 1, get_place (from, right, row)));
      cells->longitudes[i] = place.longitude;
      cells->latitudes[i] = place.latitude;
    }
  return TRUE;
}

static gboolean
fail_to_pair (const QdFlowLayout components[2], GError **error)
{
  return qd_fail (
      error, QD_ERROR_INPUT,
      _ ("“%s” and “%s” lie on different points, which are not the faces of a staggered grid. Regrid them first."),
      components[0].variable->name, components[1].variable->name);
}

/* ROMS is known by its names, because cut or packed files often have no usable places for their
 * faces. Its outer ring of cells holds boundary values, and is left out. */
static gboolean
find_roms_centres (QdFlowGeometry *geometry, const QdFlowLayout components[2])
{
  const QdVariable *longitude = qd_netcdf_find_variable (components[0].variables, "lon_rho"),
                   *latitude = qd_netcdf_find_variable (components[0].variables, "lat_rho");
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

  *geometry = (QdFlowGeometry){ .centres = centres,
                                .is_staggered = TRUE,
                                .first = { 1, 1 },
                                .shift = { -1, -1 },
                                .count = { (int) centres.lengths[QD_ROLE_X] - 2,
                                           (int) centres.lengths[QD_ROLE_Y] - 2 } };
  return TRUE;
}

/* Any other file is judged by where it says that its components lie. */
static gboolean
find_stagger (QdFlowGeometry *geometry,
              const QdFlowLayout components[2],
              const QdFlowPlaces *u_places,
              GError **error)
{
  g_auto (QdFlowPlaces) v_places = { 0 };
  const gboolean is_alike = components[0].lengths[QD_ROLE_X] == components[1].lengths[QD_ROLE_X]
                            && components[0].lengths[QD_ROLE_Y] == components[1].lengths[QD_ROLE_Y];
  double halves[2] = { NAN, NAN };

  if (qd_flow_layout_shares_map (&components[0], &components[1])
      && components[0].coordinates[QD_ROLE_X] == components[1].coordinates[QD_ROLE_X])
    return TRUE;
  if (!qd_flow_layout_read_places (&components[1], &v_places, error))
    return FALSE;

  if (v_places.longitudes != NULL)
    measure_stagger ((QdFlowPlaces[]){ *u_places, v_places }, halves);
  if (is_alike && halves[0] == 0 && halves[1] == 0)
    return TRUE;
  if (fabs (fmod (halves[0], 2)) != 1 || fabs (fmod (halves[1], 2)) != 1)
    return fail_to_pair (components, error);

  geometry->is_staggered = TRUE;
  geometry->shift[0] = (halves[0] - 1) / 2;
  geometry->shift[1] = (-halves[1] - 1) / 2;
  choose_cells (geometry, components);
  if (components[0].lengths[QD_ROLE_X] == components[1].lengths[QD_ROLE_X]
      && circles_globe (u_places))
    {
      geometry->first[0] = 0;
      geometry->count[0] = u_places->columns;
    }

  /* Variables at the centres share their columns with v. */
  geometry->centres.lengths[QD_ROLE_X] = components[1].lengths[QD_ROLE_X];
  if (components[0].variables == components[1].variables)
    geometry->centres.dims[QD_ROLE_X] = components[1].dims[QD_ROLE_X];
  else if (!is_alike)
    geometry->centres.dims[QD_ROLE_X] = -2;
  return TRUE;
}

static gboolean
find_cells (QdFlowGeometry *geometry,
            const QdFlowLayout components[2],
            QdFlowPlaces *cells,
            GError **error)
{
  const gboolean is_roms = find_roms_centres (geometry, components);
  g_auto (QdFlowPlaces) places = { 0 };

  if (!qd_flow_layout_read_places (&geometry->centres, &places, error))
    return FALSE;
  if (places.longitudes == NULL)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("The file does not say where “%s” lies: it has no longitudes and latitudes, nor a polar or rotated grid mapping. Add them, as from the model’s grid file."),
        components[0].variable->name);
  if (!is_roms && !find_stagger (geometry, components, &places, error))
    return FALSE;

  if (!geometry->is_staggered)
    {
      *cells = places;
      places = (QdFlowPlaces){ 0 };
      return TRUE;
    }
  if (geometry->count[0] < 2 || geometry->count[1] < 2)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("The staggered grid is too small: a map needs at least 2 × 2 cells inside its outer ring."));
  return place_cells (geometry, &places, !is_roms, cells, error);
}

/* Whether the rows are meridians and the columns parallels: a plain grid, stored the other way
 * round. */
static gboolean
is_transposed (const QdFlowPlaces *cells)
{
  const gsize last = (gsize) cells->columns * (cells->rows - 1), end = cells->columns - 1;
  const double *x = cells->longitudes, *y = cells->latitudes;

  return x[0] == x[end] && x[last] == x[last + end] && y[0] == y[last] && y[end] == y[last + end];
}

static gboolean
follows_grid (const QdFlowGeometry *geometry,
              const QdVariable *u,
              const QdFlowPlaces *cells,
              QdFlowAxes axes,
              QdJob *job)
{
  if (axes == QD_FLOW_AXES_AUTO)
    axes = qd_flow_find_axes (u, geometry->is_staggered);
  if (axes != QD_FLOW_AXES_AUTO)
    return axes == QD_FLOW_AXES_GRID;
  if (is_transposed (cells))
    return FALSE;

  qd_job_warn (
      job,
      _ ("The file does not say whether “%s” points east or along the grid. It is taken to follow the grid, and is turned; --axes earth says otherwise."),
      u->name);
  return TRUE;
}

/* Half a turn if the grid's x runs against the order of its columns. */
static double
find_reversal (const QdFlowLayout *centres)
{
  const QdVariable *axis = qd_flow_layout_find_axis (centres, QD_ROLE_X);
  g_autofree double *x = axis != NULL && !qd_flow_is_coordinate (axis, QD_ROLE_X)
                             ? qd_variable_read_coordinate (axis, NULL)
                             : NULL;

  return x != NULL && x[1] < x[0] ? G_PI : 0;
}

/* The file's own angle is used where it has one. */
static gboolean
find_turns (QdFlowGeometry *geometry, GError **error)
{
  const QdFlowLayout *centres = &geometry->centres;
  const QdVariable *angle = qd_netcdf_find_variable (centres->variables, "angle");
  const int columns = geometry->count[0], rows = geometry->count[1];
  const double reversal = find_reversal (centres);
  const double unit = angle != NULL && qd_variable_text_is (angle, "units", "degree degrees deg")
                          ? QD_RADIANS_PER_DEGREE
                          : 1;
  g_autofree double *angles = NULL;

  if (angle != NULL && qd_flow_layout_holds (centres, angle)
      && (angles = qd_flow_layout_read (
              centres, angle, &(QdFlowStrip){ .first_row = geometry->first[1], .n_rows = rows },
              error))
             == NULL)
    return FALSE;

  geometry->turns = qd_try_alloc ((gsize) columns * rows, sizeof *geometry->turns, error);
  for (gsize row = 0, i = 0; geometry->turns != NULL && row < (gsize) rows; row++)
    for (int column = 0; column < columns; column++, i++)
      {
        double radians =
            angles != NULL
                ? unit * angles[row * centres->lengths[QD_ROLE_X] + geometry->first[0] + column]
                : NAN;

        if (isnan (radians))
          radians = reversal + qd_flow_mesh_get_heading (geometry->grid->mesh, column, row);
        geometry->turns[i][0] = cos (radians);
        geometry->turns[i][1] = sin (radians);
      }
  return geometry->turns != NULL;
}

gboolean
qd_flow_geometry_init (QdFlowGeometry *geometry,
                       const QdFlowLayout components[2],
                       QdFlowAxes axes,
                       QdFlowGrid *known,
                       QdJob *job,
                       GError **error)
{
  g_auto (QdFlowPlaces) cells = { 0 };

  *geometry = (QdFlowGeometry){ .centres = components[0],
                                .count = { components[0].lengths[QD_ROLE_X],
                                           components[0].lengths[QD_ROLE_Y] } };
  if (!find_cells (geometry, components, &cells, error))
    return FALSE;

  if (cells.is_rectilinear)
    geometry->grid =
        qd_flow_grid_new (cells.longitudes, cells.columns, cells.latitudes, cells.rows, error);
  else if (known != NULL && known->mesh != NULL
           && qd_flow_mesh_matches (known->mesh, cells.longitudes, cells.latitudes, cells.columns,
                                    cells.rows))
    geometry->grid = g_atomic_rc_box_acquire (known);
  else
    geometry->grid = qd_flow_grid_new_curvilinear (cells.longitudes, cells.latitudes, cells.columns,
                                                   cells.rows, error);

  return geometry->grid != NULL
         && (cells.is_rectilinear
             || !follows_grid (geometry, components[0].variable, &cells, axes, job)
             || find_turns (geometry, error));
}

void
qd_flow_geometry_clear (QdFlowGeometry *geometry)
{
  g_clear_pointer (&geometry->grid, qd_flow_grid_unref);
  g_clear_pointer (&geometry->turns, g_free);
}

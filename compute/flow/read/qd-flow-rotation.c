/* Whether the components on a curvilinear grid follow it, and how far they must then be turned. */

#include "qd-flow-geometry.h"

#include "qd-question.h"
#include "qd-text.h"

#define SAMPLED_NODES 500

/* A grid that keeps this close to the parallels gives the same currents whichever way it is read.
 */
#define UPRIGHT (1 * QD_RADIANS_PER_DEGREE)

/* A stored angle must be this close to the grid's own bearing, at this share of the nodes. Folds
 * and the made-up places of land account for the rest. */
#define ANGLE_TOLERANCE (5 * QD_RADIANS_PER_DEGREE)
#define AGREEING_SHARE 0.7

#define ANGLE_NAMES "angle"
#define COSINE_NAMES "cs anglecs cos_rot"
#define SINE_NAMES "sn anglesn sin_rot"

gboolean
qd_flow_is_grid_angle (const QdVariable *variable)
{
  return qd_text_is_one_of (variable->name, ANGLE_NAMES " " COSINE_NAMES " " SINE_NAMES);
}

static const QdVariable *
find_at_centres (const QdFlowLayout *centres, const char *names)
{
  for (guint i = 0; i < centres->variables->len; i++)
    {
      const QdVariable *variable = centres->variables->pdata[i];

      if (qd_text_is_one_of (variable->name, names) && qd_flow_layout_holds (centres, variable))
        return variable;
    }
  return NULL;
}

/* Nodes spread over the grid with no regular stride, which could keep to one column. */
static void
get_sample (const QdFlowGeometry *geometry, int i, int *column, int *row)
{
  *column = fmod (i * 0.618034, 1) * geometry->count[0];
  *row = (i + 0.5) / SAMPLED_NODES * geometry->count[1];
}

static gboolean
is_upright (const QdFlowGeometry *geometry)
{
  for (int i = 0, column, row; i < SAMPLED_NODES; i++)
    {
      get_sample (geometry, i, &column, &row);
      if (fabs (qd_flow_mesh_get_heading (geometry->grid->mesh, column, row)) > UPRIGHT)
        return FALSE;
    }
  return TRUE;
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

/* Which way @u says that it points. NEMO and MITgcm call their x "zonal", so that word tells
 * nothing. */
static QdFlowAxes
find_stated_axes (const QdVariable *u)
{
  if (qd_flow_says (u, "standard_name", "eastward|_speed$"))
    return QD_FLOW_AXES_EARTH;
  if (qd_flow_says (u, "standard_name", "(^|_)x_")
      || qd_flow_says (u, "long_name",
                       "grid.x|x.direction|along [ix]\\b|\\b(i|xi).axis|\\(x\\)|grid.relative|^i-|"
                       "\\b(x|xi).(velocity|current)|\\b(i|xi).(direction|component)"))
    return QD_FLOW_AXES_GRID;
  if (qd_flow_matches ("east|^(urot|water_u|ugosa?|ucur|ewct|evel|vozocrte)$", u->name)
      || qd_flow_says (u, "long_name", "\\beast|earth.relative|geographic|true north"))
    return QD_FLOW_AXES_EARTH;
  return QD_FLOW_AXES_AUTO;
}

static gboolean
offer_axes (GError **error)
{
  qd_offer (error, _ ("East and north"), "axes", "earth", NULL);
  qd_offer (error, _ ("Along the grid"), "axes", "grid", NULL);
  return FALSE;
}

/* An angle is stored for components that need it. But an "angle" also outlives the turning, so it
 * does not settle what "zonal" means. */
static gboolean
choose_axes (const QdFlowGeometry *geometry,
             const QdFlowPlaces *cells,
             QdFlowAxes *axes,
             GError **error)
{
  const QdFlowLayout *centres = &geometry->centres;
  const QdVariable *u = centres->variable;

  *axes = centres->reading->axes;
  if (*axes != QD_FLOW_AXES_AUTO)
    return TRUE;

  *axes = find_stated_axes (u);
  if (geometry->is_staggered && *axes == QD_FLOW_AXES_EARTH && !is_upright (geometry))
    {
      (void) qd_ask (
          error,
          _ ("“%s” is called eastward, but it lies on the faces of a tilted, staggered grid, where currents follow the grid. Which way do the components point?"),
          u->name);
      return offer_axes (error);
    }
  if (*axes != QD_FLOW_AXES_AUTO)
    return TRUE;

  if (geometry->is_staggered || qd_flow_says (u, "mate", ".")
      || find_at_centres (centres, COSINE_NAMES) != NULL
      || (find_at_centres (centres, ANGLE_NAMES) != NULL
          && !qd_flow_says (u, "long_name", "zonal")))
    *axes = QD_FLOW_AXES_GRID;
  else if (is_upright (geometry) || is_transposed (cells))
    *axes = QD_FLOW_AXES_EARTH;
  else
    {
      (void) qd_ask (
          error,
          _ ("The grid is tilted, and the file does not say whether “%s” points east or along the grid. Which way do the components point?"),
          u->name);
      return offer_axes (error);
    }
  return TRUE;
}

/* The angles as stored, for the rows in use. */
typedef struct
{
  const char *name;
  double *values; /* NULL if the file has none */
} Angles;

static void
angles_clear (Angles *angles)
{
  g_clear_pointer (&angles->values, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Angles, angles_clear)

static double
get_angle (const QdFlowGeometry *geometry, const Angles *angles, int column, int row)
{
  return angles->values[row * geometry->centres.lengths[QD_ROLE_X] + geometry->first[0] + column];
}

static gboolean
read_angles (const QdFlowGeometry *geometry, Angles *angles, GError **error)
{
  const QdFlowLayout *centres = &geometry->centres;
  const QdFlowStrip strip = { .first_row = geometry->first[1], .n_rows = geometry->count[1] };
  const QdVariable *angle = find_at_centres (centres, ANGLE_NAMES),
                   *cosine = find_at_centres (centres, COSINE_NAMES),
                   *sine = find_at_centres (centres, SINE_NAMES);
  g_autofree double *sines = NULL;

  if (angle == NULL && (cosine == NULL || sine == NULL))
    return TRUE;

  angles->name = (angle != NULL ? angle : cosine)->name;
  angles->values = qd_flow_layout_read (centres, angle != NULL ? angle : cosine, &strip, error);
  if (angles->values == NULL || angle != NULL)
    return angles->values != NULL;

  sines = qd_flow_layout_read (centres, sine, &strip, error);
  for (gsize i = 0; sines != NULL && i < centres->lengths[QD_ROLE_X] * strip.n_rows; i++)
    angles->values[i] = atan2 (sines[i], angles->values[i]);
  return sines != NULL;
}

/* The mean difference between the grid's bearing and @zero + @unit times the angles; infinite if
 * they disagree. Half turns do not count, since the columns may have been reversed. */
static double
measure_misfit (const QdFlowGeometry *geometry, const Angles *angles, double zero, double unit)
{
  int known = 0, agreeing = 0;
  double sum = 0;

  for (int i = 0, column, row; i < SAMPLED_NODES; i++)
    {
      double misfit;

      get_sample (geometry, i, &column, &row);
      misfit = fabs (remainder (zero + unit * get_angle (geometry, angles, column, row)
                                    - qd_flow_mesh_get_heading (geometry->grid->mesh, column, row),
                                G_PI));
      known += !isnan (misfit);
      agreeing += misfit < ANGLE_TOLERANCE;
      sum += isnan (misfit) ? 0 : misfit;
    }
  return agreeing >= AGREEING_SHARE * known ? sum / MAX (known, 1) : INFINITY;
}

/* Whether the angles are the grid's, but counted clockwise from east or from north. */
static gboolean
is_clockwise (const QdFlowGeometry *geometry, const Angles *angles)
{
  for (int i = 0; i < 4; i++)
    if (isfinite (measure_misfit (geometry, angles, i < 2 ? 0 : G_PI / 2,
                                  i % 2 == 0 ? -1 : -QD_RADIANS_PER_DEGREE)))
      return TRUE;
  return FALSE;
}

/* Finds the radians in a @unit of the angles, or drops them if the grid's own bearing must serve.
 */
static gboolean
check_angles (const QdFlowGeometry *geometry,
              Angles *angles,
              double *unit,
              GPtrArray *notes,
              GError **error)
{
  const double as_radians = measure_misfit (geometry, angles, 0, 1),
               as_degrees = measure_misfit (geometry, angles, 0, QD_RADIANS_PER_DEGREE);

  *unit = as_degrees < as_radians ? QD_RADIANS_PER_DEGREE : 1;
  if (isfinite (MIN (as_radians, as_degrees)))
    return TRUE;

  if (!is_clockwise (geometry, angles))
    {
      if (!geometry->is_staggered && geometry->centres.reading->axes == QD_FLOW_AXES_AUTO)
        {
          (void) qd_ask (
              error,
              _ ("The angle “%s” disagrees with the bearing that the longitudes and latitudes give the grid. Which way do the components point?"),
              angles->name);
          return offer_axes (error);
        }
      qd_flow_add_note (notes, N_ ("The grid’s own bearing is used, since “%s” disagrees with it."),
                        angles->name, NULL);
    }
  angles_clear (angles);
  return TRUE;
}

/* Whether the grid's x or y runs against the order in which it is stored. */
static gboolean
is_reversed (const QdFlowLayout *centres, QdRole role)
{
  const QdVariable *axis = qd_flow_layout_find_axis (centres, role);
  const gsize n = centres->lengths[role];
  g_autofree double *values = axis != NULL ? qd_variable_read_coordinate (axis, NULL) : NULL;

  return values != NULL && values[1] < values[0] && values[n - 1] < values[n - 2];
}

static gboolean
is_left_handed (const QdFlowGeometry *geometry)
{
  int balance = 0;

  for (int i = 0, column, row; i < SAMPLED_NODES; i += 10)
    {
      get_sample (geometry, i, &column, &row);
      balance += qd_flow_mesh_get_handedness (geometry->grid->mesh, column, row);
    }
  return balance < 0;
}

/* A stored angle fixes both axes, with y a quarter turn anticlockwise from x. */
gboolean
qd_flow_geometry_find_turns (QdFlowGeometry *geometry,
                             const QdFlowPlaces *cells,
                             GPtrArray *notes,
                             GError **error)
{
  const int columns = geometry->count[0], rows = geometry->count[1];
  g_auto (Angles) angles = { 0 };
  gboolean reverses_x;
  QdFlowAxes axes;
  double unit = 1;

  if (!choose_axes (geometry, cells, &axes, error))
    return FALSE;
  if (axes == QD_FLOW_AXES_EARTH)
    return TRUE;
  if (!read_angles (geometry, &angles, error)
      || (angles.values != NULL && !check_angles (geometry, &angles, &unit, notes, error)))
    return FALSE;

  reverses_x = is_reversed (&geometry->centres, QD_ROLE_X);
  geometry->is_mirrored =
      angles.values == NULL
      && (is_left_handed (geometry) ^ reverses_x ^ is_reversed (&geometry->centres, QD_ROLE_Y));

  geometry->turns = qd_try_alloc ((gsize) columns * rows, sizeof *geometry->turns, error);
  for (gsize row = 0, i = 0; geometry->turns != NULL && row < (gsize) rows; row++)
    for (int column = 0; column < columns; column++, i++)
      {
        double radians =
            angles.values != NULL ? unit * get_angle (geometry, &angles, column, row) : NAN;

        if (isnan (radians))
          radians =
              G_PI * reverses_x + qd_flow_mesh_get_heading (geometry->grid->mesh, column, row);
        geometry->turns[i][0] = cos (radians);
        geometry->turns[i][1] = sin (radians);
      }
  return geometry->turns != NULL;
}

#include "qd-flow-rotation.h"

#include "qd-flow-curvilinear.h"
#include "qd-question.h"
#include "qd-text.h"

#define SAMPLED_NODES 500

/* Rows that keep this close to the parallels give the same currents with or without rotation. */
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
      if (fabs (qd_flow_curvilinear_get_heading (geometry->grid, column, row)) > UPRIGHT)
        return FALSE;
    }
  return TRUE;
}

/* The @question has %s for the name of @variable. Returns FALSE. */
static gboolean
ask_for_axes (const char *question, const QdVariable *variable, GError **error)
{
  (void) qd_ask (error, question, variable->name);
  qd_offer (error, _ ("East and north"), "axes", "earth", NULL);
  qd_offer (error, _ ("Along the grid"), "axes", "grid", NULL);
  return FALSE;
}

/* A stored angle suggests that the components follow the grid. But tools that rotate them leave the
 * "angle" behind, so it settles nothing for a component that is called zonal. */
static gboolean
choose_axes (const QdFlowGeometry *geometry, QdFlowAxes *axes, GError **error)
{
  const QdFlowLayout *centres = &geometry->centres;
  const QdVariable *u = centres->variable;

  *axes = qd_flow_find_axes (u, centres->params);
  if (centres->params->axes == QD_FLOW_AXES_AUTO && *axes == QD_FLOW_AXES_EARTH
      && geometry->is_staggered && !is_upright (geometry))
    return ask_for_axes (
        _ ("“%s” is called eastward, but it lies on the faces of a tilted, staggered grid, where currents follow the grid. Which way do the components point?"),
        u, error);
  if (*axes != QD_FLOW_AXES_AUTO)
    return TRUE;

  if (geometry->is_staggered || qd_flow_text_matches (u, "mate", ".")
      || find_at_centres (centres, COSINE_NAMES) != NULL
      || (find_at_centres (centres, ANGLE_NAMES) != NULL
          && !qd_flow_text_matches (u, "long_name", "zonal")))
    *axes = QD_FLOW_AXES_GRID;
  else if (is_upright (geometry) || geometry->is_transposed)
    *axes = QD_FLOW_AXES_EARTH;
  else
    return ask_for_axes (
        _ ("The grid is tilted, and the file does not say whether “%s” points east or along the grid. Which way do the components point?"),
        u, error);
  return TRUE;
}

static double
get_angle (const QdFlowGeometry *geometry, const double *angles, int column, int row)
{
  return angles[row * geometry->centres.lengths[QD_FLOW_X] + geometry->first[0] + column];
}

/* Reads the rows in use of an @angle or, if there is a @sine, of its cosine. */
static double *
read_angles (const QdFlowGeometry *geometry,
             const QdVariable *angle,
             const QdVariable *sine,
             GError **error)
{
  const QdFlowLayout *centres = &geometry->centres;
  const QdFlowStrip strip = { .first_row = geometry->first[1], .n_rows = geometry->count[1] };
  g_autofree double *angles = qd_flow_layout_read (centres, angle, &strip, error), *sines = NULL;

  if (angles != NULL && sine != NULL
      && (sines = qd_flow_layout_read (centres, sine, &strip, error)) == NULL)
    return NULL;
  for (gsize i = 0; sines != NULL && i < centres->lengths[QD_FLOW_X] * strip.n_rows; i++)
    angles[i] = atan2 (sines[i], angles[i]);
  return g_steal_pointer (&angles);
}

/* The mean difference between the grid's bearing and @zero + @unit times the angles; infinite if
 * they disagree. Half turns do not count, since the columns may have been reversed. */
static double
measure_misfit (const QdFlowGeometry *geometry, const double *angles, double zero, double unit)
{
  int known = 0, agreeing = 0;
  double sum = 0;

  for (int i = 0, column, row; i < SAMPLED_NODES; i++)
    {
      double misfit;

      get_sample (geometry, i, &column, &row);
      misfit = fabs (remainder (zero + unit * get_angle (geometry, angles, column, row)
                                    - qd_flow_curvilinear_get_heading (geometry->grid, column, row),
                                G_PI));
      known += !isnan (misfit);
      agreeing += misfit < ANGLE_TOLERANCE;
      sum += isnan (misfit) ? 0 : misfit;
    }
  return agreeing >= AGREEING_SHARE * known ? sum / MAX (known, 1) : INFINITY;
}

/* Whether the angles are the grid's, but counted clockwise from east or from north. */
static gboolean
is_clockwise (const QdFlowGeometry *geometry, const double *angles)
{
  for (int i = 0; i < 4; i++)
    if (isfinite (measure_misfit (geometry, angles, i < 2 ? 0 : G_PI / 2,
                                  i % 2 == 0 ? -1 : -QD_RADIANS_PER_DEGREE)))
      return TRUE;
  return FALSE;
}

/* Finds the stored @angles, in radians. They stay NULL if the file has none, or if they disagree
 * with the grid's own bearing. */
static gboolean
find_angles (const QdFlowGeometry *geometry, double **angles, GPtrArray *notes, GError **error)
{
  const QdVariable *angle = find_at_centres (&geometry->centres, ANGLE_NAMES),
                   *sine = angle == NULL ? find_at_centres (&geometry->centres, SINE_NAMES) : NULL;
  g_autofree double *stored = NULL;
  double as_radians, as_degrees;

  if (sine != NULL)
    angle = find_at_centres (&geometry->centres, COSINE_NAMES);
  if (angle == NULL)
    return TRUE;
  if ((stored = read_angles (geometry, angle, sine, error)) == NULL)
    return FALSE;

  as_radians = measure_misfit (geometry, stored, 0, 1);
  as_degrees = measure_misfit (geometry, stored, 0, QD_RADIANS_PER_DEGREE);
  for (gsize i = 0;
       as_degrees < as_radians && i < geometry->centres.lengths[QD_FLOW_X] * geometry->count[1];
       i++)
    stored[i] *= QD_RADIANS_PER_DEGREE;
  if (isfinite (MIN (as_radians, as_degrees)))
    *angles = g_steal_pointer (&stored);
  if (*angles != NULL || is_clockwise (geometry, stored))
    return TRUE;

  if (!geometry->is_staggered && geometry->centres.params->axes == QD_FLOW_AXES_AUTO)
    return ask_for_axes (
        _ ("The angle “%s” disagrees with the bearing that the longitudes and latitudes give the grid. Which way do the components point?"),
        angle, error);
  qd_flow_notes_add (notes, N_ ("The grid’s own bearing is used, since “%s” disagrees with it."),
                     angle->name, NULL);
  return TRUE;
}

/* Whether the grid's x or y runs against the order in which it is stored. */
static gboolean
is_reversed (const QdFlowLayout *centres, QdFlowRole role)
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
      balance += qd_flow_curvilinear_get_handedness (geometry->grid, column, row);
    }
  return balance < 0;
}

/* A stored angle fixes both axes, with y a quarter turn anticlockwise from x. */
gboolean
qd_flow_rotation_init (QdFlowRotation *rotation,
                       const QdFlowGeometry *geometry,
                       GPtrArray *notes,
                       GError **error)
{
  const int columns = geometry->count[0], rows = geometry->count[1];
  g_autofree double *angles = NULL;
  gboolean reverses_x;
  QdFlowAxes axes;

  if (qd_flow_grid_is_regular (geometry->grid))
    return TRUE;
  if (!choose_axes (geometry, &axes, error))
    return FALSE;
  if (axes == QD_FLOW_AXES_EARTH)
    return TRUE;
  if (!find_angles (geometry, &angles, notes, error))
    return FALSE;

  reverses_x = is_reversed (&geometry->centres, QD_FLOW_X);
  rotation->is_mirrored =
      angles == NULL
      && (is_left_handed (geometry) ^ reverses_x ^ is_reversed (&geometry->centres, QD_FLOW_Y));

  rotation->x_axes = qd_try_alloc ((gsize) columns * rows, sizeof *rotation->x_axes, error);
  if (rotation->x_axes == NULL)
    return FALSE;

#pragma omp parallel for num_threads(geometry->threads)
  for (gsize row = 0; row < (gsize) rows; row++)
    for (int column = 0; column < columns; column++)
      {
        const gsize i = row * columns + column;
        double radians = angles != NULL ? get_angle (geometry, angles, column, row) : NAN;

        if (isnan (radians))
          radians =
              G_PI * reverses_x + qd_flow_curvilinear_get_heading (geometry->grid, column, row);
        rotation->x_axes[i][0] = cos (radians);
        rotation->x_axes[i][1] = sin (radians);
      }
  return TRUE;
}

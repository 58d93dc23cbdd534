#include "qd-flow-grid-mapping.h"

#include "qd-alloc.h"
#include "qd-netcdf-mapping.h"
#include "qd-proj.h"
#include "qd-question.h"

static gboolean
lay_flat (const QdFlowProjected *points, double unit, QdGround *ground, GError **error)
{
  QdExtent metres = QD_EXTENT_UNSET;

  for (gsize i = 0; i < points->n; i++)
    metres = (QdExtent){ fmin (metres.x_min, unit * points->x[i]),
                         fmin (metres.y_min, unit * points->y[i]),
                         fmax (metres.x_max, unit * points->x[i]),
                         fmax (metres.y_max, unit * points->y[i]) };
  if (!ground->is_flat)
    *ground = qd_ground_fit (&metres);
  if (!isnormal (ground->radius_m))
    return qd_fail (error, QD_ERROR_INPUT, _ ("The coordinates “%s” do not spread over an area."),
                    points->x_label->name);

  for (gsize i = 0; i < points->n; i++)
    {
      const QdLonLat place =
          qd_ground_find_place (ground, unit * points->x[i], unit * points->y[i]);

      points->x[i] = place.longitude;
      points->y[i] = place.latitude;
      if (points->angles != NULL)
        points->angles[i] = 0;
    }
  return TRUE;
}

static guint64
hash_points (const QdFlowProjected *points)
{
  guint64 hash = points->n;

  for (gsize i = 0; i < 2 * points->n; i++)
    {
      guint64 bits;

      memcpy (&bits, (i % 2 == 0 ? points->x : points->y) + i / 2, sizeof bits);
      hash = (hash ^ hash >> 29 ^ bits) * 0x9E3779B97F4A7C15u;
    }
  return hash;
}

/* The files of a series have the same points, so PROJ is run only for the first. */
static gboolean
put_on_earth (const QdFlowProjected *points, const char *system, double unit, GError **error)
{
  GHashTable *projections = points->layout->projections;
  double *const arrays[] = { points->x, points->y, points->angles };
  const gsize n = points->n, n_arrays = 2 + (points->angles != NULL);
  g_autofree char *key = projections != NULL
                             ? g_strdup_printf ("%s %a %zu %" G_GUINT64_FORMAT, system, unit,
                                                n_arrays * n, hash_points (points))
                             : NULL;
  double *kept = key != NULL ? g_hash_table_lookup (projections, key) : NULL;

  for (gsize a = 0; kept != NULL && a < n_arrays; a++)
    memcpy (arrays[a], kept + a * n, n * sizeof *kept);
  if (kept != NULL)
    return TRUE;
  if (!qd_proj_unproject (
          &(QdProjPoints){ system, unit, n, points->x, points->y, points->angles, points->threads },
          error))
    return FALSE;

  if (key != NULL && (kept = qd_try_alloc_unfilled (n_arrays * n, sizeof *kept, NULL)) != NULL)
    {
      for (gsize a = 0; a < n_arrays; a++)
        memcpy (kept + a * n, arrays[a], n * sizeof *kept);
      g_hash_table_insert (projections, g_steal_pointer (&key), kept);
    }
  return TRUE;
}

/* Returns FALSE. */
static gboolean
offer_flat (GError **error)
{
  qd_offer (error, _ ("The grid is flat, and its coordinates are metres"), "flat", "true", NULL);
  return FALSE;
}

static gboolean
ask_for_units (const QdFlowProjected *points, GError **error)
{
  const char *name = points->layout->variable->name, *x = points->x_label->name,
             *y = points->y_label->name;
  g_autofree char *label = g_strdup_printf (_ ("%s is the longitude and %s the latitude"), x, y);
  gboolean may_be_degrees = TRUE;

  for (gsize i = 0; i < points->n; i++)
    may_be_degrees &= !(fabs (points->y[i]) > 90.001);

  if (!may_be_degrees && qd_flow_is_coordinate (points->y_label, QD_FLOW_Y))
    (void) qd_ask (error, _ ("The latitudes “%s” go beyond the poles, so they are not degrees."),
                   y);
  else
    (void) qd_ask (
        error,
        _ ("The file does not say where “%s” lies: it has no longitudes and latitudes, and “%s” has no units of length. Open the model’s grid file together with it."),
        name, x);
  if (may_be_degrees)
    qd_offer (error, label, "lon", x, "lat", y, NULL);
  return offer_flat (error);
}

/* A flat map has no true east. Models on a mesh work along x and y whatever they call them, but the
 * currents on a grid may have been turned. */
static gboolean
check_axes (const QdFlowLayout *layout, GError **error)
{
  if (layout->topology != NULL
      || qd_flow_find_axes (layout->variable, layout->params) != QD_FLOW_AXES_EARTH)
    return TRUE;

  (void) qd_ask (
      error,
      _ ("“%s” points to true east, which a flat map in metres does not have. Give places as longitude and latitude."),
      layout->variable->name);
  qd_offer (error, _ ("The components are along the grid"), "axes", "grid", NULL);
  return FALSE;
}

gboolean
qd_flow_unproject (const QdFlowProjected *points, QdGround *ground, GError **error)
{
  const QdFlowLayout *layout = points->layout;
  const QdVariable *x = points->x_label, globals = { x->file, NC_GLOBAL };
  const double unit = qd_flow_get_unit_metres (x);
  const gboolean stays_flat = layout->params->is_flat && unit > 0;
  g_autofree char *system = NULL;
  g_autoptr (GError) problem = NULL;

  if (!qd_variable_find_system (layout->variable, x, &system, stays_flat ? NULL : error)
      && !stays_flat)
    return FALSE;
  if (stays_flat)
    {
      const QdVariable *longitude = layout->coordinates[QD_FLOW_X];
      const gboolean is_on_earth = system != NULL || (longitude != NULL && longitude != x);

      return (!is_on_earth || check_axes (layout, error)) && lay_flat (points, unit, ground, error);
    }
  if (system == NULL)
    return isnan (unit) && !layout->params->is_flat
               ? ask_for_units (points, error)
               : lay_flat (points, isnan (unit) ? 1 : unit, ground, error);

  if (put_on_earth (points, system, unit, &problem))
    {
      *ground = QD_EARTH;
      return TRUE;
    }

  /* FVCOM copies this from its settings, whether or not the run used it. */
  if (problem->domain == QD_QUESTION && unit > 0
      && qd_flow_text_matches (&globals, "CoordinateProjection", "."))
    return lay_flat (points, unit, ground, error);
  if (problem->domain == QD_QUESTION && unit > 0)
    offer_flat (&problem);
  g_propagate_error (error, g_steal_pointer (&problem));
  return FALSE;
}

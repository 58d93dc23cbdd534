#include "qd-flow-grid-mapping.h"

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
                    points->axis->name);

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

/* On a flat map the components run along x and y, so those that point to true east need their
 * system. */
gboolean
qd_flow_unproject (const QdFlowProjected *points, QdGround *ground, GError **error)
{
  const double unit = qd_flow_get_unit_metres (points->axis);
  g_autofree char *system = NULL;

  if (!(points->params->is_flat && unit > 0
        && !qd_flow_text_matches (points->variable, "standard_name", "eastward|_speed$"))
      && !qd_variable_find_system (points->variable, points->axis, &system, error))
    return FALSE;

  if (system == NULL && isnan (unit) && !points->params->is_flat)
    {
      (void) qd_ask (
          error,
          _ ("The file does not say where “%s” lies: it has no longitudes and latitudes, and “%s” has no units of length. Open the model’s grid file together with it."),
          points->variable->name, points->axis->name);
      qd_offer (error, _ ("The grid is flat, and its coordinates are metres"), "flat", "true",
                NULL);
      return FALSE;
    }
  if (system == NULL)
    return lay_flat (points, isnan (unit) ? 1 : unit, ground, error);

  *ground = QD_EARTH;
  return qd_proj_unproject (&(QdProjPoints){ system, unit, points->n, points->x, points->y,
                                             points->angles, points->threads },
                            error);
}

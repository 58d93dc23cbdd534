#include "qd-flow-probe.h"

#include "qd-params.h"
#include "qd-text.h"

#define STEPS_PER_CELL 12
#define MAX_TRACED_STEPS 20000

const QdFlowUnit qd_flow_units[] = {
  [QD_FLOW_METRES_PER_SECOND] = { N_ ("m/s"), 1, 2 },
  [QD_FLOW_CENTIMETRES_PER_SECOND] = { N_ ("cm/s"), 100, 1 },
  [QD_FLOW_KNOTS] = { N_ ("knots"), 3600 / 1852.0, 2 },
};

gboolean
qd_flow_check_degrees (const double *numbers, const char *text, GError **error)
{
  return (fabs (numbers[0]) <= 1e6 && fabs (numbers[1]) <= 90)
         || qd_fail (error, QD_ERROR_USAGE, _ ("The place “%s” is not LON,LAT in degrees."), text);
}

GArray *
qd_flow_parse_places (GStrv texts, const QdGround *ground, GError **error)
{
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (QdLonLat));

  for (; texts != NULL && *texts != NULL; texts++)
    {
      double numbers[2];

      if (!qd_parse_numbers (*texts, ",", numbers, 2))
        numbers[0] = numbers[1] = NAN;
      if (ground->is_flat && isnan (numbers[0]))
        return qd_fail_null (error, QD_ERROR_USAGE, _ ("The place “%s” is not X,Y in metres."),
                             *texts);
      if (!ground->is_flat && !qd_flow_check_degrees (numbers, *texts, error))
        return NULL;
      g_array_append_vals (
          places, (QdLonLat[]){ qd_ground_find_place (ground, numbers[0], numbers[1]) }, 1);
    }
  return g_steal_pointer (&places);
}

gboolean
qd_flow_places_are_metres (GStrv texts)
{
  for (; texts != NULL && *texts != NULL; texts++)
    if (strchr (*texts, ',') != NULL && fabs (g_ascii_strtod (strchr (*texts, ',') + 1, NULL)) > 90)
      return TRUE;
  return FALSE;
}

gboolean
qd_flow_check_places (GStrv texts, const QdFlowGrid *grid, QdJob *job, GError **error)
{
  g_autoptr (GArray) places = qd_flow_parse_places (texts, &grid->ground, error);
  const QdExtent *all = &grid->extent;
  const QdLonLat low = qd_ground_get_coordinates (&grid->ground,
                                                  (QdLonLat){ all->x_min, all->y_min }),
                 high = qd_ground_get_coordinates (&grid->ground,
                                                   (QdLonLat){ all->x_max, all->y_max });

  for (guint i = 0; places != NULL && i < places->len; i++)
    {
      const QdLonLat place = g_array_index (places, QdLonLat, i),
                     given = qd_ground_get_coordinates (&grid->ground, place);

      if (!qd_flow_grid_overlaps (grid,
                                  &(QdExtent){ place.longitude - 1e-9, place.latitude - 1e-9,
                                               place.longitude + 1e-9, place.latitude + 1e-9 }))
        qd_job_warn (
            job,
            grid->ground.is_flat
                ? _ ("The probe at x %g, y %g misses the grid, which covers %g,%g,%g,%g.")
                : _ (
                    "The probe at longitude %g, latitude %g misses the grid, which covers %g,%g,%g,%g."),
            given.longitude, given.latitude, low.longitude, low.latitude, high.longitude,
            high.latitude);
    }
  return places != NULL;
}

double
qd_flow_get_bearing (const QdFlowNode *current)
{
  return qd_longitude_from (atan2 (current->east, (double) current->north) / QD_RADIANS_PER_DEGREE,
                            0);
}

/* Adding zero turns -0 into 0. */
static QdLabel
label_speed (double m_per_s, QdFlowUnits units)
{
  const double places = pow (10, qd_flow_units[units].decimals);
  QdLabel label;

  g_snprintf (label.text, sizeof label.text, "%.*f", qd_flow_units[units].decimals,
              round (m_per_s * qd_flow_units[units].factor * places) / places + 0.0);
  return label;
}

/* Finely enough to tell the cells apart. */
char *
qd_flow_describe_place (const QdFlowGrid *grid, QdLonLat place)
{
  const QdLonLat metres = qd_ground_get_coordinates (&grid->ground, place);
  const double finest_m = grid->finest * QD_RADIANS_PER_DEGREE * grid->ground.radius_m,
               grain = MIN (pow (10, floor (log10 (finest_m)) - 1), 1);
  const int decimals = CLAMP (ceil (-log10 (grid->finest)), 2, 5);

  return grid->ground.is_flat
             ? g_strdup_printf (_ ("x %s m, y %s m"),
                                qd_label_number (grain * round (metres.longitude / grain), 7).text,
                                qd_label_number (grain * round (metres.latitude / grain), 7).text)
             : g_strdup_printf ("%s %s", qd_label_latitude (place.latitude, decimals).text,
                                qd_label_longitude (place.longitude, decimals).text);
}

char *
qd_flow_describe_current (const QdFlowGrid *grid,
                          QdLonLat place,
                          QdFlowNode current,
                          QdFlowUnits units)
{
  g_autofree char *where = qd_flow_describe_place (grid, place);

  if (isnan (current.east))
    return g_strdup_printf (_ ("%s · no current"), where);
  return g_strdup_printf (
      _ ("%s · %s %s towards %03d° · east %s, north %s"), where,
      label_speed (hypotf (current.east, current.north), units).text,
      _ (qd_flow_units[units].symbol), (int) lround (qd_flow_get_bearing (&current)) % 360,
      label_speed (current.east, units).text, label_speed (current.north, units).text);
}

/* The current's direction as a unit vector in space; NaN where there is none. */
static QdVector3
find_direction (const QdFlowField *field, QdVector3 point)
{
  const QdLonLat place = qd_vector_to_degrees (point);
  const QdVector3 east = qd_vector_at (place.longitude + 90, 0),
                  north = qd_vector_cross (qd_vector_normalise (point), east);
  const QdFlowNode current =
      isnan (point.x) ? (QdFlowNode){ 0 } : qd_flow_field_probe (field, place);

  return qd_vector_normalise (
      qd_vector_add (qd_vector_add ((QdVector3){ 0 }, current.east, east), current.north, north));
}

/* One Runge-Kutta (RK4) step of @arc radians. NaN where the line ends, as it does in a sink. */
static QdVector3
advance (const QdFlowField *field, QdVector3 point, double arc)
{
  const QdVector3 a = find_direction (field, point),
                  b = find_direction (field, qd_vector_add (point, arc / 2, a));
  const QdVector3 c = find_direction (field, qd_vector_add (point, arc / 2, b)),
                  d = find_direction (field, qd_vector_add (point, arc, c));
  const QdVector3 sum = qd_vector_add (qd_vector_add (a, 1, d), 2, qd_vector_add (b, 1, c));

  return qd_vector_normalise (qd_vector_add (point, qd_vector_dot (a, d) > 0 ? arc / 6 : NAN, sum));
}

GArray *
qd_flow_trace_streamline (const QdFlowField *field, QdLonLat start, double length_km)
{
  const double arc = 1000 * length_km / field->grid->ground.radius_m;
  const int steps =
      MIN (ceil (fabs (arc) / QD_RADIANS_PER_DEGREE / field->grid->finest * STEPS_PER_CELL),
           MAX_TRACED_STEPS);
  GArray *line = g_array_new (FALSE, FALSE, sizeof (QdLonLat));
  QdVector3 point = qd_vector_at (start.longitude, start.latitude);

  for (QdLonLat place = start; !isnan (place.longitude) && (int) line->len <= steps;)
    {
      const double last = place.longitude;

      g_array_append_val (line, place);
      point = advance (field, point, arc / MAX (steps, 1));
      place = qd_vector_to_degrees (point);
      place.longitude = last + remainder (place.longitude - last, 360);
    }
  return line;
}

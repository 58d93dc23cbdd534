#include "qd-flow-probe.h"

#include "qd-file.h"
#include "qd-text.h"

#define STEPS_PER_CELL 12
#define MAX_TRACED_STEPS 20000

static const struct
{
  const char *symbol;
  double factor;
  int decimals;
} unit_table[] = {
  [QD_FLOW_METRES_PER_SECOND] = { N_ ("m/s"), 1, 2 },
  [QD_FLOW_CENTIMETRES_PER_SECOND] = { N_ ("cm/s"), 100, 1 },
  [QD_FLOW_KNOTS] = { N_ ("knots"), 3600 / 1852.0, 2 },
};

double
qd_flow_units_get_factor (QdFlowUnits units)
{
  return unit_table[units].factor;
}

const char *
qd_flow_units_get_symbol (QdFlowUnits units)
{
  return _ (unit_table[units].symbol);
}

gboolean
qd_flow_parse_place (const char *text, QdFlowLonLat *place, GError **error)
{
  double numbers[2];

  if (!qd_parse_numbers (text, ",", numbers, 2) || fabs (numbers[0]) > 1e6
      || fabs (numbers[1]) > 90)
    return qd_fail (error, QD_ERROR_USAGE, _ ("The place “%s” is not LON,LAT in degrees."), text);
  *place = (QdFlowLonLat){ numbers[0], numbers[1] };
  return TRUE;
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
  const double places = pow (10, unit_table[units].decimals);
  QdLabel label;

  g_snprintf (label.text, sizeof label.text, "%.*f", unit_table[units].decimals,
              round (m_per_s * unit_table[units].factor * places) / places + 0.0);
  return label;
}

char *
qd_flow_probe_describe (const QdFlowProbe *probe, QdFlowUnits units)
{
  const QdLabel longitude = qd_label_longitude (probe->place.longitude, 2),
                latitude = qd_label_latitude (probe->place.latitude, 2);
  const QdFlowNode *current = &probe->current;

  if (isnan (current->east))
    return g_strdup_printf (_ ("%s %s · no current"), latitude.text, longitude.text);
  return g_strdup_printf (
      _ ("%s %s · %s %s towards %03d° · east %s, north %s"), latitude.text, longitude.text,
      label_speed (hypotf (current->east, current->north), units).text,
      qd_flow_units_get_symbol (units), (int) lround (qd_flow_get_bearing (current)) % 360,
      label_speed (current->east, units).text, label_speed (current->north, units).text);
}

/* The current's direction as a unit vector in space; NaN where there is none. */
static QdFlowVector
find_direction (const QdFlowField *field, QdFlowVector point)
{
  const QdFlowLonLat place = qd_flow_vector_to_degrees (point);
  const QdFlowVector east = qd_flow_vector_at (place.longitude + 90, 0),
                     north = qd_flow_vector_cross (qd_flow_vector_normalise (point), east);
  const QdFlowNode current =
      isnan (point.x) ? (QdFlowNode){ 0 } : qd_flow_field_probe (field, place);

  return qd_flow_vector_normalise (qd_flow_vector_add (
      qd_flow_vector_add ((QdFlowVector){ 0 }, current.east, east), current.north, north));
}

/* The classic Runge-Kutta rule, over @arc radians. NaN where the line ends, as it does in a sink.
 */
static QdFlowVector
advance (const QdFlowField *field, QdFlowVector point, double arc)
{
  const QdFlowVector a = find_direction (field, point),
                     b = find_direction (field, qd_flow_vector_add (point, arc / 2, a));
  const QdFlowVector c = find_direction (field, qd_flow_vector_add (point, arc / 2, b)),
                     d = find_direction (field, qd_flow_vector_add (point, arc, c));
  const QdFlowVector sum =
      qd_flow_vector_add (qd_flow_vector_add (a, 1, d), 2, qd_flow_vector_add (b, 1, c));

  return qd_flow_vector_normalise (
      qd_flow_vector_add (point, qd_flow_vector_dot (a, d) > 0 ? arc / 6 : NAN, sum));
}

GArray *
qd_flow_trace (const QdFlowField *field, QdFlowLonLat start, double length_km)
{
  const double arc = length_km / QD_FLOW_EARTH_RADIUS_KM;
  const int steps = MIN (ceil (fabs (arc) / QD_RADIANS_PER_DEGREE
                               / qd_flow_grid_get_spacing (field->grid) * STEPS_PER_CELL),
                         MAX_TRACED_STEPS);
  GArray *line = g_array_new (FALSE, FALSE, sizeof (QdFlowLonLat));
  QdFlowVector point = qd_flow_vector_at (start.longitude, start.latitude);

  for (QdFlowLonLat place = start; !isnan (place.longitude) && (int) line->len <= steps;)
    {
      const double last = place.longitude;

      g_array_append_val (line, place);
      point = advance (field, point, arc / MAX (steps, 1));
      place = qd_flow_vector_to_degrees (point);
      place.longitude = last + remainder (place.longitude - last, 360);
    }
  return line;
}

QdFlowNode *
qd_flow_read_history (QdFlowSeries *series,
                      int level,
                      QdFlowLonLat place,
                      QdJob *job,
                      GError **error)
{
  g_autofree QdFlowNode *history = qd_try_alloc (series->n_steps, sizeof *history, error);

  for (int step = 0; history != NULL && step < series->n_steps; step++)
    {
      g_autoptr (GError) problem = NULL;

      if (!qd_flow_series_probe (series, step, level, place, &history[step], job, &problem))
        {
          if (!qd_flow_skip_damage (job, problem, error))
            return NULL;
          history[step] = (QdFlowNode){ NAN, NAN, NAN, NAN };
        }
      qd_job_set_progress (job, (step + 1.0) / series->n_steps);
    }
  return g_steal_pointer (&history);
}

static void
append_row (GString *table,
            const QdFlowSeries *series,
            int step,
            QdFlowLonLat place,
            const QdFlowNode *current)
{
  g_autofree char *time = qd_flow_date_to_iso (&series->steps[step].time.date);
  const double values[] = { place.longitude,
                            place.latitude,
                            current->east,
                            current->north,
                            hypotf (current->east, current->north),
                            qd_flow_get_bearing (current) };
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_printf (table, "%d,%s", step, time != NULL ? time : "");
  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    g_string_append_printf (
        table, ",%s",
        isnan (values[i])
            ? ""
            : g_ascii_formatd (text, sizeof text, i < 2 ? "%.10g" : "%.6g", values[i]));
  g_string_append_c (table, '\n');
}

gboolean
qd_flow_save_histories (QdFlowSeries *series,
                        int level,
                        const GArray *probes,
                        const char *path,
                        QdJob *job,
                        GError **error)
{
  g_autoptr (GString) table =
      g_string_new ("step,time,lon,lat,east_m_s,north_m_s,speed_m_s,towards_deg\n");

  if (probes->len == 0)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("A table holds the currents at a probe over time. Click the water to set one."));

  for (guint i = 0; i < probes->len; i++)
    {
      const QdFlowLonLat place = g_array_index (probes, QdFlowProbe, i).place;
      g_autofree QdFlowNode *history = qd_flow_read_history (series, level, place, job, error);

      if (history == NULL)
        return FALSE;
      for (int step = 0; step < series->n_steps; step++)
        append_row (table, series, step, place, &history[step]);
    }
  return qd_file_write (path, table->str, table->len, error);
}

/* Measuring a field at a place: the current in words, and its streamline. */

#pragma once

#include "qd-flow-field.h"

typedef enum
{
  QD_FLOW_METRES_PER_SECOND,
  QD_FLOW_CENTIMETRES_PER_SECOND,
  QD_FLOW_KNOTS,
} QdFlowUnits;

typedef struct
{
  const char *symbol; /* not yet translated */
  double factor;      /* how many make 1 m/s */
  int decimals;
} QdFlowUnit;

extern const QdFlowUnit qd_flow_units[];

/* Fails unless the two @numbers that @text gave are a longitude and a latitude. */
gboolean qd_flow_check_degrees (const double *numbers, const char *text, GError **error);

/* Parses "LON,LAT", or on flat @ground "X,Y", in each of @texts, which may be NULL, into an array
 * of QdLonLat. */
GArray *qd_flow_parse_places (GStrv texts, const QdGround *ground, GError **error);

/* Whether any of @texts has a second number that is no latitude, and so must be metres. */
gboolean qd_flow_places_are_metres (GStrv texts);

/* Fails if one of @texts is no place, and warns of those that miss @grid. */
gboolean qd_flow_check_places (GStrv texts, const QdFlowGrid *grid, QdJob *job, GError **error);

/* Degrees clockwise from north, towards which the water goes. */
double qd_flow_get_bearing (const QdFlowNode *current);

char *qd_flow_describe_place (const QdFlowGrid *grid, QdLonLat place);

/* The place, speed, bearing and components, on one line. */
char *qd_flow_describe_current (const QdFlowGrid *grid,
                                QdLonLat place,
                                QdFlowNode current,
                                QdFlowUnits units);

/* The QdLonLat of the streamline from @start: downstream for @length_km, or upstream if that is
 * negative. It ends early at land, still water and the grid's edge. Longitudes have no jumps. */
GArray *qd_flow_trace_streamline (const QdFlowField *field, QdLonLat start, double length_km);

/* Measuring at a place: the current, its history and its streamline. */

#pragma once

#include "qd-flow-series.h"

typedef enum
{
  QD_FLOW_METRES_PER_SECOND,
  QD_FLOW_CENTIMETRES_PER_SECOND,
  QD_FLOW_KNOTS,
} QdFlowUnits;

/* How many of @units make 1 m/s. */
double qd_flow_units_get_factor (QdFlowUnits units);
const char *qd_flow_units_get_symbol (QdFlowUnits units);

typedef struct
{
  QdFlowLonLat place;
  QdFlowNode current; /* m/s; NaN where there is none */
} QdFlowProbe;

/* Parses "LON,LAT". */
gboolean qd_flow_parse_place (const char *text, QdFlowLonLat *place, GError **error);

/* Degrees clockwise from north, towards which the water goes. */
double qd_flow_get_bearing (const QdFlowNode *current);

/* The place, speed, bearing and components, on one line. */
char *qd_flow_probe_describe (const QdFlowProbe *probe, QdFlowUnits units);

/* The QdFlowLonLat of the streamline from @start: downstream for @length_km, or upstream if that is
 * negative. It ends early at land, still water and the grid's edge. Longitudes have no jumps. */
GArray *qd_flow_trace (const QdFlowField *field, QdFlowLonLat start, double length_km);

/* The current at every step. A damaged one is NaN, with a warning. */
QdFlowNode *qd_flow_read_history (QdFlowSeries *series,
                                  int level,
                                  QdFlowLonLat place,
                                  QdJob *job,
                                  GError **error);

/* A table of the histories at the places of @probes, in m/s. */
gboolean qd_flow_save_histories (QdFlowSeries *series,
                                 int level,
                                 const GArray *probes,
                                 const char *path,
                                 QdJob *job,
                                 GError **error);

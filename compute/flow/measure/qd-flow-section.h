/* The transport across an arc of a great circle, positive to its right. */

#pragma once

#include "qd-flow-section-path.h"
#include "qd-flow-slice.h"
#include "qd-text.h"

/* Land counts as nothing. Each is NaN if it is not known. */
typedef struct
{
  double m2_per_s;      /* at one level */
  double sverdrups;     /* over all depths */
  double land_m, gap_m; /* of the line: at that level, and at any */
} QdFlowTransport;

/* One stretch at one level: the mean over the steps, or their sum while they are read. */
typedef struct
{
  double known, wet;         /* the weights of the steps without a gap there, and with a current */
  double speed, thickness_m; /* across the line; NaN if it is never wet */
  double m2_per_s, m3_per_s;
} QdFlowCrossing;

/* Immutable. */
typedef struct
{
  QdLabel name;
  QdLonLat ends[2];
  double length_m, outside_m; /* the part that is off the grid */
  QdFlowTransport transport;

  GArray *stretches; /* of QdFlowStretch */
  int n_layers;      /* all levels from the surface down or, without their thickness, just one */
  QdFlowCrossing *crossings; /* of each stretch, layer by layer */
  double top_m, deepest_m;
  const char *note; /* see QdFlowLayer */
} QdFlowSection;

/* Parses "LON,LAT,LON,LAT", or on flat @ground "X,Y,X,Y". */
gboolean
qd_flow_section_parse (const char *text, const QdGround *ground, QdLonLat ends[2], GError **error);

/* A letter, from A for the first. */
QdLabel qd_flow_section_name (guint number);

/* A QdFlowSection for each of @texts, which may be NULL. That of a mean has the mean of the steps'
 * transports. It warns of gaps, and of parts that are off the grid. */
GPtrArray *
qd_flow_sections_measure (const QdFlowSlice *slice, GStrv texts, QdJob *job, GError **error);

/* The transport at each of @steps. A damaged one is NaN, with a warning. */
QdFlowTransport *qd_flow_section_read_series (const QdFlowSection *section,
                                              const QdFlowSlice *slice,
                                              QdRange steps,
                                              QdJob *job,
                                              GError **error);

/* The sentences that say what was assumed for @series and for its @sections, which may be NULL. */
GStrv qd_flow_list_conventions (const QdFlowSeries *series, const GPtrArray *sections);

/* "5.83 Sv to the right", and the same after the length. */
char *qd_flow_transport_describe (const QdFlowTransport *transport);
char *qd_flow_section_describe (const QdFlowSection *section);

/* Ocean currents as a texture that follows the flow. The source is a QdFlowSeries. */

#pragma once

#include "qd-flow-lic.h"
#include "qd-flow-probe.h"
#include "qd-workload.h"

typedef enum
{
  QD_FLOW_ON_MAP,
  QD_FLOW_ON_GLOBE,
} QdFlowProjection;

typedef struct
{
  QdFlowReading reading;
  int time, level;

  int projection; /* QdFlowProjection, or unset */
  QdExtent extent;
  char *centre;
  double zoom;
  QdSize size;

  int steps, passes, method;
  char *colouring, *range;
  double max_speed;
  int units;
  gboolean texture_only;

  GStrv probes;
  double streamline_km;
  gboolean lists_history;

  char *times;
  int substeps;
  double frame_rate;
  int policy; /* QdPolicy */
  char *frames;
  gboolean only_prepares;

  /* Of a picture that moves. */
  gboolean is_live; /* it keeps its texels, to be shaded for every frame */
  gboolean is_still;
  double blend; /* how far the currents are towards the next step's */
  int draft;    /* pixels on show along each that is computed */
} QdFlowParams;

/* One map of a series. An atomic reference-counted box. */
typedef struct
{
  QdFlowSeries *series;
  QdFlowField *field;
  int time, level;
  char *colouring;   /* NULL for speed */
  QdFlowScale scale; /* the series' own */
  double blend;      /* how far the field really is towards the next step's */
} QdFlowSlice;

typedef struct
{
  QdFlowSlice *slice;
  QdFlowView view;
  guint32 *picture; /* as qd_flow_convolve () gives it */
  guint8 *gaps;     /* as qd_flow_find_gaps () gives them; NULL if there are none to draw */
  GArray *probes;   /* of QdFlowProbe */
} QdFlowResult;

extern const QdParamTable qd_flow_params;
extern const QdProgram qd_flow_program;
extern const QdWorkload qd_flow_workload;

int qd_flow_choose_level (const QdFlowSeries *series, const QdFlowParams *params);
QdFlowProjection qd_flow_choose_projection (const QdFlowSeries *series, const QdFlowParams *params);

/* The QdFlowProbe at the places of @params. */
GArray *qd_flow_take_probes (const QdFlowField *field, const QdFlowParams *params, GError **error);

/* Reads one of many frames: @blend of the way from step @time to the next, whatever @params say of
 * time. Its picture is left to the caller, and so is @job's progress. A damaged step fails with
 * QD_ERROR_INPUT. */
QdFlowResult *qd_flow_read_frame (QdFlowSeries *series,
                                  const QdFlowParams *params,
                                  int time,
                                  double blend,
                                  QdJob *job,
                                  GError **error);

void qd_flow_result_unref (QdFlowResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowResult, qd_flow_result_unref)

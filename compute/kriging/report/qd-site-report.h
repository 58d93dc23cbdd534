/* The report of a site: its findings and maps, and what they rest on, as one HTML page. */

#pragma once

#include "qd-cross-validation.h"
#include "qd-figure-params.h"
#include "qd-realisations.h"
#include "qd-variogram-fit.h"

/* What a result has, and the settings with which the report works out what it lacks. */
typedef struct
{
  QdKrigingSurface *surface;
  const QdVariogramFit *fit;
  QdCrossValidation *validation; /* may be NULL */
  QdSimulator *simulator;        /* NULL unless the surface is simulated */

  QdBinParams bins;
  const QdKrigingGridParams *grid;
  const QdSimulationParams *simulation;
  const QdKrigingFigureParams *params;
  const char *command;
} QdSiteReport;

/* It also lists the warnings of @job. */
gboolean
qd_site_report_write (const QdSiteReport *given, const char *path, QdJob *job, GError **error);

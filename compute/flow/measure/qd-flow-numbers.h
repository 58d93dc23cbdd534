/* Writes the numbers behind a picture. */

#pragma once

#include "qd-flow-section.h"

typedef struct
{
  const QdFlowSlice *slice;
  const char *title;
  const GArray *probes;      /* of QdLonLat */
  const GPtrArray *sections; /* of the slice */
  QdRange steps;
  gboolean has_every_step; /* the maps are of those steps, and not of the slice alone */
  double ftle_days;        /* 0 unless that is the colouring */
} QdFlowNumbers;

/* CF NetCDF: maps on the grid's own nodes, and the sections' transports. A mesh is UGRID. */
gboolean
qd_flow_save_netcdf (const QdFlowNumbers *numbers, const char *path, QdJob *job, GError **error);

/* CSV, with a row for each probe and each section at each of the steps. */
gboolean
qd_flow_save_table (const QdFlowNumbers *numbers, const char *path, QdJob *job, GError **error);

/* Writes the numbers behind a picture. */

#pragma once

#include "qd-flow-section.h"

typedef struct
{
  const QdFlowSlice *slice;
  const char *title;
  const GArray *probes;      /* of QdLonLat */
  const GPtrArray *sections; /* of the slice */
  QdRange steps;             /* that their series are of */
  gboolean has_every_step;   /* maps of those, of which the slice is the first */
  gboolean has_section_series;
  double ftle_days; /* 0 unless that is the colouring */
} QdFlowNumbers;

/* CF NetCDF, on the grid's own nodes. A mesh is UGRID. */
gboolean
qd_flow_save_netcdf (const QdFlowNumbers *numbers, const char *path, QdJob *job, GError **error);

/* CSV, with a row for each probe and each section at each of the steps. */
gboolean
qd_flow_save_table (const QdFlowNumbers *numbers, const char *path, QdJob *job, GError **error);

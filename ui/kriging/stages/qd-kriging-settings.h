/* The settings of the Kriging pane: the library's options, and the rows that only the window has.
 */

#pragma once

#include "qd-diagram-view.h"
#include "qd-kriging.h"

typedef enum
{
  QD_KRIGING_PLANAR,
  QD_KRIGING_LONLAT,
} QdKrigingCoordinates;

typedef enum
{
  QD_KRIGING_VIEW_MAP,
  QD_KRIGING_VIEW_RELIEF,
} QdKrigingView;

typedef enum
{
  QD_KRIGING_CUT_LEVEL,
  QD_KRIGING_CUT_WEST_EAST,
  QD_KRIGING_CUT_SOUTH_NORTH,
  QD_KRIGING_CUT_DRAWN, /* the only one that the option "section" is set for */
} QdKrigingCut;

typedef enum
{
  QD_SIMULATED_KRIGING,
  QD_SIMULATED_MEAN,
  QD_SIMULATED_DEVIATION,
  QD_SIMULATED_EXCEEDANCE,
  QD_SIMULATED_QUANTILE,
} QdSimulatedLayer;

typedef struct
{
  QdKrigingParams params;
  int coordinates; /* a QdKrigingCoordinates, which overrides the flags lonlat and planar */
  int view;        /* a QdKrigingView */
  QdOrbit orbit;   /* of the 3-D view. With the view, it overrides the options in-3d and camera. */
  int cut;         /* a QdKrigingCut */
  double northing, easting; /* of the straight sections; NaN for the middle */
  QdSize frame;             /* of the map, at @scale pixels to the unit */
  double scale;
  QdExtent window; /* what the map's frame shows; unset while it is fitted */

  /* The extent that was typed. The option of that name follows the window instead. */
  QdExtent grid_extent;
  double grid_z_min, grid_z_max;

  /* These stand for options, and follow them. */
  int transform; /* a QdTransformKind */
  char *drift_columns[QD_MAX_DRIFT_VARIABLES], *drift_rasters[QD_MAX_DRIFT_VARIABLES];
  int summary; /* a QdSimulatedLayer */

  gboolean simulates, is_playing;
  gboolean implies_scores; /* the normal scores came with the simulation */
  gboolean lists_samples;
  gboolean replaces_samples; /* the files were opened while other samples were on show */
  gboolean has_shader;       /* the map can colour the cells itself */
} QdKrigingSettings;

/* Whether the grid stays as it is, and is not kriged again for whatever comes into view. */
static inline gboolean
qd_kriging_has_fixed_grid (const QdKrigingSettings *settings)
{
  return qd_extent_is_set (&settings->grid_extent) || settings->params.samples.z != NULL
         || settings->simulates;
}

/* That of the command which gives the same result. */
static inline const QdWorkload *
qd_kriging_get_workload (const QdKrigingSettings *settings)
{
  return settings->simulates ? &qd_simulation_workload : &qd_kriging_workload;
}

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

typedef struct
{
  QdKrigingParams params;
  int coordinates; /* a QdKrigingCoordinates, which overrides the flags lonlat and planar */
  char *selection; /* the condition on the rows, if there is just one */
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

  gboolean has_shader; /* the map can colour the cells itself */
} QdKrigingSettings;

/* Whether the grid stays as it is, and is not kriged again for whatever comes into view. */
static inline gboolean
qd_kriging_has_fixed_grid (const QdKrigingSettings *settings)
{
  return qd_extent_is_set (&settings->grid_extent) || settings->params.samples.z != NULL;
}

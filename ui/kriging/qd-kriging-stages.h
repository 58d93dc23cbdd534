/* What the Kriging pane does on a worker thread. It runs the library's stages itself, so that a new
 * model reuses the index and the empirical variogram, and a new view the model too. */

#pragma once

#include "qd-kriging.h"
#include "qd-model.h"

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

typedef struct
{
  QdKrigingParams params;
  int coordinates;         /* a QdKrigingCoordinates, which overrides the flags lonlat and planar */
  char *selection;         /* the condition on the rows, if there is just one */
  int view;                /* a QdKrigingView */
  double turn, tilt, zoom; /* of the 3-D view; the angles are in radians */
  QdSize frame;            /* of the map, at @scale pixels to the unit */
  double scale;
  gboolean has_shader; /* the map can colour the cells itself */
} QdKrigingSettings;

/* A scene's source. If the guessed columns gave no samples, it has the failure in their place, and
 * the scene's result is empty: the user then chooses other columns. */
typedef struct
{
  GStrv column_names, layers, selections;
  guint layer;
  GError *failure;
  QdSite *site;
  QdSamples *samples; /* those of the site */
  QdSampleIndex *index;
  QdExtent overview; /* the bulk of the samples with a margin, where the map starts */

  GMutex lock; /* guards the latest variogram */
  gboolean has_variogram;
  QdVariogram variogram;
} QdKrigingSource;

/* A scene's presentation. Both are NULL without samples. */
typedef struct
{
  QdKrigingFigure *figure;
  cairo_surface_t *picture;
} QdKrigingPicture;

/* A scene's analysis. */
typedef struct
{
  QdCrossValidation *validation; /* NULL unless asked for */
  GStrv suggestions;             /* the warnings that do not depend on the grid */
} QdKrigingAnalysis;

/* Replaces the functions of @klass's workload, and sets its presenter. */
void qd_kriging_stages_install (QdModelClass *klass);

/* What the Kriging pane works out once the map is on the screen. */

#pragma once

#include "qd-kriging-input.h"

/* A scene's analysis. */
typedef struct
{
  QdCrossValidation *validation; /* NULL unless asked for */
  QdKrigingResult *site; /* with the mean and the validation; NULL without a boundary or points */
  QdVariogramMap *variogram_map; /* NULL unless asked for */
} QdKrigingAnalysis;

/* The result of @scene for the whole site, whatever is in view. */
QdKrigingResult *qd_kriging_cover_site (const QdScene *scene, QdJob *job, GError **error);

gpointer qd_kriging_analyse (const QdScene *scene, const QdScene *last, QdJob *job, GError **error);
void qd_kriging_analysis_free (gpointer data);

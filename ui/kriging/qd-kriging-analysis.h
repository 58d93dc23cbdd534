/* What the Kriging pane works out once the map is on the screen. */

#pragma once

#include "qd-kriging-input.h"

/* A scene's analysis. */
typedef struct
{
  QdCrossValidation *validation; /* NULL unless asked for */
} QdKrigingAnalysis;

gpointer qd_kriging_analyse (const QdScene *scene, const QdScene *last, QdJob *job, GError **error);
void qd_kriging_analysis_free (gpointer analysis);

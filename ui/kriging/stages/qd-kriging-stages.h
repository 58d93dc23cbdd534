/* What the Kriging pane does on a worker thread, from a fitted model to its picture. */

#pragma once

#include "qd-kriging-analysis.h"
#include "qd-model.h"

/* A scene's presentation. It is empty without samples. */
typedef struct
{
  QdKrigingFigure *figure;
  cairo_surface_t *picture;
  cairo_surface_t *land; /* under the cells, or NULL */
  QdExtent extent;       /* of the picture */
  QdDiagram *diagram;    /* only for the 3-D view */
} QdKrigingPicture;

/* NULL without samples, or without a @scene. */
static inline const QdKrigingFigure *
qd_kriging_get_figure (const QdScene *scene)
{
  return scene != NULL ? ((const QdKrigingPicture *) scene->presentation)->figure : NULL;
}

/* Replaces the functions of @klass's workload, and sets its presenter. */
void qd_kriging_stages_install (QdModelClass *klass);

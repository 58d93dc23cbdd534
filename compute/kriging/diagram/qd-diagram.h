/* A figure in three dimensions. A surface becomes a relief. A volume shows its drill holes, its
 * slices and the blocks above a cut-off. */

#pragma once

#include "qd-kriging-figure.h"
#include "qd-mesh.h"

/* In the order of drawing. The camera is always above, so that is from the back to the front. */
typedef enum
{
  QD_DIAGRAM_SOLID, /* the relief, or the blocks */
  QD_DIAGRAM_HOLES,
  QD_DIAGRAM_LOWER_SECTION,
  QD_DIAGRAM_LEVEL,
  QD_DIAGRAM_UPPER_SECTION,
  QD_DIAGRAM_N_MESHES,
} QdDiagramPart;

typedef struct
{
  const QdKrigingFigure *figure;
  double box[3];    /* its sides. The floor has a diagonal of 1, and its middle is the origin. */
  QdExtent extent;  /* of the floor */
  double low, high; /* the heights or the values at the floor and the top */
  QdColorbar bar;   /* the figure's, with the extremes of all that is drawn */
  double cutoff;    /* NaN without blocks */
  double exaggeration;
  char *key;        /* says both of those; NULL if there is nothing to say */
  QdNumbers camera; /* of a page, as the options give it */
  QdMesh meshes[QD_DIAGRAM_N_MESHES];
} QdDiagram;

/* @figure was made with @params. It must have its image, and outlive the diagram. */
QdDiagram *
qd_diagram_new (const QdKrigingFigure *figure, const QdKrigingFigureParams *params, GError **error);
void qd_diagram_free (QdDiagram *diagram);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdDiagram, qd_diagram_free)

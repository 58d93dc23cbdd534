/* The plots of empirical variograms with their model, and of a variogram map. */

#pragma once

#include "qd-plot.h"
#include "qd-variogram-fit.h"
#include "qd-variogram-map.h"

#define QD_VARIOGRAM_MAX_SERIES 3

/* Where the variogram along one axis is drawn. Those of the two horizontal axes share a view. */
typedef struct
{
  const QdVariogram *variogram;
  QdView view;
  guint color; /* of its curve, among the theme's series */
} QdVariogramSeries;

/* Gives how many there are. The main one is the first. */
guint qd_variogram_lay_out (const QdRect *area,
                            const QdVariogramFit *fit,
                            QdVariogramSeries series[QD_VARIOGRAM_MAX_SERIES]);

/* Draws the bins of @fit, and the curves of @model on their scale. Three dimensions take two plots:
 * side by side in a wide @area, and otherwise one above the other. */
void qd_variogram_draw (cairo_t *cr,
                        const QdRect *area,
                        const QdTheme *theme,
                        const QdVariogramFit *fit,
                        const QdVariogramModel *model);

/* With an ellipse at the practical range of each structure of @model, which may be NULL. */
void qd_variogram_map_draw (cairo_t *cr,
                            const QdRect *area,
                            const QdTheme *theme,
                            const QdSamples *samples,
                            const QdVariogramMap *map,
                            const QdVariogramModel *model);

/* For a read-out: of a bin, and of the cell at a pixel of the map. The second may be NULL. */
char *qd_variogram_describe_pairs (double pairs, double gamma);
char *qd_variogram_map_describe (const QdRect *area, const QdVariogramMap *map, double x, double y);

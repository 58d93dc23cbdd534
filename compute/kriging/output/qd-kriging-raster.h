/* A surface as the bands of a file. */

#pragma once

#include "qd-kriging-figure.h"

/* Plain degrees need no GDAL to be named. */
#define QD_WGS84_WKT                                                                               \
  "GEOGCS[\"GCS_WGS_1984\",DATUM[\"D_WGS_1984\",SPHEROID[\"WGS_1984\",6378137.0,298.257223563]],"  \
  "PRIMEM[\"Greenwich\",0.0],UNIT[\"Degree\",0.0174532925199433]]"

#define QD_KRIGING_MAX_BANDS (3 + QD_KRIGING_MAX_QUANTILES)

typedef struct
{
  QdQuantity quantity;
  char *name; /* of a column or a variable, such as "q95" */
  char *description;
  char *unit; /* NULL if it has none, or none that is known */
} QdKrigingBand;

/* The texts are the same in every language. */
typedef struct
{
  const QdKrigingSurface *surface;
  QdKrigingUnits units;
  guint n_bands;
  QdKrigingBand bands[QD_KRIGING_MAX_BANDS];
  const char *title; /* or NULL */
  char *model;       /* the options that give it again */
  char *notes;
} QdKrigingRaster;

QdKrigingRaster qd_kriging_raster_describe (const QdKrigingSurface *surface,
                                            const QdKrigingFigureParams *params,
                                            gboolean is_for_display);
void qd_kriging_raster_clear (QdKrigingRaster *raster);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdKrigingRaster, qd_kriging_raster_clear)

/* Takes some cells of a @band, from number @first on. */
typedef gboolean
QdStripFunc (gpointer data, guint band, gsize first, const GString *bytes, GError **error);

/* Hands on every band in order, as big-endian doubles. The rows of each level go from south to
 * north. */
gboolean qd_kriging_raster_encode (const QdKrigingRaster *raster,
                                   QdStripFunc *write,
                                   gpointer data,
                                   QdJob *job,
                                   GError **error);

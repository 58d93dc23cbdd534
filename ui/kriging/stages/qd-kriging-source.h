/* What the Kriging pane reads from its files, and keeps for all its runs. */

#pragma once

#include "qd-kriging-settings.h"
#include "qd-series.h"

/* The failures of opening files of which one belongs to other samples. The code says which. */
#define QD_BOUNDARY_FOUND (g_quark_from_static_string ("qd-boundary-found"))
#define QD_RASTER_FOUND (g_quark_from_static_string ("qd-raster-found"))

/* A scene's source. If the guessed columns gave no samples, it has the failure in their place, and
 * the scene's result is empty: the user then chooses other columns. */
typedef struct
{
  GStrv column_names, layers;
  guint layer;
  QdSelectionSeries series[QD_MAX_SERIES];
  QdScaleSpan span; /* of all the steps of the ordered ones */
  GError *failure;
  QdSite *site;
  QdSamples *samples; /* those of the site */
  QdSampleIndex *index;
  QdExtent
      overview; /* the boundary or the bulk of the samples, with a margin, where the map starts */

  GMutex lock; /* guards the latest variogram */
  gboolean has_variogram;
  QdVariogramAxes variogram;
} QdKrigingSource;

gpointer qd_kriging_source_load (const char *const *paths,
                                 gconstpointer settings,
                                 QdJob *job,
                                 GError **error);
void qd_kriging_source_unref (gpointer source);

/* The options that read the samples as @settings ask. They own nothing. */
QdSampleParams qd_kriging_get_sample_params (const QdKrigingSettings *settings);

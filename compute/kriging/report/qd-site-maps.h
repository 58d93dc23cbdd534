/* The maps of a site's report. */

#pragma once

#include "qd-figure-params.h"
#include "qd-html.h"

/* Those that suit @surface, and then one of each of the surfaces in @others, which ends with NULL.
 * The colours and the contours of @params go to the maps of the layer that they show. */
gboolean qd_site_maps_add (QdHtml *html,
                           QdKrigingSurface *surface,
                           QdKrigingSurface *const *others,
                           const QdKrigingFigureParams *params,
                           QdJob *job,
                           GError **error);

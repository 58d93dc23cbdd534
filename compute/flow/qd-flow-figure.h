/* The map of currents, the same in the window and in an exported file. */

#pragma once

#include "qd-figure.h"
#include "qd-flow.h"
#include "qd-view.h"

QdMap qd_flow_get_map (const QdFlowSeries *series);

/* Draws @result's shaded @image where it belongs in @view, and the graticule over it. */
void qd_flow_draw_map (cairo_t *cr,
                       const QdView *view,
                       const QdFlowResult *result,
                       cairo_surface_t *image,
                       const QdTheme *theme);

/* The axes, the date and the colour bar. */
void qd_flow_draw_legend (cairo_t *cr,
                          const QdView *view,
                          const QdFlowResult *result,
                          const QdTheme *theme);

gboolean qd_flow_save_figure (const QdFlowResult *result, const char *path, GError **error);

/* The grey texture alone, pixel for pixel, black where there is no water. */
gboolean qd_flow_save_texture (const QdFlowResult *result, const char *path, GError **error);

/* What clicks, drags and keys on the map do to a flow model, by the tool in use. */

#pragma once

#include <gtk/gtk.h>

#include "qd-viewport.h"

/* @view is any widget that shows the model. */
void qd_flow_tools_click (gpointer view, const QdViewport *viewport, double x, double y);

/* For the keyboard: a click in the middle, or a section through it. */
void qd_flow_tools_use_middle (gpointer view, const QdViewport *viewport);

/* Starts the particles again from the step on show. */
void qd_flow_tools_release_again (gpointer view);

/* Takes away what the tool has put on the map. */
void qd_flow_tools_clear (gpointer view);

/* A drag of one end of the section. */
typedef struct
{
  QdLonLat ends[2];
  int moving;
} QdFlowGrip;

/* The cursor if a drag from here would draw the section or move an end; otherwise NULL. */
const char *qd_flow_tools_grip (gpointer view,
                                const QdViewport *viewport,
                                double x,
                                double y,
                                QdFlowGrip *grip);
void qd_flow_tools_drag (gpointer view,
                         const QdViewport *viewport,
                         double x,
                         double y,
                         QdFlowGrip *grip);

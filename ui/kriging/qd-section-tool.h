/* Lets a drag across the map of a level draw a section, while the model waits for one. */

#pragma once

#include "qd-canvas.h"

/* Returns the gesture, which belongs to @map. */
GtkGesture *qd_section_tool_attach (QdCanvas *map);

/* The line so far, or a word on what to do. */
void qd_section_tool_append (GtkGesture *tool, GtkSnapshot *snapshot);

/* For the map's delegate, whose data is a view of the model. With it the drag does not pan. */
const char *qd_section_tool_find_handle (double x, double y, gpointer view);

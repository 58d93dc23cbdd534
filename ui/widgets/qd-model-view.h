/* The base of every widget that shows a model. Its property "model" is set in the pane's template;
 * the widgets inside the pane take the same one when they join the window. */

#pragma once

#include <adwaita.h>

#include "qd-hints.h"

/* The folder of the templates among the resources. */
#define QD_TEMPLATES "/app/quadrant/Quadrant/"

#define QD_TYPE_MODEL_VIEW (qd_model_view_get_type ())
G_DECLARE_DERIVABLE_TYPE (QdModelView, qd_model_view, QD, MODEL_VIEW, AdwBin)

struct _QdModelViewClass
{
  AdwBinClass parent_class;
};

/* The model of @widget, or of the nearest view that it lies in. */
gpointer qd_widget_get_model (gpointer widget);

/* The widgets of @type from @root down, in order. What is folded away is not among them. */
GSList *qd_widget_list_all (gpointer root, GType type);

/* Call it in the widget's init. @callback takes the widget. It runs when the widget joins the
 * window, and whenever the model's @property changes; for "scene" and "shown", only once there is
 * one. */
void qd_model_view_watch (gpointer self, const char *property, GCallback callback);

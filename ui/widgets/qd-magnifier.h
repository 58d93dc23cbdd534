/* Shows a picture enlarged, lettering and lines alike, while its window has the style class
 * “presenting”. The picture is laid out for a smaller size, and need not know. */

#pragma once

#include <adwaita.h>

#define QD_TYPE_MAGNIFIER (qd_magnifier_get_type ())
G_DECLARE_FINAL_TYPE (QdMagnifier, qd_magnifier, QD, MAGNIFIER, AdwBin)

/* The screen's pixels to one of @widget's, inside a magnifier or not. */
double qd_get_pixel_density (GtkWidget *widget);

/* While it is open, runs its pane's scene on every backend in turn. It shows a bar for each, on one
 * scale, and whether its result agrees with the scene's. */

#pragma once

#include <adwaita.h>

#define QD_TYPE_COMPARE_POPOVER (qd_compare_popover_get_type ())
G_DECLARE_FINAL_TYPE (QdComparePopover, qd_compare_popover, QD, COMPARE_POPOVER, GtkPopover)

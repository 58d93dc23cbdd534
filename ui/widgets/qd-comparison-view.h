/* A bar for each backend of a comparison, on one scale, and whether its result agrees. */

#pragma once

#include <adwaita.h>

#include "qd-comparison.h"

GtkWidget *qd_comparison_view_new (QdComparison *comparison);

/* GSLIB and Geo-EAS files start with a title, the number of columns, and a line for each name. */

#pragma once

#include "qd-base.h"

/* Returns the names and blanks those lines of @text, or returns NULL for any other text. */
GStrv qd_gslib_take_header (char *text, guint max_columns);

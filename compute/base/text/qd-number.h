/* Numbers as tables write them: 1,250.5, 1 250,5, −3, 1D-4, full-width digits, and a negative as
 * accounts write it, (12.5) or 12.5-. */

#pragma once

#include "qd-base.h"

/* Parses a whole string whose @decimal mark is '.' or ','. The other one may group digits. */
gboolean qd_number_parse (const char *text, char decimal, double *value);

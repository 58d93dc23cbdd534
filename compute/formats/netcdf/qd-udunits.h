/* Units of measure, through UDUNITS-2, which is loaded on first use. Hold qd_netcdf_lock () round
 * every call. */

#pragma once

#include "qd-base.h"

gboolean qd_udunits_load (GError **error);

/* How many of @base, such as "m/s", make one of @units. NaN if @units are NULL, unknown or of
 * another kind. */
double qd_udunits_measure (const char *units, const char *base);

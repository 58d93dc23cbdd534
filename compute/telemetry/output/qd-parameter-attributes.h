/* What the dictionary says of a parameter, as NetCDF attributes of the file's last variable. */

#pragma once

#include "qd-dictionary.h"
#include "qd-netcdf-writer.h"

/* The integers from @min to @max. */
typedef struct
{
  QdInteger min, max;
} QdIntegerSpan;

/* The unit, the limits and any epoch of engineering values. */
void qd_parameter_add_value_attributes (const QdParameterType *type, QdNetcdfWriter *file);

/* The states and the limits of raw values, which lie in @span and have the type @stored. */
void qd_parameter_add_raw_attributes (const QdParameterType *type,
                                      QdIntegerSpan span,
                                      QdNetcdfType stored,
                                      QdNetcdfWriter *file);

/* @span, widened so that the same type can list the states. */
QdIntegerSpan qd_parameter_cover_states (const QdParameterType *type, QdIntegerSpan span);

/* About the memory that the attributes take until the header is written. */
gsize qd_parameter_measure_attributes (const QdParameter *parameter);

/* @text with an underscore for all that is no letter or digit, nor among @others. */
char *qd_netcdf_make_word (const char *text, const char *others);

/* The last values of parameters, for the conditions, formulas and alarms of later packets. */

#pragma once

#include "qd-packet.h"

/* QdLastValue by QdParameter. */
typedef GHashTable QdLastValues;

typedef struct
{
  QdValue value;
  double time;
} QdLastValue;

/* Makes @values, or for NULL a new table, the same as @source. A NULL @source is empty. */
QdLastValues *qd_last_values_copy (QdLastValues *values, QdLastValues *source);

/* The last value, or else the initial one; NULL if there is neither. @values may be NULL. */
const QdValue *qd_last_values_get (QdLastValues *values, const QdParameter *parameter);

/* Writes the inputs of @layout after the packet at @bytes, and then stores the packet's own values.
 * @scratch is an array of guint64. */
void qd_last_values_update (QdLastValues *values,
                            const QdLayout *layout,
                            guint8 *bytes,
                            GArray *scratch);

/* Keeps the last values of parameters, for the conditions, formulas and alarms of later packets. */

#pragma once

#include "qd-packet.h"

QdLastValues *qd_last_values_new (void);

/* Makes @values the same as @source. */
void qd_last_values_copy (QdLastValues *values, QdLastValues *source);

/* Writes the inputs of @layout after the packet at @bytes, and takes in the packet's own values.
 * @scratch is an array of guint64. */
void qd_last_values_update (QdLastValues *values,
                            const QdLayout *layout,
                            guint8 *bytes,
                            const QdDictionary *dictionary,
                            GArray *scratch);

/* The alarms of one batch, as a summary for each parameter. The kernels check a field that has
 * plain limits and is its parameter's only one in the batch. The host checks the others, and goes
 * through single values wherever the log needs to know the packet of an event. */

#pragma once

#include "qd-batch-stats.h"

/* A parameter in the packets of one APID, of which some value may be in alarm. */
typedef struct
{
  guint32 use, field; /* one of its places */
  guint32 n_excused;
  gboolean is_regular; /* all its places excuse equally many values, as the summary assumes */
  gboolean is_wanted;  /* by the next qd_batch_alarms_visit () */
  QdAlarmSummary summary;
} QdSeriesAlarms;

/* Whether the kernels can check the alarm of @field. */
gboolean qd_field_has_plain_limits (const QdPacketField *field, const QdLayout *layout);

/* Fills in the alarms of the batch's statistics. These two fail if memory is short. */
gboolean qd_batch_alarms_find (QdBlockReader *reader);

typedef void (*QdAlarmFunc) (gpointer data,
                             QdSeriesAlarms *series,
                             guint packet,
                             const QdPacketField *field,
                             QdAlarmLevel level);

/* Calls @func for the values of the wanted series, in the order of the packets and their fields.
 * It may leave out values within limits that follow another such. */
gboolean qd_batch_alarms_visit (QdBlockReader *reader, QdAlarmFunc func, gpointer data);

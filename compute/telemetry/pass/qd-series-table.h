/* The series of a pass while it is made: finds those of each layout, and adds up the summaries of
 * batches. */

#pragma once

#include "qd-event-log.h"
#include "qd-pass.h"

/* A series, with what only the making of the pass needs. */
typedef struct
{
  QdSeries series;
  QdAlarmState alarm;
  guint64 end_of_alarms; /* the packet after the last batch that had alarms for it */
  gboolean is_in_streak; /* as listed by the pass */
} QdTrackedSeries;

typedef struct _QdSeriesTable QdSeriesTable;

/* New series are added to @all, which then owns them. */
QdSeriesTable *qd_series_table_new (GPtrArray *all);
void qd_series_table_free (QdSeriesTable *table);

gboolean qd_series_table_knows (const QdSeriesTable *table, const QdLayout *layout);

/* Makes the series of a use of a batch with statistics, and notes its summaries for adding. */
gboolean qd_series_table_add_use (QdSeriesTable *table,
                                  const QdPacketBatch *batch,
                                  guint use,
                                  GError **error);

/* One for each field, of a layout whose use has been added since the last flush. */
QdTrackedSeries **qd_series_table_get (const QdSeriesTable *table, const QdLayout *layout);

/* Adds the noted summaries to their series, in order. Each thread takes a share of the series. */
gboolean qd_series_table_flush (QdSeriesTable *table, QdJob *job, GError **error);

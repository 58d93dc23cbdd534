/* Builds the event log of a pass. It is bounded: beyond some thousands of link faults, jumps,
 * packet faults or violations, the rest of that class are only counted. */

#pragma once

#include "qd-batch-alarms.h"
#include "qd-event.h"

/* Zero it, then set the link and make the two arrays. */
typedef struct
{
  const QdLink *link;
  GArray *faults, *events; /* QdEvent: those of the link, and those of packets */
  guint64 n_unlogged;
  guint n_placed; /* faults that have been given a packet */
  guint n_jumps, n_packet_faults, n_violations;
  guint64 last_fault_offset, last_disorder_offset;
  QdMoment before; /* of the last packet before the current batch */
} QdEventLog;

/* The alarm state of one parameter. Zero it, then set where it counts. */
typedef struct
{
  guint64 streak;                  /* values out of limits in a row */
  guint events[QD_N_ALARM_LEVELS]; /* this streak's indices, plus 1; G_MAXUINT if not logged */
  guint64 *counts;                 /* for each level, the values in alarm so far */
} QdAlarmState;

/* Takes an array of QdFault. */
void qd_event_log_add_faults (QdEventLog *log, const GArray *faults);

/* Adds all the values of @summary at once, unless some of them start an event that the log has room
 * for. Then it returns FALSE, and they have to be added one by one. */
gboolean qd_event_log_add_alarm_summary (QdEventLog *log,
                                         const QdAlarmSummary *summary,
                                         guint n_excused,
                                         QdAlarmState *state);

/* These take a batch with statistics. */
QdMoment qd_event_log_get_moment (const QdEventLog *log, const QdPacketBatch *batch, guint index);
void qd_event_log_add_alarm (QdEventLog *log,
                             const QdPacketBatch *batch,
                             guint index,
                             const QdPacketField *field,
                             QdAlarmLevel level,
                             QdAlarmState *state);
void qd_event_log_end_batch (QdEventLog *log, const QdPacketBatch *batch);

/* Every event, in the order of the file. */
GArray *qd_event_log_finish (QdEventLog *log);

static inline void
qd_alarm_state_reset (QdAlarmState *state)
{
  state->streak = 0;
  memset (state->events, 0, sizeof state->events);
}

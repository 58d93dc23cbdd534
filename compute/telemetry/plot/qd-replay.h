/* A pass played back against the clock. Its own thread decodes the capture again, just ahead of the
 * position, and keeps only the latest packets and the lines in sight. A seek starts from the
 * nearest checkpoint. The functions are for one other thread. */

#pragma once

#include "qd-traces.h"

typedef struct _QdReplay QdReplay;

/* Positions are on the pass's time axis, and speeds in its units a second. */
typedef struct
{
  double position;
  gboolean is_seeking;   /* the position is not reached yet, and the values are not those there */
  guint64 serial;        /* changes whenever a packet is played */
  QdDecodeCounts counts; /* may be a short step ahead of the position */
  const GError *error;   /* why decoding stopped, or NULL; the replay's own */
} QdReplayStatus;

/* The latest value of a series, for showing. */
typedef struct
{
  char *value, *raw; /* NULL before the first */
  QdAlarmLevel alarm;
  double age;
} QdReading;

void qd_reading_clear (QdReading *reading);

/* Starts paused at @position, with the lines of @plots for @span behind it. Holds their pass. */
QdReplay *
qd_replay_new (const QdPlots *plots, const QdTarget *target, double position, double span);
void qd_replay_free (QdReplay *replay);

void qd_replay_set_speed (QdReplay *replay, double speed);
void qd_replay_set_view (QdReplay *replay, const QdPlots *plots, double span);
void qd_replay_seek (QdReplay *replay, double position);

/* Seeks to the time of the next packet, or of the one before. */
void qd_replay_step (QdReplay *replay, gboolean forwards);

/* The position stops at the end of the pass. */
QdReplayStatus qd_replay_get_status (QdReplay *replay);

/* The replay at one instant: all that is shown together comes from one of these. During a seek it
 * is as far as decoding has got. */
typedef struct
{
  QdReplayStatus status;
  QdTraces *traces;
  GPtrArray *latest; /* QdStoredPacket, in order of arrival */
  QdApidCounts apids[QD_N_APIDS], all_apids;

  const QdStoredPacket *decoded; /* the packet that was read last, and its values */
  GArray *values;
} QdSnapshot;

/* It must not outlast the replay. */
QdSnapshot *qd_replay_take_snapshot (QdReplay *replay);
void qd_snapshot_free (QdSnapshot *snapshot);

QdReading qd_snapshot_read (QdSnapshot *snapshot, const QdSeries *series, QdRadix radix);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdReplay, qd_replay_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdReading, qd_reading_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdSnapshot, qd_snapshot_free)

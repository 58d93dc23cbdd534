/* A pass played back against the clock. Its own thread decodes the capture again, just ahead of the
 * position, and keeps only the recent past. The functions are for one other thread. */

#pragma once

#include "qd-strip-chart.h"

typedef struct _QdReplay QdReplay;

/* Positions are on the pass's time axis, and speeds in its units a second. */
typedef struct
{
  double position;
  double speed;        /* 0 while paused */
  gboolean is_seeking; /* the position is not reached yet, and the values are not to be shown */
  guint64 serial;      /* changes whenever a packet is played */
  QdLinkCounts counts;
  const GError *error; /* why decoding stopped, or NULL; the replay's own */
} QdReplayStatus;

/* Starts paused at @position, and remembers packets for @span behind it. */
QdReplay *qd_replay_new (QdPass *pass, const QdTarget *target, double position, double span);
void qd_replay_free (QdReplay *replay);

void qd_replay_set_speed (QdReplay *replay, double speed);
void qd_replay_set_span (QdReplay *replay, double span);
void qd_replay_seek (QdReplay *replay, double position);

/* The position stops at the end of the pass. */
QdReplayStatus qd_replay_get_status (QdReplay *replay);

/* The last @span of each of @series. */
QdStripChart *qd_replay_make_chart (QdReplay *replay, const GPtrArray *series);

/* The latest value of @series, for showing; NULL before its first. */
char *qd_replay_read (QdReplay *replay, const QdSeries *series, QdAlarmLevel *alarm);

guint64 qd_replay_count_packets (QdReplay *replay, guint apid);

/* A span that shows a good part of the pass, but not more packets than can be drawn in a frame. */
double qd_replay_suggest_span (const QdPass *pass);
double qd_replay_get_max_span (const QdPass *pass);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdReplay, qd_replay_free)

/* The state of the telemetry pane's playback, without GTK: the replay, what is plotted, and the
 * transport.
 *
 * Properties: playing, looping, speed (an index into the speeds).
 * Signals:
 *   pass-changed           there is another pass; the old one's series last until this returns
 *   plots-changed          a series was added or removed
 *   chart-changed          there is a new snapshot, for the plots, the values and the clock
 *   values-changed         time to read the counts again: a few times a second
 *   acknowledged     violations were acknowledged
 *   failed (char *message) the replay has stopped for good */

#pragma once

#include "qd-json.h"
#include "qd-replay.h"

#define QD_N_SPEEDS 10

extern const double qd_player_speeds[QD_N_SPEEDS];

#define QD_TYPE_PLAYER (qd_player_get_type ())
G_DECLARE_FINAL_TYPE (QdPlayer, qd_player, QD, PLAYER, GObject)

QdPlayer *qd_player_new (void);

/* A new file starts to play, with full plots. Otherwise the plots and the place are kept where they
 * can be. */
void
qd_player_set_pass (QdPlayer *self, QdPass *pass, const QdTarget *target, gboolean is_new_file);

/* Nothing plays while the pane is hidden. */
void qd_player_set_shown (QdPlayer *self, gboolean is_shown);

/* Setting a property puts the replay before the measuring of the speedup. This undoes that. */
void qd_player_yield_to_measurements (QdPlayer *self);

/* NULL until there is a pass. */
const QdPass *qd_player_get_pass (QdPlayer *self);

/* What is on show, and its lines; NULL until the first chart-changed of a pass. */
QdSnapshot *qd_player_get_snapshot (QdPlayer *self);
const QdTraces *qd_player_get_chart (QdPlayer *self);

double qd_player_get_position (QdPlayer *self);
void qd_player_seek (QdPlayer *self, double position);

/* Pauses, and moves by one packet. */
void qd_player_step (QdPlayer *self, gboolean forwards);

/* @factor is above 1 for a shorter span; fitting goes back to the usual one. */
void qd_player_zoom (QdPlayer *self, double factor);
void qd_player_fit (QdPlayer *self);
double qd_player_get_span (QdPlayer *self);
void qd_player_set_span (QdPlayer *self, double span);

QdLabel qd_player_label_speed (QdPlayer *self, guint index);

gboolean qd_player_is_plotted (QdPlayer *self, const QdSeries *series);

/* One more than fits takes the place of the first. */
void qd_player_set_plotted (QdPlayer *self, const QdSeries *series, gboolean is_plotted);

/* In the strip of @over, or with NULL in a new one. */
void qd_player_add_plot (QdPlayer *self, const QdSeries *series, const QdSeries *over);

const QdPlots *qd_player_get_plots (QdPlayer *self);

/* Takes a list as qd_plots_parse () does; FALSE if the pass does not have them all. */
gboolean qd_player_set_plots (QdPlayer *self, const char *list);

/* Whether all the lines share one strip. */
gboolean qd_player_is_overlaid (QdPlayer *self);
void qd_player_set_overlaid (QdPlayer *self, gboolean is_overlaid);

/* Events are known by their index in the pass. Going to one pauses there, and plots a violation's
 * parameter. */
void qd_player_go_to_event (QdPlayer *self, guint index);

/* Only violations can be acknowledged; other events in the range are left. */
void qd_player_acknowledge (QdPlayer *self, guint first, guint count);
void qd_player_acknowledge_each (QdPlayer *self, const GArray *indices); /* of violations */
gboolean qd_player_is_acknowledged (QdPlayer *self, guint index);

/* Those not acknowledged. */
guint qd_player_count_violations (QdPlayer *self);

/* As members of an object. Both need a pass. */
void qd_player_save (QdPlayer *self, QdJson *json);
void qd_player_restore (QdPlayer *self, JsonNode *view);

/* The playback of a model's pass, without GTK: the transport, and what is plotted.
 *
 * Properties:
 *   playing, looping
 *   speed              an index into the speeds
 *   fraction, time     the position on show: from 0 to 1, and as a label. Setting the first seeks
 *   overlaid, can-overlay    whether all the lines share one strip, and whether there are several
 *   shown              nothing plays while the pane is hidden
 * Signals:
 *   pass-changed       the old pass's series last until this returns
 *   plots-changed      a series was added, moved or removed
 *   chart-changed      there is a new snapshot, for the plots and the values
 *   counts-changed     the same, but only a few times a second */

#pragma once

#include "qd-json.h"
#include "qd-model.h"
#include "qd-replay.h"

#define QD_N_SPEEDS 10

#define QD_TYPE_PLAYER (qd_player_get_type ())
G_DECLARE_FINAL_TYPE (QdPlayer, qd_player, QD, PLAYER, GObject)

/* From now on it plays the scenes of @model, which is borrowed, and keeps the model's "plot" the
 * same as its own plots. */
void qd_player_follow (QdPlayer *self, QdModel *model);

QdModel *qd_player_get_model (QdPlayer *self);

/* NULL until there is a pass. The functions below need one. */
const QdPass *qd_player_get_pass (QdPlayer *self);

/* What is on show; NULL until the first chart-changed of a pass. */
QdSnapshot *qd_player_get_snapshot (QdPlayer *self);

double qd_player_get_position (QdPlayer *self);
void qd_player_seek (QdPlayer *self, double position);

/* Pauses, and moves by one packet. */
void qd_player_step (QdPlayer *self, gboolean forwards);

/* Pauses at @event, and plots the parameter of a violation. */
void qd_player_go_to_event (QdPlayer *self, const QdEvent *event);

/* @factor is above 1 for a shorter span of time; 0 goes back to the usual one. */
void qd_player_zoom (QdPlayer *self, double factor);

QdLabel qd_player_label_speed (QdPlayer *self, guint index);

/* One more plot than fits takes the place of the first. */
gboolean qd_player_is_plotted (QdPlayer *self, const QdSeries *series);
void qd_player_set_plotted (QdPlayer *self, const QdSeries *series, gboolean is_plotted);

/* In the strip of @over, or with NULL in a new one. */
void qd_player_add_plot (QdPlayer *self, const QdSeries *series, const QdSeries *over);

/* As members of a workspace's view. */
void qd_player_save (QdPlayer *self, QdJson *json);
void qd_player_restore (QdPlayer *self, JsonNode *view);

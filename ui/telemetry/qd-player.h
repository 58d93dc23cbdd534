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
 *   counts-changed     the same, but only a few times a second
 * Actions, which take indices among the pass's events or series:
 *   play, loop, overlay    toggle those properties
 *   step (b), seek (d)     pauses and moves by a packet, forwards or not; to a time on the axis
 *   go-to-event (u)        pauses there, and plots the parameter of a violation
 *   plot (ub)              shows or hides a series. One more than fits takes the place of the first
 *   add-plot (uu)          puts a series in the strip of the second or, past the last, in a new one
 */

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

void qd_player_add_actions (QdPlayer *self, GActionMap *map);
QdModel *qd_player_get_model (QdPlayer *self);

/* NULL until there is a pass. The functions below need one. */
const QdPass *qd_player_get_pass (QdPlayer *self);

/* What is on show; NULL until the first chart-changed of a pass. */
QdSnapshot *qd_player_get_snapshot (QdPlayer *self);

double qd_player_get_position (QdPlayer *self);
void qd_player_seek (QdPlayer *self, double position);

/* @factor is above 1 for a shorter span of time; 0 goes back to the usual one. */
void qd_player_zoom (QdPlayer *self, double factor);

QdLabel qd_player_label_speed (QdPlayer *self, guint index);

gboolean qd_player_is_plotted (QdPlayer *self, const QdSeries *series);

/* As members of a workspace's view. */
void qd_player_save (QdPlayer *self, QdJson *json);
void qd_player_restore (QdPlayer *self, JsonNode *view);

/* Takes a step's packets one by one, in order, for all that depends on the packets before:
 * duplicates, segments, and the last values of parameters. It is used only where the rules ask. */

#pragma once

#include "qd-downlink.h"

typedef struct _QdSequencer QdSequencer;
typedef struct _QdSequencerState QdSequencerState;

/* Both are borrowed. */
QdSequencer *qd_sequencer_new (const QdCapture *capture, const QdDecodeRules *rules);
void qd_sequencer_free (QdSequencer *sequencer);

/* Returns a run for each packet that is left, which lasts until the next call. What it finds is
 * added to the events and the telecommands of @step. */
GArray *
qd_sequencer_run (QdSequencer *sequencer, QdDownlinkStep *step, gboolean is_last, GError **error);

const QdSequencerState *qd_sequencer_get_state (const QdSequencer *sequencer);

void qd_sequencer_add_counts (const QdSequencer *sequencer, QdLinkCounts *counts);

QdSequencerState *qd_sequencer_save (const QdSequencer *sequencer);
/* NULL goes back to the start. */
void qd_sequencer_restore (QdSequencer *sequencer, const QdSequencerState *state);
gsize qd_sequencer_state_get_size (const QdSequencerState *state);
void qd_sequencer_state_free (QdSequencerState *state);

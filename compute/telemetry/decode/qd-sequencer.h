/* The packet sequencer takes a step's packets one by one, in order, for all that depends on the
 * packets before: it drops duplicates, joins segments and keeps the last values of parameters. It
 * is serial but for the hashes and CRCs, and so is used only where the rules need it. */

#pragma once

#include "qd-decode-counts.h"
#include "qd-packet-batch.h"

typedef struct _QdSequencer QdSequencer;
typedef struct _QdSequencerState QdSequencerState;

/* The packets that a step leaves. They last until the next. */
typedef struct
{
  GArray *runs;        /* QdPacketRun */
  GArray *packets;     /* QdSequencedPacket, one for each run */
  gsize n_arrivals;    /* with those that were dropped */
  gboolean has_copies; /* some packets no longer lie in the runs that brought them */
} QdSequencedStep;

/* All are borrowed. It adds to @counts. */
QdSequencer *qd_sequencer_new (const QdDecodeRules *rules, QdDecodeCounts *counts, QdJob *job);
void qd_sequencer_free (QdSequencer *sequencer);

/* Also adds to the faults and the telecommands of @step. */
gboolean qd_sequencer_run (QdSequencer *sequencer,
                           QdDownlinkStep *step,
                           gboolean is_last,
                           QdSequencedStep *output,
                           GError **error);

/* As for the decoder. */
gsize qd_sequencer_measure_state (const QdSequencer *sequencer);
QdSequencerState *qd_sequencer_save (const QdSequencer *sequencer);
void qd_sequencer_restore (QdSequencer *sequencer, const QdSequencerState *state);
void qd_sequencer_state_free (QdSequencerState *state);

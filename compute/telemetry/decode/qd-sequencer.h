/* Takes a step's packets one by one, in order, for all that depends on the packets before:
 * duplicates, segments, and the last values of parameters. It is used only where the rules ask. */

#pragma once

#include "qd-downlink.h"

typedef struct _QdSifter QdSifter;
typedef struct _QdSifterState QdSifterState;

/* Both are borrowed. */
QdSifter *qd_sifter_new (const QdCapture *capture, const QdRules *rules);
void qd_sifter_free (QdSifter *sifter);

/* Returns a run for each packet that is left, which lasts until the next call. What it finds is
 * added to the events and the telecommands of @step. */
GArray *qd_sifter_run (QdSifter *sifter, QdDownlinkStep *step, gboolean is_last, GError **error);

const QdSifterState *qd_sifter_get_state (const QdSifter *sifter);

void qd_sifter_add_counts (const QdSifter *sifter, QdLinkCounts *counts);

QdSifterState *qd_sifter_save (const QdSifter *sifter);
/* NULL goes back to the start. */
void qd_sifter_restore (QdSifter *sifter, const QdSifterState *state);
gsize qd_sifter_state_get_size (const QdSifterState *state);
void qd_sifter_state_free (QdSifterState *state);

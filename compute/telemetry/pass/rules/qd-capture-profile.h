/* What a plain pass shows about a capture, and the rules that follow from it. */

#pragma once

#include "qd-decoder.h"

typedef struct _QdEvidence QdEvidence;

/* The capture is borrowed. */
QdEvidence *qd_evidence_new (const QdCapture *capture);
void qd_evidence_free (QdEvidence *evidence);

/* After each step of @decoder. */
gboolean
qd_evidence_add_step (QdEvidence *evidence, QdDecoder *decoder, QdJob *job, GError **error);

/* Sets all the rules but those of the channels' settings and of stray times, and adds to @notes the
 * conventions that they follow. Fails with a question where the capture leaves a choice. */
gboolean qd_evidence_judge (const QdEvidence *evidence,
                            const QdReassembler *reassembler,
                            QdRules *rules,
                            GPtrArray *notes,
                            GError **error);

/* Tries again the channels whose pointers contradicted their packets: with or without an OCF, and
 * as carrying no packets. Changes the settings in @rules to what the data bears out. */
gboolean qd_rules_try_channels (QdRules *rules,
                                const QdCapture *capture,
                                const QdReassembler *reassembler,
                                QdJob *job,
                                GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdEvidence, qd_evidence_free)

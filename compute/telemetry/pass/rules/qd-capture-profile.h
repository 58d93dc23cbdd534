/* What a plain pass shows about a capture, and the rules that follow from it. */

#pragma once

#include "qd-decoder.h"

typedef struct _QdCaptureProfile QdCaptureProfile;

/* The capture is borrowed. */
QdCaptureProfile *qd_capture_profile_new (const QdCapture *capture);
void qd_capture_profile_free (QdCaptureProfile *profile);

/* After each step of @decoder. */
gboolean qd_capture_profile_add_step (QdCaptureProfile *profile,
                                      QdDecoder *decoder,
                                      QdJob *job,
                                      GError **error);

/* Sets all the rules but those of the channels' settings and of stray times, and adds to @notes the
 * conventions that they follow. Fails with a question where the capture leaves a choice. */
gboolean qd_decode_rules_infer (const QdCaptureProfile *profile,
                                const QdReassembler *reassembler,
                                QdDecodeRules *rules,
                                GPtrArray *notes,
                                GError **error);

/* Tries again the channels whose pointers contradicted their packets: with or without an OCF, and
 * as carrying no packets. Changes the settings in @rules to what the data bears out. */
gboolean qd_rules_try_channels (QdDecodeRules *rules,
                                const QdCapture *capture,
                                const QdReassembler *reassembler,
                                QdJob *job,
                                GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdCaptureProfile, qd_capture_profile_free)

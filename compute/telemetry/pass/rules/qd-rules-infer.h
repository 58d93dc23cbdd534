/* Infers the rules for decoding a capture from its profile. */

#pragma once

#include "qd-capture-profile.h"

#define qd_notes_add(rules, ...) g_ptr_array_add ((rules)->notes, g_strdup_printf (__VA_ARGS__))

/* Sets all the rules but the channels' settings and the stray times. Fails with a question where
 * the capture leaves a choice. */
gboolean qd_decode_rules_infer (QdDecodeRules *rules,
                                const QdCaptureProfile *profile,

                                GError **error);

/* Whether the packets so far would call for the sequencer, and so for decoding again. */
gboolean qd_capture_profile_needs_sequencer (const QdCaptureProfile *profile);

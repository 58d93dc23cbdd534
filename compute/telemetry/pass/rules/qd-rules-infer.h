/* Infers the rules for decoding a capture from its profile. */

#pragma once

#include "qd-capture-profile.h"

/* Notes are whole sentences that tell the user which conventions were followed. */
#define qd_notes_add(notes, ...) g_ptr_array_add (notes, g_strdup_printf (__VA_ARGS__))

/* Sets all the rules but the channels' settings and the stray times. @reassembler is that of the
 * profile's pass. Fails with a question where the capture leaves a choice. */
gboolean qd_decode_rules_infer (QdDecodeRules *rules,
                                const QdCaptureProfile *profile,
                                const QdReassembler *reassembler,
                                GPtrArray *notes,
                                GError **error);

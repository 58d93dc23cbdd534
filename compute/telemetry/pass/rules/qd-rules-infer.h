/* Infers the rules for decoding a capture from its profile, and from what the user says. */

#pragma once

#include "qd-capture-profile.h"

typedef enum
{
  QD_SEGMENTS_JOIN,
  QD_SEGMENTS_APART
} QdSegments;

/* An int may be QD_PARAM_UNSET, which leaves it to the data. */
typedef struct
{
  gboolean keeps_duplicates;
  int has_packet_crc;
  int segments;       /* a QdSegments */
  int segment_header; /* bytes of a later segment's secondary header */
} QdPacketOptions;

/* Notes are whole sentences that tell the user which conventions were followed. */
#define qd_notes_add(notes, ...) g_ptr_array_add (notes, g_strdup_printf (__VA_ARGS__))

/* Sets all the rules but the channels' settings and the stray times. @reassembler is that of the
 * profile's pass. Fails with a question where the capture leaves a choice. */
gboolean qd_decode_rules_infer (QdDecodeRules *rules,
                                const QdCaptureProfile *profile,
                                const QdReassembler *reassembler,
                                const QdPacketOptions *options,
                                GPtrArray *notes,
                                GError **error);

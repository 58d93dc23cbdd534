/* Bytes as text. Nothing is guessed: the encoding is UTF-8 unless the user names another. */

#pragma once

#include "qd-params.h"

/* Common encodings, for a drop-down. Any other name that iconv knows is taken too. */
extern const QdParamChoice qd_encoding_choices[];

/* The row of a parameter table for the `char *` at @member_offset. */
#define QD_ENCODING_PARAM(member_offset, help)                                                     \
  {                                                                                                \
    "encoding", N_ ("Text encoding"), help, QD_PARAM_STRING, member_offset, NULL, "NAME",          \
        .choices = qd_encoding_choices, .flags = QD_PARAM_RELOADS | QD_PARAM_PER_FILE              \
  }

/* Converts from @encoding, or UTF-8 for NULL, to UTF-8 with LF line ends and no leading U+FEFF.
 * Bytes that do not fit raise a question, which the parameter "encoding" answers. */
char *
qd_text_decode (GBytes *bytes, const char *encoding, int threads, gsize *length, GError **error);

/* Says that iconv does not know @encoding, and returns FALSE. */
gboolean qd_encoding_fail_unknown (const char *encoding, GError **error);

/* Whether a file that starts with @head is text, for choosing its pane. */
gboolean qd_text_sniff (const guint8 *head, gsize size);

/* Refuses a compressed file. */
gboolean qd_text_check_not_compressed (GBytes *bytes, GError **error);

/* Text as people save it, and numbers as people read them. */

#pragma once

#include "qd-base.h"

/* Converts UTF-8, UTF-16, GBK or Windows-1252 to UTF-8 with no BOM and LF line ends.
 * Binary data is an error, as is more than @max_megabytes. */
char *qd_text_decode (GBytes *bytes, guint max_megabytes, GError **error);

gboolean qd_text_is_ascii (const guint8 *data, gsize size);

/* For text that may be cut or damaged here and there: "UTF-8", "UTF-16LE", "UTF-16BE", "GB18030"
 * or "WINDOWS-1252". */
const char *qd_text_guess_encoding (const guint8 *data, gsize size);

/* Whether the start of a file could be text in one of those encodings. */
gboolean qd_text_sniff (const guint8 *head, gsize size);

/* Refuses a compressed file, and UTF-32. */
gboolean qd_text_check_kind (GBytes *bytes, GError **error);

gsize qd_text_count (const char *text, char character);

/* Parses a whole string as a finite number with a decimal point, whatever the locale. */
gboolean qd_text_to_double (const char *text, double *value);

/* Appends the shortest digits that read back as exactly @value, whatever the locale. */
void qd_text_append_double (GString *string, double value);

/* Appends one CSV cell, quoted where needed and never taken for a spreadsheet formula. */
void qd_text_append_cell (GString *string, const char *text);

/* Whether @word is one of the space-separated @words, in any case. */
gboolean qd_text_is_one_of (const char *word, const char *words);

/* A short string that lives on the stack, for labels: `qd_label_number (x, 3).text`. */
typedef struct
{
  char text[48];
} QdLabel;

QdLabel qd_label_number (double value, int digits);
QdLabel qd_label_count (guint64 count);
QdLabel qd_label_magnitude (double value); /* "2.4 M" */
QdLabel qd_label_duration (double ms);
QdLabel qd_label_longitude (double degrees, int decimals);
QdLabel qd_label_latitude (double degrees, int decimals);

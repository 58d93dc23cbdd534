/* Numbers and words as people write and read them. */

#pragma once

#include "qd-base.h"

/* Parses a whole string as a finite number with a decimal point, whatever the locale. */
gboolean qd_text_to_double (const char *text, double *value);

/* Appends the shortest digits that read back as exactly @value, whatever the locale. */
void qd_text_append_double (GString *string, double value);

/* Appends one CSV cell, quoted where needed and never taken for a spreadsheet formula. */
void qd_text_append_cell (GString *string, const char *text);

/* @word as a shell must be given it. It need not be UTF-8. */
char *qd_text_quote_for_shell (const char *word);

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

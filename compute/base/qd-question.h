/* An error that the user can answer: a file can be read in several ways with different results.
 *
 * The message gives the cause and names no option. Each answer carries the settings that decide,
 * which the command line prints as options and the window shows as a choice. */

#pragma once

#include "qd-base.h"

#define QD_QUESTION (qd_question_quark ())

GQuark qd_question_quark (void);

typedef struct
{
  char *label;
  GStrv settings;    /* a parameter's name, its value as it would be typed, and so on */
  gboolean is_typed; /* the user types the one value; the settings hold a placeholder for it */
} QdAnswer;

/* Like qd_fail (). Follow it with the answers. */
#define qd_ask(error, ...) (g_set_error (error, QD_QUESTION, 0, __VA_ARGS__), FALSE)

/* Adds an answer, with a value after each name: "true" for a flag, and one more item for a list.
 * The window leaves out an answer that needs a parameter without a label. */
void qd_offer (GError **error, const char *label, const char *name, ...) G_GNUC_NULL_TERMINATED;

/* Adds an answer whose value cannot be listed, such as a coordinate system. */
void qd_offer_typed (GError **error, const char *label, const char *name, const char *placeholder);

/* Of QdAnswer; NULL if @error is no question. */
const GPtrArray *qd_question_get_answers (const GError *error);

/* Writes settings as the words of a command for a shell. */

#pragma once

#include "qd-params.h"

/* @word goes right after @prefix, in quotation marks if it needs them. */
void qd_command_line_add_word (GString *line, const char *prefix, const char *word);

/* An option for each row of @table that is not at its initial value. */
void qd_command_line_add_options (GString *line, const QdParamTable *table, gconstpointer values);

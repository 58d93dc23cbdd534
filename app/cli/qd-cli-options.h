/* Command-line options, made from parameter tables. */

#pragma once

#include "qd-params.h"

typedef struct
{
  const QdParamTable *table; /* may be NULL */
  gpointer values;
} QdOptionSet;

/* Checks and stores each option of @argv, removes it, and adds its name to the set @given. */
gboolean qd_options_parse (GOptionContext *context,
                           const QdOptionSet *sets,
                           guint n_sets,
                           GHashTable *given,
                           GStrv *argv,
                           GError **error);

/* If @error is a question, lists its answers on standard error as options of @table. */
void qd_options_print_answers (const GError *error, const QdParamTable *table);

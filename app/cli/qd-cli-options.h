/* Command-line options, made from parameter tables. */

#pragma once

#include "qd-params.h"

typedef struct
{
  const QdParamTable *table; /* may be NULL */
  gpointer values;
} QdOptionSet;

/* A group whose options are checked and stored as they are parsed. @sets must outlive the parsing.
 */
/* Parsing adds the name of each option that it meets to the set @given. */
GOptionGroup *qd_option_group_new (const QdOptionSet *sets, guint n_sets, GHashTable *given);

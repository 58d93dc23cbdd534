/* For the readers that build a dictionary. */

#pragma once

#include "qd-dictionary.h"

#define QD_MAX_FIELD_BITS (8 * 65542)

/* Zeroed memory and strings that last as long as the dictionary. */
#define qd_dictionary_make(dictionary, Type, count)                                                \
  ((Type *) qd_dictionary_keep (dictionary, g_new0 (Type, count)))
gpointer qd_dictionary_keep (QdDictionary *dictionary, gpointer memory);

gboolean
qd_dictionary_parse_xtce (QdDictionary *dictionary, GBytes *bytes, QdJob *job, GError **error);
gboolean qd_dictionary_parse_csv (QdDictionary *dictionary,
                                  GBytes *bytes,
                                  int apid,
                                  QdJob *job,
                                  GError **error);

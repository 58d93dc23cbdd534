/* Reads a dictionary from its files, each by the reader that its content calls for. */

#pragma once

#include "qd-dictionary-builder.h"

/* Reads an array of QdDictionaryFile as one dictionary: XTCE files, and at most one ccsdspy CSV
 * file. No files give the built-in dictionary. */
QdDictionary *qd_dictionary_read (const GArray *all,
                                  const QdDictionaryOptions *options,
                                  QdJob *job,
                                  GError **error);

gboolean qd_dictionary_sniff (const guint8 *head, gsize size);

/* How large a dictionary that starts with @head may be. Check that before reading it. */
guint qd_dictionary_get_max_megabytes (GBytes *head);

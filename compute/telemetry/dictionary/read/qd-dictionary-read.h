/* Reads a dictionary from its files, each by the reader that its content calls for. */

#pragma once

#include "qd-dictionary-builder.h"

typedef struct
{
  GStrv paths;              /* of dictionaries that were named as such, or NULL */
  int apid;                 /* that a definition without one describes, or QD_PARAM_UNSET */
  gboolean fits_every_apid; /* such a definition is for all packets */
  char *encoding;           /* of a CSV file; NULL for UTF-8 */
  char *container;          /* the XTCE container to start from, or NULL */
} QdDictionaryOptions;

/* Reads an array of QdDictionaryFile as one dictionary: XTCE files, and at most one ccsdspy CSV
 * file. No files give the built-in dictionary. What cannot be used becomes a warning of @job. */
QdDictionary *qd_dictionary_read (const GArray *all,
                                  const QdDictionaryOptions *options,
                                  QdJob *job,
                                  GError **error);

gboolean qd_dictionary_sniff (const guint8 *head, gsize size);

/* How large a dictionary that starts with @head may be. Check that before reading it. */
guint qd_dictionary_get_max_megabytes (GBytes *head);

/* The reader of XTCE (CCSDS 660.0-B) dictionaries. */

#pragma once

#include "qd-dictionary-builder.h"

/* The files' references may lead into one another. An error names its file. */
gboolean qd_xtce_read (QdDictionary *dictionary,
                       const QdDictionaryFile *files,
                       guint n_files,
                       const char *root_name,
                       QdJob *job,
                       GError **error);

/* The reader of XTCE (CCSDS 660.0-B) dictionaries. */

#pragma once

#include "qd-dictionary-builder.h"

/* Takes an array of QdDictionaryFile, whose references may lead into one another. */
gboolean qd_xtce_read (const QdDictionaryBuilder *builder, const GArray *files, GError **error);

/* The reader of ccsdspy's CSV dictionaries. */

#pragma once

#include "qd-dictionary-builder.h"

/* Puts the file's definition before the root containers that the dictionary already has. */
gboolean qd_csv_read (const QdDictionaryBuilder *builder, QdDictionaryFile file, GError **error);

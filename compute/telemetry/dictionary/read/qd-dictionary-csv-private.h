/* The reader of ccsdspy's CSV dictionaries. */

#pragma once

#include "qd-dictionary-builder.h"

/* Puts the file's definition before the root containers that the dictionary already has. */
gboolean qd_csv_read (const QdDictionaryBuilder *builder, QdDictionaryFile file, GError **error);

/* These read the cell @text into @type. */
gboolean qd_csv_read_calibration (QdDictionary *dictionary,
                                  const char *text,
                                  QdParameterType *type,
                                  GError **error);
gboolean qd_csv_read_states (QdDictionary *dictionary,
                             const char *text,
                             QdParameterType *type,
                             GError **error);

/* For a type whose states all lie outside its limits: makes it a measurement with codes. */
gboolean qd_csv_find_codes (QdDictionary *dictionary, QdParameterType *type, GError **error);

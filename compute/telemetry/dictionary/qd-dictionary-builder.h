/* For the readers that build a dictionary. */

#pragma once

#include "qd-dictionary.h"

#define QD_MAX_FIELD_BITS (8 * 65542)

/* Zeroed memory and strings that last as long as the dictionary. */
#define qd_dictionary_make(dictionary, Type, count)                                                \
  ((Type *) qd_dictionary_keep (dictionary, g_new0 (Type, count)))
gpointer qd_dictionary_keep (QdDictionary *dictionary, gpointer memory);

QdCurve qd_dictionary_add_numbers (QdDictionary *dictionary,
                                   guint kind,
                                   const double *numbers,
                                   guint count);

/* @type has its encoding and its bits. */
QdCurve qd_dictionary_add_formula (QdDictionary *dictionary,
                                   QdFormula *formula,
                                   const QdParameterType *type);

/* For an alarm whose limits are its own, not a base type's. */
void qd_dictionary_add_limits (QdDictionary *dictionary, QdAlarm *alarm, QdLimits limits);

/* Puts pairs of raw and calibrated values in order. Returns what is wrong with them, or NULL. */
const char *qd_spline_sort (double *points, guint n_numbers);

/* Degrees Celsius of a thermistor below a fixed resistor. @numbers are that resistor's ohms,
 * Steinhart and Hart's A, B and C, and the raw value of the supply. */
char *qd_thermistor_to_formula (const double *numbers);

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

/* The files' references may lead into one another. An error names its file. */
gboolean qd_dictionary_parse_xtce (QdDictionary *dictionary,
                                   const QdDictionaryFile *files,
                                   guint n_files,
                                   const char *root_name,
                                   QdJob *job,
                                   GError **error);

/* Puts its definition before the roots that are there. */
gboolean qd_dictionary_parse_csv (QdDictionary *dictionary,
                                  const QdDictionaryFile *file,
                                  const QdDictionaryOptions *options,
                                  QdJob *job,
                                  GError **error);

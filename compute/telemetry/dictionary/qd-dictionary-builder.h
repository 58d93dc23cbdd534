/* What a reader needs to fill a dictionary. */

#pragma once

#include "qd-dictionary.h"
#include "qd-job.h"

#define QD_MAX_FIELD_BITS (8 * 65542)

typedef struct
{
  const char *path;
  GBytes *bytes;
} QdDictionaryFile;

typedef struct
{
  GStrv paths;              /* of dictionaries that were named as such, or NULL */
  int apid;                 /* that a definition without one describes, or QD_PARAM_UNSET */
  gboolean fits_every_apid; /* such a definition is for all packets */
  char *encoding;           /* of a CSV file; NULL for UTF-8 */
  char *container;          /* the XTCE container to start from, or NULL */
} QdDictionaryOptions;

/* What each reader is given. Anything in a file that it cannot use becomes a warning of the job. */
typedef struct
{
  QdDictionary *dictionary;
  const QdDictionaryOptions *options;
  QdJob *job;
} QdDictionaryBuilder;

/* These make zeroed memory, copy @value or take over @memory, for as long as the dictionary lasts.
 */
#define qd_dictionary_make(dictionary, Type, count)                                                \
  ((Type *) qd_dictionary_keep (dictionary, g_new0 (Type, count)))
#define qd_dictionary_copy(dictionary, Type, value)                                                \
  ((Type *) qd_dictionary_keep (dictionary,                                                        \
                                g_memdup2 ((__typeof__ (Type)[]){ (value) }, sizeof (Type))))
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
